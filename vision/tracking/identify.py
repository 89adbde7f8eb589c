"""Recognising puppets anywhere in a frame.

SIFT only proposes: even two agreeing features give a placement, and alignment with the puppet's
photo then decides. That finds drawings with far too few features to be proved by SIFT alone.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from ..records import Array
from .align import Fit
from .follow import believable, settle
from .frame import Frame
from .geometry import fit_similarity, gain_of, similarity, transform
from .model import SHARP, Model
from .search import search

NEIGHBOURS = 4
MOST_TRIES = 6  # failed proposals a frame


@dataclass(frozen=True)
class Features:
    points: Array  # (N,) complex
    frames: Array  # (N,) complex: each feature's size and direction
    descriptors: Array  # (N, 128)

    def where(self, wanted: Array) -> "Features":
        return Features(self.points[wanted], self.frames[wanted], self.descriptors[wanted])


def find_features(grey: Array, to_points: Array, mask: Array | None = None, most: int = 0) -> Features:
    """SIFT features, with their places taken through the similarity `to_points`."""
    sift = cv2.SIFT_create(most, 3, 0.012, 12, 1.6, cv2.CV_32F, True)
    keys, descriptors = sift.detectAndCompute(grey, mask)
    if not keys:
        return Features(np.zeros(0, complex), np.zeros(0, complex), np.zeros((0, 128), np.float32))
    points = transform(to_points, np.array([complex(*key.pt) for key in keys]))
    frames = np.array([key.size * np.exp(1j * math.radians(key.angle)) for key in keys]) * gain_of(to_points)
    # The square root makes Euclidean distance a better measure for histograms.
    return Features(points, frames, np.sqrt(descriptors / np.maximum(descriptors.sum(1, keepdims=True), 1)))


def model_features(model: Model, resolution: float = 100) -> Features:
    look = model.look(min(resolution, model.resolution))
    grey = model.resample(model.grey, look)
    return find_features(grey, np.linalg.inv(look.to_pixels), np.uint8(look.near), 400)


def frame_features(frame: Frame, longest: int = 640) -> Features:
    ratio = min(1.0, longest / max(frame.size))
    small = cv2.resize(frame.grey, None, fx=ratio, fy=ratio, interpolation=cv2.INTER_AREA)
    offset = 0.5 / ratio - 0.5
    return find_features(small, similarity(complex(1 / ratio), complex(offset, offset)), most=1200)


@dataclass(frozen=True)
class Proposal:
    puppet: str
    placement: Array
    votes: float
    voters: Array  # the places of the frame's features that agree


class Recogniser:
    def __init__(self, models: Mapping[str, Model]) -> None:
        self.models = models
        self._names = list(models)
        each = [model_features(model) for model in models.values()]
        self._owners = np.concatenate([np.full(len(found.points), i) for i, found in enumerate(each)])
        self._known = Features(*(np.concatenate([getattr(f, part) for f in each]) for part in ("points", "frames", "descriptors")))
        self._index = None
        if len(self._owners) > NEIGHBOURS:
            cv2.setRNGSeed(0)  # the trees are random, and the same footage should give the same take
            self._index = cv2.flann.Index(self._known.descriptors, {"algorithm": 1, "trees": 4})

    def recognise(self, frame: Frame, features: Features, tracked: Mapping[str, Fit]) -> dict[str, Fit]:
        """The puppets in the frame, other than those that are already tracked."""
        found: dict[str, Fit] = {}
        failures = 0
        for name, fit in tracked.items():
            features = features.where(~self._explained(name, fit, features.points))
        for proposal in self.propose(features, tracked):
            if proposal.puppet in found:
                continue
            if any(self._explained(name, fit, proposal.voters).mean() > 0.7 for name, fit in found.items()):
                continue
            if (fit := verify(frame, self.models[proposal.puppet], proposal.placement)) is not None:
                found[proposal.puppet] = fit
            elif (failures := failures + 1) == MOST_TRIES:
                break
        return found

    def _explained(self, name: str, fit: Fit, points: Array) -> Array:
        """Which points lie on a part of a puppet that was seen."""
        seen = fit.centres[fit.matches > 0.5]
        units = transform(np.linalg.inv(fit.placement), points)
        near = np.flatnonzero(np.abs(units) < 1.6)
        explained = np.zeros(len(points), bool)
        explained[near] = np.abs(units[near, None] - seen).min(1, initial=9) < 0.1
        return explained

    def propose(self, features: Features, leave_out: Collection[str] = ()) -> list[Proposal]:
        """Placements that several matching features agree on, best first."""
        if self._index is None or len(features.points) == 0:
            return []
        rows, distances = self._index.knnSearch(features.descriptors, NEIGHBOURS, params={"checks": 48})
        seen, rank = np.nonzero((distances < 0.4) & (distances < 1.5 * distances[:, :1] + 0.01))
        rows = rows[seen, rank]
        weights = np.clip(1.15 - distances[seen, rank] / (distances[seen, -1] + 1e-6), 0, 0.5) + 0.2
        proposals = []
        for owner in np.unique(self._owners[rows]):
            if (name := self._names[owner]) not in leave_out:
                own = self._owners[rows] == owner
                proposals += _agreements(name, self._known.where(rows[own]), features.where(seen[own]), weights[own])
        return sorted(proposals, key=lambda proposal: -proposal.votes)


def _agreements(name: str, known: Features, seen: Features, weights: Array) -> list[Proposal]:
    gains = seen.frames / known.frames
    expected = seen.points[:, None] + gains[:, None] * (known.points - known.points[:, None])
    apart = np.abs(known.points - known.points[:, None])
    agree = np.abs(expected - seen.points) < np.abs(gains)[:, None] * (0.05 + 0.25 * apart)
    agree &= np.abs(gains / gains[:, None] - 1) < 0.4
    agree &= (np.abs(gains) > 14)[:, None]  # anything smaller has too few pixels to check
    # SIFT reports one spot several times, with different directions, and that is one vote.
    weights = weights / (agree & (apart < 0.02)).sum(1).clip(1)
    proposals = []
    for _ in range(2):
        votes = agree @ weights
        group = agree[votes.argmax()].copy()
        if votes.max() < 0.75:
            break
        gain = complex(gains[group].mean())
        if np.abs(known.points[group] - known.points[group].mean()).max() > 0.15:
            gain = fit_similarity(known.points[group], seen.points[group])[0]
        shift = complex((seen.points[group] - gain * known.points[group]).mean())
        if abs(gain) > 14:
            proposals.append(Proposal(name, similarity(gain, shift), float(votes.max()), seen.points[group]))
        agree[:, group] = False
    return proposals


def verify(frame: Frame, model: Model, placement: Array) -> Fit | None:
    fit = settle(frame, model, placement, SHARP)
    if not believable(fit, newcomer=True):
        fit = settle(frame, model, search(frame, model, placement, SHARP, 0.25, 1)[0], SHARP)
    if fit.support > 0.2:  # again, since one fit may only tilt the puppet a little
        fit = settle(frame, model, fit.placement, SHARP, start=1)
    return fit if believable(fit, newcomer=True) else None
