"""How the pads respond to the hand."""

from collections.abc import Collection
from dataclasses import dataclass

from .weights import PASSES


@dataclass(frozen=True)
class Response:
    """The settings for how fast weights change, and for what is performed."""

    decay: float = 4.0  # weight a second that a body pose can lose
    rise: float = 6.0  # weight a second that a face gains while its key is held
    fall: float = 2.5  # weight a second that a face loses after that
    lift: float = 0.1  # the height above which a point performs
    passes: Collection[str] = PASSES  # those that may be performed
