"""The parts of commands that need a scene. Blender must have been started."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

import bpy

from ..common.errors import PuppetryError
from ..common.files import check_writable
from ..common.names import readable
from ..video_puppetry.blender.baking import bake
from ..video_puppetry.blender.core import viewport
from ..video_puppetry.blender.core.activity import Activity
from ..video_puppetry.blender.core.ids import new_id
from ..video_puppetry.blender.exporting import Export
from ..video_puppetry.blender.film import takes
from ..video_puppetry.blender.film.mp4_settings import set_mp4_output
from ..video_puppetry.blender.puppets import stage
from ..video_puppetry.blender.puppets.cutouts import add_cutout
from ..video_puppetry.blender.sample import build_sample
from ..video_puppetry.export.formats import FilmFormat, format_of
from ..video_puppetry.takes.plan import Plan
from ..video_puppetry.takes.take import Take
from ..vision.builder.build import BuiltPuppet
from .render import export_with_bar, run_with_bar


def stage_take(
    built: Mapping[str, BuiltPuppet], take: Take, rate: float, blend: Path | None, film: Path | None
) -> None:
    """Key a take on a new stage, then save the .blend and render the film, where paths are given.

    `take` knows its puppets by their names in `built`. `rate` is the footage's frames a second.
    """
    scene = bpy.context.scene
    whole_rate = max(1, round(rate))
    is_ntsc = abs(rate * 1.001 - whole_rate) < 0.002  # such as 29.97
    # The scene is new, so it takes the footage's rate. An odd one is a phone's average, and is rounded.
    scene.render.fps = whole_rate
    scene.render.fps_base = 1.001 if is_ntsc else 1.0
    scene.render.resolution_x, scene.render.resolution_y = take.size
    ids = {
        name: add_cutout(scene, readable(name), puppet).video_puppetry.id for name, puppet in built.items()
    }
    take = Take(take.size, take.times, {ids[name]: track for name, track in take.tracks.items()})
    names = {puppet_id: readable(name) for name, puppet_id in ids.items()}
    takes.add_take(scene, new_id(), take, names, Plan())
    stage.set_up_stage(scene, take.size)
    bake(scene)
    save_and_render(scene, blend, film)


def demo(folder: Path) -> None:
    """Build the sample, and write demo.blend and demo.mp4 into a folder."""
    blend = folder / "demo.blend"
    film = folder / "demo.mp4"
    check_writable(blend)
    activity = Activity()
    empty_scene = bpy.context.scene
    run_with_bar(activity, build_sample(activity, folder / "footage"))
    bpy.data.scenes.remove(empty_scene)
    save_and_render(bpy.context.scene, blend, film)
    print(f"{blend}\n{film}")


def save_and_render(scene: bpy.types.Scene, blend: Path | None, film: Path | str | None) -> None:
    """Save a scene's file and export its film, where paths are given. A name that ends in / is a folder."""
    if blend:
        set_mp4_output(scene, "film.mp4")
        for screen in bpy.data.screens:
            viewport.look_at_stage(screen)
        try:
            with contextlib.redirect_stdout(None):
                # With compression, Blender would not notice a full disk, and would keep the torn file.
                bpy.ops.wm.save_as_mainfile(
                    filepath=str(blend.absolute()), compress=False, relative_remap=False
                )
        except RuntimeError as error:
            raise PuppetryError(f"Cannot write {blend}. Is the disk full?") from error
    if film:
        film_format = format_of(str(film)) or FilmFormat.MP4
        export_with_bar(
            Export(Path(film).absolute(), film_format, is_transparent=film_format.is_for_overlays)
        )
