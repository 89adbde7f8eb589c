"""The child process's jobs with cameras and microphones. There a bad driver cannot stop Blender."""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import cv2
import numpy as np

from ..common.arrays import Array
from ..video_puppetry.live.messages import CAST_PARTS, LARGEST_PICTURE, Phase, Status, decode_source
from ..video_puppetry.takes.journal import JournalWriter
from ..video_puppetry.takes.plan import Plan
from ..vision.cameras import choose, list_cameras
from ..vision.feed import RateMeter, endless_frames
from ..vision.images import decode_cutout, shrink, write_image
from ..vision.inset import draw_inset
from ..vision.sources import Footage, open_footage
from ..vision.tracking.model import Model
from ..vision.tracking.refined import RefinedTracker
from ..vision.tracking.threads import tune_process
from .connection import Connection
from .markers import follow_markers
from .microphone import Microphone, list_microphones
from .recording import PuppetRecorder, record_voice
from .stereo import run_stereo

PHOTO_FRAMES = 6  # averaged, which quiets a webcam's noise enough to show faint pencil


def run(connection: Connection) -> None:
    tune_process()
    jobs = {
        "cameras": _cameras,
        "watch": _watch,
        "perform": _perform,
        "track": _track,
        "sample": _sample,
        "microphones": _microphones,
        "voice": _voice,
        "stereo": run_stereo,
        "markers": lambda connection: follow_markers(connection, _footage(connection), _models(connection)),
    }
    jobs[connection.job["job"]](connection)


def _footage(connection: Connection) -> Footage:
    return open_footage(decode_source(connection.job["source"]))


def _models(connection: Connection) -> dict[str, Model]:
    models = {}
    for puppet in connection.job["names"]:
        models[puppet] = Model(
            decode_cutout(*((connection.folder / f"{puppet}.{part}").read_bytes() for part in CAST_PARTS))
        )
        connection.status(Status())
    return models


def _cameras(connection: Connection) -> None:
    cameras = list_cameras()
    choose(cameras, "")
    connection.event("cameras", names=list(cameras))


def _watch(connection: Connection) -> None:
    """Show the source, and photograph it when asked."""
    meter = RateMeter()
    wanted = None
    stack = []
    for frame in endless_frames(_footage(connection)):
        size = frame.picture.shape[1], frame.picture.shape[0]
        connection.picture(shrink(frame.picture, LARGEST_PICTURE))
        connection.status(Status(Phase.WATCHING, frame.time, size, meter.tick()))
        if wanted := wanted or connection.command():
            stack.append(frame.picture)
        if wanted and len(stack) == PHOTO_FRAMES:
            write_image(connection.folder / "photo.png", _average_if_still(stack))
            connection.event("photo", path=str(connection.folder / "photo.png"), purpose=wanted["purpose"])
            wanted = None
            stack = []


def _average_if_still(pictures: list[Array]) -> Array:
    first = cv2.blur(pictures[0], (5, 5))
    still = [p for p in pictures if (cv2.absdiff(cv2.blur(p, (5, 5)), first) > 16).mean() < 0.0005]
    return np.mean(still, axis=0, dtype=np.float32).round().astype(np.uint8)


def _perform(connection: Connection) -> None:
    footage = _footage(connection)
    models = _models(connection)
    with (
        Microphone(connection.job["microphone"])
        if "microphone" in connection.job
        else nullcontext() as microphone
    ):
        PuppetRecorder(connection, footage, models, microphone).run()


def _microphones(connection: Connection) -> None:
    connection.event("microphones", names=sorted(list_microphones()))


def _voice(connection: Connection) -> None:
    with Microphone(connection.job["microphone"]) as microphone:
        record_voice(connection, microphone)


def _track(connection: Connection) -> None:
    footage = _footage(connection)
    tracker = RefinedTracker(_models(connection))
    meter = RateMeter()
    height, width = footage.first_picture().shape[:2]
    size = (width, height)
    path = Path(connection.job["journal"])
    plan = Plan(**connection.job["plan"])

    def pictures() -> Iterator[tuple[float, Array]]:
        for index, (time, picture) in enumerate(footage.pictures()):
            connection.status(
                Status(Phase.TRACKING, time, size, meter.tick(), min(index / max(footage.count, 1), 1))
            )
            if index % 10 == 0:
                connection.picture(draw_inset(picture, {}, {}))
            yield time, picture

    with JournalWriter(path, size, connection.job["names"], plan) as journal:
        samples = tracker.track(pictures(), journal.add)
    with JournalWriter(path.with_suffix(".new"), size, connection.job["names"], plan) as journal:
        for sample in samples:
            journal.add(sample)
    path.with_suffix(".new").replace(path)
    footage.raise_fault()


def _sample(connection: Connection) -> None:
    from ..vision.sample.story import film_sample  # SciPy loads slowly, and only this job needs it

    film_sample(Path(connection.job["folder"]), lambda done: connection.status(Status(progress=done)))
