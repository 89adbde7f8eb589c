"""Makes the mesh and the weights by which a skeleton bends a drawing."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...common.arrays import Array
from ..builder.masks import mask_of
from ..images import on_white
from ..skeleton_records import Skeleton
from .medial_axis import solid_of
from .regions import regions_of
from .triangulation import triangulate
from .weights import weights_of

SIZE = 380  # pixels along the drawing's longer side, while its mesh is made
_MARGIN = 4.0  # of those, round the ink


@dataclass(frozen=True)
class Skin:
    """A mesh over a picture, with weights."""

    points: Array  # pixels of the picture, as x + iy
    triangles: Array  # (triangles, 3) indices of points
    chains: Array  # the index of each triangle's chain
    weights: Array  # (points, bones), in the order of `Skeleton.bones`


def skin_of(art: Array, skeleton: Skeleton, blur: float = 0.0) -> Skin:
    """Return the skin of BGRA art, for a skeleton in its pixels.

    With `blur` it reaches that many pixels further, and so past the picture's edge.
    """
    height, width = art.shape[:2]
    zoom = SIZE / (max(height, width) + 2 * blur)
    size = max(round(zoom * width), 1), max(round(zoom * height), 1)
    margin = _MARGIN + zoom * blur
    pad = int(margin) + 3
    scales = np.divide(size, (width, height))

    def reduced(picture: Array) -> Array:
        small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
        return cv2.copyMakeBorder(small, pad, pad, pad, pad, cv2.BORDER_CONSTANT)

    def to_small(pixel: complex) -> complex:
        return complex((pixel.real + 0.5) * scales[0], (pixel.imag + 0.5) * scales[1]) + (pad - 0.5) * (
            1 + 1j
        )

    alpha = np.ascontiguousarray(art[..., 3])
    inked = mask_of(reduced((alpha > 0).astype(np.float32)) > 0)
    solid = mask_of(reduced(255 * solid_of(alpha)) > 50) & inked
    small_skeleton = skeleton.mapped(to_small)
    regions = regions_of(on_white(reduced(art)), solid if solid.any() else inked, small_skeleton)
    joints = np.array(
        [joint for chain in small_skeleton.chains if chain.is_used for joint in chain.joints[:-1]]
    )
    points, triangles, chains = triangulate(inked, margin, regions, joints)
    weights = weights_of(points, triangles, chains, small_skeleton, regions.radii)
    x = (points.real + 0.5 - pad) / scales[0] - 0.5
    y = (points.imag + 0.5 - pad) / scales[1] - 0.5
    if not blur:  # beyond its edge, a picture would repeat its last pixels
        x = x.clip(-0.5, width - 0.5)
        y = y.clip(-0.5, height - 0.5)
    return Skin(x + 1j * y, triangles, chains, weights)
