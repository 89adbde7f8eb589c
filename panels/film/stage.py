"""The paper puppets' stage, and the film's baked keys."""

import bpy

from ...video_puppetry.blender import framing
from ...video_puppetry.blender.puppets import stage
from ..base import SidebarPanel, form, paragraph


class VIDEO_PUPPETRY_PT_stage(SidebarPanel):
    bl_label = "Stage"
    bl_parent_id = "VIDEO_PUPPETRY_PT_film"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.video_puppetry
        self.layout.operator("video_puppetry.set_up_stage", icon="VIEW_CAMERA")
        row = self.layout.row(align=True)
        for name, (width, height) in framing.SHAPES.items():
            is_chosen = stage.is_set_up(context.scene) and framing.has_shape(context.scene, (width, height))
            row.operator(
                "video_puppetry.set_up_stage", text=f"{width}:{height}", depress=is_chosen
            ).shape = name
        if not stage.is_set_up(context.scene):
            paragraph(self.layout, context, "Paper puppets need a stage: a camera and a backdrop.")
            return
        self.layout.label(text="Backdrop")
        self.layout.template_ID(settings, "backdrop_image", open="image.open")
        if settings.backdrop_image is None:
            self.layout.prop(settings, "backdrop_color", text="")


class VIDEO_PUPPETRY_PT_keys(SidebarPanel):
    bl_label = "Keys"
    bl_parent_id = "VIDEO_PUPPETRY_PT_film"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.video_puppetry
        obj = context.object
        row = layout.row(align=True)
        row.operator("video_puppetry.key_fix", icon="KEY_HLT")
        is_editing = bool(obj and obj.animation_data and obj.animation_data.use_tweak_mode)
        row.operator("video_puppetry.edit_keys", icon="GRAPH", depress=is_editing)
        column = form(layout)
        column.prop(settings, "tolerance", text="Tolerance")
        column.prop(settings, "first_frame")
        column.prop(settings, "auto_bake")
        layout.operator("video_puppetry.bake", icon="FILE_REFRESH")


CLASSES = (VIDEO_PUPPETRY_PT_stage, VIDEO_PUPPETRY_PT_keys)
