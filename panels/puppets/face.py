"""The chosen puppet's talking face."""

import bpy

from ...video_puppetry.blender.puppets import cast
from ...video_puppetry.blender.puppets.face_settings import mouth_piece
from ..base import SidebarPanel, form


class VIDEO_PUPPETRY_PT_face(SidebarPanel):
    bl_label = "Face"
    bl_parent_id = "VIDEO_PUPPETRY_PT_cast"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        obj = cast.active_puppet(context.scene)
        return bool(obj and mouth_piece(obj))

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        obj = cast.chosen_puppet(context.scene)
        settings = (mouth_piece(obj) or obj).video_puppetry
        layout.row().prop(settings, "mouth_style", expand=True)
        layout.row().prop(settings, "mood", expand=True)
        column = form(layout)
        if settings.mouth_style != "OWN":
            column.prop(settings, "mouth_color")
        for name in ("mouth_size", "mouth_offset", "mouth_turn", "blinks", "nod"):
            column.prop(settings, name)
        row = layout.row(align=True)
        row.operator("video_puppetry.load_mouths", icon="FILE_IMAGE")
        row.operator("video_puppetry.print_mouth_page", text="", icon="OUTPUT")
        row.operator("video_puppetry.remove_face", text="", icon="X")


CLASSES = (VIDEO_PUPPETRY_PT_face,)
