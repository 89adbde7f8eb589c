"""What Blender and the capture process say to each other. Both are always the same version."""

import json
import struct
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

import numpy as np

from ...common.arrays import Array, Size
from ...vision.records import PaperPose, Source, SourceKind, View
from ..takes.journal import decode_poses, encode_poses

LARGEST_PICTURE = 960  # pixels a side
JOB_FILE = "job.json"
EVENTS_FILE = "events"
LOG_FILE = "log"
STATUS_FILE = "status"
PICTURE_FILE = "picture"
CAST_PARTS = ("photo", "paper", "matte")  # each puppet's files are named ID.PART


class Phase(StrEnum):
    STARTING = "Starting"
    WATCHING = "Watching"
    REHEARSING = "Rehearsing"
    COUNTDOWN = "Get ready"
    RECORDING = "Recording"
    TRACKING = "Tracking"
    INDEXING = "Indexing"
    DOWNLOADING = "Downloading"
    UNPACKING = "Unpacking"


@dataclass(frozen=True)
class Status:
    phase: Phase = Phase.STARTING
    time: float = 0.0  # of the take; negative in the countdown
    size: Size = (0, 0)
    rate: float = 0.0  # frames tracked a second
    progress: float = 0.0
    poses: dict[str, PaperPose] = field(default_factory=dict)
    voice: float = 0.0  # how far the microphone opens a mouth
    details: dict[str, Any] = field(default_factory=dict)  # that only one job has

    def encode(self) -> bytes:
        return json.dumps(
            [
                self.phase,
                self.time,
                self.size,
                self.rate,
                self.progress,
                encode_poses(self.poses),
                self.voice,
                self.details,
            ]
        ).encode()

    @staticmethod
    def decode(message: bytes) -> "Status":
        phase, time, (width, height), rate, progress, poses, voice, details = json.loads(message)
        return Status(
            Phase(phase), time, (width, height), rate, progress, decode_poses(poses), voice, details
        )


def encode_picture(picture: Array) -> bytes:
    return struct.pack("<II", *picture.shape[:2]) + picture.tobytes()


def decode_picture(message: bytes) -> Array:
    """BGR, top row first."""
    return np.frombuffer(message, np.uint8, offset=8).reshape(*struct.unpack_from("<II", message), 3)


def encode_source(source: Source) -> dict[str, Any]:
    return asdict(source)


def decode_source(fields: dict[str, Any]) -> Source:
    return replace(Source(**fields), kind=SourceKind(fields["kind"]), view=View(**fields["view"]))
