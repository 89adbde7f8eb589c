"""Quaternion operations over whole clips, where SciPy's are too slow. The last axis is x, y, z, w."""

import warnings

import numpy as np

from ...common.arrays import Array

IDENTITY = np.array([0.0, 0.0, 0.0, 1.0])


def multiply(a: Array, b: Array) -> Array:
    """Return the (..., 4) product a * b, which rotates by `b` and then by `a`.

    Each is treated as a pair of complex numbers, which takes a quarter of the array operations.
    """
    a = np.ascontiguousarray(a, float).view(complex)
    b = np.ascontiguousarray(b, float).view(complex)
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
    """Return the opposite rotations of (..., 4) unit quaternions."""
    return q * (-1, -1, -1, 1)


def rotate(q: Array, vectors: Array) -> Array:
    """Return (..., 3) vectors rotated by (..., 4) unit quaternions."""
    twice_cross = 2 * _cross(q, vectors)
    return vectors + q[..., 3:] * twice_cross + _cross(q, twice_cross)


def _cross(a: Array, b: Array) -> Array:
    """Return the cross product of the x, y, z of `a` with `b`. `np.cross` is slow on short clips."""
    result = np.empty(np.broadcast(a[..., :3], b).shape)
    for axis, second, third in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        result[..., axis] = a[..., second] * b[..., third] - a[..., third] * b[..., second]
    return result


def from_eulers(axes: str, radians: Array) -> Array:
    """Return the quaternions for (..., len(axes)) Euler angles. `axes` is outermost first, as in a BVH."""
    result = np.broadcast_to(IDENTITY, (*radians.shape[:-1], 4))
    for index, axis in enumerate(axes):
        turn = np.zeros(result.shape)
        turn[..., "XYZ".index(axis)] = np.sin(radians[..., index] / 2)
        turn[..., 3] = np.cos(radians[..., index] / 2)
        result = multiply(result, turn) if index else turn
    return result


def to_eulers(rotations: Array, axes: str) -> dict[str, Array]:
    """Return the Euler angles of (frames, 4) rotations, as (frames,) radians for each axis's letter.

    `axes` is outermost first. Of a frame's two solutions, it picks the one that continues the frame before.
    """
    from scipy.spatial.transform import Rotation

    order = axes + "".join(axis for axis in "XYZ" if axis not in axes)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # at gimbal lock any of the answers will do
        principal = Rotation.from_quat(np.array(rotations)).as_euler(order)
    alternate = principal * (1, -1, 1) + np.pi
    if len(axes) < 3:  # an axis that has no channel must stay at 0
        flipped = np.cos(alternate[:, 2]) > np.cos(principal[:, 2])
    else:
        closeness_if_swapped = np.cos(alternate[1:] - principal[:-1]).sum(1)
        closeness_if_kept = np.cos(principal[1:] - principal[:-1]).sum(1)
        swaps = closeness_if_swapped > closeness_if_kept
        flipped = np.r_[0, np.cumsum(swaps)] % 2 == 1
    angles = np.unwrap(np.where(flipped[:, None], alternate, principal), axis=0)
    return dict(zip(order, angles.T, strict=True))


def continuous(q: Array) -> Array:
    """Return the same (frames, ..., 4) rotations, with signs such that each frame is near the one before."""
    flips = np.where(np.einsum("...i,...i->...", q[1:], q[:-1]) < 0, -1.0, 1.0)
    return np.concatenate([q[:1], q[1:] * np.cumprod(flips, axis=0)[..., None]])


def normalised(q: Array) -> Array:
    """Return (..., 4) quaternions scaled to unit length."""
    return q / np.sqrt(np.einsum("...i,...i->...", q, q))[..., None]


def mean(rotations: Array) -> Array:
    """Return the mean rotation over the first axis."""
    return normalised(continuous(rotations).mean(0) + 1e-9 * rotations[0])


def nlerp(a: Array, b: Array, share: Array) -> Array:
    """Interpolate a `share` of the short way from `a` to `b`, linearly (nlerp).

    It is exact at the ends, and close for nearby rotations.
    """
    signed_share = np.where(np.einsum("...i,...i->...", a, b) < 0, -share, share)
    return normalised(a * (1 - share)[..., None] + b * signed_share[..., None])


def slerp(a: Array, b: Array, share: Array) -> Array:
    """Interpolate like `nlerp`, but at a steady speed however far apart the rotations are (slerp)."""
    cosine = np.einsum("...i,...i->...", a, b)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-6)
    weight_a = np.sin((1 - share) * angle)
    weight_b = np.copysign(np.sin(share * angle), cosine)
    return (a * weight_a[..., None] + b * weight_b[..., None]) / np.sin(angle)[..., None]


def to_vectors(q: Array) -> Array:
    """Return (..., 3) rotation vectors: the axis times the angle in radians, the short way round."""
    sine = np.linalg.norm(q[..., :3], axis=-1, keepdims=True) + 1e-30
    angle = 2 * np.arctan2(sine, np.abs(q[..., 3:]))
    return q[..., :3] * np.copysign(angle / sine, q[..., 3:])


def from_vectors(vectors: Array) -> Array:
    """Return the quaternions for (..., 3) rotation vectors, which are the axis times the radians."""
    half_angle = np.linalg.norm(vectors, axis=-1, keepdims=True) / 2
    return np.concatenate([vectors * np.sinc(half_angle / np.pi) / 2, np.cos(half_angle)], axis=-1)


def angle_between(a: Array, b: Array) -> Array:
    """Return the radians of the shortest rotation from `a` to `b`."""
    return 2 * np.arccos(np.minimum(np.abs(np.einsum("...i,...i->...", a, b)), 1))
