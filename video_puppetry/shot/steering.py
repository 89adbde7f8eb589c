"""Bending a shot's travel along a path on the ground. Its speed and its sway stay."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..curves import quaternions
from ..curves.rotation_modes import wrapped
from ..curves.smoothing import smoothed
from ..mocap.clip import Clip
from .body import PELVIS, ShotBody, about_z, level_vectors, on_ground, yaw_of

_SWAY = 0.4  # seconds of smoothing that part the travel from the sway of each step
_TRAVELLING = 0.4  # metres a second, at a human's size
_OFF_COURSE = np.radians(40)  # between the facing and the travel, beyond which a move is a sidestep
_CORNER = 0.4  # legs over which a corner of the path is rounded
_SPACING = 0.02  # legs between the points of the resampled path


class Path(NamedTuple):
    """A line on the ground."""

    points: Array  # x + iy
    is_closed: bool

    @property
    def distances(self) -> Array:
        """How far along the path each point is."""
        return np.r_[0, np.cumsum(np.abs(np.diff(self.points)))]


def steered(clip: Clip, body: ShotBody, path: Path) -> tuple[Clip, float]:
    """Return a shot that starts at a path's start and follows it, and how far along that it gets.

    Past the end of an open path it goes straight on.
    """
    travel = on_ground(clip.travel[PELVIS])
    course = smoothed(travel, _SWAY / clip.frame_time)
    headings = _own_headings(course, yaw_of(clip.rotations[:, PELVIS]), body, clip.frame_time)
    # The real part is the way along the path, and the imaginary part is the way to its left.
    progress = np.r_[0, np.cumsum(np.diff(course) * np.exp(-0.5j * (headings[1:] + headings[:-1])))]
    points, directions = _along(path, progress.real, body.size)
    angles = directions - headings
    new_course = points + 1j * np.exp(1j * directions) * progress.imag
    turns = about_z(angles)
    rotations = clip.rotations.copy()
    places = dict(clip.travel)
    for joint in (joint for joint, parent in enumerate(clip.parents) if parent < 0):
        rotations[:, joint] = quaternions.multiply(turns, rotations[:, joint])
        from_course = places[joint] - level_vectors(course)
        places[joint] = level_vectors(new_course) + quaternions.rotate(turns, from_course)
    return replace(clip, rotations=rotations, travel=places), float(progress.real.max())


def _own_headings(course: Array, yaws: Array, body: ShotBody, frame_time: float) -> Array:
    """Return the radians in which a motion heads on each frame. Only steady travel changes that."""
    if len(course) < 2:
        return np.zeros(len(course))
    velocities = np.gradient(course, frame_time) * body.to_human
    facings = smoothed(np.exp(1j * yaws), _SWAY / frame_time)
    is_travelling = np.abs(velocities) > _TRAVELLING
    # The usual angle from the hips to the travel, since a character may rest facing any way.
    bearings = np.angle(velocities * facings.conj())
    usual = np.angle((velocities * facings.conj())[is_travelling].sum())
    is_steady = is_travelling & (np.abs(wrapped(bearings - usual)) < _OFF_COURSE) & (np.abs(facings) > 0.8)
    if not is_steady.any():
        return np.full(len(course), np.angle(course[-1] - course[0]))
    frames = np.arange(len(course))
    headings = np.interp(frames, frames[is_steady], np.unwrap(np.angle(velocities[is_steady])))
    return smoothed(headings, _SWAY / 2 / frame_time)


def _along(path: Path, distances: Array, size: float) -> tuple[Array, Array]:
    """Return the points x + iy at some distances along a path, and its directions there in radians."""
    length = path.distances[-1]
    spacing = _SPACING * size
    margin = 5 * _CORNER * size
    even = np.arange(min(distances.min(), 0) - margin, distances.max() + margin, spacing)
    if path.is_closed:
        points = np.interp(even % length, path.distances, path.points)
    else:
        steps = np.diff(path.points)
        first, last = np.exp(1j * np.angle(steps[np.abs(steps) > 1e-9 * length][[0, -1]]))
        points = np.interp(even, path.distances, path.points)
        points += first * np.minimum(even, 0) + last * np.maximum(even - length, 0)
    points = smoothed(points, _CORNER / _SPACING)
    # Rounding shortens a corner, so the distances are measured again for the speed to stay.
    measured = np.r_[0, np.cumsum(np.abs(np.diff(points)))]
    measured -= np.interp(0, even, measured)
    directions = np.unwrap(np.angle(np.gradient(points)))
    lacking = np.maximum(distances - measured[-1], 0) * np.exp(1j * directions[-1])
    return np.interp(distances, measured, points) + lacking, np.interp(distances, measured, directions)
