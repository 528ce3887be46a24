"""Steps an effect through ctypes, and reads its positions with NumPy without copying them.

The only argument is the path of the mote_core shared library.
"""

import ctypes
import sys

import numpy as np

Floats = ctypes.POINTER(ctypes.c_float)


class Arrays(ctypes.Structure):
    _fields_ = [
        ("position", Floats * 3),
        ("velocity", Floats * 3),
        ("tag", ctypes.POINTER(ctypes.c_uint32)),
        ("ranges", ctypes.c_uint32 * 4),
    ]


mote = ctypes.CDLL(sys.argv[1])
mote.mote_last_error.restype = ctypes.c_char_p
mote.mote_effect_parse.restype = mote.mote_system_create_cpu.restype = ctypes.c_void_p


def check(succeeded: object) -> None:
    if not succeeded:
        sys.exit(mote.mote_last_error().decode())


text = b"""
force = [{ type = "gravity", acceleration = [0, -10, 0] }]
emitter = [{ count = 100_000, lifetime = inf, spread = 180, speed = 1 }]
"""
effect = ctypes.c_void_p(mote.mote_effect_parse(text, None, None))
check(effect)
system = ctypes.c_void_p(mote.mote_system_create_cpu(effect, 0))
check(system)
for _ in range(60):
    check(mote.mote_advance(system, ctypes.c_double(1 / 60)) == 0)

arrays = Arrays()
check(mote.mote_get_arrays(system, ctypes.byref(arrays), ctypes.c_size_t(1)) == 0)
count = arrays.ranges[1]
height = np.ctypeslib.as_array(arrays.position[1], (count,))
print(f"{count} particles have fallen {-height.mean():.1f} units")

mote.mote_system_destroy(system)
mote.mote_effect_destroy(effect)
