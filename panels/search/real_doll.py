"""The Real Doll panel: the steps of setting it up, in order."""

import bpy

from ..base import SidebarPanel, big_row, form, paragraph


class VIDEO_PUPPETRY_PT_real_doll(SidebarPanel):
    bl_label = "Real Doll"
    bl_parent_id = "VIDEO_PUPPETRY_PT_search"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        real = context.scene.video_puppetry_search.real
        if not real.build:
            paragraph(
                layout,
                context,
                "Pose a painted wooden doll before two webcams. Choose them, then do the three steps.",
            )
        column = layout.column(align=True)
        for side in ("left", "right"):
            row = column.row(align=True)
            row.prop(real, side, text="", placeholder=f"{side.title()} camera")
            row.operator("video_puppetry.choose_doll_camera", text="", icon="DOWNARROW_HLT").side = side
        column = form(layout)
        column.row(align=True).prop(real, "corners")
        column.prop(real, "square")
        layout.operator("video_puppetry.save_board")
        column = layout.column(align=True)
        for step, done in (
            ("calibrate_cameras", real.rig),
            ("learn_colors", real.paints),
            ("measure_doll", real.build),
        ):
            row = column.row(align=True)
            row.operator(f"video_puppetry.{step}", icon="CHECKBOX_HLT" if done else "CHECKBOX_DEHLT")
            if step == "calibrate_cameras":
                row.operator("video_puppetry.calibrate_from_files", text="", icon="FILE_FOLDER")
        if real.summary:
            layout.label(text=real.summary)
        big_row(layout).operator("video_puppetry.pose_real_doll", icon="OUTLINER_OB_CAMERA")


CLASSES = (VIDEO_PUPPETRY_PT_real_doll,)
