"""The worker's jobs with two cameras: calibrating them, and reading the wooden doll."""

import itertools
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

_WANTED_PAIRS = 12  # views of the board
_PICTURE_NAMES = "The left picture", "The right picture"
_STEADY = 1.5  # pixels that the corners of a still board may move from one frame to the next
_NEW_VIEW = 25  # pixels that some corner must move for a view to count as new
_SETTLING = 1.0  # seconds for which the doll must be measurable


def _pairs(job: jobs.StereoJob, connection: Connection) -> Iterator[list[Array]]:
    """Yield the left and the right camera's BGR pictures together, without end."""
    with ExitStack() as stack:
        streams = [
            stack.enter_context(closing(_pictures(side, source)))
            for side, source in zip(("left", "right"), job.cameras, strict=True)
        ]
        for (left, left_warning), (right, right_warning) in zip(*streams, strict=False):
            connection.warning = left_warning or right_warning
            yield [left, right]


def _pictures(side: str, source: Source) -> Any:
    """Yield one camera's pictures, each with its warning or "". A message says which side it is about."""
    try:
        footage = open_footage(source)
        for frame in endless_frames(footage):
            yield frame.picture, footage.camera_warning.replace("The camera", f"The {side} camera")
    except PuppetryError as error:
        raise PuppetryError(f"The {side} camera is missing. {error}") from error


def _show(
    connection: Connection, pictures: Sequence[Array], status: StereoStatus, blobs: Sequence[Blobs] = ()
) -> None:
    """Post the pictures side by side, with a ring round each blob, and post the status."""
    width, _ = size_of(pictures, _PICTURE_NAMES)
    both = np.hstack(pictures)
    for side, blobs_by_paint in enumerate(blobs):
        for blob in itertools.chain.from_iterable(blobs_by_paint):
            centre = round(blob.x) + side * width, round(blob.y)
            radius = round((blob.area / np.pi) ** 0.5)
            cv2.circle(both, centre, radius + 4, (255, 255, 255), 1, cv2.LINE_AA)
    connection.picture(shrink(both, LARGEST_PICTURE))
    connection.status(Status(Phase.WATCHING, stereo=status))


def watch(job: jobs.WatchDoll, connection: Connection) -> None:
    """Show both cameras side by side."""
    for pictures in _pairs(job, connection):
        _show(connection, pictures, StereoStatus())


def calibrate_from_files(job: jobs.CalibrateFromFiles, _connection: Connection) -> str:
    """Return the JSON of a calibration from pictures."""
    return calibrate_files(job.left, job.right, Board(*job.board), []).text()


def calibrate_cameras(job: jobs.CalibrateCameras, connection: Connection) -> str:
    """Return the JSON of a calibration. A pair is taken whenever the board is held still in a new place."""
    board = Board(*job.board)
    taken: list[Array] = []
    previous_pair = None
    for pictures in _pairs(job, connection):
        pair = find_pair(pictures, board)
        advice = "Show the whole board to both cameras"
        if pair is not None:
            is_new = all(np.abs(pair - earlier).max() > _NEW_VIEW for earlier in taken)
            advice = "Hold it still" if is_new else "Now move it, and tilt it another way"
            if is_new and previous_pair is not None and np.abs(pair - previous_pair).max() < _STEADY:
                taken.append(pair)
            for picture, corners in zip(pictures, pair, strict=True):
                cv2.drawChessboardCorners(picture, board[:2], corners[:, None], True)
        previous_pair = pair
        can_finish = len(taken) >= LEAST_PAIRS
        status = StereoStatus(f"{len(taken)} of {_WANTED_PAIRS}. {advice}", can_finish=can_finish)
        _show(connection, pictures, status)
        if len(taken) == _WANTED_PAIRS or (can_finish and connection.command()):
            return calibrate(taken, size_of(pictures, _PICTURE_NAMES), board).text()
    raise AssertionError("the streams are endless")


def measure_doll(job: jobs.MeasureDoll, connection: Connection) -> list:
    """Return the median of the measurements, once the doll has been measurable for a while."""
    calibration = StereoCalibration.of(job.calibration)
    paints = np.array(job.paints)
    measurements: list[DollMeasurements] = []
    measurable_since = 0.0
    for pictures in _pairs(job, connection):
        size_of(pictures, _PICTURE_NAMES, calibration.size)
        left = find_blobs(pictures[0], paints)
        right = find_blobs(pictures[1], paints)
        try:
            measurements.append(measure(triangulate(calibration, left, right, None)))
            advice = "Keep it still"
            measurable_since = measurable_since or time.monotonic()
        except PuppetryError as error:
            advice = str(error)
            measurements = []
            measurable_since = 0.0
        _show(connection, pictures, StereoStatus(advice), (left, right))
        if measurable_since and time.monotonic() - measurable_since > _SETTLING:
            return [np.median(values, axis=0).tolist() for values in zip(*measurements, strict=True)]
    raise AssertionError("the streams are endless")


def pose_doll(job: jobs.PoseDoll, connection: Connection) -> None:
    """Post the joints that have been seen so far, as the doll is turned."""
    reader = DollReader(
        StereoCalibration.of(job.calibration),
        np.array(job.paints),
        DollMeasurements(*job.measurements),
    )
    for pictures in _pairs(job, connection):
        while command := connection.command():
            if isinstance(command, jobs.SwapSides):
                reader.is_swapped = not reader.is_swapped
            else:
                reader.start_again()
        reading = reader.read(pictures)
        joints = {name: place.round(2).tolist() for name, place in reading.joints.items()}
        seen = [len(marks) for marks in reader.merged_views.marks]
        _show(connection, pictures, StereoStatus(reading.problem, joints=joints, seen=seen), reading.blobs)
