"""Runs clang-tidy over every C++ source that a build compiles, and over those that it leaves out."""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GCC_ONLY = ("--param", "-fsched", "-fno-semantic", "-Wno-restrict", "-Werror")


def commands(build: Path) -> dict[str, list[str]]:
    """The flags of each source. Kernels are checked as the tests compile them, against the double of CUDA."""
    found: dict[str, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        source = Path(entry["file"])
        if source.suffix == ".cpp" and not source.stem.endswith("_files") and source.parent != ROOT / "cuda/src":
            flags = [word for word in words[1 : words.index("-o")] if not word.startswith(GCC_ONLY)]
            # Every instruction set compiles the same text, so one is enough.
            found[str(source)] = [*flags, "-DHWY_COMPILE_ONLY_STATIC"]
    internal = found[str(ROOT / "core/src/io/npy.cpp")]
    apart = ["tests/fuzz/*.cpp", "tests/consumer/*.cpp", "apps/examples/*.cpp", "cuda/src/absent.cpp"]
    for source in (path for pattern in apart for path in ROOT.glob(pattern)):
        found[str(source)] = [*internal, f"-I{ROOT}/render/include"]
    return found


def check(source: str, flags: list[str]) -> bool:
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy", source, "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    print(result.stdout + (result.stderr if result.returncode and not result.stdout else ""), end="", flush=True)
    return result.returncode == 0


def main() -> int:
    sources = commands(Path(sys.argv[1]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = sum(pool.map(check, sources, sources.values()))
    print(f"clang-tidy: {clean} of {len(sources)} sources are clean")
    return 0 if clean == len(sources) else 1


if __name__ == "__main__":
    sys.exit(main())
