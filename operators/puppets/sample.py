"""The sample, made as a user's film is: photos, footage, tracking, stage."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from ...video_puppetry.blender import journals
from ...video_puppetry.blender.core import images, viewport
from ...video_puppetry.blender.core.folders import user_folder
from ...video_puppetry.blender.puppets import cast, stage
from ...video_puppetry.live import jobs
from ...video_puppetry.live.ui_state import ActivityView
from ..activity import Activity, ActivityOperator, Steps
from ..film.rendering import render_film
from .cast import add_pictures
from .tracking import track_video


def build_sample(activity: Activity, footage: Path) -> Steps:
    """In a scene of its own. Cancelling keeps what has been made so far."""
    yield from activity.run_job(
        jobs.FilmSample(footage),
        lambda worker: ActivityView("Drawing and filming the sample", progress=worker.status.progress),
    )
    if activity.was_stopped:
        return
    _new_scene(activity, footage)
    yield from add_pictures(activity, [footage / "puppets"])
    if not activity.was_stopped:
        yield from track_video(activity)
    for stored in activity.scene.video_puppetry.takes:
        journals.discard(stored.id)  # it can be made again, so it need not be offered for recovery


def _new_scene(activity: Activity, footage: Path) -> None:
    scene = activity.scene = bpy.context.window.scene = bpy.data.scenes.new("Sample")
    activity.changed_file = True
    scene.render.resolution_x = 640
    scene.render.resolution_y = 360
    settings = scene.video_puppetry
    settings.source = "VIDEO"
    settings.video = str(footage / "performance.avi")
    images.store_image(settings, "table", "Empty Table", (footage / "table.jpg").read_bytes())
    images.store_image(settings, "backdrop_image", "Meadow", (footage / "backdrop.jpg").read_bytes())
    stage.set_up_stage(scene)
    viewport.look_at_stage(bpy.context.screen)


def try_sample(activity: Activity, folder: Path, render: bool, modal: bool) -> Steps:
    yield from build_sample(activity, folder / "footage")
    if activity.was_stopped:
        return
    advice = "Its film is rendering, which Esc stops" if render and modal else "Press Space to play it"
    activity.outcome = f"The sample is in {folder}. {advice}"
    cast.write_blend(folder / "demo.blend", {activity.scene})
    if render:
        render_film(activity.scene, folder / "demo.mp4", modal)


class VIDEO_PUPPETRY_OT_try_sample(ActivityOperator):
    bl_idname = "video_puppetry.try_sample"
    bl_label = "Try the Sample"
    bl_description = "Track a short sample performance into a new scene and render it. It needs no camera"

    directory: StringProperty(
        name="Folder", description="Where demo.blend, demo.mp4 and the footage go", subtype="DIR_PATH"
    )
    render: BoolProperty(
        name="Render the Film", description="Also render demo.mp4, in a minute or two", default=True
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        self.directory = self.directory or str(Path.home() / "Video Puppetry Sample")
        return context.window_manager.invoke_props_dialog(self, width=420, confirm_text="Start")

    def steps(self, activity: Activity) -> Steps:
        folder = (
            Path(bpy.path.abspath(self.directory)).absolute() if self.directory else user_folder("sample")
        )
        return try_sample(activity, folder, self.render, self.is_in_window)


CLASSES = (VIDEO_PUPPETRY_OT_try_sample,)
