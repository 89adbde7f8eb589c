"""File names that are not UTF-8, as old disks and zips have. Blender and OpenCV cannot take them as text."""

import re

_UNDECODED = re.compile("[\ud800-\udfff]")  # how Python keeps the bytes of a name that are not UTF-8


def readable(text: str) -> str:
    """Return a text that Blender can show and store, with a mark for each byte that is not UTF-8."""
    return _UNDECODED.sub("\N{REPLACEMENT CHARACTER}", text)


def is_utf8(name: object) -> bool:
    """Return whether a name or a path is all UTF-8."""
    return not _UNDECODED.search(str(name))
