"""The Source panel."""

import bpy

from .base import SidebarPanel


class VIDEO_PUPPETRY_PT_source(SidebarPanel):
    bl_label = "Source"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.video_puppetry
        layout.row().prop(settings, "source", expand=True)
        if settings.source == "CAMERA":
            layout.operator(
                "video_puppetry.choose_camera",
                text=settings.camera or "First Camera",
                icon="DOWNARROW_HLT",
                translate=False,
            )
        elif settings.source == "VIDEO":
            layout.prop(settings, "video", text="", placeholder="Video file")
        else:
            layout.prop(settings, "sequence", text="", placeholder="First picture")
            layout.prop(settings, "sequence_rate")
        layout.operator("video_puppetry.preview", icon="HIDE_OFF")


class VIDEO_PUPPETRY_PT_table(SidebarPanel):
    bl_label = "Table"
    bl_parent_id = "VIDEO_PUPPETRY_PT_source"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.video_puppetry
        layout.use_property_split, layout.use_property_decorate = True, False
        if settings.source == "CAMERA":
            layout.prop(settings, "resolution")
        layout.prop(settings, "rotate")
        layout.prop(settings, "mirror")
        layout.operator("video_puppetry.mark_corners", icon="MOD_LATTICE")
        layout.prop(settings, "use_corners")
        if settings.use_corners:
            layout.prop(settings, "table_aspect")
        layout.label(text="Empty Table")
        layout.template_ID(settings, "table", open="image.open")


CLASSES = (VIDEO_PUPPETRY_PT_source, VIDEO_PUPPETRY_PT_table)
