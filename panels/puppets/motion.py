"""The chosen puppet's joints, and how its performance is adjusted."""

import bpy

from ...video_puppetry.blender.puppets import cast
from ..base import SidebarPanel, form


class _PuppetPanel(SidebarPanel):
    """The base of subpanels that show the chosen puppet."""

    bl_parent_id = "VIDEO_PUPPETRY_PT_cast"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return cast.active_puppet(context.scene) is not None


class VIDEO_PUPPETRY_MT_parents(bpy.types.Menu):
    bl_label = "Pinned To"
    bl_description = "The piece that the chosen puppet hangs from"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator("video_puppetry.pin", text="Nothing", icon="UNPINNED")
        chosen = cast.active_puppet(context.scene)
        others = [obj.name for obj in cast.puppets_of(context.scene).values() if obj != chosen]
        for name in sorted(others):
            button = self.layout.operator("video_puppetry.pin", text=name, icon="PINNED", translate=False)
            button.parent = name


class VIDEO_PUPPETRY_PT_joints(_PuppetPanel):
    bl_label = "Joints"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        obj = cast.chosen_puppet(context.scene)
        column = layout.column(align=True)
        column.operator("video_puppetry.edit_joints", icon="PINNED")
        column.operator("video_puppetry.find_joints", icon="VIEWZOOM")
        parent = cast.pinned_to(obj)
        layout.menu("VIDEO_PUPPETRY_MT_parents", text=f"Pinned to {parent.name}" if parent else "Not Pinned")
        if parent:
            form(layout).prop(obj.video_puppetry, "rest_angle")


class VIDEO_PUPPETRY_PT_motion(_PuppetPanel):
    bl_label = "Motion"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        obj = cast.chosen_puppet(context.scene)
        puppet = obj.video_puppetry
        layout.row().prop(puppet, "role", expand=True)
        layout.label(text="The next take records")
        layout.row(align=True).prop(puppet, "channels")
        column = form(layout)
        for name in ("smoothing", "slowing", "cartoon", "turn_gain"):
            column.prop(puppet, name)
        if cast.pinned_to(obj):  # the rest comes from its root
            return
        for name in ("gain", "size", "offset", "step"):
            column.prop(puppet, name)
        for label, switch, value in (
            ("Lock Scale", "lock_scale", "locked_scale"),
            ("Ground", "lock_ground", "ground"),
            ("Fixed Layer", "fix_layer", "layer"),
        ):
            row = column.row(heading=label, align=True)
            row.prop(puppet, switch, text="")
            field = row.row()
            field.active = getattr(puppet, switch)
            field.prop(puppet, value, text="")


CLASSES = (VIDEO_PUPPETRY_MT_parents, VIDEO_PUPPETRY_PT_joints, VIDEO_PUPPETRY_PT_motion)
