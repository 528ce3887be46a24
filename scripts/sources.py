"""The project's C++ sources and their flags, for the scripts that pass over them all with Clang."""

import json
import os
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
GCC_ONLY = ("--param", "-fsched", "-fno-semantic", "-Wno-restrict", "-Werror")


def flags_by_source(build: Path) -> dict[Path, list[str]]:
    """The sources that a build compiles, and those that it leaves out."""
    found: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        # Without the precompiled header, a source that lacks an #include of its own fails here.
        words = shlex.split(re.sub(r" -include \S+cmake_pch\S+", "", entry["command"]))
        source = Path(entry["file"])
        if source.suffix == ".cpp" and not source.stem.endswith("_files"):
            flags = [word for word in words[1 : words.index("-o")] if not word.startswith(GCC_ONLY)]
            # Every instruction set compiles the same text, so one is enough.
            found[source] = [*flags, "-DHWY_COMPILE_ONLY_STATIC"]
    internal = found[ROOT / "core/src/io/npy.cpp"]
    apart = ["tests/fuzz/*.cpp", "tests/consumer/*.cpp", "apps/examples/*.cpp", "cuda/src/absent.cpp"]
    for source in (path for pattern in apart for path in ROOT.glob(pattern)):
        found[source] = [*internal, f"-I{ROOT}/render/include"]
    return found


def passes(command: list[str]) -> bool:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    print(result.stdout + (result.stderr if result.returncode and not result.stdout else ""), end="", flush=True)
    return result.returncode == 0


def check_all(name: str, commands: list[list[str]]) -> int:
    """Runs the commands on all cores, and returns an exit status."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = sum(pool.map(passes, commands))
    print(f"{name}: {clean} of {len(commands)} sources are clean")
    return 0 if clean == len(commands) else 1
