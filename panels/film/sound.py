"""The Sound panel."""

from typing import Any

import bpy

from ..base import ItemList, SidebarPanel, form, item_list, paragraph


class VIDEO_PUPPETRY_UL_sounds(ItemList):
    def icon_of(self, item: Any) -> str:
        return "USER" if item.character else "SOUND"


class VIDEO_PUPPETRY_PT_sound(SidebarPanel):
    bl_label = "Sound"
    bl_parent_id = "VIDEO_PUPPETRY_PT_film"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        settings = context.scene.video_puppetry
        row = layout.row(align=True)
        row.operator("video_puppetry.record_voice", text="Record", icon="REC")
        row.operator("video_puppetry.add_sound", text="File", icon="FILE_SOUND")
        form(layout).prop(settings, "speaker")
        label = settings.microphone or "Default Microphone"
        layout.operator("video_puppetry.choose_microphone", text=label, icon="DOWNARROW_HLT", translate=False)
        if not settings.sounds:
            paragraph(
                layout,
                context,
                "Choose who speaks, and add a line. The effects Jaw and Mouth Set move a puppet's mouth.",
            )
            return
        sound, _ = item_list(layout, settings, "sound", movable=False)
        if sound is None:
            return
        column = form(layout)
        column.prop_search(sound, "scene", settings, "scenes", icon="SEQUENCE")
        for name in ("start", "trim_start", "trim_end", "volume", "runs_on", "character"):
            column.prop(sound, name)
        if sound.cues:
            layout.operator("video_puppetry.clear_cues", icon="X")
        elif sound.character:
            column.prop(sound, "threshold")
            layout.operator("video_puppetry.load_cues", icon="TEXT")


CLASSES = (VIDEO_PUPPETRY_UL_sounds, VIDEO_PUPPETRY_PT_sound)
