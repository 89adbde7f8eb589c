"""Turning the phones of speech into mouth cues that lie on a film's frames."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from .cues import Cue
from .mouth_shapes import SHAPES


class Phone(NamedTuple):
    """One sound of speech."""

    start: float  # seconds
    end: float
    name: str  # as in the CMU Pronouncing Dictionary, without stress


# How wrong each shape looks for a phone, from 0 to 1. A shape that is not named is wholly wrong.
# The tongue makes many consonants out of sight, so those do almost as well with a neighbor's shape.
_MISFITS: dict[str, dict[str, float]] = {
    "P B M": {"A": 0},
    "F V": {"G": 0},
    "AA": {"D": 0, "C": 0.3},
    "AE": {"C": 0, "D": 0.1},
    "EH": {"C": 0, "D": 0.4},
    "AH": {"C": 0, "B": 0.15, "D": 0.5, "E": 0.6, "H": 0.5},
    "EY": {"C": 0, "B": 0.4},
    "IH": {"B": 0, "C": 0.25},
    "IY Y": {"B": 0, "C": 0.7},
    "AO": {"E": 0, "F": 0.5},
    "OW": {"E": 0, "F": 0.1},
    "UW W": {"F": 0, "E": 0.4},
    "UH": {"F": 0, "E": 0.1, "B": 0.6},
    "ER": {"E": 0, "B": 0.2, "F": 0.3},
    "R": {"B": 0, "E": 0.05, "F": 0.1, "C": 0.6},
    "CH JH SH ZH": {"B": 0, "F": 0.2, "E": 0.5},
    "S Z": {"B": 0, "F": 0.7},
    "T D N TH DH": {"B": 0, "H": 0.4, "C": 0.5, "F": 0.5, "E": 0.6},
    "K G NG": {"B": 0, "C": 0.4, "F": 0.5, "E": 0.5, "D": 0.7},
    "L": {"H": 0, "B": 0.15, "C": 0.4, "E": 0.5, "F": 0.5},
    "HH": {"C": 0, "B": 0.1, "D": 0.1, "E": 0.3, "F": 0.3},
}
_PAUSE_MISFITS = {"X": 0, "A": 0.4, "B": 0.4, "C": 0.6, "E": 0.6, "F": 0.5, "G": 0.7, "H": 0.7}
_GLIDES = {"AY": ("AA", "IH"), "AW": ("AA", "OW"), "OY": ("AO", "IH"), "OW": ("OW", "UW")}
_GLIDE_START = 0.65  # the share of a diphthong that its first shape takes
_CLOSURES = {"P": "A", "B": "A", "M": "A", "F": "G", "V": "G"}
_LIP_VOWELS = ("AA", "AE", "EH", "AO", "OW", "UW", "W")  # an audience sees these, however short they are
_LIP_VOWEL_WEIGHT = 2.0

SHORTEST_HOLD = 0.075  # seconds, which is two frames at 24 or 25 a second
_SHORTEST_CLOSURE = 0.03  # seconds
_LEAD = 0.01  # seconds by which a shape comes before its sound
_FASTEST_RATE = 60  # frames a second. A faster film gets its cues on every second or third frame
# Costs are in seconds of a wholly wrong shape.
_CHANGE_COST = 0.015
_FLICKER_COST = 1.0
_FORBIDDEN_COST = 100.0


def _row(misfits: dict[str, float]) -> Array:
    # Lips that close without cause look like another word.
    return np.array([misfits.get(shape, 1.5 if shape in "AGX" else 1.0) for shape in SHAPES])


_ROWS = {name: _row(misfits) for names, misfits in _MISFITS.items() for name in names.split()}
PHONES = frozenset(_ROWS.keys() | _GLIDES.keys())


def fit_cues(phones: Sequence[Phone], rate: float) -> list[Cue]:
    """Return the cues for phones that are in order of time, at `rate` frames a second.

    They start at 0 and end with X. Every M, B, P, F and V shows for at least a frame, where the film has
    frames enough. Other shapes are held for SHORTEST_HOLD, unless they only part two such closures.
    """
    if not phones:
        return [(0.0, "X")]
    rate /= math.ceil(rate / _FASTEST_RATE)
    count = math.ceil((phones[-1].end + 2 * SHORTEST_HOLD) * rate) + 2
    costs = _frame_costs(phones, rate, count)
    _require_closures(costs, phones, rate)
    costs[-1, :-1] += _FORBIDDEN_COST
    holds = [_SHORTEST_CLOSURE if shape in "AG" else SHORTEST_HOLD for shape in SHAPES]
    runs = _cheapest_runs(costs, np.ceil(np.array(holds) * rate).astype(int))
    return [(frame / rate, SHAPES[shape]) for frame, shape in runs]


def _without_glides(phone: Phone) -> list[Phone]:
    """Return a diphthong as its two vowels, and any other phone as it is."""
    if phone.name not in _GLIDES:
        return [phone]
    first, second = _GLIDES[phone.name]
    middle = phone.start + _GLIDE_START * (phone.end - phone.start)
    return [Phone(phone.start, middle, first), Phone(middle, phone.end, second)]


def _frames_of(phone: Phone, rate: float) -> tuple[float, float]:
    """Return where a phone's shape starts and ends, in frames."""
    return max(phone.start - _LEAD, 0) * rate, max(phone.end - _LEAD, 0) * rate


