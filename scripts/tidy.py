"""Runs clang-tidy over every C++ source that a build compiles, and over those that it leaves out."""

import sys
from pathlib import Path

from sources import ROOT, check_all, flags_by_source


def main() -> int:
    tidy = ["clang-tidy", "--quiet", f"--config-file={ROOT}/.clang-tidy"]
    sources = flags_by_source(Path(sys.argv[1]))
    return check_all("clang-tidy", [[*tidy, str(source), "--", *flags] for source, flags in sources.items()])


if __name__ == "__main__":
    sys.exit(main())
