"""What the tracker knows of one puppet: its look at every size, cut into patches."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ...common.arrays import Array
from ..records import Cutout
from .geometry import Motion, fit_similarity, gain_of, pixels_at, similarity, transform

REACH = 0.12  # how far round the character its surroundings are kept, in units
FINEST = 190  # pixels a unit; finer detail costs time and adds nothing
UNNOTICED_SMEAR = 3.5  # pixels
PAPER_EDGE_BELOW = 80  # pixels a unit under which the paper's own outline is used too


@dataclass(frozen=True)
class Patches:
    """Square windows on the puppet's detail, each compared on its own so that a hand spoils few."""

    centres: Array  # (K,) complex units
    points: Array  # (K, pixels, 2) units
    basis: Array  # (K, 4, pixels): the normalised look, its two gradients, and a constant
    mask: Array  # (K, pixels)
    jacobian: Array  # (K, 2, 8): pixels that a patch moves for each parameter of an update
    normal: Array  # (K, 64): each patch's term of the normal equations
    contrast: Array  # (K,) the length that the look was divided by
    brightness: Array  # (K,) its product with the constant


@dataclass(frozen=True)
class Smear:
    """How a puppet moves while the shutter is open, in its own units."""

    travel: complex
    spin: complex

    @staticmethod
    def of(placement: Array, motion: Motion, exposure: float) -> "Smear":
        return Smear(motion.travel * exposure / gain_of(placement), motion.spin * exposure)

    @property
    def length(self) -> float:
        return abs(self.travel) + 0.7 * abs(self.spin)

    def unlike(self, other: "Smear") -> float:
        """A smear looks the same in reverse."""
        return min(Smear(self.travel + s * other.travel, self.spin + s * other.spin).length for s in (1, -1))


SHARP = Smear(0j, 0j)


