"""What the sidebar's panels share."""

import textwrap
from typing import Any

import bpy

from ..video_puppetry.blender.core.versions import unreadable_reason


class SidebarPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Puppetry"


class WorkflowPanel(SidebarPanel):
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not unreadable_reason(context)


def has_armature(context: bpy.types.Context) -> bool:
    return bool(context.object and context.object.type == "ARMATURE")


def paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: str = "NONE") -> None:
    """Labels do not wrap by themselves."""
    room = context.region.width / (context.preferences.system.ui_scale or 1) - (62 if icon == "NONE" else 90)
    column = layout.column(align=True)
    column.scale_y = 0.8
    lines = (line for part in text.splitlines() for line in textwrap.wrap(part, max(12, int(room / 5.9))))
    for index, line in enumerate(lines):
        column.label(text=line, icon=icon if index == 0 or icon == "NONE" else "BLANK1", translate=False)


def big_row(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    row = layout.row(align=True)
    row.scale_y = 1.4
    return row


def form(layout: bpy.types.UILayout) -> bpy.types.UILayout:
    column = layout.column()
    column.use_property_split = True
    column.use_property_decorate = False
    return column


def list_of(layout: bpy.types.UILayout, owner: Any, noun: str, rows: int) -> bpy.types.UILayout:
    """Returns the room for its buttons."""
    row = layout.row()
    row.template_list(f"VIDEO_PUPPETRY_UL_{noun}s", "", owner, f"{noun}s", owner, f"active_{noun}", rows=rows)
    return row.column(align=True)


def item_list(
    layout: bpy.types.UILayout, settings: Any, noun: str, movable: bool = True
) -> tuple[Any, bpy.types.UILayout]:
    """Of scenes, takes, sounds or effects. Returns the chosen one, and room for an Add button."""
    items = getattr(settings, f"{noun}s")
    index = getattr(settings, f"active_{noun}")
    column = list_of(layout, settings, noun, 3)
    room = column.column(align=True)
    column.operator("video_puppetry.remove", text="", icon="REMOVE").item = noun.upper()
    for direction in ("UP", "DOWN") if movable else ():
        button = column.operator("video_puppetry.move", text="", icon=f"TRIA_{direction}")
        button.item = noun.upper()
        button.direction = direction
    return (items[index] if index < len(items) else None), room


class RowList(bpy.types.UIList):
    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        _settings: Any,
        item: Any,
        _icon: int,
        _owner: Any,
        _name: str,
    ) -> None:
        self.draw_row(context, layout.row(align=True), item)

    def draw_row(self, context: bpy.types.Context, row: bpy.types.UILayout, item: Any) -> None:
        raise NotImplementedError


class ItemList(RowList):
    def draw_row(self, context: bpy.types.Context, row: bpy.types.UILayout, item: Any) -> None:
        row.active = not getattr(item, "mute", False)
        row.prop(item, "name", text="", emboss=False, icon=self.icon_of(item))
        detail = row.row()
        detail.alignment = "RIGHT"
        detail.label(text=self.detail_of(context.scene.video_puppetry, item))
        if hasattr(item, "mute"):
            row.prop(
                item, "mute", text="", emboss=False, icon="CHECKBOX_DEHLT" if item.mute else "CHECKBOX_HLT"
            )

    def icon_of(self, item: Any) -> str:
        raise NotImplementedError

    def detail_of(self, _settings: Any, item: Any) -> str:
        return f"{item.seconds:.1f} s"
