"""Times the effects in bench/survey through every interface, and prints Markdown tables of milliseconds."""

import argparse
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

EFFECTS = sorted((Path(__file__).parent / "survey").glob("*.toml"))
Row = dict[str, Any]


def format_number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def print_table(title: str, columns: list[str], rows: dict[str, list[float | None]]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, values in rows.items():
        print(f"| `{name}` | {' | '.join(map(format_number, values))} |", flush=True)


def library_results(programs: Path, pattern: str, *flags: str) -> dict[str, Row]:
    """Runs the survey benchmarks that match `pattern`, and returns their results keyed by "effect/count"."""
    command = [str(programs / "mote-bench"), f"--benchmark_filter=^survey/{pattern}/iter", "--benchmark_format=json", *flags]
    results = json.loads(subprocess.check_output(command))["benchmarks"]
    return {"/".join(result["name"].split("/")[2:4]): result for result in results if not result.get("error_occurred")}


def survey_library(programs: Path, backend: str, counts: list[int]) -> None:
    """Prints tables of step and frame times through the library, with the effects furthest from their floor first."""
    found = library_results(programs, f"{backend}/.*/({'|'.join(map(str, counts))})")
    large = max(count for count in counts if count <= 4_000_000)
    avx2 = library_results(programs, f"cpu/.*/{large}", "--avx2") if backend == "cpu" else {}
    if not found:
        return

    def column(results: dict[str, Row], name: str, count: int, counter: str) -> float | None:
        value = results.get(f"{name}/{count}", {}).get(counter)
        return None if value is None else float(value)

    names = sorted((path.stem for path in EFFECTS), key=lambda name: -(column(found, name, large, "x_floor") or 0))
    steps = [(f"{count:,}", found, count, "step") for count in counts]
    steps += [(f"{large:,}: floor", found, large, "floor"), ("over it", found, large, "x_floor"), ("from C", found, large, "step_c")]
    steps += [("AVX2", avx2, large, "step")] if avx2 else []
    frames = [(f"{count:,} at {rows}p", found, count, f"frame_{rows}") for count in counts if count <= large for rows in (720, 2160)]
    frames += [(f"Creating {large:,}", found, large, "create"), ("Seeking 1.5 s", found, large, "seek")]
    for title, columns in ((f"A step on `{backend}`", steps), (f"A frame on `{backend}`", frames)):
        print_table(title, [label for label, *_ in columns], {name: [column(results, name, count, counter) for _, results, count, counter in columns] for name in names})


def survey_program(programs: Path, backend: str) -> None:
    """Times whole commands from start to exit. For the window, it reports the median frame time instead."""
    commands = {
        "Window, 100k": "run --benchmark --frames 5 --time 1.5",
        "`render`, 1k": "render -n 1k -o a.png",
        "100k": "render -o a.png",
        "100k at 2160p": "render --size 3840x2160 -o a.png",
        "`dump`, 100k CSV": "dump --time 1 -o a.csv",
        "4M NPY": "dump -n 4M --time 1 -o a.npy",
        "`bake`, 16 of 100k": "bake --frames 16 --start 1 -o a.png",
    }

    def run(effect: Path, arguments: str) -> float:
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            out = subprocess.check_output([programs / "mote", *arguments.split(), effect, "--backend", backend], cwd=folder, text=True)
            median = re.search(r"median +([0-9.]+)", out)
            return float(median[1]) if median else (time.perf_counter() - start) * 1000

    print_table(f"`mote` on `{backend}`", list(commands), {effect.stem: [run(effect.resolve(), arguments) for arguments in commands.values()] for effect in EFFECTS})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that holds mote and mote-bench")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--counts", type=int, nargs="+", default=[1_000, 100_000, 4_000_000, 40_000_000])
    parser.add_argument("--library-only", action="store_true")
    arguments = parser.parse_args()
    survey_library(arguments.programs, arguments.backend, arguments.counts)
    if not arguments.library_only:
        survey_program(arguments.programs.resolve(), arguments.backend)


if __name__ == "__main__":
    main()
