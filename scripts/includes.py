"""The project's include graph, read from the text of its files."""

import functools
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SEARCHED = [ROOT / folder for folder in ("src", "include", "tests", "examples")]
INCLUDE = re.compile(r'^#include ["<]([^">]+)[">]', re.MULTILINE)


@functools.cache
def included_by(file: Path) -> list[Path | str]:
    """What a file includes itself: a path for each of the project's files, and the name of any other."""
    found: list[Path | str] = []
    for name in INCLUDE.findall(file.read_text()):
        places = (folder / name for folder in (file.parent, *SEARCHED))
        found.append(next((place.resolve() for place in places if place.is_file()), name))
    return found


def reached_from(file: Path) -> dict[Path | str, Path]:
    """All that a file includes, even indirectly, each with the file that includes it on a shortest way there."""
    reached: dict[Path | str, Path] = {}
    queue = [file]
    for includer in queue:
        for included in included_by(includer):
            if included not in reached:
                reached[included] = includer
                if isinstance(included, Path):
                    queue.append(included)
    return reached
