"""Parses every source with a recent Clang and libc++, and the CUDA host code as for ARM too.

Its arguments are the build, Clang's installation, a folder of libraries' headers, and CUDA's headers for a build that
has none.
"""

import sys
from pathlib import Path

from sources import ROOT, check_all, flags_by_source

# As in MSVC's library, the iterators of arrays and string views are then classes, not pointers.
CLASS_ITERATORS = [f"-D_LIBCPP_ABI_USE_WRAP_ITER_IN_STD_{kind}" for kind in ("ARRAY", "STRING_VIEW")]
ARM = ["--target=aarch64-linux-gnu", "-isystem/usr/aarch64-linux-gnu/include"]


def main() -> int:
    build, clang, headers, cuda = sys.argv[1:]
    parse = [f"{clang}/bin/clang++", "--no-default-config", "--sysroot=/", "-fsyntax-only", *CLASS_ITERATORS]
    parse += ["-nostdinc++", f"-isystem{clang}/include/c++/v1", f"-isystem{headers}"]
    sources = flags_by_source(Path(build))
    commands = [[*parse, *flags, str(source)] for source, flags in sources.items()]
    for source in (ROOT / "cuda/src").glob("*.cpp"):
        flags = sources.get(source, sources[ROOT / "cuda/src/absent.cpp"])
        commands.append([*parse, *ARM, *flags, f"-idirafter{cuda}", str(source)])
    return check_all("Clang with libc++", commands)


if __name__ == "__main__":
    sys.exit(main())
