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
from ..vision.feed import RateMeter, endless_shots
from ..vision.images import decode_cutout, shrink, write_image
from ..vision.inset import draw_inset
from ..vision.sources import Footage, open_footage
from ..vision.tracking.model import Model
from ..vision.tracking.refined import RefinedTracker
from ..vision.tracking.threads import tune_process
from .connection import Link
from .markers import follow_markers
from .microphone import Microphone, list_microphones
from .recording import Performance, record_voice
from .stereo import run_stereo

PHOTO_FRAMES = 6  # averaged, which quiets a webcam's noise enough to show faint pencil


def run(link: Link) -> None:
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
        "markers": lambda link: follow_markers(link, _footage(link), _models(link)),
    }
    jobs[link.job["job"]](link)


def _footage(link: Link) -> Footage:
    return open_footage(decode_source(link.job["source"]))


def _models(link: Link) -> dict[str, Model]:
    models = {}
    for puppet in link.job["names"]:
        models[puppet] = Model(
            decode_cutout(*((link.folder / f"{puppet}.{part}").read_bytes() for part in CAST_PARTS))
        )
        link.status(Status())
    return models


def _cameras(link: Link) -> None:
    cameras = list_cameras()
    choose(cameras, "")
    link.event("cameras", names=list(cameras))


def _watch(link: Link) -> None:
    """Show the source, and photograph it when asked."""
    meter, wanted, stack = RateMeter(), None, []
    for shot in endless_shots(_footage(link)):
        size = shot.picture.shape[1], shot.picture.shape[0]
        link.picture(shrink(shot.picture, LARGEST_PICTURE))
        link.status(Status(Phase.WATCHING, shot.time, size, meter.tick()))
        if wanted := wanted or link.command():
            stack.append(shot.picture)
        if wanted and len(stack) == PHOTO_FRAMES:
            write_image(link.folder / "photo.png", _average_if_still(stack))
            link.event("photo", path=str(link.folder / "photo.png"), purpose=wanted["purpose"])
            wanted, stack = None, []


def _average_if_still(pictures: list[Array]) -> Array:
    first = cv2.blur(pictures[0], (5, 5))
    still = [p for p in pictures if (cv2.absdiff(cv2.blur(p, (5, 5)), first) > 16).mean() < 0.0005]
    return np.mean(still, axis=0, dtype=np.float32).round().astype(np.uint8)


def _perform(link: Link) -> None:
    footage, models = _footage(link), _models(link)
    with Microphone(link.job["microphone"]) if "microphone" in link.job else nullcontext() as microphone:
        Performance(link, footage, models, microphone).run()


def _microphones(link: Link) -> None:
    link.event("microphones", names=sorted(list_microphones()))


def _voice(link: Link) -> None:
    with Microphone(link.job["microphone"]) as microphone:
        record_voice(link, microphone)


def _track(link: Link) -> None:
    footage, tracker, meter = _footage(link), RefinedTracker(_models(link)), RateMeter()
    height, width = footage.first_picture().shape[:2]
    size, path, plan = (width, height), Path(link.job["journal"]), Plan(**link.job["plan"])

    def pictures() -> Iterator[tuple[float, Array]]:
        for index, (time, picture) in enumerate(footage.pictures()):
            link.status(
                Status(Phase.TRACKING, time, size, meter.tick(), min(index / max(footage.count, 1), 1))
            )
            if index % 10 == 0:
                link.picture(draw_inset(picture, {}, {}))
            yield time, picture

    with JournalWriter(path, size, link.job["names"], plan) as journal:
        samples = tracker.track(pictures(), journal.add)
    with JournalWriter(path.with_suffix(".new"), size, link.job["names"], plan) as journal:
        for sample in samples:
            journal.add(sample)
    path.with_suffix(".new").replace(path)
    footage.raise_fault()


def _sample(link: Link) -> None:
    from ..vision.sample.story import film_sample  # SciPy loads slowly, and only this job needs it

    film_sample(Path(link.job["folder"]), lambda done: link.status(Status(progress=done)))
