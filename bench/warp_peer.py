"""The benchmark workloads on NVIDIA Warp's CPU device, read from the same effect files.

A Warp launch runs on one thread and releases Python's GIL, so each thread launches its own slice. The state is
32 bytes per particle, as in Mote. Curl noise is run twice: as Warp's own `curlnoise`, which a Warp user would
call, and as a port of Mote's cheaper formula.
"""

import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import warp as wp

wp.config.log_level = wp.LOG_WARNING
wp.set_module_options({"enable_backward": False, "fast_math": True})

NO_NOISE, WARP_NOISE, MOTE_NOISE = 0, 1, 2
Vectors: Any = wp.array(dtype=wp.vec3)
Wells: Any = wp.array(dtype=wp.vec4)
Floats: Any = wp.array(dtype=float)
Integers: Any = wp.array(dtype=int)


@wp.func
def component(bits: wp.uint32, shift: int) -> float:
    # Turns a hash, shifted left, into a number in [-1, 1].
    return float(wp.int32(bits << wp.uint32(shift))) / 2147483648.0


@wp.func
def corner_curl(cell: wp.vec3, point: wp.vec3) -> wp.vec3:
    d = point - cell + wp.vec3((cell[0] + cell[1] + cell[2]) / 6.0)
    x = wp.uint32(int(cell[0]) * 73856093 + int(cell[1]) * 19349663 + int(cell[2]) * 83492791)
    x = (x ^ (x >> wp.uint32(16))) * wp.uint32(0x7FEB352D)
    x = (x ^ (x >> wp.uint32(15))) * wp.uint32(-0x7B935975)
    g = wp.vec3(component(x, 0), component(x, 5), component(x, 10))
    t = wp.max(0.5 - wp.dot(d, d), 0.0)
    slope = (g * t - d * (8.0 * wp.dot(g, d))) * (t * t * t)
    return wp.cross(slope, wp.vec3(component(x, 15), component(x, 20), component(x, 25)))


@wp.func
def simplex_curl(point: wp.vec3) -> wp.vec3:
    # Mote's curl noise, which sums the contributions of the four corners of the enclosing simplex.
    s = point + wp.vec3((point[0] + point[1] + point[2]) / 3.0)
    cell = wp.vec3(wp.floor(s[0]), wp.floor(s[1]), wp.floor(s[2]))
    f = s - cell
    ahead = wp.vec3(wp.step(f[1] - f[0]), wp.step(f[2] - f[1]), wp.step(f[0] - f[2]))
    behind = wp.vec3(1.0 - ahead[2], 1.0 - ahead[0], 1.0 - ahead[1])
    ends = corner_curl(cell, point) + corner_curl(cell + wp.vec3(1.0), point)
    middle = corner_curl(cell + wp.min(ahead, behind), point) + corner_curl(cell + wp.max(ahead, behind), point)
    return (ends + middle) * 43.8


def make_kernel(effect: dict[str, Any], noise: int) -> Any:
    """Returns a step kernel with the effect's numbers compiled in, which is the best case for Warp."""
    forces = {force["type"]: force for force in effect["force"]}
    emitter = effect["emitter"][0]
    dt = 1.0 / 60
    shortest, longest = map(float, emitter["lifetime"])
    size = wp.vec3(*emitter["shape"]["size"])
    gravity = wp.vec3(*forces["gravity"]["acceleration"])
    decay = float(np.exp(-forces["drag"]["rate"] * dt))
    gain = (1 - decay) / forces["drag"]["rate"]
    well_count = sum(force["type"] == "well" for force in effect["force"])
    softening = float(forces.get("well", {}).get("softening", 0)) ** 2
    strength, frequency, drift = (float(forces.get("curl", {}).get(key, 0)) for key in ("strength", "frequency", "drift"))

    @wp.kernel
    def step(position: Vectors, velocity: Vectors, left: Floats, seed: Integers, wells: Wells, now: float) -> None:
        i = wp.tid()
        p = position[i]
        v = velocity[i]
        life = left[i] - dt
        if life <= 0.0:
            state = wp.rand_init(seed[i])
            seed[i] = wp.randi(state)
            p = wp.cw_mul(wp.vec3(wp.randf(state), wp.randf(state), wp.randf(state)) - wp.vec3(0.5), size)
            v = wp.vec3(0.0)
            life += wp.randf(state, shortest, longest)
        p += v * (0.5 * dt)
        a = wp.vec3(gravity)
        for k in range(well_count):
            d = wp.vec3(wells[k][0], wells[k][1], wells[k][2]) - p
            squared = wp.dot(d, d) + softening
            a += d * (wells[k][3] / (squared * wp.sqrt(squared)))
        if wp.static(noise == WARP_NOISE):
            a += wp.curlnoise(wp.uint32(1), p * frequency + wp.vec3(0.0, 0.0, drift * now)) * strength
        if wp.static(noise == MOTE_NOISE):
            a += simplex_curl(p * frequency + wp.vec3(0.0, 0.0, drift * now)) * strength
        v = v * decay + a * gain
        position[i] = p + v * (0.5 * dt)
        velocity[i] = v
        left[i] = life

    return step


class Workload:
    """One effect's particles in Warp arrays, split into one slice per thread."""

    def __init__(self, name: str, noise: int, count: int, threads: int) -> None:
        effect = tomllib.loads((Path(__file__).parent / "effects" / f"{name}.toml").read_text())
        wells = [[*force["position"], force["strength"]] for force in effect["force"] if force["type"] == "well"]
        random = np.random.default_rng(1)
        slice_size = count // threads
        self.kernel = make_kernel(effect, noise)
        self.pool = ThreadPoolExecutor(threads)
        self.now = 0.0
        self.slices = [
            [
                wp.array((random.random((slice_size, 3)) - 0.5) * effect["emitter"][0]["shape"]["size"], dtype=wp.vec3, device="cpu"),
                wp.zeros(slice_size, dtype=wp.vec3, device="cpu"),
                wp.array(random.random(slice_size) * 3, dtype=float, device="cpu"),
                wp.array(np.arange(slice_size) + thread * slice_size, dtype=int, device="cpu"),
                wp.array(wells or [[0, 0, 0, 0]], dtype=wp.vec4, device="cpu"),
            ]
            for thread in range(threads)
        ]
        self.launch(self.slices[0])

    def launch(self, arrays: list[Any]) -> None:
        wp.launch(self.kernel, dim=len(arrays[0]), inputs=[*arrays, self.now], device="cpu")

    def time_step(self) -> float:
        """Runs one step on all threads, and returns its time in milliseconds."""
        start = time.perf_counter()
        list(self.pool.map(self.launch, self.slices))
        self.now += 1.0 / 60
        return (time.perf_counter() - start) * 1000
