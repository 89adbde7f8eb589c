"""Recognising puppets anywhere in a frame.

SIFT only proposes: even two agreeing features give a placement, and alignment with the puppet's
photo then decides. That finds drawings with far too few features to be proved by SIFT alone.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...common.arrays import Array
from .align import Fit, explained, same_paper
from .follow import Sighting, believable, settle
from .frame import Frame
from .geometry import fit_similarity, gain_of, similarity, transform
from .model import SHARP, Model, Smear
from .search import flow, search
from .threads import pause_for_late_frame

# Longest sides at which frames are searched in turn: the small one is quick, the large one thorough.
SEARCH_SIZES = (280, 400, 280, 400, 280, 400, 640)
NEIGHBOURS = 4  # features of the cast that each feature of a frame is matched with
MOST_MATCHES = 120  # a puppet
LEAST_VOTES = 1.6
MOST_TRIES = 3  # failed proposals a frame
_LEAST_RADIUS = 14  # pixels a unit; anything smaller has too few pixels to check
_NOMINAL_RADIUS = 100  # pixels a unit, when one photo is searched for the others
_KD_TREES = 1  # FLANN's number for the algorithm


@dataclass(frozen=True)
class Features:
    """A set of N SIFT features."""

    points: Array  # (N,) complex
    frames: Array  # (N,) complex: each feature's size and direction
    descriptors: Array  # (N, 128)

    def where(self, wanted: Array) -> "Features":
        """Return the features that a mask or an array of indices selects."""
        return Features(self.points[wanted], self.frames[wanted], self.descriptors[wanted])


def find_features(grey: Array, to_points: Array, mask: Array | None = None, most: int = 0) -> Features:
    """Return a grey picture's SIFT features, with their places taken through the similarity `to_points`."""
    sift = cv2.SIFT_create(most, 3, 0.012, 12, 1.6, cv2.CV_32F, True)
    keypoints, descriptors = sift.detectAndCompute(grey, mask)
    if not keypoints:
        return Features(np.zeros(0, complex), np.zeros(0, complex), np.zeros((0, 128), np.float32))
    points = transform(to_points, np.array([complex(*key.pt) for key in keypoints]))
    pixel_frames = np.array([key.size * np.exp(1j * math.radians(key.angle)) for key in keypoints])
    frames = pixel_frames * gain_of(to_points)
    # The square root makes Euclidean distance a better measure for histograms.
    return Features(points, frames, np.sqrt(descriptors / np.maximum(descriptors.sum(1, keepdims=True), 1)))


def model_features(model: Model, resolution: float = 100) -> Features:
    """Return the features on and near a puppet's drawing, in its units."""
    look = model.look(min(resolution, model.resolution))
    grey = model.resample(model.grey, look)
    return find_features(grey, np.linalg.inv(look.to_pixels), look.near.astype(np.uint8), 400)


def frame_features(frame: Frame, longest: int, known: Iterable[Fit] = ()) -> Features:
    """Return a frame's features in its pixels, leaving out what was seen of the `known` puppets.

    They are found on a copy of at most `longest` pixels a side.
    """
    ratio = min(1.0, longest / max(frame.size))
    small = cv2.resize(frame.grey, None, fx=ratio, fy=ratio, interpolation=cv2.INTER_AREA)
    offset = 0.5 / ratio - 0.5
    mask = np.full_like(small, 255)
    for fit in known:
        seen_places = (fit.places[fit.matches > 0.5] - complex(offset, offset)) * ratio
        for place in seen_places.tolist():
            cv2.circle(mask, (round(place.real), round(place.imag)), round(0.11 * fit.radius * ratio), 0, -1)
    return find_features(small, similarity(complex(1 / ratio), complex(offset, offset)), mask, 1500)


@dataclass(frozen=True)
class Proposal:
    """A placement of a puppet that matching features suggest, and that is still to be verified."""

    puppet_id: str
    placement: Array
    votes: float
    voters: Array  # the places of the frame's features that agree


