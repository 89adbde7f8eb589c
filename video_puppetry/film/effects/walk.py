"""Legs that walk by themselves."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ..bends import Step
from ..effect import Effect, angle, choice, effect, number, puppet, puppets
from ..film import Film
from ..gait import Gait
from ..memory import Memory
from ..part import smoothstep
from .body import bends_of
from .drawings import travel

_STANDING_STILL = 0.2  # leg lengths a second
_NARROWING = 0.8  # how far feet that are drawn apart come in under the hips, once they walk
_SIDESTEP = 0.7  # of the reach of a step, when it is seen from the front
_CLOSEST_FEET = 0.16  # leg lengths, in such a step
_LEAST_KNEE_BEND = 0.08  # radians at rest; with less, a knee counts as straight


@dataclass(frozen=True)
class _Leg:
    """One leg of one to three pieces, with its inverse kinematics."""

    pieces: list[str]  # the thigh, then any shin and foot
    tip: complex  # of the last piece that bends, in its own space: the sole, or the ankle

    @staticmethod
    def of(film: Film, thigh: str) -> "_Leg":
        """Return the leg that hangs from a thigh, following the first piece that is pinned to each."""
        pieces = [thigh]
        while len(pieces) < 3:
            children = [
                key for key, part in film.parts.items() if part.parent == pieces[-1] and not part.sprite
            ]
            if not children:
                break
            pieces.append(children[0])
        if len(pieces) == 3:
            return _Leg(pieces, film[pieces[2]].rest.place)
        # With no foot, the tip is the middle of the outline's lowest points, at rest.
        outline = film[pieces[-1]].outline
        rest_turn = sum(film[key].rest.turn for key in pieces)
        height = (outline * np.exp(1j * rest_turn)).imag
        is_sole = height < height.min() + 0.04 * np.ptp(height) + 1e-9
        return _Leg(pieces, complex(outline[is_sole].mean()))

    def foot(self, film: Film) -> Array:
        """Return where the tip is on the stage in each frame."""
        last_bending_piece = self.pieces[:2][-1]
        return film.world(last_bending_piece)(self.tip)

    def reach_for(self, film: Film, target: Array, knee: Array) -> None:
        """Put the leg's tip on `target`, on the stage. `knee` is 1 where it bends to the right."""
        thigh = film[self.pieces[0]]
        hips = film.world(thigh.parent)
        to_target = hips.undo(target) - thigh.place
        if len(self.pieces) > 1:
            shin = film[self.pieces[1]]
            upper = shin.place
            lower = shin.transform(self.tip) - shin.place
            span = np.abs(to_target) / np.abs(thigh.scale_z)
            # The law of cosines gives the bend at which the leg spans that distance.
            cosine = (span**2 - np.abs(upper) ** 2 - np.abs(lower) ** 2) / (2 * np.abs(upper * lower) + 1e-9)
            bend = -knee * hips.handedness * np.arccos(np.clip(cosine, -1, 1))
            shin.turn = shin.turn + bend - np.angle(lower * np.conj(upper))
        to_tip = hips.undo(self.foot(film)) - thigh.place
        change = to_target / (to_tip + 1e-9)
        thigh.turn = thigh.turn + np.angle(change)
        thigh.grow(np.clip(np.abs(change), 0.75, 1.25))  # a stiff leg can clear the ground in no other way
        if len(self.pieces) == 3:  # the foot stays level
            bent = sum(film[key].turn - film[key].rest.turn for key in self.pieces[:2])
            foot = film[self.pieces[2]]
            foot.turn = foot.turn - bent


class _Steps(NamedTuple):
    """A walk on the stage, in metres."""

    feet: Array  # (legs, frames), each foot's move from rest, as x + iz
    bob: Array  # (frames,), the body's rise
    swings: Array  # (2, frames), how far ahead of its centre each set of legs is, in leg lengths
    is_walking: Array  # (frames,)


