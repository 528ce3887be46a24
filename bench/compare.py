"""Runs mote-bench and the Warp harness in interleaved rounds, and prints Markdown tables of the medians."""

import argparse
import json
import os
import subprocess
from collections import defaultdict
from statistics import median

import warp as wp
import warp_peer
from matplotlib.figure import Figure

COUNT = 4194304
COUNTS = [65536, 262144, 1048576, 2097152, COUNT, 16777216]
PEERS = [
    ("ballistic", warp_peer.NO_NOISE, "ballistic"),
    ("wells", warp_peer.NO_NOISE, "wells"),
    ("curl", warp_peer.WARP_NOISE, "curl, against Warp's `curlnoise`"),
    ("curl", warp_peer.MOTE_NOISE, "curl, against Mote's noise ported to Warp"),
]


def plot(mote_bench: str, threads: int, path: str) -> None:
    """Plots milliseconds against particle count for a step and a whole frame, beside the memory floor and Warp."""
    lines = {
        "frame/cpu/splat/curl": ("Mote, whole curl frame", "C3", "-"),
        "step/cpu/curl": ("Mote, curl step", "C1", "-"),
        "step/cpu/ballistic": ("Mote, ballistic step", "C0", "-"),
        "floor/cpu": ("Memory floor", "black", ":"),
    }
    chosen = f"--benchmark_filter=^({'|'.join(lines)})/({'|'.join(map(str, COUNTS))})$"
    report = json.loads(subprocess.check_output([mote_bench, chosen, "--benchmark_format=json", f"--threads={threads}"]))
    own = {result["name"]: result["real_time"] for result in report["benchmarks"]}
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, noise, color in (("curl", warp_peer.MOTE_NOISE, "C1"), ("ballistic", warp_peer.NO_NOISE, "C0")):
        peers = (warp_peer.Workload(name, noise, count, threads) for count in COUNTS)
        axes.loglog(COUNTS, [median(peer.time_step() for _ in range(7)) for peer in peers], "s--", color=color, label=f"Warp, {name} step")
    for name, (label, color, style) in lines.items():
        axes.loglog(COUNTS, [own[f"{name}/{count}"] for count in COUNTS], "o" + style, color=color, label=label)
    axes.set(xlabel="Particles", ylabel="ms per frame", title=report["context"]["backend cpu"])
    axes.set_xticks(COUNTS, [f"{count >> 20}M" if count >> 20 else f"{count >> 10}k" for count in COUNTS])
    axes.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mote_bench")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--plot", help="a picture to write")
    arguments = parser.parse_args()
    if arguments.plot:
        plot(arguments.mote_bench, arguments.threads, arguments.plot)
    peers = {label: warp_peer.Workload(name, noise, COUNT, arguments.threads) for name, noise, label in PEERS}
    times: dict[str, list[float]] = defaultdict(list)
    floors: dict[str, list[float]] = defaultdict(list)
    for _ in range(arguments.rounds):
        chosen = f"^(floor/cpu|step/cpu/(ballistic|wells|curl))/{COUNT}$"
        command = [arguments.mote_bench, f"--benchmark_filter={chosen}", "--benchmark_format=json"]
        report = json.loads(subprocess.check_output([*command, f"--threads={arguments.threads}"]))
        for result in report["benchmarks"]:
            times[result["name"]].append(result["real_time"])
            floors[result["name"]].append(result.get("x_floor", 1))
        for label, peer in peers.items():
            times[label].append(median(peer.time_step() for _ in range(5)))

    floor = times[f"floor/cpu/{COUNT}"]
    print(f"{report['context']['backend cpu']}; Warp {wp.__version__}; {COUNT:,} particles; {arguments.rounds} rounds.")
    print(f"The floor took {median(floor):.1f} ms (from {min(floor):.1f} to {max(floor):.1f}).\n")
    print("| Workload | Mote, ms | Over the floor | Warp, ms | Warp over Mote |\n|---|---|---|---|---|")
    for name, _, label in PEERS:
        own = f"step/cpu/{name}/{COUNT}"
        speedup = median(theirs / ours for theirs, ours in zip(times[label], times[own]))
        print(f"| {label} | {median(times[own]):.1f} | {median(floors[own]):.2f} | {median(times[label]):.1f} | {speedup:.1f} |")


if __name__ == "__main__":
    main()
