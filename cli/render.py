"""The render command. Blender must have been started."""

import argparse
import sys
from pathlib import Path

import bpy

from ..common.errors import PuppetryError
from ..common.files import utf8_path
from ..video_puppetry.blender import framing
from ..video_puppetry.blender.core.activity import Activity, Steps
from ..video_puppetry.blender.core.versions import require_readable
from ..video_puppetry.blender.exporting import Export, export_film
from ..video_puppetry.blender.puppets import stage
from ..video_puppetry.export.formats import format_of
from ..video_puppetry.live.ui_state import ui_state
from .progress import bar


def render(options: argparse.Namespace) -> None:
    """Export the film of a .blend file, which is left as it is."""
    film_format = format_of(options.out)
    assert film_format is not None
    scene = _open(options.film)
    if stage.needs_set_up(scene):
        raise PuppetryError(f"{options.film.name} has no stage. Open it, press Set Up Stage, and save it")
    if scene.camera is None:
        raise PuppetryError(f'The scene "{scene.name}" of {options.film.name} has no camera')
    if options.size:
        framing.set_resolution(scene, options.size)
    export = Export(
        Path(options.out).absolute(),
        film_format,
        frames=options.frames,
        is_transparent=film_format.is_for_overlays
        if options.backdrop is None
        else options.backdrop == "omit",
        is_draft=options.draft,
        has_motion_blur=options.motion_blur,
        uses_compositor=options.engine == "auto",
    )
    if export.is_transparent and not film_format.has_alpha:
        raise PuppetryError(f"{export.path.name} cannot be transparent. Choose .webm, .mov or a folder")
    export_with_bar(export)
    print(options.out)


def export_with_bar(export: Export) -> None:
    """Export the current scene's film under a progress bar, and print what the user should know."""
    activity = Activity()
    run_with_bar(activity, export_film(activity, export, modal=False))
    settings = activity.scene.video_puppetry
    for warning in (*settings.notes.splitlines(), *activity.warnings):
        print(f"warning: {warning}", file=sys.stderr)
    report = ui_state().export
    if report and report.obstacle:
        print(f"note: Blender rendered it, since {report.obstacle}", file=sys.stderr)


def run_with_bar(activity: Activity, steps: Steps) -> None:
    """Run an activity's steps to their end, and show its title and progress."""
    with bar("", 100, "%", "{l_bar}{bar}| {elapsed}") as progress:
        for _ in activity.run_here(steps):
            progress.set_description(activity.view.title, refresh=False)
            progress.update(round(100 * (activity.view.progress or 0)) - progress.n)
        progress.update(100 - progress.n)


def _open(path: Path) -> bpy.types.Scene:
    """Open a .blend file, without running its scripts, and return its active scene."""
    if not path.is_file():
        raise PuppetryError(f"There is no file {path}")
    try:
        with utf8_path(path.absolute()) as usable:
            bpy.ops.wm.open_mainfile(filepath=str(usable), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        cause = str(error).strip().removeprefix("Error: ")
        raise PuppetryError(f"Cannot open {path.name} as a .blend file. {cause}") from error
    require_readable(bpy.context.scene)
    return bpy.context.scene
