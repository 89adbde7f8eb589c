"""A clip or a pose that was fitted to one drawing, and the text in which an effect stores it."""

import json
from dataclasses import dataclass, replace

import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError, check_format
from .figure import Figure, FlatPose

FORMAT = 1


@dataclass(frozen=True)
class StoredMotion:
    """Some of a drawing's bones over some frames. A pose has one frame."""

    name: str  # on one line
    puppet_id: str  # of the drawing that it was fitted to
    frame_time: float  # seconds
    turns: dict[str, Array]  # (frames,) radians, by the name of each bone that it moves
    move: Array  # (frames,) of the hips, as x + iz

    def pose_for(self, figure: Figure) -> tuple[FlatPose, Array]:
        """Return it as a figure's pose, and a (bones,) mask of the bones that it moves."""
        if missing := self.turns.keys() - set(figure.names):
            raise PuppetryError(f'The skeleton has no bone "{min(missing)}" now. Choose the motion again')
        pose = FlatPose.at_rest(len(self.move), len(figure.names))
        for name, turns in self.turns.items():
            pose.turns[:, figure.names.index(name)] = turns
        return replace(pose, move=self.move), np.isin(figure.names, list(self.turns))

    def text(self) -> str:
        """Return its name on one line, and then the rest as JSON."""
        stored = {
            "format": FORMAT,
            "puppet": self.puppet_id,
            "frame_time": self.frame_time,
            "turns": {name: turns.round(4).tolist() for name, turns in self.turns.items()},
            "move": np.c_[self.move.real, self.move.imag].round(4).tolist(),
        }
        return f"{' '.join(self.name.split())}\n{json.dumps(stored, separators=(',', ':'))}"

    @staticmethod
    def from_text(text: str) -> "StoredMotion":
        """Undo `text`."""
        name, _, rest = text.partition("\n")
        try:
            stored = json.loads(rest)
            check_format(f'"{name}"', stored["format"], FORMAT)
            move = np.array(stored["move"], float) @ [1, 1j]
            turns = {bone: np.reshape(values, len(move)) for bone, values in stored["turns"].items()}
            return StoredMotion(name, stored["puppet"], float(stored["frame_time"]), turns, move)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise PuppetryError("Its stored motion is damaged. Choose the motion again") from error


def motion_name(text: str) -> str:
    """Return the name in a stored motion's text, without reading the rest."""
    return text.partition("\n")[0]
