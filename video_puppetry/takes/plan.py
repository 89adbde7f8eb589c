"""Where a recording will go in the film. It is settled before recording starts, and journalled with it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Plan:
    """A recording's scene, its timing there, and which channels and voice it records."""

    scene: str = ""  # the id of the film's scene
    start: float = 0.0  # seconds of the scene
    speed: float = 1.0  # seconds of the scene for each second of recording
    latency: float = 0.0  # seconds of recording by which its motion is played earlier
    length: float = 0.0  # of a punch-in, in seconds of the scene; 0 runs until it is stopped
    channels: dict[str, list[str]] = field(default_factory=dict)  # what to record, by armed puppet's id
    speaker: str = ""  # the puppet whose voice the microphone hears
    is_by_mouse: bool = False  # so an armed puppet that is left alone goes on as it was
    # The "name", "kind" and "key" of each effect that has a key, by its id.
    keys: dict[str, dict[str, str]] = field(default_factory=dict)
