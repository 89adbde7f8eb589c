"""The lips command."""

import argparse
import json
from itertools import pairwise
from pathlib import Path

from ..common.errors import PuppetryError
from ..common.files import check_writable, read_text, write_whole
from ..common.names import readable
from ..worker.lips.listening import LipSync, listen
from .progress import warn, with_bar

LARGEST_TEXT = 500_000  # bytes; an hour of speech is about 60 kB
_SHORTEST_REST = 0.01  # seconds


def lips(options: argparse.Namespace) -> None:
    """Write the mouth cues of a voice."""
    if options.out.resolve() in (path.resolve() for path in (options.voice, options.text) if path):
        raise PuppetryError("The input and the output need a file of their own")
    words = read_text(options.text, LARGEST_TEXT, "the words of a voice") if options.text else ""
    check_writable(options.out)
    found = with_bar("Listening", listen(options.voice, words, options.language == "english", options.rate))
    warn(options.voice, found.warning)
    write_whole(options.out, _rhubarb_json(options.voice, found).encode())
    print(options.out)


def _rhubarb_json(voice: Path, found: LipSync) -> str:
    """Return cues as Rhubarb Lip Sync writes them, where each ends as the next starts."""
    duration = round(found.seconds, 3)
    # The mouth comes to rest before the end, even of a sound that is cut off in the middle of a word.
    rest = round(max(min(found.cues[-1][0], duration - _SHORTEST_REST), 0), 3)
    timed = [(round(start, 3), shape) for start, shape in found.cues if round(start, 3) < rest]
    if not timed or timed[-1][1] != "X":
        timed.append((rest, "X"))
    cues = [
        {"start": start, "end": end, "value": shape}
        for (start, shape), (end, _) in pairwise([*timed, (duration, "")])
    ]
    metadata = {"soundFile": readable(str(voice)), "duration": duration}
    return json.dumps({"metadata": metadata, "mouthCues": cues}, indent=2) + "\n"
