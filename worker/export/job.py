"""The job that exports a film. Its frames are drawn on all cores, or read as Blender renders them."""

import itertools
import os
import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ...video_puppetry.export.formats import SOUND_FILE, FilmFormat, Output
from ...video_puppetry.live.jobs import DrawFrames, ExportFilm
from ...video_puppetry.live.messages import Phase, Status
from ...vision.compositor import draw_list_file
from ...vision.compositor.compositor import Compositor
from ...vision.compositor.draw_list import DrawList
from ...vision.compositor.motion_blur import draw_blurred
from ...vision.compositor.textures import Textures
from ..connection import Connection
from .gif import GifWriter
from .png import PngWriter
from .video import VideoWriter
from .writer import FilmWriter

_PIXELS_IN_HAND = 11_000_000  # of the frames that are drawn at once, which bounds the memory


def export_film(job: ExportFilm, connection: Connection) -> None:
    """Write a film from the frames that Blender's commands give."""
    output = job.output
    if output.format == FilmFormat.PNG:
        connection.abandon = partial(shutil.rmtree, output.path)
    else:
        connection.abandon = output.path.unlink
    command = _next_command(connection, 0)
    writer = _writer_for(output, connection.folder)
    if isinstance(command, DrawFrames):
        frames = _drawn_frames(output, command, connection.folder, writer.prepare)
    else:
        frames = map(writer.prepare, _rendered_frames(output, command.path, connection))
    try:
        for done in writer.write(frames):
            connection.status(Status(Phase.EXPORTING, progress=done))
    except av.FFmpegError as error:
        raise PuppetryError(f"{job.file_error}: {error.strerror}") from error


def _writer_for(output: Output, folder: Path) -> FilmWriter:
    if output.format == FilmFormat.GIF:
        return GifWriter(output, folder)
    if output.format == FilmFormat.PNG:
        return PngWriter(output)
    sound = folder / SOUND_FILE
    return VideoWriter(output, sound if sound.exists() else None)


def _next_command(connection: Connection, progress: float) -> Any:
    """Wait for a command, for as long as Blender takes."""
    while (command := connection.command()) is None:
        connection.status(Status(Phase.EXPORTING, progress=progress))
        time.sleep(0.02)
    return command


def _rendered_frames(output: Output, first: Path, connection: Connection) -> Iterator[Array]:
    """Yield the RGBA bytes of each frame as Blender renders it."""
    for index in range(len(output.frames)):
        path = _next_command(connection, index / len(output.frames)).path if index else first
        picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
        if picture is None:
            raise PuppetryError("Blender could not save a frame. Is the disk for temporary files full?")
        path.unlink()
        yield cv2.cvtColor(picture, cv2.COLOR_BGRA2RGBA if picture.shape[2] == 4 else cv2.COLOR_BGR2RGBA)


def _drawn_frames(
    output: Output, command: DrawFrames, folder: Path, prepare: Callable[[Array], Any]
) -> Iterator[Any]:
    """Yield each frame in order, drawn and prepared on one of several threads."""
    textures = Textures(folder, command.filter_width)
    own = threading.local()

    def draw(before: DrawList | None, now: DrawList, after: DrawList | None) -> Any:
        if not hasattr(own, "compositor"):
            own.compositor = Compositor(output.size, output.is_transparent, textures)
        if command.shutter:
            return prepare(draw_blurred(own.compositor, before, now, after, command.shutter))
        return prepare(own.compositor.draw(now))

    width, height = output.size
    threads = min(os.cpu_count() or 1, max(_PIXELS_IN_HAND // (width * height), 2))
    waiting: deque[Future] = deque()
    with (folder / draw_list_file.FILE_NAME).open("rb") as file, ThreadPoolExecutor(threads) as pool:
        for neighbours in _with_neighbours(draw_list_file.read_draw_lists(file, len(output.frames))):
            waiting.append(pool.submit(draw, *neighbours))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def _with_neighbours(
    draw_lists: Iterable[DrawList],
) -> Iterator[tuple[DrawList | None, DrawList, DrawList | None]]:
    """Yield each draw list between the one before it and the one after it."""
    before = None
    for now, after in itertools.pairwise(itertools.chain(draw_lists, [None])):
        assert now is not None
        yield before, now, after
        before = now
