"""Fitting a placement so that a puppet's own photo matches the frame.

Each frame is compared with the photo and never with the frame before, so nothing drifts, and how
well the patches match says whether the puppet is really there.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ...common.arrays import Array
from .frame import Frame
from .geometry import centre_of, gain_of, transform
from .model import SHARP, Model, Patches, Smear
from .threads import pause_for_late_frame

# How far shear and perspective may be expected to change in one fit, and to be from flat, in units.
_SHAPE_CHANGE = np.array([0.008, 0.008, 0.005, 0.005])
_SHAPE_SIZE = np.array([0.04, 0.04, 0.04, 0.04])
# Added to the diagonal of the normal equations, to damp each of an update's eight parameters.
_STIFFNESS = np.r_[np.full(4, 25.0), _SHAPE_CHANGE**-2 + _SHAPE_SIZE**-2]
_SAMPLES_A_PATCH = 4.0  # independent ones: blur ties neighbouring pixels together


@dataclass(frozen=True)
class Fit:
    """A placement of a puppet in one frame, and how well its K patches match there."""

    placement: Array
    level: int  # of the frame
    centres: Array  # (K,) of the patches, in units
    matches: Array  # (K,) from 0 for hidden or different to 1 for the same
    support: float  # the mean of the matches
    proof: float  # support that holds in light and shade too, and for lines of every direction
    likeness: float  # the mean correlation of the patches that match
    doubt: float  # the expected error over the drawing, in frame pixels
    smear: Smear = SHARP  # the blur that it was fitted with

    @cached_property
    def centre(self) -> complex:
        """The drawing's centre, as x + iy in frame pixels."""
        return centre_of(self.placement)

    @cached_property
    def radius(self) -> float:
        """The puppet's size in frame pixels a unit, which is half of the drawing's longest side."""
        return abs(gain_of(self.placement))

    @cached_property
    def places(self) -> Array:
        """The centres of the patches, (K,) as x + iy in frame pixels."""
        return transform(self.placement, self.centres)

    @cached_property
    def to_units(self) -> Array:
        """The 3x3 homography from frame pixels to the puppet's units."""
        return np.linalg.inv(self.placement)


def align(
    frame: Frame,
    model: Model,
    placement: Array,
    level: int,
    smear: Smear = SHARP,
    steps: int = 8,
    enough: float = 0.1,
) -> Fit:
    """Improve a placement that is within a pixel or two on the given level of the frame, by Gauss-Newton.

    It stops when a step moves the puppet less than `enough` pixels of that level.
    """
    look = model.look(abs(gain_of(placement)) / 2**level)
    patches = look.patches(smear)
    if len(patches.centres) < 3:
        return Fit(placement, level, patches.centres, np.zeros(len(patches.centres)), 0.0, 0.0, 0.0, math.inf)
    picture = frame.level(level)
    shape_so_far = np.zeros(4)
    for step in range(steps):
        pause_for_late_frame()
        correlation, pull, sums = _compare(picture, patches, placement, level)
        agreement = np.clip(correlation, 0, 1)
        # Patches that fit well weigh most, but only once the rest have had a chance to come in.
        weights = _SAMPLES_A_PATCH * agreement**4 / (1 - agreement**2 + max(0.04, 0.4 * 0.5**step))
        normal = (weights @ patches.normal).reshape(8, 8)
        gradient = (pull * weights[:, None]).ravel() @ patches.jacobian.reshape(-1, 8)
        normal.flat[::9] += _STIFFNESS
        gradient[4:] += shape_so_far / _SHAPE_CHANGE**2 + _shape_of(placement) / _SHAPE_SIZE**2
        covariance = np.linalg.inv(normal)
        update = -covariance @ gradient
        moved = math.sqrt(update @ model.spread @ update) * look.resolution
        if moved > 2:
            update *= 2 / moved
        placement = placement @ _homography(update)
        shape_so_far += update[4:]
        if moved < enough:
            break
        if step >= 1 and np.count_nonzero(correlation > 0.5) < 0.08 * len(correlation):
            break  # too little matches for the puppet to be here
    placement = placement / placement[2, 2]
    matches = np.clip((correlation - 0.55) / 0.25, 0, 1)
    likeness = float(matches @ correlation / max(matches.sum(), 1e-6))
    doubt = math.sqrt((covariance * model.spread).sum()) * look.resolution + max(0.0, moved - enough)
    proof = _proof(patches, matches, sums, in_view=correlation != 0)
    support = float(matches.mean())
    return Fit(placement, level, patches.centres, matches, support, proof, likeness, doubt * 2**level, smear)


