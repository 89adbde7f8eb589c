"""How the pads answer to the hand."""

from collections.abc import Collection
from dataclasses import dataclass

from .weights import PASSES


@dataclass(frozen=True)
class Response:
    decay: float = 4.0  # weight a second
    rise: float = 6.0  # of a face
    fall: float = 2.5
    lift: float = 0.1  # the height above which a point performs
    passes: Collection[str] = PASSES
