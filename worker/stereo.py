"""The child process's jobs with two cameras: calibrating them, and reading the wooden doll."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.errors import PuppetryError
from ..video_puppetry.live.messages import LARGEST_PICTURE, Phase, Status, decode_source
from ..vision.doll.anatomy import DollMeasurements, measure
from ..vision.doll.blobs import find_blobs
from ..vision.doll.calibration import LEAST_PAIRS, Board, calibrate, calibrate_files, find_pair, size_of
from ..vision.doll.reader import DollReader
from ..vision.doll.stereo import StereoCalibration
from ..vision.doll.views import Blobs, triangulate
from ..vision.feed import endless_frames
from ..vision.images import shrink
from ..vision.sources import open_footage
from .connection import Connection

_PAIRS = 12
_NAMES = "The left picture", "The right picture"
# pixels that the board's corners move
_STEADY = 1.5
_NEW_VIEW = 25
_SETTLING = 1.0  # seconds for which the doll must be measurable


def run_stereo(connection: Connection) -> None:
    tasks = {
        "watch": _watch,
        "calibrate": _calibrate,
        "files": _calibrate_files,
        "measure": _measure,
        "pose": _pose,
    }
    tasks[connection.job["task"]](connection)


def _pairs(connection: Connection) -> Iterator[list[Array]]:
    with ExitStack() as stack:
        streams = {}
        for side, source in zip(("left", "right"), connection.job["sources"], strict=True):
            streams[side] = stack.enter_context(closing(_pictures(side, source)))
        yield from map(list, zip(*streams.values(), strict=False))


def _pictures(side: str, source: dict[str, Any]) -> Any:
    try:
        yield from (frame.picture for frame in endless_frames(open_footage(decode_source(source))))
    except PuppetryError as error:
        raise PuppetryError(f"The {side} camera is missing. {error}") from error


def _show(
    connection: Connection, pictures: Sequence[Array], blobs: Sequence[Blobs] = (), **details: Any
) -> None:
    width, _ = size_of(pictures, _NAMES)
    both = np.hstack(pictures)
    for side, found in enumerate(blobs):
        for blob in (blob for own in found for blob in own):
            centre = round(blob.x) + side * width, round(blob.y)
            cv2.circle(both, centre, round((blob.area / np.pi) ** 0.5) + 4, (255, 255, 255), 1, cv2.LINE_AA)
    connection.picture(shrink(both, LARGEST_PICTURE))
    connection.status(Status(Phase.WATCHING, details=details))


def _watch(connection: Connection) -> None:
    for pictures in _pairs(connection):
        _show(connection, pictures)


def _calibrate_files(connection: Connection) -> None:
    left, right = ([Path(name) for name in connection.job[side]] for side in ("left", "right"))
    connection.event("result", text=calibrate_files(left, right, Board(*connection.job["board"]), []).text())


def _calibrate(connection: Connection) -> None:
    """A pair is taken whenever the board is held still in a new place."""
    board = Board(*connection.job["board"])
    taken = list[Array]()
    before = None
    for pictures in _pairs(connection):
        pair = find_pair(pictures, board)
        advice = "Show the whole board to both cameras"
        if pair is not None:
            is_new = all(np.abs(pair - one).max() > _NEW_VIEW for one in taken)
            advice = "Hold it still" if is_new else "Now move it, and tilt it another way"
            if is_new and before is not None and np.abs(pair - before).max() < _STEADY:
                taken.append(pair)
            for picture, corners in zip(pictures, pair, strict=True):
                cv2.drawChessboardCorners(picture, board[:2], corners[:, None], True)
        before = pair
        _show(
            connection,
            pictures,
            advice=f"{len(taken)} of {_PAIRS}. {advice}",
            is_enough=len(taken) >= LEAST_PAIRS,
        )
        if len(taken) == _PAIRS or (len(taken) >= LEAST_PAIRS and connection.command()):
            connection.event("result", text=calibrate(taken, size_of(pictures, _NAMES), board).text())
            return


def _measure(connection: Connection) -> None:
    rig = StereoCalibration.of(connection.job["rig"])
    paints = np.array(connection.job["paints"])
    builds = list[DollMeasurements]()
    since = 0.0
    for pictures in _pairs(connection):
        size_of(pictures, _NAMES, rig.size)
        left, right = (find_blobs(picture, paints) for picture in pictures)
        try:
            builds.append(measure(triangulate(rig, left, right, None)))
            advice = "Keep it still"
            since = since or time.monotonic()
        except PuppetryError as error:
            advice = str(error)
            builds = []
            since = 0.0
        _show(connection, pictures, (left, right), advice=advice)
        if since and time.monotonic() - since > _SETTLING:
            connection.event(
                "result", build=[np.median(values, axis=0).tolist() for values in zip(*builds, strict=True)]
            )
            return


def _pose(connection: Connection) -> None:
    reader = DollReader(
        StereoCalibration.of(connection.job["rig"]),
        np.array(connection.job["paints"]),
        DollMeasurements(*connection.job["build"]),
    )
    for pictures in _pairs(connection):
        while order := connection.command():
            if order["command"] == "swap":
                reader.is_swapped = not reader.is_swapped
            else:
                reader.start_again()
        reading = reader.read(pictures)
        joints = {name: place.round(2).tolist() for name, place in reading.joints.items()}
        seen = [len(marks) for marks in reader.merged_views.marks]
        _show(
            connection,
            pictures,
            reading.blobs,
            joints=joints,
            seen=seen,
            advice=reading.problem,
        )