def _proof(patches: Patches, matches: Array, sums: Array, in_view: Array) -> float:
    """Return the share of the detail that matches, from 0 to 1, for lines of the worst direction.

    Patches of odd brightness or contrast do not count. Any straight line correlates with any other, and
    this is the support that such luck cannot give.
    """
    good = matches > 0.5
    if np.count_nonzero(good) < 3:
        return 0.0
    light = np.log((sums[:, 3] + 100) / (patches.brightness + 100))
    contrast = np.log(np.maximum(sums[:, 0], 1e-3) / patches.contrast) - light
    middle = good.sum() // 2
    usual_light = np.sort(light[good])[middle]
    usual_contrast = np.sort(contrast[good])[middle]
    oddness = np.maximum(np.abs(light - usual_light) / 0.3, np.abs(contrast - usual_contrast) / 0.55)
    believed = matches * np.clip(2.5 - 2 * oddness, 0, 1) * (abs(usual_contrast) < 1.4)
    structure = patches.normal[:, (0, 1, 9)]  # each patch's structure tensor: xx, xy and yy
    xx, xy, yy = believed @ structure
    all_xx, all_xy, all_yy = (0.6 + 0.4 * in_view) @ structure
    # The smaller root of det(believed - share * all) = 0 is the share in the worst direction.
    area = all_xx * all_yy - all_xy**2 + 1e-9
    half = (xx * all_yy + yy * all_xx) / 2 - xy * all_xy
    return float((half - math.sqrt(max(half**2 - area * (xx * yy - xy * xy), 0))) / area)


def _compare(picture: Array, patches: Patches, placement: Array, level: int) -> tuple[Array, Array, Array]:
    """Compare each patch with one level of the frame.

    Return its correlation (K,), its pull along x and y (K, 2), and the frame's products with its basis
    (K, 4). The first two are 0 for a patch that is partly outside the picture.
    """
    places = cv2.perspectiveTransform(patches.points, placement * [[0.5**level], [0.5**level], [1]])
    seen = cv2.remap(picture, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) * patches.mask
    sums = (patches.basis @ seen[..., None])[..., 0]
    variation = np.einsum("kp,kp->k", seen, seen) - sums[:, 3] ** 2
    # A nearly flat patch must not correlate by the luck of its noise.
    length = np.sqrt(np.maximum(variation, 0) + 0.15 * seen.shape[1])
    height, width = picture.shape
    first_corner = places[:, 0]
    last_corner = places[:, -1]
    border_distance = np.minimum(
        np.minimum(first_corner, last_corner), (width - 1, height - 1) - np.maximum(first_corner, last_corner)
    )
    in_view = np.minimum(border_distance[:, 0], border_distance[:, 1]) >= 0
    scale = in_view / length
    return sums[:, 0] * scale, sums[:, 1:3] * scale[:, None], sums


def _homography(update: Array) -> Array:
    """Return the 3x3 matrix of an update's eight parameters, which are ordered as in `update_jacobian`."""
    x, y, growth, turn, stretch, skew, lean_x, lean_y = update.tolist()
    return np.array(
        [[1 + growth + stretch, skew - turn, x], [skew + turn, 1 + growth - stretch, y], [lean_x, lean_y, 1]]
    )


def _shape_of(placement: Array) -> Array:
    """Return a placement's shear (2) and perspective (2), in the terms of an update."""
    (a, b, x), (c, d, y), (g, h, _) = (placement / placement[2, 2]).tolist()
    a = a - x * g
    b = b - x * h
    c = c - y * g
    d = d - y * h
    shear = complex(a - d, b + c) / complex(a + d, c - b)
    return np.array([shear.real, shear.imag, g, h])


def explained(fit: Fit, points: Array) -> Array:
    """Return which of some points, in frame pixels, lie on a part of the puppet that was seen."""
    seen = fit.centres[fit.matches > 0.5]
    units = transform(fit.to_units, points)
    near = np.flatnonzero(np.abs(units) < 1.6)
    result = np.zeros(len(points), bool)
    result[near] = np.abs(units[near, None] - seen).min(1, initial=9) < 0.12
    return result


def same_paper(fit: Fit, other: Fit) -> bool:
    """Return whether most of what one fit saw was also seen by the other."""
    if abs(fit.centre - other.centre) > other.radius:
        return False
    seen = fit.places[fit.matches > 0.5]
    return bool(explained(other, seen[:: 1 + len(seen) // 40]).mean() > 0.75)