class Recogniser:
    """Finds the puppets of a cast anywhere in a frame, through one index of all their features."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self.models = models
        self._puppet_ids = list(models)
        by_puppet = [model_features(model) for model in models.values()]
        # For each of the cast's features, the index of its puppet.
        self._owners = np.concatenate(
            [np.full(len(features.points), index) for index, features in enumerate(by_puppet)]
        )
        self._cast_features = Features(
            np.concatenate([features.points for features in by_puppet]),
            np.concatenate([features.frames for features in by_puppet]),
            np.concatenate([features.descriptors for features in by_puppet]),
        )
        self._index = None
        if len(self._owners) > NEIGHBOURS:
            cv2.setRNGSeed(0)  # the trees are random, and the same footage should give the same take
            self._index = cv2.flann.Index(
                self._cast_features.descriptors, {"algorithm": _KD_TREES, "trees": 4}
            )

    def recognise(
        self,
        frame: Frame,
        before: Frame,
        features: Features,
        known: Sequence[tuple[str, Fit]],
        exposure: float,
    ) -> Iterator[tuple[str, Sighting]]:
        """Yield (puppet id, sighting) for each drawing that is not at a `known` place.

        The frame `before` gives its motion, and `exposure`, in seconds, then gives its blur.
        """
        placed = list(known)
        for _, other in known:
            features = features.where(~explained(other, features.points))
        failures = 0
        # With two puppets of one drawing, a second sheet should go to the one that has none.
        proposals = self.propose(features)[:40]
        while proposals and failures < MOST_TRIES:
            taken = {puppet_id for puppet_id, _ in placed}
            proposal = max(proposals, key=lambda p: p.votes * (0.5 if p.puppet_id in taken else 1))
            proposals = [other for other in proposals if other is not proposal]
            if any(explained(fit, proposal.voters).mean() > 0.6 for _, fit in placed):
                continue
            model = self.models[proposal.puppet_id]
            motion = flow(before, frame, transform(proposal.placement, model.probes[::6]))
            fit = verify(frame, model, proposal.placement, Smear.of(proposal.placement, motion, exposure))
            if fit is None or any(same_paper(fit, other) for _, other in placed):
                failures += 1
                continue
            placed.append((proposal.puppet_id, fit))
            yield proposal.puppet_id, Sighting(fit, frame.time, motion, motion, frame.time - before.time)

    def resembling(self, puppet_id: str) -> Iterator[tuple[str, Array]]:
        """Yield the puppets that share features with one, best first, each with a placement in its units."""
        own = self._cast_features.where(self._owners == self._puppet_ids.index(puppet_id))
        in_pixels = Features(_NOMINAL_RADIUS * own.points, _NOMINAL_RADIUS * own.frames, own.descriptors)
        for proposal in self.propose(in_pixels, skipped=1):  # each feature's nearest is itself
            if proposal.puppet_id != puppet_id and proposal.votes > 2 * LEAST_VOTES:
                yield proposal.puppet_id, similarity(complex(1 / _NOMINAL_RADIUS)) @ proposal.placement

    def propose(self, features: Features, skipped: int = 0) -> list[Proposal]:
        """Return the placements that several matching features agree on, best first.

        The `skipped` nearest matches of each feature are left out.
        """
        if self._index is None or len(features.points) == 0:
            return []
        cast_rows, distances = self._index.knnSearch(
            features.descriptors, NEIGHBOURS + skipped, params={"checks": 48}
        )
        cast_rows = cast_rows[:, skipped:]
        distances = distances[:, skipped:]
        frame_rows, rank = np.nonzero((distances < 0.4) & (distances < 1.5 * distances[:, :1] + 0.01))
        cast_rows = cast_rows[frame_rows, rank]
        weights = (
            np.clip(1.15 - distances[frame_rows, rank] / (distances[frame_rows, -1] + 1e-6), 0, 0.5) + 0.2
        )
        proposals = []
        owners = self._owners[cast_rows]
        for owner in np.flatnonzero(np.bincount(owners, weights) >= LEAST_VOTES):
            pause_for_late_frame()
            matches = np.flatnonzero(owners == owner)
            strongest = matches[np.argsort(-weights[matches], kind="stable")[:MOST_MATCHES]]
            known = self._cast_features.where(cast_rows[strongest])
            seen = features.where(frame_rows[strongest])
            proposals += _agreements(self._puppet_ids[owner], known, seen, weights[strongest])
        return sorted(proposals, key=lambda proposal: -proposal.votes)


def _agreements(puppet_id: str, known: Features, seen: Features, weights: Array) -> list[Proposal]:
    """Return up to two proposals from a puppet's features, `known`, and their matches in the frame.

    Each match implies a placement, and the matches that fit it vote for it with their weights.
    """
    gains = seen.frames / known.frames
    expected = seen.points[:, None] + gains[:, None] * (known.points - known.points[:, None])
    apart = np.abs(known.points - known.points[:, None])
    agree = np.abs(expected - seen.points) < np.abs(gains)[:, None] * (0.05 + 0.25 * apart)
    agree &= np.abs(gains / gains[:, None] - 1) < 0.4
    agree &= (np.abs(gains) > _LEAST_RADIUS)[:, None]
    if (agree @ weights).max() < LEAST_VOTES:
        return []
    # SIFT reports one spot several times, with different directions, and that is one vote.
    weights = weights / (agree & (apart < 0.02)).sum(1).clip(1)
    proposals = []
    for _ in range(2):
        votes = agree @ weights
        group = agree[votes.argmax()].copy()
        if votes.max() < LEAST_VOTES:
            break
        gain = complex(gains[group].mean())
        if np.abs(known.points[group] - known.points[group].mean()).max() > 0.15:
            gain = fit_similarity(known.points[group], seen.points[group])[0]
        shift = complex((seen.points[group] - gain * known.points[group]).mean())
        if abs(gain) > _LEAST_RADIUS:
            placement = similarity(gain, shift)
            proposals.append(Proposal(puppet_id, placement, float(votes.max()), seen.points[group]))
        agree[:, group] = False
    return proposals


def verify(frame: Frame, model: Model, placement: Array, smear: Smear = SHARP) -> Fit | None:
    """Fit a puppet near a proposed placement. Return None unless enough matches to prove a newcomer."""
    fit = settle(frame, model, placement, smear)
    if not believable(fit, newcomer=True):
        likeliest = search(frame, model, placement, smear, reach=0.25, turns=1)[0]
        fit = settle(frame, model, likeliest, smear)
    if fit.support > 0.2:  # again, since one fit may only tilt the puppet a little
        fit = settle(frame, model, fit.placement, smear, above=1)
    return fit if believable(fit, newcomer=True) else None