class Look:
    """The puppet at one resolution."""

    def __init__(self, model: "Model", resolution: float) -> None:
        self.resolution = resolution  # pixels a unit
        pad = REACH + 6 / resolution
        low = model.low - complex(pad, pad)
        high = model.high + complex(pad, pad)
        self.to_pixels = similarity(complex(resolution), -low * resolution)
        self.size = math.ceil((high - low).real * resolution), math.ceil((high - low).imag * resolution)
        self.grey = cv2.GaussianBlur(model.resample(model.grey, self).astype(np.float32), (0, 0), 0.75)
        away = cv2.distanceTransform(np.uint8(model.resample(model.matte, self) < 64), cv2.DIST_L2, 3)
        self.near = away <= REACH * resolution + 1
        self.usable = self.near
        if resolution > PAPER_EDGE_BELOW:
            # The paper's edge carries a shadow that does not turn with it, and would pull the pose.
            inside = cv2.erode(np.uint8(model.resample(model.paper, self) > 127), np.ones((7, 7), np.uint8))
            self.usable = self.near & (inside > 0)
        self._choose_windows()
        self._latest: tuple[Smear, Patches] | None = None

    def _choose_windows(self) -> None:
        side = int(np.clip(round(5.5 + self.resolution / 15), 7, 12))
        stride = max(4, round(1.5 + self.resolution / 10))
        tops, lefts = np.mgrid[1 : self.size[1] - side : stride, 1 : self.size[0] - side : stride]
        down, across = np.mgrid[:side, :side].reshape(2, -1)
        index = (tops.reshape(-1, 1) + down) * self.size[0] + lefts.reshape(-1, 1) + across
        index = index[self.usable.ravel()[index].mean(1) > 0.6]
        mask = self.usable.ravel()[index].astype(np.float32)
        contrast = np.sqrt((_centred(self.grey.ravel()[index], mask) ** 2).sum(1) / mask.sum(1))
        if len(index):
            worthwhile = contrast > max(1.2, 0.22 * np.percentile(contrast, 85))
            index = index[worthwhile]
            mask = mask[worthwhile]
        self._index = index
        self._mask = mask
        pixels = index % self.size[0] + 1j * (index // self.size[0])
        points = transform(np.linalg.inv(self.to_pixels), pixels)
        self._centres = points.mean(1)
        self._points = np.dstack([points.real, points.imag]).astype(np.float32)
        self._jacobian = self.resolution * update_jacobian(self._centres)

    def smeared(self, smear: Smear) -> Array:
        """The look as a camera sees it in motion."""
        length = smear.length * self.resolution
        if length < UNNOTICED_SMEAR:
            return self.grey
        steps = min(math.ceil(length / 2.2), 8)
        from_pixels = np.linalg.inv(self.to_pixels)
        total = np.zeros_like(self.grey)
        for instant in (np.arange(steps) + 0.5) / steps - 0.5:
            moved = similarity(np.exp(smear.spin * instant), smear.travel * instant)
            matrix = (self.to_pixels @ moved @ from_pixels)[:2]
            total += cv2.warpAffine(self.grey, matrix, self.size, borderMode=cv2.BORDER_REPLICATE)
        return total / steps

    def patches(self, smear: Smear = SHARP) -> Patches:
        if smear.length * self.resolution < UNNOTICED_SMEAR:
            return self._sharp_patches
        latest = self._latest
        if latest is None or smear.unlike(latest[0]) > 0.15 * smear.length + 1 / self.resolution:
            latest = self._latest = smear, self._cut(self.smeared(smear))
        return latest[1]

    @cached_property
    def _sharp_patches(self) -> Patches:
        return self._cut(self.grey)

    def _cut(self, grey: Array) -> Patches:
        mask = self._mask
        count = self._mask.sum(1)
        across, down = (cv2.Sobel(grey, -1, *axis, ksize=1, scale=0.5) for axis in ((1, 0), (0, 1)))
        basis = np.stack([layer.take(self._index) for layer in (grey, across, down)] + [mask], axis=1)
        brightness = np.einsum("kp,kp->k", basis[:, 0], mask) / np.sqrt(count)
        basis[:, :3] = _centred(basis[:, :3], mask[:, None])
        length = np.sqrt(np.einsum("kp,kp->k", basis[:, 0], basis[:, 0])) + 1e-3
        basis[:, :3] /= length[:, None, None]
        # What a shift shares with a change of contrast says nothing about position.
        basis[:, 1:3] -= (basis[:, 1:3] @ basis[:, 0, :, None]) * basis[:, :1]
        basis[:, 3] /= np.sqrt(count)[:, None]
        structure = basis[:, 1:3] @ basis[:, 1:3].transpose(0, 2, 1)
        normal = (self._jacobian.transpose(0, 2, 1) @ structure @ self._jacobian).reshape(-1, 64)
        return Patches(self._centres, self._points, basis, mask, self._jacobian, normal, length, brightness)


def _centred(values: Array, mask: Array) -> Array:
    return (values - (values * mask).sum(-1, keepdims=True) / mask.sum(-1, keepdims=True)) * mask


def update_jacobian(points: Array) -> Array:
    """(N, 2, 8): how points move with shift (2), growth, turn, shear (2) and perspective (2)."""
    x = points.real
    y = points.imag
    one = np.ones_like(x)
    zero = np.zeros_like(x)
    across = [one, zero, x, -y, x, y, -x * x, -x * y]
    down = [zero, one, y, x, -y, x, -x * y, -y * y]
    return np.array([across, down]).transpose(2, 0, 1)


class Model:
    def __init__(self, cutout: Cutout) -> None:
        self.grey = cv2.cvtColor(cutout.photo, cv2.COLOR_BGR2GRAY)
        self.paper = cutout.paper
        self.matte = cutout.matte
        solid = (cutout.matte > 127).astype(np.uint8)
        left, top, width, height = cv2.boundingRect(solid)
        moments = cv2.moments(solid, binaryImage=True)
        self.centre = centre = complex(moments["m10"], moments["m01"]) / moments["m00"]
        self.resolution = max(width, height) / 2  # of the photo, in pixels a unit
        self.from_photo = similarity(complex(1 / self.resolution), -centre / self.resolution)
        self.low = (complex(left, top) - centre) / self.resolution
        self.high = self.low + complex(width, height) / self.resolution
        step = max(1, int(math.sqrt(moments["m00"] / 150)))
        rows, columns = np.nonzero(solid[::step, ::step])
        self.probes = transform(self.from_photo, step * (columns + 1j * rows))  # spread over the character
        moves = update_jacobian(self.probes)
        self.spread = np.einsum("nai,naj->ij", moves, moves) / len(moves)
        self._looks: dict[int, Look] = {}

    def look(self, resolution: float) -> Look:
        """The nearest look of a series that goes up in steps of a third of an octave."""
        step = round(3 * math.log2(max(resolution, 4)))
        if step not in self._looks:
            self._looks[step] = Look(self, 2 ** (step / 3))
        return self._looks[step]

    def prepare(self, radius: float) -> None:
        """Make the looks that a puppet of about this size will need, before a frame has to wait for them."""
        for level in range(self.finest_level(radius), 4):
            for ratio in (1, 1.15, 0.87):
                if (resolution := ratio * radius / 2**level) > 15:
                    self.look(resolution).patches()
        self.on_paper(self.probes)

    def resample(self, picture: Array, look: Look) -> Array:
        matrix = look.to_pixels @ self.from_photo
        while matrix[0, 0] < 0.55:
            picture = cv2.pyrDown(picture)
            matrix = matrix @ similarity(2 + 0j)
        if matrix[0, 0] < 0.9:
            picture = cv2.GaussianBlur(picture, (0, 0), 0.6 * math.sqrt(matrix[0, 0] ** -2 - 1))
        return cv2.warpAffine(picture, matrix[:2], look.size, borderMode=cv2.BORDER_REPLICATE)

    def finest_level(self, radius: float) -> int:
        """The frame level to measure on when the puppet shows at `radius` pixels a unit."""
        return max(0, math.ceil(math.log2(radius / min(FINEST, 2 * self.resolution))))

    def on_paper(self, points: Array) -> Array:
        """Which of some points, in units, lie on this puppet's paper and near its drawing."""
        look, covered = self._cover
        return pixels_at(covered, transform(look.to_pixels, points))

    @cached_property
    def _cover(self) -> tuple[Look, Array]:
        look = self.look(64)
        return look, look.near & (self.resample(self.paper, look) > 127)

    @cached_property
    def outline(self) -> Array:
        """A few points round the character, in pixels of the photo."""
        contours = cv2.findContours(np.uint8(self.matte > 127), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        corners = cv2.approxPolyDP(max(contours, key=cv2.contourArea), self.resolution / 35, True)[:, 0]
        return corners[:, 0] + 1j * corners[:, 1]

    def pose(self, placement: Array) -> tuple[complex, complex]:
        """The similarity from photo to frame that is nearest to a placement, tilted or not."""
        gain, shift = fit_similarity(self.probes, transform(placement, self.probes))
        return gain / self.resolution, shift - gain * self.centre / self.resolution
