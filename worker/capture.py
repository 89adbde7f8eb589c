"""The worker's jobs with one source of pictures, other than a live performance."""

from collections.abc import Iterator, Mapping

import cv2
import numpy as np

from ..common.arrays import Array
from ..video_puppetry.live import jobs
from ..video_puppetry.live.messages import LARGEST_PICTURE, Phase, Status
from ..video_puppetry.takes.journal import JournalWriter
from ..vision.cameras import choose, list_cameras
from ..vision.feed import RateMeter, endless_frames
from ..vision.images import decode_cutout, shrink, write_image
from ..vision.inset import draw_inset
from ..vision.sources import open_footage
from ..vision.tracking.model import Model
from ..vision.tracking.refined import RefinedTracker
from .connection import Connection

PHOTO_FRAMES = 6  # averaged, which quiets a webcam's noise enough to show faint pencil
_NOISE = 16  # levels of 255 by which a blurred pixel may change though nothing moves
_MOST_MOVED = 0.0005  # the share of a still picture that may change by more


def models_of(puppets: Mapping[str, jobs.PuppetPictures], connection: Connection) -> dict[str, Model]:
    """Return the tracker's model of each puppet, by id."""
    models = {}
    for puppet_id, pictures in puppets.items():
        models[puppet_id] = Model(decode_cutout(pictures.photo, pictures.paper, pictures.matte))
        connection.status(Status())  # a large cast must not look like a stall
    return models


def names_of(puppets: Mapping[str, jobs.PuppetPictures]) -> dict[str, str]:
    """Return each puppet's name by its id, as a journal lists them."""
    return {puppet_id: pictures.name for puppet_id, pictures in puppets.items()}


def camera_names(_job: jobs.ListCameras, _connection: Connection) -> list[str]:
    """Return the names of the cameras."""
    cameras = list_cameras()
    choose(cameras, "")  # which raises if there is none
    return list(cameras)


def watch(job: jobs.WatchSource, connection: Connection) -> None:
    """Show the source, and photograph it when asked."""
    meter = RateMeter()
    request: jobs.TakePhoto | None = None
    exposures = []
    footage = open_footage(job.source)
    for frame in endless_frames(footage):
        connection.warning = footage.camera_warning
        size = frame.picture.shape[1], frame.picture.shape[0]
        connection.picture(shrink(frame.picture, LARGEST_PICTURE))
        connection.status(Status(Phase.WATCHING, frame.time, size, meter.tick()))
        request = request or connection.command()
        if request is None:
            continue
        exposures.append(frame.picture)
        if len(exposures) == PHOTO_FRAMES:
            path = connection.folder / "photo.png"
            write_image(path, _average_if_still(exposures))
            connection.event(jobs.Photo(path, request.is_table))
            request = None
            exposures = []


def _average_if_still(pictures: list[Array]) -> Array:
    """Average the pictures in which nothing has moved since the first."""
    first = cv2.blur(pictures[0], (5, 5))
    still = []
    for picture in pictures:
        moved = cv2.absdiff(cv2.blur(picture, (5, 5)), first) > _NOISE
        if moved.mean() < _MOST_MOVED:
            still.append(picture)
    return np.mean(still, axis=0, dtype=np.float32).round().astype(np.uint8)


def track_video(job: jobs.TrackVideo, connection: Connection) -> None:
    """Track a file. The forward pass is journalled too, so that a fault keeps what has been done."""
    footage = open_footage(job.source)
    tracker = RefinedTracker(models_of(job.puppets, connection))
    meter = RateMeter()
    height, width = footage.first_picture().shape[:2]
    size = (width, height)

    def pictures() -> Iterator[tuple[float, Array]]:
        for index, (time, picture) in enumerate(footage.pictures()):
            progress = footage.progress(index, time)
            connection.status(Status(Phase.TRACKING, time, size, meter.tick(), progress))
            if index % 10 == 0:
                connection.picture(draw_inset(picture, {}, {}))
            yield time, picture

    with JournalWriter(job.journal, size, names_of(job.puppets), job.plan) as journal:
        tracked_frames = tracker.track(pictures(), journal.add)
    refined = job.journal.with_suffix(".new")
    with JournalWriter(refined, size, names_of(job.puppets), job.plan) as journal:
        for tracked_frame in tracked_frames:
            journal.add(tracked_frame)
    refined.replace(job.journal)
    footage.raise_fault()


def film_sample(job: jobs.FilmSample, connection: Connection) -> None:
    """Write the sample's drawings, table, backdrop and footage."""
    from ..vision.sample import story  # SciPy loads slowly, and only this job needs it

    story.film_sample(job.folder, lambda done: connection.status(Status(progress=done)))
