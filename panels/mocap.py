"""The Mocap panel. Its tools work on the active object."""

import bpy

from .base import SidebarPanel, form, paragraph


class VIDEO_PUPPETRY_PT_mocap(SidebarPanel):
    bl_label = "Mocap"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.operator("video_puppetry.import_mocap", icon="IMPORT")


class VIDEO_PUPPETRY_PT_stylize(SidebarPanel):
    bl_label = "Stylize"
    bl_parent_id = "VIDEO_PUPPETRY_PT_mocap"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.object and context.object.video_puppetry_mocap
        if not (settings and settings.original):
            layout.operator("video_puppetry.stylize", icon="IPO_EASE_IN_OUT")
            return
        column = form(layout)
        for name in ("slow_in", "slow_out", "cartoon", "keep", "hang"):
            column.prop(settings, name)
        layout.prop(settings, "show_original", toggle=True, icon="ARROW_LEFTRIGHT")
        column = layout.column(align=True)
        column.row(align=True).operator_enum("video_puppetry.add_moment", "kind")
        row = column.row(align=True)
        row.operator("video_puppetry.use_markers")
        row.operator("video_puppetry.stylize", text="Find Again")
        layout.operator("video_puppetry.share_warp", icon="LINKED")
        row = layout.row(align=True)
        row.operator("video_puppetry.apply_style", icon="CHECKMARK")
        row.operator("video_puppetry.remove_style", icon="X")


class _ArmaturePanel(SidebarPanel):
    bl_parent_id = "VIDEO_PUPPETRY_PT_mocap"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.object and context.object.type == "ARMATURE")


class VIDEO_PUPPETRY_PT_retarget(_ArmaturePanel):
    bl_label = "Retarget"

    def draw(self, context: bpy.types.Context) -> None:
        column = form(self.layout)
        for name in ("target", "lock_feet", "in_place", "mirror", "as_strip"):
            column.prop(context.object.video_puppetry_mocap, name)
        self.layout.operator("video_puppetry.retarget", icon="ARMATURE_DATA")


class VIDEO_PUPPETRY_PT_bones(_ArmaturePanel):
    bl_label = "Bones"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, obj = self.layout, context.object
        layout.operator("video_puppetry.recognize_bones", icon="VIEWZOOM")
        if not obj.video_puppetry_mocap.bones:
            paragraph(
                layout, context, "Bones are recognized by themselves. Press this to see or correct them."
            )
        column = form(layout).column(align=True)
        for entry in obj.video_puppetry_mocap.bones:
            column.prop_search(entry, "bone", obj.data, "bones", text=entry.name)


CLASSES = (
    VIDEO_PUPPETRY_PT_mocap,
    VIDEO_PUPPETRY_PT_stylize,
    VIDEO_PUPPETRY_PT_retarget,
    VIDEO_PUPPETRY_PT_bones,
)
