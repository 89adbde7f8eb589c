"""Legs that walk by themselves."""

from dataclasses import dataclass

import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ..effect import Effect, angle, effect, number, puppets
from ..film import Film
from ..gait import Gait
from ..memory import Memory
from ..part import smoothstep
from .drawings import travel

_STANDING_STILL = 0.2  # legs a second


@dataclass(frozen=True)
class _Leg:
    pieces: list[str]  # the thigh, then any shin and foot
    tip: complex  # of the last piece that bends, in its own space: the sole, or the ankle

    @staticmethod
    def of(film: Film, thigh: str) -> "_Leg":
        pieces = [thigh]
        while len(pieces) < 3 and (
            below := [k for k, p in film.parts.items() if p.parent == pieces[-1] and not p.sprite]
        ):
            pieces.append(below[0])
        if len(pieces) == 3:
            return _Leg(pieces, film[pieces[2]].rest.place)
        outline = film[pieces[-1]].outline
        height = (outline * np.exp(1j * sum(film[key].rest.turn for key in pieces))).imag
        return _Leg(pieces, complex(outline[height < height.min() + 0.04 * np.ptp(height) + 1e-9].mean()))

    def foot(self, film: Film) -> Array:
        return film.world(self.pieces[:2][-1])(self.tip)

    def reach_for(self, film: Film, target: Array, knee: Array) -> None:
        """`knee` is 1 where it bends to the right."""
        thigh = film[self.pieces[0]]
        hips = film.world(thigh.parent)
        wanted = hips.undo(target) - thigh.place
        if len(self.pieces) > 1:
            shin = film[self.pieces[1]]
            upper = shin.place
            lower = shin.transform(self.tip) - shin.place
            span = np.abs(wanted) / np.abs(thigh.scale_z)
            cosine = (span**2 - np.abs(upper) ** 2 - np.abs(lower) ** 2) / (2 * np.abs(upper * lower) + 1e-9)
            bend = -knee * hips.handedness * np.arccos(np.clip(cosine, -1, 1))
            shin.turn = shin.turn + bend - np.angle(lower * np.conj(upper))
        change = wanted / (hips.undo(self.foot(film)) - thigh.place + 1e-9)
        thigh.turn = thigh.turn + np.angle(change)
        thigh.grow(np.clip(np.abs(change), 0.75, 1.25))  # a stiff leg can clear the ground in no other way
        if len(self.pieces) == 3:  # the foot stays level
            bent = sum(film[key].turn - film[key].rest.turn for key in self.pieces[:2])
            film[self.pieces[2]].turn = film[self.pieces[2]].turn - bent


@effect
class Walk(Effect):
    """Swing the legs of a jointed puppet as it travels, from a walk to a run, with its feet planted"""

    icon = "ARMATURE_DATA"
    legs: tuple[str, ...] = puppets(
        "Legs", "Two, or four with the hind pair first. Choose the thigh if it has a knee"
    )
    arms: tuple[str, ...] = puppets("Arms", "Arms to swing against the legs, in the same order", False)
    walk_swing: float = angle("Walk Swing", "How far a leg swings to each side in a walk", 0.42)
    run_swing: float = angle("Run Swing", "How far a leg swings to each side in a run", 0.7)
    run_speed: float = number("Runs At", "The speed of a full run, in leg lengths a second", 6.0, 0.5, 50)
    bounce: float = number("Bounce", "How high the feet lift and a run leaps", 1.0, 0, 2)

    def apply(self, film: Film, memory: Memory) -> None:
        root = self._body(film)
        legs = [_Leg.of(film, key) for key in self.legs]
        for key in (key for leg in legs for key in leg.pieces):
            film[key].turn = np.full(len(film.times), film[key].rest.turn)
        hips = np.array([film.world(leg.pieces[0]).place for leg in legs])
        feet = np.array([leg.foot(film) for leg in legs])
        length = np.maximum(np.abs(feet - hips).mean(0), 1e-6)
        steps = self._steps(film, memory, root, feet.mean(0), length)
        # Neighbours step in turn, so four legs trot in diagonal pairs.
        sets = np.array([(index + index // 2) % 2 for index in range(len(legs))])
        offsets = steps[sets] * length
        lifts = steps[2 + sets]
        leap = steps[4]
        ahead = (feet - hips).real + offsets
        heights = np.sqrt(np.maximum(np.abs(feet - hips) ** 2 - ahead**2, (0.5 * length) ** 2))
        standing = 1e-6 + (lifts == 0)
        sink = (((hips - feet).imag - heights) * standing).sum(0) / standing.sum(0)
        rise = self.bounce * 0.22 * length * np.sin(np.pi * leap)
        film[root].place = film[root].place + 1j * (rise - sink)
        for leg, foot, offset, lift in zip(legs, feet, offsets, lifts, strict=True):
            clearance = self.bounce * length * lift * (0.1 if len(leg.pieces) == 1 else 0.2)
            leg.reach_for(film, foot + offset + 1j * (rise + clearance), self._knee(film, leg, root))
        for index, key in enumerate(self.arms):
            film[key].turn = film[key].turn - steps[index % 2] * film.world(film[key].parent).handedness

    def _body(self, film: Film) -> str:
        roots = {film.lineage(key)[0] for key in self.legs + self.arms}
        if len(self.legs) < 2:
            raise PuppetryError("It needs at least two legs")
        if len(roots) > 1 or not all(film[key].parent for key in self.legs + self.arms):
            raise PuppetryError("Pin all of its legs and arms to one body first, with Edit Joints")
        return roots.pop()

    def _steps(self, film: Film, memory: Memory, root: str, feet: Array, length: Array) -> Array:
        """The rows of Gait.pose."""
        facing = film.world(root).handedness
        turned = memory.change("facing", facing) != 0
        moved = travel(film, memory, root, feet) / length * ~turned
        # Going up the picture is going into the distance, and takes steps too.
        climb = np.maximum(np.abs(moved.imag) - np.abs(moved.real), 0)
        moves = moved.real + climb * np.where(memory.ease("drift", moved.real, 0.2) < 0, -1, 1)
        speed = np.abs(memory.ease("speed", moves / np.maximum(memory.steps, 1e-6), 0.05))
        running = memory.ease("running", smoothstep(2 * speed / self.run_speed - 1), 0.1)
        swing = np.clip(np.abs(self.walk_swing + running * (self.run_swing - self.walk_swing)), 0.05, 0.9)
        gait = memory.kept.setdefault("gait", Gait())
        rows = []
        columns = (
            moves,
            memory.steps,
            np.sin(swing),
            1.3 * running * np.sin(swing),
            speed < _STANDING_STILL,
            turned,
        )
        for move, seconds, reach, leap, idle, flipped in zip(*(c.tolist() for c in columns), strict=True):
            if flipped:
                gait.mirror()
            gait.advance(move, seconds, reach, leap, idle)
            rows.append(gait.pose(reach, leap))
        return np.array(rows).T

    def _knee(self, film: Film, leg: _Leg, root: str) -> Array:
        """A knee bends the way that it was bent at rest, and if that was straight, to the drawing's right."""
        facing = film.world(root).handedness
        if len(leg.pieces) == 1:
            return facing
        shin = film[leg.pieces[1]].rest
        bend = np.angle(leg.tip * np.exp(1j * shin.turn) * np.conj(shin.place))
        return -facing if bend > 0.08 else facing
