"""Simulated footage of look-alike sheets being changed, with what shows in each frame, and its scoring."""

import itertools
from dataclasses import dataclass, replace

import cv2
import numpy as np

from puppetry.vision.sample import artwork
from puppetry.vision.sample.tabletop import Prop, Tabletop, keyed
from puppetry.vision.tracking.geometry import pixels_at, transform
from support.lookalikes.expressions import distorted, traced, with_expression

RATE = 30
CHANGES = ("slide", "lift", "lay", "back", "exchange", "covered", "cut", "pair", "face")
_STILL = keyed((0, 0, 0, 0, 1))


@dataclass(frozen=True)
class Conditions:
    size: tuple = (960, 540)
    longest: int = 250  # pixels of a drawing
    expressions: int = 3
    tracing: float = 0.0  # how far lines stray between the drawings, as a share of their size
    pages: bool = False  # rectangular sheets, instead of ones cut round the drawing
    noise: float = 2.5
    exposure: float = 1 / 100
    shade: float = 0.05  # the depth of a shadow that drifts over the table
    curl: float = 0.0  # pixels by which the paper has bent since its photo
    defocus: float = 0.0  # pixels of blur, in the footage and not in the photos


@dataclass(frozen=True)
class Hand:
    art: np.ndarray  # BGRA, pointing up
    fingertip: complex
    palm: complex
    width: float  # of the palm


def drawn_hand():
    return Hand(artwork.hand(), 118 + 40j, 186 + 325j, 170)


@dataclass(frozen=True)
class Truth:
    """One sheet in one frame."""

    points: np.ndarray  # where its probes are
    showing: float  # the share of its drawing
    face_showing: float
    in_reach: float  # the share that would show without the hands


