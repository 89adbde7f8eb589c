"""What the tracker knows of one puppet: its look at every size, cut into patches."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ...common.arrays import Array
from ..records import Cutout
from .geometry import Motion, fit_similarity, gain_of, pixels_at, similarity, transform

REACH = 0.12  # how far round the drawing its surroundings are kept, in units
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
    """Motion blur: how far a puppet moves while the shutter is open, in its own units."""

    travel: complex  # units
    spin: complex  # growth (real) and turn in radians (imaginary)

    @staticmethod
    def of(placement: Array, motion: Motion, exposure: float) -> "Smear":
        """Return the smear of a puppet in some motion, over `exposure` seconds."""
        return Smear(motion.travel * exposure / gain_of(placement), motion.spin * exposure)

    @property
    def length(self) -> float:
        """The distance that a typical point moves, in units."""
        return abs(self.travel) + 0.7 * abs(self.spin)

    def within(self, placement: Array) -> "Smear":
        """Return this smear in the units of another drawing, which a placement takes to this one's."""
        return Smear(self.travel / gain_of(placement), self.spin)

    def distance_to(self, other: "Smear") -> float:
        """Return how much two smears differ, in units. A smear looks the same in reverse."""
        return min(Smear(self.travel + s * other.travel, self.spin + s * other.spin).length for s in (1, -1))


SHARP = Smear(0j, 0j)


class Look:
    """The puppet's grey photo at one resolution, and the patches that are cut from it."""

    def __init__(self, model: "Model", resolution: float) -> None:
        self.resolution = resolution  # pixels a unit
        pad = REACH + 6 / resolution
        low = model.low - complex(pad, pad)
        high = model.high + complex(pad, pad)
        self.to_pixels = similarity(complex(resolution), -low * resolution)
        self.size = math.ceil((high - low).real * resolution), math.ceil((high - low).imag * resolution)
        self.grey = cv2.GaussianBlur(model.resample(model.grey, self).astype(np.float32), (0, 0), 0.75)
        distance = cv2.distanceTransform(np.uint8(model.resample(model.matte, self) < 64), cv2.DIST_L2, 3)
        self.near = distance <= REACH * resolution + 1  # the pixels on or close to the drawing
        self.usable = self.near  # those that patches may compare
        if resolution > PAPER_EDGE_BELOW:
            # The paper's edge carries a shadow that does not turn with it, and would pull the pose.
            inside = cv2.erode(np.uint8(model.resample(model.paper, self) > 127), np.ones((7, 7), np.uint8))
            self.usable = self.near & (inside > 0)
        self._choose_windows()
        self._latest: tuple[Smear, Patches] | None = None
        self._latest_smeared = SHARP, self.grey

    def _choose_windows(self) -> None:
        """Lay a grid of patches over the usable pixels, and keep those with enough contrast."""
        side = int(np.clip(round(5.5 + self.resolution / 15), 7, 12))
        stride = max(4, round(1.5 + self.resolution / 10))
        tops, lefts = np.mgrid[1 : self.size[1] - side : stride, 1 : self.size[0] - side : stride]
        down, across = np.mgrid[:side, :side].reshape(2, -1)
        index = (tops.reshape(-1, 1) + down) * self.size[0] + lefts.reshape(-1, 1) + across
        index = index[self.usable.ravel()[index].mean(1) > 0.6]
        mask = self.usable.ravel()[index].astype(np.float32)
        deviations = _without_mean(self.grey.ravel()[index], mask)
        contrast = np.sqrt((deviations**2).sum(1) / mask.sum(1))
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
        """Return the grey picture blurred as a camera sees it in motion."""
        length = smear.length * self.resolution
        if length < UNNOTICED_SMEAR:
            return self.grey
        latest_smear, latest_picture = self._latest_smeared
        if smear.distance_to(latest_smear) < 1e-3:
            return latest_picture
        steps = min(math.ceil(length / 2.2), 8)
        from_pixels = np.linalg.inv(self.to_pixels)
        total = np.zeros_like(self.grey)
        for instant in (np.arange(steps) + 0.5) / steps - 0.5:
            moved = similarity(np.exp(smear.spin * instant), smear.travel * instant)
            matrix = (self.to_pixels @ moved @ from_pixels)[:2]
            total += cv2.warpAffine(self.grey, matrix, self.size, borderMode=cv2.BORDER_REPLICATE)
        total /= steps
        self._latest_smeared = smear, total
        return total

    def patches(self, smear: Smear = SHARP) -> Patches:
        """Return the patches under a smear. The last blurred ones are reused while it changes little."""
        if smear.length * self.resolution < UNNOTICED_SMEAR:
            return self._sharp_patches
        latest = self._latest
        if latest is None or smear.distance_to(latest[0]) > 0.15 * smear.length + 1 / self.resolution:
            latest = smear, self._cut_patches(self.smeared(smear))
            self._latest = latest
        return latest[1]

    @cached_property
    def _sharp_patches(self) -> Patches:
        return self._cut_patches(self.grey)

    def _cut_patches(self, grey: Array) -> Patches:
        """Cut the chosen windows from a sharp or smeared picture, and work out what a fit needs of each."""
        mask = self._mask
        count = self._mask.sum(1)
        across = cv2.Sobel(grey, -1, 1, 0, ksize=1, scale=0.5)
        down = cv2.Sobel(grey, -1, 0, 1, ksize=1, scale=0.5)
        basis = np.stack([layer.take(self._index) for layer in (grey, across, down)] + [mask], axis=1)
        brightness = np.einsum("kp,kp->k", basis[:, 0], mask) / np.sqrt(count)
        basis[:, :3] = _without_mean(basis[:, :3], mask[:, None])
        length = np.sqrt(np.einsum("kp,kp->k", basis[:, 0], basis[:, 0])) + 1e-3
        basis[:, :3] /= length[:, None, None]
        # What a shift shares with a change of contrast says nothing about position.
        basis[:, 1:3] -= (basis[:, 1:3] @ basis[:, 0, :, None]) * basis[:, :1]
        basis[:, 3] /= np.sqrt(count)[:, None]
        structure = basis[:, 1:3] @ basis[:, 1:3].transpose(0, 2, 1)
        normal = (self._jacobian.transpose(0, 2, 1) @ structure @ self._jacobian).reshape(-1, 64)
        return Patches(self._centres, self._points, basis, mask, self._jacobian, normal, length, brightness)


