"""Effects that play a mocap clip, or strike a pose, on a puppet with a skeleton at a key or a card."""

from dataclasses import replace

import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ...bending.cycles import one_cycle
from ...bending.figure import FlatPose
from ...bending.stored_motion import StoredMotion
from ..bends import Overlay
from ..effect import Effect, Stage, choice, clip, effect, key, number, pose, puppet
from ..film import Film
from ..memory import Memory
from .body import bends_of
from .triggers import require_trigger

_HALF_LIVES = 4  # in a blend, after which it is all but over
_LONGEST = 3600  # seconds


def _motion_of(film: Film, character: str, text: str) -> StoredMotion:
    """Return a stored motion, or raise if it was fitted to another drawing."""
    motion = StoredMotion.from_text(text)
    if motion.puppet_id != character:
        name = film.scene_data.cast[character].name
        raise PuppetryError(f'"{motion.name}" was made for another puppet. Choose it again for "{name}"')
    return motion


def _blend_weight(memory: Memory, name: str, is_on: Array, seconds: float) -> Array:
    """Return a weight that eases from 0 to 1 in about `seconds` where `is_on` is true, and back."""
    gentle_start = memory.ease(f"{name} first", is_on, seconds / _HALF_LIVES / 2)
    return memory.ease(f"{name} second", gentle_start, seconds / _HALF_LIVES / 2)


def _between_frames(poses: FlatPose, frames: Array) -> FlatPose:
    """Return the poses at fractional frames, which are held at both ends."""
    known = np.arange(len(poses))
    turns = np.array([np.interp(frames, known, column) for column in np.unwrap(poses.turns, axis=0).T]).T
    return replace(FlatPose.at_rest(*turns.shape), turns=turns, move=np.interp(frames, known, poses.move))


@effect
class PlayClip(Effect):
    """Play a mocap clip on a puppet that has a skeleton, when you press a key or show a card"""

    stage = Stage.MOVE
    icon = "ARMATURE_DATA"
    character: str = puppet("Puppet", "A puppet that has a skeleton")
    motion: str = clip("Clip", "The mocap to play. It plays in place, and the puppet's own travel carries it")
    trigger: str = puppet("Trigger", "The card to show, if you use one", False, hidden=True)
    shortcut: str = key("Key", "The key that plays the clip during a take")
    plays: str = choice(
        "Plays",
        "How long the clip goes on",
        Once="From its start to its end, each time that it is set off",
        Loop="Its best cycle, for as long as the key is on or the card shows",
    )
    start: float = number("Start", "Seconds of the clip's beginning to leave out", 0.0, 0, _LONGEST)
    length: float = number("Length", "Seconds of the clip to use. At 0, all the rest", 0.0, 0, _LONGEST)
    speed: float = number("Speed", "Play it faster or slower", 1.0, 0.1, 4)
    blend: float = number("Blend", "Seconds that it takes to come in and to go out", 0.2, 0, 2)

    def apply(self, film: Film, memory: Memory) -> None:
        require_trigger(self.trigger, self.shortcut)
        bends = bends_of(film, self.character)
        if "clip" not in memory.kept:
            memory.kept["clip"] = self._clip(film)
        poses, bones, frame_time = memory.kept["clip"]
        is_on = film.shown(self.trigger) | film.pressed()
        starts = memory.onsets("on", is_on)
        plays = memory.total("plays", starts)
        # Alternate plays are separate, so that one blends out as the next blends in.
        for parity in (0, 1):
            is_latest = plays % 2 == parity
            began = memory.hold(f"{parity} began", film.times, starts & is_latest, np.nan)
            frames = np.nan_to_num(film.times - began) * self.speed / frame_time
            is_playing = is_latest & (plays > 0)
            if self.plays == "Loop":
                is_playing &= is_on
                frames = frames % (len(poses) - 1)
            else:
                is_playing &= frames < len(poses)
            weight = _blend_weight(memory, str(parity), is_playing, self.blend)
            bends.overlays.append(Overlay(_between_frames(poses, frames), bones, weight))

    def _clip(self, film: Film) -> tuple[FlatPose, Array, float]:
        """Return the poses that play, a mask of the bones that they move, and the seconds between them."""
        motion = _motion_of(film, self.character, self.motion)
        figure = film.bends[self.character].figure
        poses, bones = motion.pose_for(figure)
        first = round(self.start / motion.frame_time)
        if first >= len(poses):
            seconds = (len(poses) - 1) * motion.frame_time
            raise PuppetryError(f'"{motion.name}" lasts only {seconds:.1f} s. Lower its Start')
        poses = poses[first : first + round(self.length / motion.frame_time) + 1 if self.length else None]
        if self.plays == "Loop":
            poses = one_cycle(figure, poses, motion.frame_time)
            drift = np.linspace(0, (poses.move[-1] - poses.move[0]).real, len(poses))
            poses = replace(poses, move=poses.move - drift)
        return poses, bones, motion.frame_time


@effect
class StrikePose(Effect):
    """Put a puppet that has a skeleton in a pose, while a key is on or a card shows"""

    stage = Stage.MOVE
    icon = "POSE_HLT"
    character: str = puppet("Puppet", "A puppet that has a skeleton")
    motion: str = pose("Pose", "The pose to strike. Bones that it leaves at rest keep their own motion")
    trigger: str = puppet("Trigger", "The card to show, if you use one", False, hidden=True)
    shortcut: str = key("Key", "The key that strikes the pose during a take")
    blend: float = number("Blend", "Seconds that it takes to come in and to go out", 0.2, 0, 2)

    def apply(self, film: Film, memory: Memory) -> None:
        require_trigger(self.trigger, self.shortcut)
        bends = bends_of(film, self.character)
        if "pose" not in memory.kept:
            memory.kept["pose"] = _motion_of(film, self.character, self.motion).pose_for(bends.figure)
        poses, bones = memory.kept["pose"]
        weight = _blend_weight(memory, "pose", film.shown(self.trigger) | film.pressed(), self.blend)
        bends.overlays.append(Overlay(poses[np.zeros(len(weight), int)], bones, weight))