@effect
class Walk(Effect):
    """Swing the legs of a puppet as it travels, from a walk to a run, with its feet planted"""

    icon = "ARMATURE_DATA"
    character: str = puppet("Puppet", "A puppet that has a skeleton. It needs no Legs or Arms chosen", False)
    legs: tuple[str, ...] = puppets(
        "Legs",
        "Pinned pieces: two, or four with the hind pair first. Choose the thigh if it has a knee",
        False,
    )
    arms: tuple[str, ...] = puppets("Arms", "Arms to swing against the legs, in the same order", False)
    view: str = choice(
        "Seen From",
        "How the puppet is drawn",
        Automatic="As its skeleton faces, or from the side if it has none",
        Side="The legs pass one another",
        Front="It steps sideways, and the legs never cross",
    )
    walk_swing: float = angle("Walk Swing", "How far a leg swings to each side in a walk", 0.42)
    run_swing: float = angle("Run Swing", "How far a leg swings to each side in a run", 0.7)
    run_speed: float = number("Runs At", "The speed of a full run, in leg lengths a second", 6.0, 0.5, 50)
    bounce: float = number("Bounce", "How high the feet lift and a run leaps", 1.0, 0, 2)

    def apply(self, film: Film, memory: Memory) -> None:
        if self.character:
            self._walk_skeleton(film, memory)
        elif self.legs:
            self._walk_pieces(film, memory)
        else:
            raise PuppetryError("Choose its Legs, or a Puppet that has a skeleton")

    def _walk_pieces(self, film: Film, memory: Memory) -> None:
        root = self._body(film)
        legs = [_Leg.of(film, key) for key in self.legs]
        for leg in legs:
            for key in leg.pieces:
                film[key].turn = np.full(len(film.times), film[key].rest.turn)
        hips = np.array([film.world(leg.pieces[0]).place for leg in legs])  # (legs, frames)
        feet = np.array([leg.foot(film) for leg in legs])  # (legs, frames), at rest
        heights = np.array([[0.1 if len(leg.pieces) == 1 else 0.2] for leg in legs])
        is_front = self.view == "Front" and len(legs) == 2
        steps = self._steps(film, memory, root, hips, feet, heights, is_front, narrows=is_front)
        film[root].place = film[root].place + 1j * steps.bob
        for leg, foot, other, move in zip(legs, feet, feet[::-1], steps.feet, strict=True):
            outward = np.where(foot.real < other.real, -1, 1)
            leg.reach_for(film, foot + move, outward if is_front else self._knee_direction(film, leg, root))
        for index, key in enumerate(self.arms):
            arm = film[key]
            arm.turn = arm.turn - steps.swings[index % 2] * film.world(arm.parent).handedness

    def _walk_skeleton(self, film: Film, memory: Memory) -> None:
        bends = bends_of(film, self.character)
        figure = bends.figure
        if not figure.legs:
            raise PuppetryError("Its skeleton has no legs")
        world = film.world(self.character)
        hips = world(figure.heads[[leg.upper for leg in figure.legs], None])
        feet = world(figure.heads[[leg.end for leg in figure.legs], None])
        is_biped = len(figure.legs) == 2
        is_front = is_biped and (
            self.view == "Front" or (self.view == "Automatic" and not figure.skeleton.facing)
        )
        steps = self._steps(film, memory, self.character, hips, feet, 0.2, is_front, narrows=is_biped)

        def local(moves: Array) -> Array:
            return world.undo(world.place + moves)

        for leg, move in zip(figure.legs, steps.feet, strict=True):
            faces_front = is_front or figure.skeleton.facing
            bends.steps[leg] = Step(local(move), figure.knee_side(leg) if faces_front else -1)
        bends.bob = local(1j * steps.bob).imag
        bends.walking = memory.ease("walking", steps.is_walking, half_life=0.08)
        for arm, swing in zip(figure.arms, steps.swings, strict=False):
            bends.swings[arm.upper] = -swing * world.handedness * (0.6 if is_front else 1)

    def _steps(
        self,
        film: Film,
        memory: Memory,
        root: str,
        hips: Array,
        feet: Array,
        step_heights: Array | float,
        is_front: bool,
        narrows: bool,
    ) -> _Steps:
        """Return the steps of legs whose hips and feet rest at (legs, frames) places on the stage.

        `step_heights` are in leg lengths. If it `narrows`, two legs step under their hips.
        """
        length = np.maximum(np.abs(feet - hips).mean(0), 1e-6)
        centres = np.zeros((2, len(length)))
        room = np.full(len(length), np.inf)  # how far each foot may go toward the other, in leg lengths
        if narrows:
            centres = -_NARROWING * (feet - hips).real / length
        if is_front:
            apart = (feet[0] - feet[1]).real / length
            room = np.copysign(np.maximum(np.abs(apart) - _CLOSEST_FEET, 0) / 2, apart)
        gait_poses = self._gait_poses(film, memory, root, feet.mean(0), length, centres, room)
        # Neighbours step in turn, so four legs trot in diagonal pairs.
        sets = np.array([(index + index // 2) % 2 for index in range(len(feet))])
        offsets = gait_poses[:2][sets] * length
        lifts = gait_poses[2:4][sets]
        airborne, is_walking = gait_poses[4:6]
        # The body sinks as the standing legs slant, and rises in a leap.
        ahead = (feet - hips).real + offsets
        lowest = np.minimum(0.5 * length, np.abs((hips - feet).imag))
        heights = np.sqrt(np.maximum(np.abs(feet - hips) ** 2 - ahead**2, lowest**2))
        standing = 1e-6 + (lifts == 0)
        sink = (((hips - feet).imag - heights) * standing).sum(0) / standing.sum(0)
        rise = self.bounce * 0.22 * length * np.sin(np.pi * airborne)
        moves = offsets + 1j * (rise + self.bounce * length * lifts * step_heights)
        swings = gait_poses[:2] - gait_poses[6:] * memory.ease("striding", is_walking, half_life=0.1)
        return _Steps(moves, rise - sink, swings, is_walking)

    def _body(self, film: Film) -> str:
        """Return the root that all the legs and arms are pinned to, or raise PuppetryError."""
        roots = {film.lineage(key)[0] for key in self.legs + self.arms}
        if len(self.legs) < 2:
            raise PuppetryError("It needs at least two legs")
        if len(roots) > 1 or not all(film[key].parent for key in self.legs + self.arms):
            raise PuppetryError("Pin all of its legs and arms to one body first, with Edit Joints")
        return roots.pop()

    def _gait_poses(
        self, film: Film, memory: Memory, root: str, feet: Array, length: Array, centres: Array, room: Array
    ) -> Array:
        """Run the gait, and return (8, frames): the results of `Gait.pose`, if it walks, and its centres.

        `feet` is the middle of the resting feet on the stage, and `length` is a leg's, in metres. The first
        foot stays right of `-room` and the second left of `room`, or the reverse where that is negative.
        """
        facing = film.world(root).handedness
        turned = memory.change("facing", facing) != 0
        moved = travel(film, memory, root, feet) / length * ~turned
        # Going up the picture is going into the distance, and takes steps too.
        climb = np.maximum(np.abs(moved.imag) - np.abs(moved.real), 0)
        direction = np.where(memory.ease("drift", moved.real, half_life=0.2) < 0, -1, 1)
        moves = moved.real + climb * direction
        speed = np.abs(memory.ease("speed", moves / np.maximum(memory.steps, 1e-6), half_life=0.05))
        running = memory.ease("running", smoothstep(2 * speed / self.run_speed - 1), half_life=0.1)
        swing = np.clip(np.abs(self.walk_swing + running * (self.run_swing - self.walk_swing)), 0.05, 0.9)
        reaches = np.sin(swing)
        is_front = np.isfinite(room)
        reaches = np.where(is_front, _SIDESTEP * reaches, reaches)
        leaps = 1.3 * running * reaches
        outward = np.copysign(1, room) * np.array([[1], [-1]])
        centres = outward * np.maximum(outward * centres, reaches + 0.2 * leaps - np.abs(room))
        is_still = speed < _STANDING_STILL
        gait = memory.kept.setdefault("gait", Gait())
        columns = [values.tolist() for values in (moves, memory.steps, reaches, leaps, is_still, turned)]
        poses = []
        for move, seconds, reach, leap, idle, flipped, centre in zip(
            *columns, centres.T.tolist(), strict=True
        ):
            gait.centres = tuple(centre)
            if flipped:
                gait.mirror()
            gait.advance(move, seconds, reach, leap, idle)
            poses.append(gait.pose(reach, leap))
        return np.vstack([np.array(poses).T, ~is_still, centres])

    def _knee_direction(self, film: Film, leg: _Leg, root: str) -> Array:
        """Return 1 in the frames where a knee bends to the stage's right, and -1 in the others.

        It bends the way that it was bent at rest, and if that was straight, to the drawing's right.
        """
        facing = film.world(root).handedness
        if len(leg.pieces) == 1:
            return facing
        shin = film[leg.pieces[1]].rest
        bend = np.angle(leg.tip * np.exp(1j * shin.turn) * np.conj(shin.place))
        return -facing if bend > _LEAST_KNEE_BEND else facing
