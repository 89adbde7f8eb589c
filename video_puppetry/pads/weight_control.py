"""From a performer's hands, keys and head to every character's weights."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from .pad_map import Column, Pad, PadMap, Point3
from .response import Response
from .weights import BODY, FACE, HEAD, IDLE, TURNS, Spot, Weights, between_nearest, pass_of, settled

_TICK_RATE = 480  # hertz. Every rate of input is followed on this one grid, so all give the same weights
_LONGEST_GAP = 1.0  # seconds of a stall that are followed
_NEARBY = 0.1  # steps that a hand may move before the poses near it are sought again
_SETTING_DOWN = 0.7  # of the height of lifting, so that a trembling hand does not flicker
_MOUTH_OPENING = 2.0  # times as quick as other faces
_MOUTH_SHUTTING = 3.0  # times as quick as other faces
_LARGEST_BEND = 0.02  # of the map. A hand whose path bends more has leapt
_HEAD_HALF_LIFE = 0.03  # seconds
_LARGEST_TURN = math.radians(85)


class PerformerInput(NamedTuple):
    """What the performer is doing at one moment. None is a control that gives nothing."""

    point: Point3 | None = None  # the hand, above the pad map
    wrists: tuple[float, ...] | None = None  # two points, in place of the one
    keys: Collection[str] = ()  # that are held. A digit chooses a character
    head: Point3 | None = None  # radians of yaw, pitch and roll


class _HandPath:
    """Interpolates a hand between its last two readings, on a parabola through the last three.

    After a leap it goes straight.
    """

    def __init__(self) -> None:
        self._start: Sequence[float] | None = None
        self._end: Sequence[float] | None = None
        self._bend: Sequence[float] = ()
        self._seconds = 0.0  # from the start to the end

    def go_to(self, new: Sequence[float] | None, seconds: float) -> None:
        """Add a reading, which came `seconds` after the last."""
        older = self._start
        old = self._end
        self._bend = [0.0] * len(new or ())
        if older and old and new and seconds > 0 and self._seconds > 0:
            ratio = seconds / self._seconds
            share = seconds / (seconds + self._seconds)
            bend = [share * (c - b - ratio * (b - a)) for a, b, c in zip(older, old, new, strict=True)]
            if math.hypot(*bend) < _LARGEST_BEND:
                self._bend = bend
        self._start = old
        self._end = new
        self._seconds = seconds

    def point_at(self, share: float) -> Sequence[float] | None:
        """Return where the hand was, a share of the time from one reading to the next."""
        if self._start is None or self._end is None:
            return self._end
        coordinates = zip(self._start, self._end, self._bend, strict=True)
        return [start + share * (end - start - (1 - share) * bend) for start, end, bend in coordinates]


class _NearbySpots(NamedTuple):
    """The poses of a pad that can be the nearest two, while the hand stays near `vector`."""

    pad: Pad | None
    vector: Point3
    spots: Sequence[Spot]


class WeightController:
    """Follows a performer's input, and keeps the weights of each pass that has been performed.

    A character's pass is left to earlier takes until the performer first touches it.
    """

    def __init__(self, pad_map: PadMap, response: Response) -> None:
        self.pad_map = pad_map
        self.response = response
        self.pad: Pad | None = None  # that the hand was lifted from, until it is set down
        self.column = 0  # whose face and head are performed
        self._nearby = _NearbySpots(None, (0, 0, 0), ())
        self._performed: dict[tuple[int, str], Weights] = {}  # by column and pass
        self._time = math.nan
        self._point = _HandPath()
        self._wrists = _HandPath()

    def release(self) -> None:
        """Give every character back to the earlier takes."""
        self._performed.clear()

    def step(self, time: float, given: PerformerInput, playing: Mapping[str, Weights]) -> dict[str, Weights]:
        """Follow the input up to `time`, in seconds, and return the performed weights by character id.

        `playing` has the characters' weights in the earlier takes, which a pass starts from.
        """
        before = time if math.isnan(self._time) else max(self._time, time - _LONGEST_GAP)
        elapsed = time - before
        first_tick = math.floor(before * _TICK_RATE + 1e-6) + 1
        last_tick = math.floor(time * _TICK_RATE + 1e-6)
        self._point.go_to(given.point, elapsed)
        self._wrists.go_to(given.wrists, elapsed)
        for tick in range(first_tick, last_tick + 1):
            share = (tick / _TICK_RATE - before) / elapsed
            self._advance(self._point.point_at(share), self._wrists.point_at(share), given, playing)
        self._time = time
        result: dict[str, Weights] = {}
        for (column_index, pass_name), weights in self._performed.items():
            character_weights = result.setdefault(self.pad_map.columns[column_index].id, {})
            character_weights.update(weights)
            character_weights[pass_name] = 1.0
            character_weights.pop(IDLE, None)
        return result

    def _advance(
        self,
        point: Sequence[float] | None,
        wrists: Sequence[float] | None,
        given: PerformerInput,
        playing: Mapping[str, Weights],
    ) -> None:
        """Take over the passes that are touched, and move every performed pass on by one tick."""
        wanted = self._follow_hand(point, wrists, given.keys)
        column = self.pad_map.columns[self.column]
        touched = {
            BODY: wanted is not None,
            FACE: any(face.key in given.keys for face in column.faces),
            HEAD: given.head is not None,
        }
        for pass_name, is_touched in touched.items():
            if (
                is_touched
                and pass_name in self.response.passes
                and (self.column, pass_name) not in self._performed
            ):
                earlier = playing.get(column.id, {})
                self._performed[self.column, pass_name] = _starting_weights(earlier, pass_name)
        for (column_index, pass_name), weights in self._performed.items():
            is_active = column_index == self.column
            if pass_name == BODY and ((is_active and wanted) or weights.keys() != {IDLE}):
                goal = wanted if is_active and wanted else {IDLE: 1.0}
                self._performed[column_index, BODY] = settled(weights, goal, self.response.decay / _TICK_RATE)
            elif pass_name == FACE and (weights or (is_active and given.keys)):
                self._move_face(self.pad_map.columns[column_index], weights, given.keys if is_active else ())
            elif pass_name == HEAD:
                _move_head(weights, given.head if is_active and given.head else (0, 0, 0))

    def _follow_hand(
        self, point: Sequence[float] | None, wrists: Sequence[float] | None, keys: Collection[str]
    ) -> Weights | None:
        """Update `pad` and `column`, and return the body weights that the hands ask for, if any."""
        lift = self.response.lift * (_SETTING_DOWN if self.pad else 1)
        if point is None or point[2] < lift:
            self.pad = None
        elif self.pad is None:
            self.pad = self.pad_map.pad_at(point[0], point[1])
        if self.pad is not None and point is not None:
            self.column = self.pad.column
            vector = self.pad_map.vector(self.pad, point)
            return between_nearest(self._candidates(self.pad, vector), vector)
        for key in keys:
            if key.isdigit() and 0 < int(key) <= len(self.pad_map.columns):
                self.column = int(key) - 1
                break
        return between_nearest(self.pad_map.columns[self.column].wrists, wrists) if wrists else None

    def _candidates(self, pad: Pad, vector: Point3) -> Sequence[Spot]:
        """Return the poses that can be the nearest two. They are cached until the hand moves away."""
        if self._nearby.pad != pad or math.dist(self._nearby.vector, vector) > _NEARBY:
            spots = self.pad_map.columns[pad.column].bins[pad.row].spots
            distances = [math.dist(spot.place, vector) for spot in spots]
            reach = max(sorted(distances)[:2], default=0) + 2 * _NEARBY
            in_reach = [spot for spot, distance in zip(spots, distances, strict=True) if distance <= reach]
            self._nearby = _NearbySpots(pad, vector, in_reach)
        return self._nearby.spots

    def _move_face(self, column: Column, weights: Weights, keys: Collection[str]) -> None:
        """Raise the faces whose keys are held and lower the others, in place, by one tick."""
        for face in column.faces:
            if face.key in keys:
                rate = self.response.rise * (_MOUTH_OPENING if face.is_mouth else 1)
            else:
                rate = -self.response.fall * (_MOUTH_SHUTTING if face.is_mouth else 1)
            weight = min(weights.pop(face.name, 0.0) + rate / _TICK_RATE, 1.0)
            if weight > 0:
                weights[face.name] = weight


def _starting_weights(playing: Weights, pass_name: str) -> Weights:
    """Return one pass of the earlier takes' weights. A body's are made to add up to 1, with the idle pose."""
    weights = {
        name: value
        for name, value in playing.items()
        if pass_of(name) == pass_name and name != pass_name and value
    }
    if pass_name != BODY:
        return weights
    weights = {name: value for name, value in weights.items() if value > 0}
    weights[IDLE] = max(1 - sum(weights.values()), 0)
    total = sum(weights.values())
    return {name: value / total for name, value in weights.items()}


def _move_head(weights: Weights, turns: Sequence[float]) -> None:
    """Ease the head's weights toward radians of yaw, pitch and roll, in place, by one tick."""
    remaining = 0.5 ** (1 / (_TICK_RATE * _HEAD_HALF_LIFE))
    for name, turn in zip(TURNS, turns, strict=True):
        goal = min(max(turn, -_LARGEST_TURN), _LARGEST_TURN)
        weights[name] = goal + (weights.get(name, 0.0) - goal) * remaining
