"""Checks the direction of every #include, as docs/architecture.md draws it."""

import re
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# A folder may include itself and the folders before it in its list.
CORE = ["portable", "base", "io", "expression", "effect", "assets", "device", "backend_cpu", "plan", "fluid"]
CORE += ["simulation", "raster", "c_api"]
RENDER = ["gl", "backend_gl", "layers", "frame", "bake"]
ORDER = ["core/include", "core/physics", *(f"core/src/{folder}" for folder in CORE), "cuda"]
ORDER += ["render/include", *(f"render/src/{folder}" for folder in RENDER), "render/src", "apps"]

# What each part may include from the parts below it, besides the public headers. A name without a suffix is a folder.
VISIBLE: dict[str, list[str]] = {
    "cuda": ["core/physics", "core/src/portable", "core/src/base", "core/src/device"],
    "render": [
        *(f"core/src/{folder}" for folder in ("portable", "base", "device")),
        "core/src/assets/textures.hpp",
        "core/src/backend_cpu/factories.hpp",
        "core/src/c_api/handles.hpp",
        "core/src/effect/queries.hpp",
        "core/src/io/file.hpp",
        *(f"core/src/plan/{name}.hpp" for name in ("camera", "plan")),
        *(f"core/src/raster/{name}.hpp" for name in ("canvas", "cpu_post", "post_settings", "radix_sort")),
        *(f"core/src/raster/{name}.hpp" for name in ("mipmaps", "ribbon_clock", "view_uniforms")),
        *(f"core/src/simulation/{name}.hpp" for name in ("scaling", "simulation")),
        "cuda/backend.hpp",
    ],
    "apps": [],
}
PARTS = ["core", "cuda", "render", "apps"]
PUBLIC = ["core/include", "render/include"]

# Kernels take minutes to compile, so they must not depend on the headers that change when an effect gains a key.
KERNELS = ["core/src/**/*_kernel.cpp", "cuda/src/*.cu"]
EFFECT_HEADERS = [ROOT / f"core/include/mote/{name}.hpp" for name in ("effect", "emitter", "fluid", "forces")]

SEARCH_PATH = [ROOT / folder for folder in (".", "core", "core/src", "render/src", "apps/mote", *PUBLIC)]
SUFFIXES = {".c", ".cpp", ".cu", ".cuh", ".h", ".hpp", ".inc"}


def is_in(path: Path, places: list[str]) -> bool:
    return any(path.is_relative_to(ROOT / place) for place in places)


@cache
def includes_of(source: Path) -> list[Path]:
    """The project's own files that a source includes directly."""
    names = re.findall(r'^\s*#\s*include\s*["<]([^">]+)', source.read_text(), re.MULTILINE)
    candidates = ([folder / name for folder in (source.parent, *SEARCH_PATH)] for name in names)
    found = (next((path for path in paths if path.is_file()), None) for paths in candidates)
    return [path.resolve() for path in found if path]


def reached_from(source: Path) -> set[Path]:
    reached, pending = set(), [source]
    while pending:
        if (path := pending.pop()) not in reached:
            reached.add(path)
            pending += includes_of(path)
    return reached


def rank(path: Path) -> int:
    for index, folder in enumerate(ORDER):
        if is_in(path, [folder]) and (folder != "render/src" or path.parent == ROOT / folder):
            return index
    sys.exit(f"{path.relative_to(ROOT)}: its folder is new. Give it a place in the order in scripts/includes.py.")


def problem_with(source: Path, header: Path) -> str | None:
    part = source.relative_to(ROOT).parts[0]
    if rank(header) > rank(source):
        return "which is in a higher folder. Move what they share into a lower one"
    if part in VISIBLE and not is_in(header, [part, *PUBLIC, *VISIBLE[part]]):
        return f"which is not meant for {part}. Use one of the headers that scripts/includes.py lists for it"
    return None


def main() -> int:
    sources = [path for part in PARTS for path in (ROOT / part).rglob("*") if path.suffix in SUFFIXES]
    found = [(source, header, problem_with(source, header)) for source in sources for header in includes_of(source)]
    for kernel in (path for pattern in KERNELS for path in ROOT.glob(pattern)):
        reason = "perhaps through other headers. A kernel must see only the records, not the effect"
        found += [(kernel, header, reason) for header in reached_from(kernel).intersection(EFFECT_HEADERS)]
    problems = sorted(f"{a.relative_to(ROOT)} includes {b.relative_to(ROOT)}, {why}." for a, b, why in found if why)
    print("\n".join(problems) or f"includes: all {len(sources)} files point the right way")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
