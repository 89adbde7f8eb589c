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
POSE = np.dtype([("state", "u1"), ("layer", "<i2"), ("gain", "<c8"), ("shift", "<c8")])


@dataclass(frozen=True)
class Take:
    size: Size  # of the frames, in pixels
    times: Array  # (N,) seconds from the take's start, rising
    tracks: dict[str, Array]  # puppet id to (N,) POSE, for the puppets that were seen
    weights: dict[str, dict[str, Array]] = field(default_factory=dict)  # character id to name to (N,)

    @staticmethod
    def of(size: Size, samples: Sequence[TrackedFrame]) -> "Take":
        tracks: dict[str, Array] = {}
        weights: dict[str, dict[str, Array]] = defaultdict(
            lambda: defaultdict(lambda: np.zeros(len(samples), "f4"))
        )
        for index, sample in enumerate(samples):
            for character, own in sample.weights.items():
                for name, value in own.items():
                    weights[character][name][index] = value
            for puppet, pose in sample.poses.items():
                if puppet not in tracks:
                    tracks[puppet] = np.zeros(len(samples), POSE)
                tracks[puppet][index] = pose.state, pose.layer, pose.gain, pose.shift
        return Take(
            size,
            np.array([sample.time for sample in samples]),
            tracks,
            {key: dict(own) for key, own in weights.items()},
        )

    @property
    def seconds(self) -> float:
        return float(self.times[-1]) if len(self.times) else 0.0

    def pack(self) -> str:
        file = io.BytesIO()
        poses = np.array(list(self.tracks.values()), POSE)
        named = {(key, name): values for key, own in self.weights.items() for name, values in own.items()}
        np.savez_compressed(
            file,
            format=FORMAT,
            size=self.size,
            times=self.times,
            ids=list(self.tracks),
            poses=poses,
            weight_names=list(named),
            weights=list(named.values()),
        )
        return base64.b64encode(file.getvalue()).decode()

    @staticmethod
    def unpack(text: str) -> "Take":
        try:
            with np.load(io.BytesIO(base64.b64decode(text))) as stored:
                check_format("This take", int(stored["format"]), FORMAT)
                width, height = stored["size"].tolist()
                weights: dict[str, dict[str, Array]] = {}
                for (key, name), values in zip(
                    stored.get("weight_names", ()), stored.get("weights", ()), strict=True
                ):
                    weights.setdefault(str(key), {})[str(name)] = values
                return Take(
                    (width, height),
                    stored["times"],
                    dict(zip(stored["ids"].tolist(), stored["poses"], strict=True)),
                    weights,
                )
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise PuppetryError("This take's samples are damaged") from error