def _frame_costs(phones: Sequence[Phone], rate: float, count: int) -> Array:
    """Return the (frames, shapes) cost of showing each shape, by how much of each frame each phone fills."""
    pause = _row(_PAUSE_MISFITS)
    costs = np.tile(pause, (count, 1))
    for phone in phones:
        weight = _LIP_VOWEL_WEIGHT if phone.name in _LIP_VOWELS else 1.0
        for part in _without_glides(phone):
            start, end = _frames_of(part, rate)
            frames = np.arange(int(start), math.ceil(end))
            shares = np.minimum(frames + 1, end) - np.maximum(frames, start)
            costs[frames] += shares[:, None] * (weight * _ROWS[part.name] - pause)
    return costs / rate


def _require_closures(costs: Array, phones: Sequence[Phone], rate: float) -> None:
    """Give each closure a frame of its own, and part the lips between two that have a sound between them."""
    placed: list[tuple[int, int, str]] = []  # each one's place among the phones, its frame and its shape
    for index, phone in enumerate(phones):
        shape = _CLOSURES.get(phone.name)
        if shape is None:
            continue
        frame = int(sum(_frames_of(phone, rate)) / 2)
        if placed and frame <= placed[-1][1]:
            if shape == placed[-1][2] or frame < placed[-1][1]:
                continue
            frame += 1
        placed.append((index, frame, shape))
        costs[frame, np.array(list(SHAPES)) != shape] += _FORBIDDEN_COST
    for (index, frame, shape), (next_index, next_frame, next_shape) in pairwise(placed):
        if shape == next_shape and next_index == index + 2 and next_frame > frame + 1:
            middle = int(sum(_frames_of(phones[index + 1], rate)) / 2)
            costs[np.clip(middle, frame + 1, next_frame - 1), SHAPES.index(shape)] += _FORBIDDEN_COST / 10


def _cheapest_runs(costs: Array, holds: Array) -> list[tuple[int, int]]:
    """Return the first frame and the shape of each run in the cheapest sequence, by dynamic programming.

    `holds` has the fewest frames that each shape may last without counting as flicker.
    """
    count, kinds = costs.shape
    shapes = np.arange(kinds)
    totals = np.vstack([np.zeros(kinds), costs.cumsum(0)])
    best = np.zeros(count + 1)  # the cost of the cheapest sequence of so many frames
    last_runs = np.zeros((count + 1, 2), int)
    cost_by_shape = np.full(kinds, np.inf)  # of the cheapest sequence so far that ends in each shape
    starts = np.zeros(kinds, int)
    for end in range(1, count + 1):
        held_from = np.maximum(end - holds, 0)
        kept = cost_by_shape + costs[end - 1]
        held = best[held_from] + totals[end] - totals[held_from, shapes] + _CHANGE_COST
        flickered = best[end - 1] + costs[end - 1] + _FLICKER_COST
        choices = np.array([kept, held, flickered])
        choice = choices.argmin(0)
        cost_by_shape = choices[choice, shapes]
        starts = np.choose(choice, [starts, held_from, end - 1])
        shape = cost_by_shape.argmin()
        best[end] = cost_by_shape[shape]
        last_runs[end] = starts[shape], shape
    runs: list[tuple[int, int]] = []
    while count:
        count, last_shape = last_runs[count].tolist()
        if runs and runs[-1][1] == last_shape:
            runs.pop()
        runs.append((count, last_shape))
    return runs[::-1]
