#!/usr/bin/env python3
"""usage: doxygen_filter.py HEADER

Prints a public header with its plain comments marked for Doxygen: those on the file, on groups, and in C.
"""

import re
import sys
from pathlib import Path


def marked_cpp(text: str) -> str:
    text = re.sub(r"\A(//.*\n)+", lambda found: found[0].replace("//", "///"), text)

    for count, word in enumerate(("two", "three", "four"), 2):
        pattern = rf"(?m)(?P<comment>^ */// These {word} .*\n( *///.*\n)*)(?P<rest>( *[^/\s].*;\n){{{count}}})"
        text = re.sub(
            pattern, lambda found: "".join(found["comment"] + line for line in found["rest"].splitlines(True)), text
        )

    # A comment that stands over several declarations is that of each one which has none of its own.
    def spread(group: re.Match[str]) -> str:
        comment = group["comment"].replace("//", "///")
        return re.sub(r"(?m)^(?= *[^/\s].*;)(?<=[;\n]\n)", lambda _: comment, f"\n\n{group['rest']}")[2:]

    return re.sub(r"(?m)(?P<comment>(^ *// (?!NOLINT).*\n)+)(?P<rest>(.+\n)+)", spread, text)


def marked_c(text: str) -> str:
    text = re.sub(r"(?m)^( *)/\* ", r"\1/** ", text)
    return re.sub(r"(?<=\S) +/\* ", " /**< ", text)


def main(path: Path) -> None:
    text = re.sub(r"(?<!include )<(gltensor/\S+)>", r"\1", path.read_text())
    if path.parent.name == "c":
        print(marked_c(text).replace("/** ", "/** @file\n * ", 1))
    else:
        print("/// @file\n" + marked_cpp(text))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
