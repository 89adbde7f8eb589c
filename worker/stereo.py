"""The worker's jobs with two cameras: calibrating them, and reading the wooden doll."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.errors import PuppetryError
from ..video_puppetry.live import jobs
from ..video_puppetry.live.messages import LARGEST_PICTURE, Phase, Status, StereoStatus
from ..vision.doll.anatomy import DollMeasurements, measure
from ..vision.doll.blobs import find_blobs
from ..vision.doll.calibration import LEAST_PAIRS, Board, calibrate, calibrate_files, find_pair, size_of
from ..vision.doll.reader import DollReader
from ..vision.doll.stereo import StereoCalibration
from ..vision.doll.views import Blobs, triangulate
from ..vision.feed import endless_frames
from ..vision.images import shrink
from ..vision.records import Source
from ..vision.sources import open_footage
from .connection import Connection

_PAIRS = 12
_NAMES = "The left picture", "The right picture"
# pixels that the board's corners move
_STEADY = 1.5
_NEW_VIEW = 25
_SETTLING = 1.0  # seconds for which the doll must be measurable


def _pairs(job: jobs.StereoJob) -> Iterator[list[Array]]:
    with ExitStack() as stack:
        streams = {}
        for side, source in zip(("left", "right"), job.cameras, strict=True):
            streams[side] = stack.enter_context(closing(_pictures(side, source)))
        yield from map(list, zip(*streams.values(), strict=False))


def _pictures(side: str, source: Source) -> Any:
    try:
        yield from (frame.picture for frame in endless_frames(open_footage(source)))
    except PuppetryError as error:
        raise PuppetryError(f"The {side} camera is missing. {error}") from error


def _show(
    connection: Connection, pictures: Sequence[Array], status: StereoStatus, blobs: Sequence[Blobs] = ()
) -> None:
    width, _ = size_of(pictures, _NAMES)
    both = np.hstack(pictures)
    for side, found in enumerate(blobs):
        for blob in (blob for own in found for blob in own):
            centre = round(blob.x) + side * width, round(blob.y)
            cv2.circle(both, centre, round((blob.area / np.pi) ** 0.5) + 4, (255, 255, 255), 1, cv2.LINE_AA)
    connection.picture(shrink(both, LARGEST_PICTURE))
    connection.status(Status(Phase.WATCHING, stereo=status))


def watch(job: jobs.WatchDoll, connection: Connection) -> None:
    """Show both cameras side by side."""
    for pictures in _pairs(job):
        _show(connection, pictures, StereoStatus())


def calibrate_from_files(job: jobs.CalibrateFromFiles, _connection: Connection) -> str:
    """Return the JSON of a calibration from pictures."""
    return calibrate_files(job.left, job.right, Board(*job.board), []).text()


def calibrate_cameras(job: jobs.CalibrateCameras, connection: Connection) -> str:
    """Return the JSON of a calibration. A pair is taken whenever the board is held still in a new place."""
    board = Board(*job.board)
    taken = list[Array]()
    before = None
    for pictures in _pairs(job):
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
            StereoStatus(f"{len(taken)} of {_PAIRS}. {advice}", can_finish=len(taken) >= LEAST_PAIRS),
        )
        if len(taken) == _PAIRS or (len(taken) >= LEAST_PAIRS and connection.command()):
            return calibrate(taken, size_of(pictures, _NAMES), board).text()
    raise AssertionError("the streams are endless")


def measure_doll(job: jobs.MeasureDoll, connection: Connection) -> list:
    """Return the median of the measurements, once the doll has been measurable for a while."""
    rig = StereoCalibration.of(job.calibration)
    paints = np.array(job.paints)
    builds = list[DollMeasurements]()
    since = 0.0
    for pictures in _pairs(job):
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
        _show(connection, pictures, StereoStatus(advice), (left, right))
        if since and time.monotonic() - since > _SETTLING:
            return [np.median(values, axis=0).tolist() for values in zip(*builds, strict=True)]
    raise AssertionError("the streams are endless")


def pose_doll(job: jobs.PoseDoll, connection: Connection) -> None:
    """Post the joints that have been seen so far, as the doll is turned."""
    reader = DollReader(
        StereoCalibration.of(job.calibration),
        np.array(job.paints),
        DollMeasurements(*job.measurements),
    )
    for pictures in _pairs(job):
        while command := connection.command():
            if isinstance(command, jobs.SwapSides):
                reader.is_swapped = not reader.is_swapped
            else:
                reader.start_again()
        reading = reader.read(pictures)
        joints = {name: place.round(2).tolist() for name, place in reading.joints.items()}
        seen = [len(marks) for marks in reader.merged_views.marks]
        _show(connection, pictures, StereoStatus(reading.problem, joints=joints, seen=seen), reading.blobs)
