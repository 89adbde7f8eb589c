"""The lips command."""

import argparse
import json
from pathlib import Path

from ..common.errors import PuppetryError
from ..common.files import check_writable, read_text, write_whole
from ..common.names import readable
from ..worker.lips.listening import LipSync, listen
from .progress import warn, with_bar

LARGEST_TEXT = 500_000  # bytes; an hour of speech is about 60 kB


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
    starts = [round(start, 3) for start, _ in found.cues]
    duration = round(found.seconds, 3)
    ends = [*starts[1:], max(duration, starts[-1])]
    cues = [
        {"start": start, "end": end, "value": shape}
        for start, end, (_, shape) in zip(starts, ends, found.cues, strict=True)
    ]
    metadata = {"soundFile": readable(str(voice)), "duration": duration}
    return json.dumps({"metadata": metadata, "mouthCues": cues}, indent=2) + "\n"
