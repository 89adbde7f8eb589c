"""A take: the timestamped poses of one performance, and the form in which a .blend stores it."""

import base64
import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from ...common.arrays import Array, Size
from ...common.errors import PuppetryError, check_format
from ...vision.records import TrackedFrame

FORMAT = 2
_FORMAT_WITHOUT_CONTROLS = 1  # such a take is still written so, and older versions can then read it
# The fields of a PaperPose. A row of zeros is an absent puppet.
POSE = np.dtype([("state", "u1"), ("layer", "<i2"), ("gain", "<c8"), ("shift", "<c8")])

Curves: TypeAlias = dict[str, dict[str, Array]]  # owner's id to name to (N,)


def _curves_of(frames: Sequence[Mapping[str, Mapping[str, float]]], missing: float) -> Curves:
    """Gather each frame's weights or controls into curves, which are `missing` where a frame has none."""
    curves: Curves = {}
    for index, frame in enumerate(frames):
        for owner, values in frame.items():
            for name, value in values.items():
                own = curves.setdefault(owner, {})
                if name not in own:
                    own[name] = np.full(len(frames), missing, "f4")
                own[name][index] = value
    return curves


def _packed_curves(curves: Curves, noun: str) -> dict[str, Any]:
    """Return the two arrays in which an archive holds the curves of a "weight" or a "control", by name."""
    flat = {(owner, name): values for owner, own in curves.items() for name, values in own.items()}
    return {f"{noun}_names": list(flat), f"{noun}s": list(flat.values())}


def _unpacked_curves(stored: Any, noun: str) -> Curves:
    """Undo `_packed_curves`."""
    curves: Curves = {}
    names = stored.get(f"{noun}_names", ())
    for (owner, name), values in zip(names, stored.get(f"{noun}s", ()), strict=True):
        curves.setdefault(str(owner), {})[str(name)] = values
    return curves


@dataclass(frozen=True)
class Take:
    """One recorded performance of N frames: puppets' poses, characters' weights, and controls."""

    size: Size  # of the frames, in pixels
    times: Array  # (N,) seconds from the take's start, rising
    tracks: dict[str, Array]  # puppet id to (N,) POSE, for the puppets that were seen
    weights: Curves = field(default_factory=dict)  # by character id
    controls: Curves = field(default_factory=dict)  # as in controls.py; NaN where one is not performed

    @staticmethod
    def of(size: Size, samples: Sequence[TrackedFrame]) -> "Take":
        """Gather tracked frames into a take. What a frame leaves out is absent, or has a weight of 0."""
        tracks: dict[str, Array] = {}
        for index, tracked_frame in enumerate(samples):
            for puppet_id, pose in tracked_frame.poses.items():
                if puppet_id not in tracks:
                    tracks[puppet_id] = np.zeros(len(samples), POSE)
                tracks[puppet_id][index] = (pose.state, pose.layer, pose.gain, pose.shift)
        times = np.array([tracked_frame.time for tracked_frame in samples])
        weights = _curves_of([tracked_frame.weights for tracked_frame in samples], 0)
        controls = _curves_of([tracked_frame.controls for tracked_frame in samples], np.nan)
        return Take(size, times, tracks, weights, controls)

    @property
    def seconds(self) -> float:
        """The time of the last frame, or 0 if there is none."""
        return float(self.times[-1]) if len(self.times) else 0.0

    def pack(self) -> str:
        """Return the take as text for a string property: a compressed .npz file in Base64."""
        file = io.BytesIO()
        poses = np.array(list(self.tracks.values()), POSE)
        np.savez_compressed(
            file,
            format=FORMAT if self.controls else _FORMAT_WITHOUT_CONTROLS,
            size=self.size,
            times=self.times,
            ids=list(self.tracks),
            poses=poses,
            **_packed_curves(self.weights, "weight"),
            **_packed_curves(self.controls, "control"),
        )
        return base64.b64encode(file.getvalue()).decode()

    @staticmethod
    def unpack(text: str) -> "Take":
        """Read a take from the text that `pack` made."""
        try:
            with np.load(io.BytesIO(base64.b64decode(text))) as stored:
                check_format("This take", int(stored["format"]), FORMAT)
                width, height = stored["size"].tolist()
                weights = _unpacked_curves(stored, "weight")
                controls = _unpacked_curves(stored, "control")
                times = stored["times"]
                tracks = dict(zip(stored["ids"].tolist(), stored["poses"], strict=True))
                return Take((width, height), times, tracks, weights, controls)
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise PuppetryError("This take's samples are damaged") from error
