"""Reading mouth cues: Rhubarb Lip Sync's TSV, JSON and XML, and the Moho DAT that Papagayo also writes."""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree

from ...common.errors import PuppetryError
from ...common.files import read_text
from .mouth_shapes import SHAPES, letters_for

Cue: TypeAlias = tuple[float, str]  # seconds, and one of SHAPES
_RawCue: TypeAlias = tuple[str, object, object]  # where it is in the file, and its unchecked start and shape

LARGEST_FILE = 20_000_000  # bytes; an hour of speech is about 2 MB as XML
DAT_RATE = 24  # frames a second, by default in Rhubarb and in Papagayo


def read_cues(path: Path, dat_rate: float = DAT_RATE) -> list[Cue]:
    """Return a file's cues in order of time. Raise PuppetryError if it has none or cannot be read.

    `dat_rate` is the frames a second of a DAT file, which counts in frames and does not state their rate.
    """
    if not path.is_file():
        raise PuppetryError(f"There is no cue file {path}")
    text = read_text(path, LARGEST_FILE, "mouth cues").strip()
    try:
        cues = [_checked_cue(*raw_cue) for raw_cue in _raw_cues(text, dat_rate)]
    except RecursionError as error:
        raise PuppetryError(f"Cannot read the cues in {path.name}: it is nested too deeply") from error
    except (ValueError, ElementTree.ParseError) as error:
        raise PuppetryError(f"Cannot read the cues in {path.name}: {error}") from error
    if not cues:
        raise PuppetryError(f"{path.name} holds no mouth cues")
    return sorted(cues, key=lambda cue: cue[0])


def _raw_cues(text: str, dat_rate: float) -> Iterator[_RawCue]:
    """Parse a file's text in the format that its first character shows."""
    if text.startswith("{"):
        return _from_json(text)
    if text.startswith("<"):
        return _from_xml(text)
    return _from_lines(text, dat_rate)


def _checked_cue(where: str, start: object, shape: object) -> Cue:
    """Return a cue, or raise ValueError if its time or its shape is not usable."""
    try:
        seconds = float(str(start).replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise ValueError(f'{where} has "{str(start)[:20]}" where a time in seconds belongs')
    letter = str(shape).strip().upper()
    if letter not in tuple(SHAPES):
        raise ValueError(f'{where} has "{str(shape)[:20]}", which is not one of the shapes A to H and X')
    return seconds, letter


def _from_json(text: str) -> Iterator[_RawCue]:
    cues = json.loads(text).get("mouthCues")
    if not isinstance(cues, list) or not all(isinstance(cue, dict) for cue in cues):
        raise ValueError('it has no list of "mouthCues"')
    return ((f"cue {number}", cue.get("start"), cue.get("value")) for number, cue in enumerate(cues, 1))


def _from_xml(text: str) -> Iterator[_RawCue]:
    if "<!ENTITY" in text:  # a few of these can swell to gigabytes
        raise ValueError("it declares XML entities, which Rhubarb never does")
    cues = ElementTree.fromstring(text).iter("mouthCue")
    return ((f"cue {number}", cue.get("start"), cue.text) for number, cue in enumerate(cues, 1))


def _from_lines(text: str, dat_rate: float) -> Iterator[_RawCue]:
    """Yield the cues of a table with a time and a shape on each line, or of a DAT file, which has frames."""
    lines = [(number, re.findall(r'[^\s;"]+', line)) for number, line in enumerate(text.splitlines(), 1)]
    lines = [(number, words) for number, words in lines if words]
    if not lines:
        return
    _, first_words = lines[0]
    is_dat = first_words[0].lower().startswith("mohoswitch")
    if is_dat:
        lines = lines[1:]
    letters = letters_for({words[-1] for _, words in lines}) if is_dat else {}
    for number, words in lines:
        if len(words) == 2:
            start, shape = words
        else:
            start, _, shape = "".join(words).rpartition(",")
        if not start or len(words) > 2:
            raise ValueError(f"line {number} should be a time and a shape, such as 0.25 and B")
        start = start.rstrip(",")
        if is_dat:
            if not start.isdecimal():
                raise ValueError(f'line {number} has "{start[:20]}" where a frame number belongs')
            start = str(max(float(start) - 1, 0) / dat_rate)  # its frames count from 1
        yield f"line {number}", start, letters.get(shape, shape)
