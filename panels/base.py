"""What the sidebar's panels share."""

import textwrap

import bpy


class SidebarPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Puppetry"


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
