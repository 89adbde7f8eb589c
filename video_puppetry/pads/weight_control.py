"""From a performer's hands, keys and head to every character's weights."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from .pad_map import Column, Pad, PadMap, Point3
from .response import Response
from .weights import BODY, FACE, HEAD, IDLE, PASSES, TURNS, Spot, Weights, between_nearest, pass_of, settled

_STEPS = 480  # a second. Every rate of input is followed on this one grid, so all give the same weights
_LONGEST_GAP = 1.0  # seconds of a stall that are followed
_NEARBY = 0.1  # steps
_SETTING_DOWN = 0.7  # of the height of lifting, so that a trembling hand does not flicker
_MOUTH = 2.0, 3.0  # times as quick to open, and to shut
_HEAD_HALF_LIFE = 0.03  # seconds
_LARGEST_TURN = math.radians(85)


class PerformerInput(NamedTuple):
    point: Point3 | None = None
    wrists: tuple[float, ...] | None = None  # two points, in place of the one
    keys: Collection[str] = ()  # that are held. A digit chooses a character
    head: Point3 | None = None  # yaw, pitch and roll


class _Path:
    """Where a hand was between its last two samples. It bends as it was bending, unless it leapt."""

    def __init__(self) -> None:
        self._ends: tuple[Sequence[float] | None, Sequence[float] | None] = None, None
        self._bend: Sequence[float] = ()
        self._seconds = 0.0

    def go_to(self, new: Sequence[float] | None, seconds: float) -> None:
        first, old = self._ends
        self._bend = [0.0] * len(new or ())
        if first and old and new and seconds > 0 < self._seconds:
            ratio = seconds / self._seconds
            share = seconds / (seconds + self._seconds)
            bend = [share * (c - b - ratio * (b - a)) for a, b, c in zip(first, old, new, strict=True)]
            self._bend = bend if math.hypot(*bend) < 0.02 else self._bend
        self._ends = (old, new)
        self._seconds = seconds

    def at(self, share: float) -> Sequence[float] | None:
        old, new = self._ends
        if old is None or new is None:
            return new
        return [
            a + share * (b - a - (1 - share) * bend) for a, b, bend in zip(old, new, self._bend, strict=True)
        ]


class WeightController:
    """A character's pass is left to earlier takes until the performer first touches it."""

    def __init__(self, pad_map: PadMap, response: Response) -> None:
        self.pad_map = pad_map
        self.response = response
        self.pad: Pad | None = None
        self.column = 0  # whose face and head are performed
        self._near: tuple[Pad | None, Point3, Sequence[Spot]] = None, (0, 0, 0), ()
        self._states: dict[tuple[int, str], Weights] = {}
        self._time = math.nan
        self._point = _Path()
        self._wrists = _Path()

    def release(self) -> None:
        """Give every character back to the earlier takes."""
        self._states.clear()

    def step(self, time: float, given: PerformerInput, playing: Mapping[str, Weights]) -> dict[str, Weights]:
        """By character. `playing` has their weights in the earlier takes, which a pass starts from."""
        before = time if math.isnan(self._time) else max(self._time, time - _LONGEST_GAP)
        ticks = range(math.floor(before * _STEPS + 1e-6) + 1, math.floor(time * _STEPS + 1e-6) + 1)
        self._point.go_to(given.point, time - before)
        self._wrists.go_to(given.wrists, time - before)
        for share in ((tick / _STEPS - before) / (time - before) for tick in ticks):
            self._advance(self._point.at(share), self._wrists.at(share), given, playing)
        self._time = time
        result: dict[str, Weights] = {}
        for (column, kind), weights in self._states.items():
            result.setdefault(self.pad_map.columns[column].id, {}).update(weights, **{kind: 1.0})
        for weights in result.values():
            weights.pop(IDLE, None)
        return result

    def _advance(
        self,
        point: Sequence[float] | None,
        wrists: Sequence[float] | None,
        given: PerformerInput,
        playing: Mapping[str, Weights],
    ) -> None:
        wanted = self._wanted(point, wrists, given.keys)
        column = self.pad_map.columns[self.column]
        touched = (
            wanted is not None,
            any(face.key in given.keys for face in column.faces),
            given.head is not None,
        )
        for kind in (kind for kind, is_touched in zip(PASSES, touched, strict=True) if is_touched):
            if kind in self.response.passes and (self.column, kind) not in self._states:
                self._states[self.column, kind] = _starting(playing.get(column.id, {}), kind)
        for (at, kind), weights in self._states.items():
            is_held = at == self.column
            if kind == BODY and ((is_held and wanted) or weights.keys() != {IDLE}):
                goal = wanted if is_held and wanted else {IDLE: 1.0}
                self._states[at, kind] = settled(weights, goal, self.response.decay / _STEPS)
            elif kind == FACE and (weights or (is_held and given.keys)):
                self._move_face(self.pad_map.columns[at], weights, given.keys if is_held else ())
            elif kind == HEAD:
                _move_head(weights, given.head if is_held and given.head else (0, 0, 0))

    def _wanted(
        self, point: Sequence[float] | None, wrists: Sequence[float] | None, keys: Collection[str]
    ) -> Weights | None:
        if point is None or point[2] < self.response.lift * (_SETTING_DOWN if self.pad else 1):
            self.pad = None
        elif self.pad is None:
            self.pad = self.pad_map.pad_at(point[0], point[1])
        if self.pad is not None and point is not None:
            self.column = self.pad.column
            vector = self.pad_map.vector(self.pad, point)
            return between_nearest(self._candidates(self.pad, vector), vector)
        chosen = (int(key) - 1 for key in keys if key.isdigit() and 0 < int(key) <= len(self.pad_map.columns))
        self.column = next(chosen, self.column)
        return between_nearest(self.pad_map.columns[self.column].wrists, wrists) if wrists else None

    def _candidates(self, pad: Pad, vector: Point3) -> Sequence[Spot]:
        """The poses that can be the nearest two, for as long as the hand stays near where it is."""
        if self._near[0] != pad or math.dist(self._near[1], vector) > _NEARBY:
            spots = self.pad_map.columns[pad.column].bins[pad.row].spots
            gaps = [math.dist(spot.place, vector) for spot in spots]
            reach = max(sorted(gaps)[:2], default=0) + 2 * _NEARBY
            self._near = pad, vector, [spot for spot, gap in zip(spots, gaps, strict=True) if gap <= reach]
        return self._near[2]

    def _move_face(self, column: Column, weights: Weights, keys: Collection[str]) -> None:
        for face in column.faces:
            quicker = _MOUTH if face.is_mouth else (1, 1)
            rate = self.response.rise * quicker[0] if face.key in keys else -self.response.fall * quicker[1]
            if (value := min(weights.pop(face.name, 0.0) + rate / _STEPS, 1.0)) > 0:
                weights[face.name] = value


def _starting(playing: Weights, kind: str) -> Weights:
    weights = {name: value for name, value in playing.items() if pass_of(name) == kind != name and value}
    if kind == BODY:
        weights = {name: value for name, value in weights.items() if value > 0}
        weights[IDLE] = max(1 - sum(weights.values()), 0)
        return {name: value / sum(weights.values()) for name, value in weights.items()}
    return weights


def _move_head(weights: Weights, turns: Sequence[float]) -> None:
    for name, turn in zip(TURNS, turns, strict=True):
        goal = min(max(turn, -_LARGEST_TURN), _LARGEST_TURN)
        weights[name] = goal + (weights.get(name, 0.0) - goal) * 0.5 ** (1 / (_STEPS * _HEAD_HALF_LIFE))
