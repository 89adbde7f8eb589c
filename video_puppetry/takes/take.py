"""A take: the timestamped poses of one performance, and the form in which a .blend stores it."""

import base64
import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...common.arrays import Array, Size
from ...common.errors import PuppetryError, check_format
from ...vision.records import TrackedFrame

FORMAT = 1
# The fields of a PaperPose. A row of zeros is an absent puppet.
POSE = np.dtype([("state", "u1"), ("layer", "<i2"), ("gain", "<c8"), ("shift", "<c8")])


@dataclass(frozen=True)
class Take:
    """One recorded performance of N frames: paper puppets' poses, and characters' weights."""

    size: Size  # of the frames, in pixels
    times: Array  # (N,) seconds from the take's start, rising
    tracks: dict[str, Array]  # puppet id to (N,) POSE, for the puppets that were seen
    weights: dict[str, dict[str, Array]] = field(default_factory=dict)  # character id to name to (N,)

    @staticmethod
    def of(size: Size, samples: Sequence[TrackedFrame]) -> "Take":
        """Gather tracked frames into a take. What a frame leaves out is absent, or has a weight of 0."""
        tracks: dict[str, Array] = {}
        weights: dict[str, dict[str, Array]] = defaultdict(
            lambda: defaultdict(lambda: np.zeros(len(samples), "f4"))
        )
        for index, tracked_frame in enumerate(samples):
            for character_id, character_weights in tracked_frame.weights.items():
                for name, weight in character_weights.items():
                    weights[character_id][name][index] = weight
            for puppet_id, pose in tracked_frame.poses.items():
                if puppet_id not in tracks:
                    tracks[puppet_id] = np.zeros(len(samples), POSE)
                tracks[puppet_id][index] = (pose.state, pose.layer, pose.gain, pose.shift)
        times = np.array([tracked_frame.time for tracked_frame in samples])
        plain_weights = {character_id: dict(curves) for character_id, curves in weights.items()}
        return Take(size, times, tracks, plain_weights)

    @property
    def seconds(self) -> float:
        """The time of the last frame, or 0 if there is none."""
        return float(self.times[-1]) if len(self.times) else 0.0

    def pack(self) -> str:
        """Return the take as text for a string property: a compressed .npz file in Base64."""
        file = io.BytesIO()
        poses = np.array(list(self.tracks.values()), POSE)
        weight_curves = {
            (character_id, name): values
            for character_id, curves in self.weights.items()
            for name, values in curves.items()
        }
        np.savez_compressed(
            file,
            format=FORMAT,
            size=self.size,
            times=self.times,
            ids=list(self.tracks),
            poses=poses,
            weight_names=list(weight_curves),
            weights=list(weight_curves.values()),
        )
        return base64.b64encode(file.getvalue()).decode()

    @staticmethod
    def unpack(text: str) -> "Take":
        """Read a take from the text that `pack` made."""
        try:
            with np.load(io.BytesIO(base64.b64decode(text))) as stored:
                check_format("This take", int(stored["format"]), FORMAT)
                width, height = stored["size"].tolist()
                weights: dict[str, dict[str, Array]] = {}
                weight_names = stored.get("weight_names", ())
                weight_curves = stored.get("weights", ())
                for (character_id, name), values in zip(weight_names, weight_curves, strict=True):
                    weights.setdefault(str(character_id), {})[str(name)] = values
                times = stored["times"]
                tracks = dict(zip(stored["ids"].tolist(), stored["poses"], strict=True))
                return Take((width, height), times, tracks, weights)
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise PuppetryError("This take's samples are damaged") from error
