"""Setting the stage and rendering the film."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from ..video_puppetry.scene import stage, takes, viewport
from ..video_puppetry.scene.baking import bake, bake_for_render
from ..video_puppetry.scene.film import make_sides_even, prepare_film
from ..vision.records import PuppetryError
from .base import PuppetryOperator, shows


def render_film(scene: bpy.types.Scene, path: Path, in_background: bool) -> None:
    """In the background, Blender shows its own progress and Esc cancels."""
    make_sides_even(scene.render)
    bake_for_render(scene)
    prepare_film(scene, path)
    try:
        bpy.ops.render.render(
            "INVOKE_DEFAULT" if in_background else "EXEC_DEFAULT", animation=True, scene=scene.name
        )
    except RuntimeError as error:
        raise PuppetryError(f"The render failed: {str(error).strip()}") from error


class VIDEO_PUPPETRY_OT_set_up_stage(PuppetryOperator):
    bl_idname = "video_puppetry.set_up_stage"
    bl_label = "Set Up Stage"
    bl_description = "Add a camera and a backdrop, and set this scene to render drawings in their true colors"

    def act(self, context: bpy.types.Context) -> None:
        stage.set_up_stage(context.scene, takes.frame_size_of(context.scene))
        if context.scene.video_puppetry.scenes:  # effects follow the shape of the picture
            bake(context.scene)
        viewport.look_at_stage(context.screen)


class VIDEO_PUPPETRY_OT_render_film(PuppetryOperator):
    bl_idname = "video_puppetry.render_film"
    bl_label = "Render MP4"
    bl_description = "Render the scene's frames to an H.264 film"

    filepath: StringProperty(name="File", description="Where to write the film", subtype="FILE_PATH")
    check_existing: BoolProperty(
        name="Check Existing", description="Warn before overwriting", default=True, options={"HIDDEN"}
    )
    filter_movie: shows("film")
    filter_folder: shows("folder")

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if stage.is_set_up(context.scene) else "Set up the stage first"

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if not self.filepath:
            self.filepath = str(Path(bpy.data.filepath or Path.home() / "film").with_suffix(".mp4"))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, _context: bpy.types.Context) -> bool:
        before, self.filepath = self.filepath, bpy.path.ensure_ext(self.filepath, ".mp4")
        return bool(before != self.filepath)

    def act(self, context: bpy.types.Context) -> None:
        if not self.filepath:
            raise PuppetryError("Give the film a file name")
        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), ".mp4")).absolute()
        render_film(context.scene, path, self.options.is_invoke and not bpy.app.background)


CLASSES = (VIDEO_PUPPETRY_OT_set_up_stage, VIDEO_PUPPETRY_OT_render_film)