class Performance:
    """One take, in which the sheets of `names` follow one another by one kind of change."""

    def __init__(self, who, names, change, conditions, seed, hand=None, surface=None, period=2.0):
        self.conditions = conditions
        self.period = period  # seconds from one change to the next
        self.seconds = period * (len(names) - 1)
        self._random = np.random.default_rng(seed)
        self._table = Tabletop(conditions.size, conditions.exposure, conditions.noise, seed)
        if surface is not None:
            self._table.cover_with(surface)
        self.background = self._table.shoot([])
        self.photos = {}
        self.photo_probes = {}
        self._sheets = {}
        self._probes = {}
        self._face_probes = {}
        for name in dict.fromkeys(names):
            self._make_sheet(who, name)
        hand = hand or drawn_hand()
        self._finger = self._make_hand(hand, hand.fingertip, 0.5)
        self._palm = self._make_hand(hand, hand.palm, 1.15)
        self._middle = complex(*conditions.size) / 2
        self._pose = self._near((self._middle, 0))
        self._home = self._pose
        self._pile = []
        self._scenes = [getattr(self, f"_{change}")(old, new) for old, new in itertools.pairwise(names)]

    def _make_sheet(self, who, name):
        conditions = self.conditions
        pad = max(who.art.shape) // 12
        art = with_expression(who, name)
        art = cv2.copyMakeBorder(art, *[pad] * 4, cv2.BORDER_CONSTANT, value=(255, 255, 255, 0))
        if conditions.tracing:
            art = traced(art, conditions.tracing, self._random)
        ratio = conditions.longest / max(who.art.shape)
        longest = round(ratio * max(art.shape))
        rows, columns = np.nonzero(art[..., 3] > 127)
        drawn = self._random.choice(columns + 1j * rows, 200)
        if conditions.pages:
            art[..., 3] = 255
        margin = 0 if conditions.pages else round(conditions.longest * self._random.uniform(0.04, 0.06))
        sheet = Prop.of(art, longest, _STILL, margin)
        middle = complex(art.shape[1], art.shape[0]) / 2
        self._face_offset = (who.face + complex(pad, pad) - middle) * ratio  # from the sheet's pivot
        self._face_radius = who.radius * ratio
        spiral = np.sqrt(np.arange(40) / 40) * np.exp(2.4j * np.arange(40))
        self._probes[name] = sheet.pivot + (drawn - middle) * ratio
        self._face_probes[name] = sheet.pivot + self._face_offset + 0.8 * self._face_radius * spiral
        posed = _moving(sheet, (0, self._near((complex(*conditions.size) / 2, 0), 2)))
        self.photos[name] = self._table.shoot([posed])
        self.photo_probes[name] = transform(posed.placement(0), self._probes[name])
        self._sheets[name] = replace(sheet, sprite=distorted(sheet.sprite, conditions.curl, 4, self._random))

    def _make_hand(self, hand, pivot, width):
        longest = round(max(hand.art.shape) * width * self.conditions.longest / hand.width)
        return Prop.of(hand.art, longest, _STILL, pivot=pivot)

    def _near(self, pose, spread=1.0):
        """A (place, degrees) that is up to 5% of a drawing and 4 degrees from another."""
        x, y, turn = spread * self._random.uniform(-1, 1, 3)
        return pose[0] + 0.05 * self.conditions.longest * complex(x, y), pose[1] + 4 * turn

    def _next_pose(self):
        """Return the old sheet's pose and the new one's. One in four is squared up with the last."""
        old = self._pose
        self._pose = self._near(old, 0.05) if self._random.random() < 0.25 else self._near(self._home)
        return old, self._pose

    def _outside(self, side=None):
        """A pose beyond the left, the bottom or the right of the picture."""
        side = self._random.integers(-1, 2) if side is None else side
        width, height = np.array(self.conditions.size) / 2 + 0.95 * self.conditions.longest
        offset = side * width + 1j * self._random.uniform(-0.2, 0.3) * height if side else 1j * height
        return self._middle + offset, self._random.uniform(-25, 25)

    def _span(self):
        """When a move begins and ends."""
        return 0.2 * self.period, self._random.uniform(0.5, 0.7) * self.period

    def _sheet(self, name, *keys):
        return name, _moving(self._sheets[name], *keys)

    def _carrying(self, sheet, begin, end):
        """A hand that holds a sheet by its lower part between two times, and comes and goes from below."""
        away = keyed(
            (begin - 0.3, 0, 1, 0, 1), (begin, 0, 0, 0, 1), (end, 0, 0, 0, 1), (end + 0.3, 0, 1, 0, 1)
        )

        def way(time):
            gain, place = sheet[1].way(time)
            return 1 + 0j, place + gain * 0.3j * self.conditions.longest + away(time)[
                1
            ] * self._middle.imag * 1.2

        return None, replace(self._finger, way=way)

    def _slide(self, old, new):
        """The top sheet is slid off the next."""
        before, after = self._next_pose()
        begin, end = self._span()
        top = self._sheet(old, (begin, before), (end, self._outside()))
        return lambda _: [self._sheet(new, (0, after)), top, self._carrying(top, begin, end)]

    def _lift(self, old, new):
        """The top sheet is snatched up toward the camera."""
        before, after = self._next_pose()
        begin, _ = self._span()
        place, turn = self._outside()
        away = self._middle + 1.5 * (place - self._middle), 2 * turn
        top = self._sheet(
            old, (begin, before), (begin + 0.2, self._near(before, 2), 1.25), (begin + 0.5, away, 1.7)
        )
        return lambda _: [self._sheet(new, (0, after)), top, self._carrying(top, begin, begin + 0.5)]

    def _lay(self, old, new):
        """The next sheet is laid on the last."""
        before, after = self._next_pose()
        begin, end = self._span()
        self._pile = [*self._pile[-1:], self._sheet(old, (0, before))]
        pile = [sheet for sheet in self._pile if sheet[0] != new]
        top = self._sheet(new, (begin, self._outside(), 1.2), (end, after))
        return lambda _: [*pile, top, self._carrying(top, begin, end)]

    def _back(self, old, new):
        """A sheet is laid on the first one, and taken off again. Every second name must be the first."""
        if not self._pile:
            return self._lay(old, new)
        under = self._pile.pop()
        begin, end = self._span()
        top = self._sheet(old, (begin, self._pose), (end, self._outside()))
        self._pose = self._home
        return lambda _: [under, top, self._carrying(top, begin, end)]

    def _exchange(self, old, new):
        """One hand pulls a sheet away while the other brings the next."""
        before, after = self._next_pose()
        begin, end = self._span()
        side = self._random.choice((-1, 1))
        going = self._sheet(old, (begin, before), (end - 0.1, self._outside(side)))
        coming = self._sheet(new, (begin, self._outside(-side)), (end, after))
        return lambda _: [
            going,
            coming,
            self._carrying(going, begin, end),
            self._carrying(coming, begin, end),
        ]

    def _covered(self, old, new):
        """The sheet is changed under a hand."""
        before, after = self._next_pose()
        begin, end = self._span()
        below = self._middle + 1j * (self._middle.imag + 2.2 * self.conditions.longest), 0
        over = self._middle, 0
        palm = _moving(self._palm, (begin - 0.3, below), (begin + 0.1, over), (end, over), (end + 0.5, below))
        change_at = (begin + 0.1 + end) / 2
        sheets = self._sheet(old, (0, before)), self._sheet(new, (0, after))
        return lambda time: [sheets[int(time > change_at)], (None, palm)]

    def _cut(self, old, new):
        """The sheet changes between two frames, and is then moved about."""
        before, after = self._next_pose()
        begin, end = self._span()
        self._pose = self._home = self._near((self._middle, 0), 6)
        sheets = (
            self._sheet(old, (0, before)),
            self._sheet(new, (end - 0.2, after), (self.period, self._pose)),
        )
        return lambda time: [sheets[int(time > begin)]]

    def _pair(self, old, new):
        """Two lie side by side. The next comes in beside the last, which then leaves."""
        before = self._pose
        side = -1 if before[0].real > self._middle.real else 1
        self._pose = self._near((before[0] + side * 1.2 * self.conditions.longest, 0))
        period = self.period
        going = self._sheet(old, (0.7 * period, before), (0.98 * period, self._outside(-side)))
        coming = self._sheet(new, (0.05 * period, self._outside(side)), (0.35 * period, self._pose))
        return lambda _: [going, coming]

    def _face(self, old, new):
        """Fingers lie on the face while the sheet is moved about, and leave. Then there is a cut."""
        before = self._pose
        moved = self._near(self._home, 4)
        after = self._near(moved)
        self._pose = after
        period = self.period
        sheet = self._sheet(old, (0.35 * period, before), (0.65 * period, moved))
        spot = self._face_offset + self._face_radius * complex(
            *self._random.uniform((-0.4, -1.6), (0.4, 0.3))
        )
        lean = self._random.choice((1j, -1j, 1 + 0j)) * np.exp(1j * self._random.uniform(-0.4, 0.4))
        away = keyed(
            *((share * period, 0, y, 0, 1) for share, y in ((0.1, 1), (0.25, 0), (0.7, 0), (0.85, 1)))
        )

        def way(time):
            gain, place = sheet[1].way(time)
            return lean, place + gain * spot + lean * away(time)[1] * self._middle.real * 1.3

        hand = None, replace(self._finger, way=way)
        return lambda time: [sheet, hand] if time < 0.92 * period else [self._sheet(new, (0, after))]

    def _layers(self, time):
        """(name, prop) from the bottom up, and the time since their scene began. A hand has no name."""
        index = min(int(time / self.period), len(self._scenes) - 1)
        time -= index * self.period
        return self._scenes[index](time), time

    def times(self):
        return np.arange(round(self.seconds * RATE)) / RATE

    def picture(self, time):
        layers, local_time = self._layers(time)
        picture = self._table.shoot([prop for _, prop in layers], local_time)
        if self.conditions.defocus:
            picture = cv2.GaussianBlur(picture, (0, 0), self.conditions.defocus)
        across = np.linspace(0, 9, picture.shape[1])
        light = 1 - self.conditions.shade * (1 + np.sin(across + 2 * time)) / 2
        rows = np.tile(np.uint8(255 * light).repeat(3), (len(picture), 1))
        return cv2.multiply(picture, rows.reshape(picture.shape), scale=1 / 255)

    def truth(self, time):
        """The Truth of each sheet that is in the scene, by name."""
        layers, time = self._layers(time)
        width, height = self.conditions.size
        truths = {}
        for index, (name, prop) in enumerate(layers):
            if name is None:
                continue
            count = len(self._probes[name])
            points = transform(prop.placement(time), np.r_[self._probes[name], self._face_probes[name]])
            in_reach = (
                (points.real >= 0) & (points.real < width) & (points.imag >= 0) & (points.imag < height)
            )
            showing = in_reach.copy()
            for upper_name, upper in layers[index + 1 :]:
                clear = (
                    pixels_at(upper.sprite[..., 3], transform(np.linalg.inv(upper.placement(time)), points))
                    < 128
                )
                showing &= clear
                in_reach &= clear | (upper_name is None)
            truths[name] = Truth(
                points[:count], showing[:count].mean(), showing[count:].mean(), in_reach[:count].mean()
            )
        return truths


def _moving(prop, *keys):
    """The prop, following keys of (seconds, (place, degrees)) or (seconds, (place, degrees), scale)."""
    rows = [(time, place.real, place.imag, turn, *(scale or [1])) for time, (place, turn), *scale in keys]
    return replace(prop, way=keyed(*rows))


def verdicts(truths, claims):
    """For each frame: None if it is not scored, "" if it names the right puppets alone, or what is wrong.

    `truths` has each frame's Truth by name, and `claims` its (state, where the probes are put) by name.
    benchmarks/lookalikes.py states the rule.
    """
    results = []
    due = set()
    for truth, claim in zip(truths, claims, strict=True):
        due = {
            name
            for name, sheet in truth.items()
            if sheet.showing >= 0.5 and (sheet.face_showing >= 0.9 or name in due)
        }
        faults = [f"{name} missed" for name in sorted(due) if claim.get(name, ("",))[0] != "tracked"]
        for name, (state, points) in claim.items():
            if name not in truth or truth[name].in_reach < 0.1:
                faults.append(f"{name} {state} though gone")
            elif state == "tracked" and np.abs(points - truth[name].points).mean() > 5:
                faults.append(f"{name} misplaced")
        results.append(", ".join(faults) if due else None)
    return results
