"""A take: the timestamped poses of one performance, and the form in which a .blend stores it."""

import base64
import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..vision.records import Array, PuppetryError, Sample, Size

FORMAT = 1
POSE = np.dtype([("state", "u1"), ("layer", "<i2"), ("gain", "<c8"), ("shift", "<c8")])


@dataclass(frozen=True)
class Take:
    size: Size  # of the frames, in pixels
    times: Array  # (N,) seconds from the take's start, rising
    tracks: dict[str, Array]  # puppet id to (N,) POSE, for the puppets that were seen

    @staticmethod
    def of(size: Size, samples: Sequence[Sample]) -> "Take":
        tracks: dict[str, Array] = {}
        for index, sample in enumerate(samples):
            for puppet, pose in sample.poses.items():
                if puppet not in tracks:
                    tracks[puppet] = np.zeros(len(samples), POSE)
                tracks[puppet][index] = pose.state, pose.layer, pose.gain, pose.shift
        return Take(size, np.array([sample.time for sample in samples]), tracks)

    @property
    def seconds(self) -> float:
        return float(self.times[-1]) if len(self.times) else 0.0

    def pack(self) -> str:
        file = io.BytesIO()
        poses = np.array(list(self.tracks.values()), POSE)
        np.savez_compressed(
            file, format=FORMAT, size=self.size, times=self.times, ids=list(self.tracks), poses=poses
        )
        return base64.b64encode(file.getvalue()).decode()

    @staticmethod
    def unpack(text: str) -> "Take":
        try:
            with np.load(io.BytesIO(base64.b64decode(text))) as stored:
                check_format("This take", int(stored["format"]), FORMAT)
                width, height = stored["size"].tolist()
                return Take(
                    (width, height),
                    stored["times"],
                    dict(zip(stored["ids"].tolist(), stored["poses"], strict=True)),
                )
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise PuppetryError("This take's samples are damaged") from error


def check_format(what: str, found: int, newest: int) -> None:
    if found > newest:
        raise PuppetryError(f"{what} was saved by a newer Video Puppetry. Update the add-on to use it")
