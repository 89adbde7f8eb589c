"""Quaternion operations over whole clips, where SciPy's are too slow. The last axis is x, y, z, w."""

import warnings

import numpy as np

from ...common.arrays import Array

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])


def multiply(a: Array, b: Array) -> Array:
    """As pairs of complex numbers, which takes a quarter of the steps."""
    a, b = (np.ascontiguousarray(q, float).view(complex) for q in (a, b))
    a0 = a[..., 0]
    a1 = a[..., 1]
    b0 = b[..., 0]
    b1 = b[..., 1]
    result = np.empty(np.broadcast(a, b).shape, complex)
    result[..., 0] = a1.conj() * b0 - a0 * b1
    result[..., 1] = -a1 * b1 - a0.conj() * b0
    result *= 1j
    return result.view(float)


def inverse(q: Array) -> Array:
    return q * (-1, -1, -1, 1)


def rotate(q: Array, vectors: Array) -> Array:
    twice = 2 * _cross(q, vectors)
    return vectors + q[..., 3:] * twice + _cross(q, twice)


def _cross(a: Array, b: Array) -> Array:
    """NumPy's own is slow on short clips."""
    result = np.empty(np.broadcast(a[..., :3], b).shape)
    for axis, one, two in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        result[..., axis] = a[..., one] * b[..., two] - a[..., two] * b[..., one]
    return result


def from_eulers(axes: str, radians: Array) -> Array:
    """Turns about the named axes, outermost first, as a BVH lists them."""
    result = np.broadcast_to(IDENTITY, (*radians.shape[:-1], 4))
    for index, axis in enumerate(axes):
        turn = np.zeros(result.shape)
        turn[..., "XYZ".index(axis)] = np.sin(radians[..., index] / 2)
        turn[..., 3] = np.cos(radians[..., index] / 2)
        result = multiply(result, turn) if index else turn
    return result


def to_eulers(rotations: Array, axes: str) -> dict[str, Array]:
    """Radians by axis. Of the two answers for each frame, the one that goes on from the frame before."""
    from scipy.spatial.transform import Rotation

    order = axes + "".join(axis for axis in "XYZ" if axis not in axes)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # at gimbal lock any of the answers will do
        plain = Rotation.from_quat(np.array(rotations)).as_euler(order)
    other = plain * (1, -1, 1) + np.pi
    if len(axes) < 3:  # an axis that has no channel must stay at 0
        flipped = np.cos(other[:, 2]) > np.cos(plain[:, 2])
    else:
        swaps = np.cos(other[1:] - plain[:-1]).sum(1) > np.cos(plain[1:] - plain[:-1]).sum(1)
        flipped = np.r_[0, np.cumsum(swaps)] % 2 == 1
    angles = np.unwrap(np.where(flipped[:, None], other, plain), axis=0)
    return dict(zip(order, angles.T, strict=True))


def continuous(q: Array) -> Array:
    """The same rotations, with signs such that each frame is near the one before."""
    flips = np.where(np.einsum("...i,...i->...", q[1:], q[:-1]) < 0, -1.0, 1.0)
    return np.concatenate([q[:1], q[1:] * np.cumprod(flips, axis=0)[..., None]])


def normalised(q: Array) -> Array:
    return q / np.sqrt(np.einsum("...i,...i->...", q, q))[..., None]


def usual(rotations: Array) -> Array:
    """Their mean over the first axis."""
    return normalised(continuous(rotations).mean(0) + 1e-9 * rotations[0])


def between(a: Array, b: Array, share: Array) -> Array:
    """A share of the short way from a to b. It is exact at the ends, and close for nearby rotations."""
    signed = np.where(np.einsum("...i,...i->...", a, b) < 0, -share, share)
    return normalised(a * (1 - share)[..., None] + b * signed[..., None])


def along_arc(a: Array, b: Array, share: Array) -> Array:
    """Like `between`, but at a steady speed however far apart they are."""
    cosine = np.einsum("...i,...i->...", a, b)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-6)
    first = np.sin((1 - share) * angle)
    second = np.copysign(np.sin(share * angle), cosine)
    return (a * first[..., None] + b * second[..., None]) / np.sin(angle)[..., None]


def to_vectors(q: Array) -> Array:
    """The axis times the angle."""
    sine = np.linalg.norm(q[..., :3], axis=-1, keepdims=True) + 1e-30
    return q[..., :3] * np.copysign(2 * np.arctan2(sine, np.abs(q[..., 3:])) / sine, q[..., 3:])


def from_vectors(vectors: Array) -> Array:
    half = np.linalg.norm(vectors, axis=-1, keepdims=True) / 2
    return np.concatenate([vectors * np.sinc(half / np.pi) / 2, np.cos(half)], axis=-1)


def angle_between(a: Array, b: Array) -> Array:
    return 2 * np.arccos(np.minimum(np.abs(np.einsum("...i,...i->...", a, b)), 1))
