#!/usr/bin/env python3
"""usage: affected_units.py COMPILE_COMMANDS <FILES

Prints the C++ translation units that are or include one of the files on standard input, the largest first.
"""

import json
import sys
from pathlib import Path

from includes import ROOT, reached_from


def main() -> None:
    changed = {ROOT / line for line in sys.stdin.read().splitlines()}
    units = {Path(entry["file"]).resolve() for entry in json.loads(Path(sys.argv[1]).read_text())}
    written = filter(Path.exists, units)  # the build makes the rest
    files = {unit: {unit, *reached_from(unit)} for unit in written if unit.suffix in (".c", ".cc", ".cxx")}
    for unit in sorted(files, key=lambda unit: -len(files[unit])):
        if files[unit] & changed:
            print(unit)


if __name__ == "__main__":
    main()
