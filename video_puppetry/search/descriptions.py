"""What a clip is of, in words: from an index such as CMU's, or from its file's name."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...common.errors import PuppetryError
from ..mocap.text import read_lines

LARGEST_LIST = 5_000_000  # bytes
_TRIAL = re.compile(r"""[\s"]*(\d{1,4})_(\d{1,4})(?:\.(?:amc|bvh))?(?![\w.])[\s",:;|-]*(.*)""", re.IGNORECASE)
_SUBJECT = re.compile(r"\s*subject\s*#?\s*(\d{1,4})\s*[(:-]?(.*)", re.IGNORECASE)

Listed = dict[tuple[int, int], str]  # by subject and trial. Trial -1 is the subject's own line


def read_lists(paths: Iterable[Path]) -> Listed:
    listed: Listed = {}
    for path in paths:
        with suppress(PuppetryError):  # it may be any text file, and clips can do without it
            for line in read_lines(path):
                if trial := _TRIAL.match(line):
                    listed[int(trial[1]), int(trial[2])] = " ".join(trial[3].strip('", \t').split())[:200]
                elif subject := _SUBJECT.match(line):
                    listed[int(subject[1]), -1] = " ".join(subject[2].strip("() \t").split())[:200]
    return listed


def describe(path: Path, listed: Listed) -> str:
    numbers = _TRIAL.fullmatch(path.stem)
    line = numbers and (listed.get((int(numbers[1]), int(numbers[2]))) or listed.get((int(numbers[1]), -1)))
    found = "".join(filter(str.isprintable, line or ""))
    return found or re.sub(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])|_", " ", path.stem)


def stems(text: str) -> list[str]:
    """So that "kicks", "kicking" and "kicked" all find a kick."""
    words = re.findall(r"[^\W_]+", text.casefold())
    bare = (re.sub(r"(?<=\w\w\w)(ing|ed|es|e|s)$", "", word) for word in words)
    return [re.sub(r"(?<=\w\w)([a-z])\1$", r"\1", word) for word in bare]
