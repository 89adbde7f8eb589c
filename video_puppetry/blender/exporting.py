"""Exporting the film. The compositor draws it if it is flat, and otherwise Blender renders it."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import bpy

from ...common.arrays import Size
from ...common.errors import PuppetryError, explained_failures
from ...common.names import readable
from ..export.formats import SOUND_FILE, FilmFormat, Output
from ..export.partial_film import partial_film
from ..live.jobs import DrawFrames, ExportFilm
from ..live.ui_state import ActivityView, ExportReport, Request, ui_state
from ..live.worker_client import Worker
from . import baking
from .core.activity import Activity, Steps
from .export import mixdown
from .export.backdrops import backdrops_of
from .export.blender_render import BlenderRender
from .export.draw_lists import write_draw_lists
from .film import timeline

_DRAFT_SIDE = 540  # pixels of the shorter side, at most
_REDRAW_INTERVAL = 0.25  # seconds. Drawing the viewport takes time from the worker


@dataclass(frozen=True)
class Export:
    """What the user asks an export for."""

    path: Path
    format: FilmFormat = FilmFormat.MP4
    shorter_side: int = 0  # pixels, or 0 for the scene's own size
    frames: tuple[int, int] | None = None  # the first and the last, or None for the scene's own range
    scene_id: str = ""  # one of the film's scenes, in place of those
    is_transparent: bool = False
    is_draft: bool = False
    has_motion_blur: bool = False
    uses_compositor: bool = True


def export_film(activity: Activity, export: Export, modal: bool) -> Steps:
    """Bake the film if need be, and write it. If that fails or is cancelled, an earlier film is kept.

    With `modal`, a render by Blender shows in its own window.
    """
    started = time.monotonic()
    ui_state().export = None
    baking.bake_for_render(activity.scene)
    activity.warnings += filter(None, [timeline.start_warning(activity.scene)])
    with partial_film(export.path, export.format) as partial:
        kept = ". The earlier film is kept" if partial.has_earlier else ""
        output = _output_of(activity.scene, export, partial.path)
        try:
            with explained_failures(), Worker(ExportFilm(output)) as worker:
                obstacle = yield from _write(activity, export, output, worker, modal)
        except PuppetryError as error:
            raise PuppetryError(f"{error}{kept}") from error
        if not worker.finished:
            activity.was_stopped = True
            activity.outcome = f"The export was stopped{kept}"
            return
        activity.warnings += filter(None, [partial.keep()])
    ui_state().export = ExportReport(export.path, obstacle)
    activity.counts_as_finished = True
    activity.outcome = readable(f"Exported {export.path} in {time.monotonic() - started:.0f} s")
    if obstacle:
        activity.outcome += f". Blender rendered it, since {obstacle}"


def export_from_panel(scene: bpy.types.Scene, path: Path, film_format: FilmFormat) -> Export:
    """Return the export that a scene's settings ask for, in a format that may differ from theirs."""
    settings = scene.video_puppetry_export
    film = scene.video_puppetry
    size = settings.gif_size if film_format == FilmFormat.GIF else settings.size
    is_chosen_format = film_format.name == settings.file_format
    return Export(
        path,
        film_format,
        shorter_side=0 if size == "SCENE" else int(size),
        frames=(settings.first, settings.last) if settings.range == "FRAMES" else None,
        scene_id=timeline.find_scene(scene).id if settings.range == "SCENE" and film.scenes else "",
        is_transparent=settings.transparent if is_chosen_format else film_format.is_for_overlays,
        is_draft=settings.draft,
        has_motion_blur=settings.motion_blur,
        uses_compositor=settings.engine == "AUTO",
    )


def size_of(scene: bpy.types.Scene, export: Export) -> Size:
    """Return the width and the height in pixels that an export of a scene has."""
    render = scene.render
    sides = render.resolution_x, render.resolution_y
    scale = Fraction(export.shorter_side, min(sides)) or Fraction(render.resolution_percentage, 100)
    if export.is_draft:
        scale = min(scale / 2, Fraction(_DRAFT_SIDE, min(sides)))
    return export.format.fitted((int(sides[0] * scale), int(sides[1] * scale)))


def _output_of(scene: bpy.types.Scene, export: Export, path: Path) -> Output:
    first, last = export.frames or (scene.frame_start, scene.frame_end)
    if export.scene_id:
        span = timeline.span_of(scene, export.scene_id)
        first = span.first
        last = span.first + span.frames - 1
    if last < first:
        raise PuppetryError(f"There are no frames from {first} to {last}. Put the first before the last")
    rate = scene.render.fps / Fraction(scene.render.fps_base).limit_denominator(10_000) / scene.frame_step
    frames = range(first, last + 1, scene.frame_step)
    is_transparent = export.is_transparent and export.format.has_alpha
    return Output(path, export.format, size_of(scene, export), rate, frames, is_transparent, export.is_draft)


def _write(
    activity: Activity, export: Export, output: Output, worker: Worker, modal: bool
) -> Generator[None, None, str]:
    """Give the worker its sound and frames, and wait for it. Return why Blender had to render, or ""."""
    scene = activity.scene
    if output.format.has_sound and mixdown.has_sound(scene):
        if bpy.app.build_options.audaspace:
            mixdown.mix_down(scene, output.frames, worker.folder / SOUND_FILE)
        else:
            activity.warnings.append("This Blender has no audio, so the film is silent")
    left_out = backdrops_of(scene) if output.is_transparent else set()
    has_motion_blur = (export.has_motion_blur or scene.render.use_motion_blur) and not export.is_draft
    obstacle: str | None = ""
    if export.uses_compositor:
        obstacle = yield from activity.pace(
            "Reading the film", write_draw_lists(scene, output, left_out, worker.folder)
        )
        if obstacle is None:
            return ""
    if obstacle or not export.uses_compositor:
        render = BlenderRender(scene, output, worker)
        title = f"Blender is rendering, since {obstacle}" if obstacle else "Blender is rendering"
        activity.show(ActivityView(title, exclusive=True))
        with closing(render.steps(left_out, has_motion_blur, modal)) as steps:
            for _ in steps:
                activity.view.progress = None if modal else render.rendered / len(output.frames)
                if not modal and activity.asked(Request.STOP):
                    break
                yield
        if render.rendered < len(output.frames):
            return ""
    else:
        filter_width = (
            scene.cycles.filter_width if scene.render.engine == "CYCLES" else scene.render.filter_size
        )
        worker.send(DrawFrames(filter_width, scene.render.motion_blur_shutter if has_motion_blur else 0))
    yield from _wait_for(activity, worker)
    return obstacle or ""


def _wait_for(activity: Activity, worker: Worker) -> Steps:
    """Show the worker's progress until it has finished or Esc is pressed. The user may work meanwhile."""
    redraw_time = 0.0
    while not (worker.finished or activity.asked(Request.STOP)):
        worker.poll()
        if time.monotonic() > redraw_time:
            redraw_time = time.monotonic() + _REDRAW_INTERVAL
            activity.show(ActivityView("Exporting", progress=worker.status.progress, in_background=True))
        yield
