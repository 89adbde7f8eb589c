"""The button that gives the paper puppets a camera and a backdrop."""

import bpy

from ...video_puppetry.blender import baking
from ...video_puppetry.blender.core import viewport
from ...video_puppetry.blender.film import takes
from ...video_puppetry.blender.puppets import stage
from ..base import PuppetryOperator


class VIDEO_PUPPETRY_OT_set_up_stage(PuppetryOperator):
    bl_idname = "video_puppetry.set_up_stage"
    bl_label = "Set Up Stage"
    bl_description = "Add a camera and a backdrop, and set this scene to render drawings in their true colors"

    def act(self, context: bpy.types.Context) -> None:
        stage.set_up_stage(context.scene, takes.frame_size_of(context.scene))
        if context.scene.video_puppetry.scenes:  # effects follow the shape of the picture
            baking.bake(context.scene)
        viewport.look_at_stage(context.screen)


CLASSES = (VIDEO_PUPPETRY_OT_set_up_stage,)
