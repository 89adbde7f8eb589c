"""The commands that join what Blender's own process performs to what the worker records."""

from dataclasses import dataclass
from pathlib import Path

from ..takes.controls import Controls


@dataclass(frozen=True)
class SetKeys:
    """The command to journal these states of the effects' keys with the paper, from now on."""

    controls: Controls


@dataclass(frozen=True)
class StartVoice:
    """The command to record the microphone for a take that Blender journals itself."""

    start: float  # by time.perf_counter, which all processes share
    voice: Path
