"""Layering the key presses, and the drags of hands and feet, in a scene's takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...common.arrays import Array
from ..takes.controls import BEFORE, GOAL_X, GOAL_Z, HELD, LATCHED, SIDE, Controls, puppet_and_bone
from .scene_data import PlacedTake, SceneData
from .take_mixing import HANDOVER, LEAST_SMOOTHING, fades, gaussian_smoothed


class LimbDrag(NamedTuple):
    """Where the mouse has a hand or a foot. One value a frame."""

    goal: Array  # its place in metres, as x + iz, less the hips' own move
    side: Array  # the sign of the limb's bend
    is_held: Array

    @staticmethod
    def unheld(frames: int) -> "LimbDrag":
        """Return the drag of a limb that is left alone."""
        return LimbDrag(np.zeros(frames, complex), np.ones(frames), np.zeros(frames, bool))


@dataclass(frozen=True)
class ControlTracks:
    """The keys and the drags over some frames, by their owners' ids."""

    keys: Mapping[str, Array] = field(default_factory=dict)  # whether each effect's key is on
    drags: Mapping[str, LimbDrag] = field(default_factory=dict)

    def __getitem__(self, frames: slice) -> "ControlTracks":
        keys = {owner: is_on[frames] for owner, is_on in self.keys.items()}
        drags = {owner: LimbDrag(*(values[frames] for values in drag)) for owner, drag in self.drags.items()}
        return ControlTracks(keys, drags)

    def with_live(self, controls: Controls) -> "ControlTracks":
        """Return tracks of one frame with the controls that are being performed laid over them."""
        keys = dict(self.keys)
        drags = dict(self.drags)
        for owner, values in controls.items():
            for name in values.keys() & {HELD, LATCHED}:
                keys[owner] = np.array([values[name] > 0])
            if SIDE in values:
                goal = complex(values[GOAL_X], values[GOAL_Z])
                drags[owner] = LimbDrag(np.array([goal]), np.array([values[SIDE]]), np.array([True]))
        return ControlTracks(keys, drags)


def mix_controls(scene_data: SceneData, times: Array) -> ControlTracks:
    """Return the keys and the drags that a scene's takes perform. `times` are the frames, in seconds."""
    keys: dict[str, Array] = {}
    drags: dict[str, LimbDrag] = {}
    for placed_take in scene_data.takes:
        for recorded_owner, owner in placed_take.controls.items():
            curves = placed_take.take.controls[recorded_owner]
            if SIDE not in curves:
                earlier = keys.get(owner, np.zeros(len(times), bool))
                keys[owner] = _with_presses(earlier, placed_take, curves, times, scene_data.rate)
            elif puppet := scene_data.cast.get(puppet_and_bone(owner)[0]):
                new = _drag_in_take(placed_take, curves, times)
                if (width := puppet.adjustments.smoothing * scene_data.rate) > LEAST_SMOOTHING:
                    new = new._replace(goal=gaussian_smoothed(new.goal, width))
                old = drags.get(owner, LimbDrag.unheld(len(times)))
                drags[owner] = _with_drag(old, new, placed_take, times, scene_data.rate)
    return ControlTracks(keys, drags)


def _sample_times(placed_take: PlacedTake) -> Array:
    """Return when each of a take's samples plays, in seconds of the scene."""
    return placed_take.origin + placed_take.take.times * placed_take.speed


def _latest(sample_times: Array, times: Array) -> Array:
    """Return the index of the last sample at or before each time, or else of the first."""
    return np.maximum(np.searchsorted(sample_times, times, side="right") - 1, 0)


def _with_presses(
    earlier: Array, placed_take: PlacedTake, curves: Mapping[str, Array], times: Array, rate: float
) -> Array:
    """Return whether a key is on in each frame, with one take's presses laid over the earlier takes'."""
    states = np.fmax.reduce([curves[name] for name in (HELD, LATCHED) if name in curves])
    if BEFORE in curves:
        states = np.where(np.isnan(states), np.nanmax(curves[BEFORE]), states)
    sample_times = _sample_times(placed_take)
    inside = placed_take.covers(times)
    if not inside.any():
        return earlier
    new = states[_latest(sample_times, times)]
    is_on = np.where(inside & ~np.isnan(new), new > 0, earlier)
    # A tap may be over before the next frame, so each press also shows on its nearest one.
    presses = sample_times[(states > 0) & ~np.r_[False, states[:-1] > 0]]
    frames = np.round((presses[placed_take.covers(presses)] - times[0]) * rate).astype(int)
    is_on[frames[(frames >= 0) & (frames < len(times))]] = True
    last_state = states[_latest(sample_times, np.array([placed_take.last + 1e-4]))[0]]
    if LATCHED in curves and not np.isnan(last_state):  # it stays until an earlier take changes that key
        last = np.flatnonzero(inside)[-1]
        is_unchanged = np.logical_and.accumulate(earlier[last + 1 :] == earlier[last])
        is_on[last + 1 :][is_unchanged] = last_state > 0
    return is_on


def _drag_in_take(placed_take: PlacedTake, curves: Mapping[str, Array], times: Array) -> LimbDrag:
    """Return a hand's or a foot's drag in one take."""
    sample_times = _sample_times(placed_take)
    is_held = ~np.isnan(curves[SIDE])
    held_times = sample_times[is_held]
    goals = (curves[GOAL_X] + 1j * curves[GOAL_Z])[is_held]
    return LimbDrag(
        np.interp(times, held_times, goals),
        curves[SIDE][is_held][_latest(held_times, times)],
        is_held[_latest(sample_times, times)] & placed_take.covers(times),
    )


def _with_drag(old: LimbDrag, new: LimbDrag, placed_take: PlacedTake, times: Array, rate: float) -> LimbDrag:
    """Lay one take's drag over the earlier takes'. Where it holds nothing, they go on."""
    handover = gaussian_smoothed(new.is_held * 1.0, HANDOVER * rate) * fades(placed_take, times, old.is_held)
    weight = np.where(old.is_held, handover, new.is_held)
    side = np.where(weight >= 0.5, new.side, old.side)
    return LimbDrag(old.goal + weight * (new.goal - old.goal), side, old.is_held | new.is_held)