def _without_mean(values: Array, mask: Array) -> Array:
    """Subtract each patch's mean over its mask, and zero the pixels outside the mask."""
    return (values - (values * mask).sum(-1, keepdims=True) / mask.sum(-1, keepdims=True)) * mask


def update_jacobian(points: Array) -> Array:
    """Return (N, 2, 8): how N points move with shift (2), growth, turn, shear (2) and perspective (2)."""
    x = points.real
    y = points.imag
    ones = np.ones_like(x)
    zeros = np.zeros_like(x)
    across = [ones, zeros, x, -y, x, y, -x * x, -x * y]
    down = [zeros, ones, y, x, -y, x, -x * y, -y * y]
    return np.array([across, down]).transpose(2, 0, 1)


class Model:
    """A cutout prepared for tracking, in unit coordinates. It makes its looks as they are needed."""

    def __init__(self, cutout: Cutout) -> None:
        # A puppet may be a small part of its photo, so only that part is kept.
        cutout, corner = cutout.cropped()
        self._corner = complex(*corner)
        self.grey = cv2.cvtColor(cutout.photo, cv2.COLOR_BGR2GRAY)
        self.paper = cutout.paper
        self.matte = cutout.matte
        solid = (cutout.matte > 127).astype(np.uint8)
        left, top, width, height = cv2.boundingRect(solid)
        moments = cv2.moments(solid, binaryImage=True)
        centre = complex(moments["m10"], moments["m01"]) / moments["m00"]
        self.centre = centre + self._corner  # in pixels of the photo
        self.resolution = max(width, height) / 2  # of the photo, in pixels a unit
        self.from_photo = similarity(complex(1 / self.resolution), -self.centre / self.resolution)
        # The corners of the drawing's bounding box, in units.
        self.low = (complex(left, top) - centre) / self.resolution
        self.high = self.low + complex(width, height) / self.resolution
        step = max(1, int(math.sqrt(moments["m00"] / 150)))
        rows, columns = np.nonzero(solid[::step, ::step])
        self.probes = (step * (columns + 1j * rows) - centre) / self.resolution  # points all over the drawing
        moves = update_jacobian(self.probes)
        # (8, 8): update @ spread @ update is the mean squared distance that an update moves the probes.
        self.spread = np.einsum("nai,naj->ij", moves, moves) / len(moves)
        self._looks: dict[int, Look] = {}

    def look(self, resolution: float) -> Look:
        """Return the look nearest to `resolution` pixels a unit. Looks are a third of an octave apart."""
        step = round(3 * math.log2(max(resolution, 4)))
        if step not in self._looks:
            self._looks[step] = Look(self, 2 ** (step / 3))
        return self._looks[step]

    def prepare(self, radius: float) -> None:
        """Make the looks for about `radius` pixels a unit, before a frame has to wait for them."""
        for level in range(self.finest_level(radius), 4):
            for ratio in (1, 1.15, 0.87):
                resolution = ratio * radius / 2**level
                if resolution > 15:
                    self.look(resolution).patches()
        self.on_paper(self.probes)

    def resample(self, picture: Array, look: Look) -> Array:
        """Return `grey`, `paper` or `matte`, scaled and cropped to a look's pixels without aliasing."""
        matrix = look.to_pixels @ self.from_photo @ similarity(1 + 0j, self._corner)
        while matrix[0, 0] < 0.55:
            picture = cv2.pyrDown(picture)
            matrix = matrix @ similarity(2 + 0j)
        if matrix[0, 0] < 0.9:
            picture = cv2.GaussianBlur(picture, (0, 0), 0.6 * math.sqrt(matrix[0, 0] ** -2 - 1))
        return cv2.warpAffine(picture, matrix[:2], look.size, borderMode=cv2.BORDER_REPLICATE)

    def finest_level(self, radius: float) -> int:
        """Return the frame level to measure on when the puppet shows at `radius` pixels a unit."""
        return max(0, math.ceil(math.log2(radius / min(FINEST, 2 * self.resolution))))

    def on_paper(self, points: Array) -> Array:
        """Return which of some points, in units, lie on this puppet's paper and near its drawing."""
        look, covered = self._paper_mask
        return pixels_at(covered, transform(look.to_pixels, points))

    def on_sheet(self, points: Array) -> Array:
        """Return which of some points, in units, lie on this puppet's paper, however far from its drawing."""
        pixels = points * self.resolution + self.centre - self._corner
        height, width = self.paper.shape
        in_photo = (pixels.real >= 0) & (pixels.real < width) & (pixels.imag >= 0) & (pixels.imag < height)
        return in_photo & (pixels_at(self.paper, pixels) > 127)

    @cached_property
    def _paper_mask(self) -> tuple[Look, Array]:
        """A look, and which of its pixels are on the paper and near the drawing."""
        look = self.look(64)
        return look, look.near & (self.resample(self.paper, look) > 127)

    @cached_property
    def outline(self) -> Array:
        """A few points round the drawing, as x + iy in pixels of the photo."""
        contours = cv2.findContours(np.uint8(self.matte > 127), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        corners = cv2.approxPolyDP(max(contours, key=cv2.contourArea), self.resolution / 35, True)[:, 0]
        return corners[:, 0] + 1j * corners[:, 1] + self._corner

    def pose(self, placement: Array) -> tuple[complex, complex]:
        """Return the gain and shift from photo to frame pixels that come nearest to a placement."""
        gain, shift = fit_similarity(self.probes, transform(placement, self.probes))
        return gain / self.resolution, shift - gain * self.centre / self.resolution
