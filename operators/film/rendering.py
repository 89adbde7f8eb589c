"""The button that renders the film."""

from pathlib import Path

import bpy
from bpy.props import StringProperty

from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.puppets import stage
from ...video_puppetry.blender.rendering import is_rendering, render_film
from ..base import PuppetryOperator, SavesFile, file_type_filter


class VIDEO_PUPPETRY_OT_render_film(SavesFile, PuppetryOperator):
    bl_idname = "video_puppetry.render_film"
    bl_label = "Render MP4"
    bl_description = "Render the scene's frames to an H.264 film"

    changes_scene = False
    suffix = ".mp4"
    filepath: StringProperty(name="File", description="Where to write the film", subtype="FILE_PATH")
    filter_movie: file_type_filter("film")
    filter_folder: file_type_filter("folder")

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        if is_rendering():
            return "A film is being rendered"
        if stage.needs_set_up(context.scene):
            return "Press Set Up Stage first"
        if not context.scene.camera:
            return "Add a camera to the scene first"
        return ""

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if not self.filepath:
            self.filepath = str(Path(bpy.data.filepath or Path.home() / "film").with_suffix(".mp4"))
        return super().invoke(context, event)

    def act(self, context: bpy.types.Context) -> None:
        if warning := timeline.start_warning(context.scene):
            self.report({"WARNING"}, warning)
        render_film(context.scene, self.target, self.is_in_window)


CLASSES = (VIDEO_PUPPETRY_OT_render_film,)
