"""Runs mote-bench and the Warp harness in interleaved rounds, and prints Markdown tables of the medians."""

import argparse
import json
import os
import subprocess
from collections import defaultdict
from statistics import median

import warp as wp
import warp_peer

COUNT = 4194304
PEERS = [
    ("ballistic", warp_peer.NO_NOISE, "ballistic"),
    ("wells", warp_peer.NO_NOISE, "wells"),
    ("curl", warp_peer.WARP_NOISE, "curl, against Warp's `curlnoise`"),
    ("curl", warp_peer.MOTE_NOISE, "curl, against Mote's noise ported to Warp"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mote_bench")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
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
        lead = median(theirs / ours for theirs, ours in zip(times[label], times[own]))
        print(f"| {label} | {median(times[own]):.1f} | {median(floors[own]):.2f} | {median(times[label]):.1f} | {lead:.1f} |")


if __name__ == "__main__":
    main()
