"""Improving how a puppet is cut out, and what art it shows."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from ...common.errors import PuppetryError
from ...common.names import readable
from ...video_puppetry.blender.core import images
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.core.linked_data import make_editable
from ...video_puppetry.blender.puppets import cast
from ...video_puppetry.live import messages
from ...video_puppetry.live.runtime_state import StatePart, state_part
from ...video_puppetry.live.ui_state import ActivityView, Drag, Request
from ..activity import ActivityOperator
from ..base import ChoosesFile, PuppetryOperator, file_type_filter, glob_filter
from .cast import MORE_PICTURES, no_puppet_reason

_LARGEST_CANVAS = 2048  # pixels. Painting on a larger one is slow


@dataclass
class _OpenedEditors(StatePart):
    """The Image Editors that Paint Matte opened, to close again. One that the user had open stays."""

    areas: set[int] = field(default_factory=set)  # each one's as_pointer()


def click_matte(activity: Activity) -> Steps:
    """Show the chosen puppet's matte large, toggle each region that is clicked, and store it at Esc."""
    from ...video_puppetry.blender.puppets.cutouts import load_cutout, page_of, repair_matte
    from ...vision.builder.art import dimmed_outside
    from ...vision.builder.regions import Regions
    from ...vision.images import shrink

    obj = cast.chosen_puppet(activity.scene)
    puppet_id = obj.video_puppetry.id
    history = [load_cutout(obj)]
    page = page_of(obj, history[0])
    regions = Regions(page)
    del obj  # undo may free it
    shown = None
    while not activity.asked(Request.STOP):
        while activity.clicks:
            matte = regions.toggle(history[-1].matte, activity.clicks.popleft())
            history.append(replace(history[-1], matte=matte))
        if activity.asked(Request.BACK) and len(history) > 1:
            history.pop()
        if shown is not history[-1]:
            shown = history[-1]
            title = "Click an area to cut it away, or a blue one to bring it back"
            offers = {Request.BACK: "Undo Click", Request.STOP: "Done"}
            picture = dimmed_outside(shrink(page.clean, messages.LARGEST_PICTURE), shown.matte[page.window])
            hint = "Ctrl+Z: undo a click    Esc: done"
            activity.show(ActivityView(title, hint, offers, picture=picture, large=True))
        yield
    if len(history) > 1 and (obj := cast.puppets_of(activity.scene).get(puppet_id)):
        repair_matte(obj, history[-1].matte)
        activity.changed_file = True


def box_drawing(activity: Activity) -> Steps:
    """Show the chosen puppet's whole photo, and cut it afresh from each box that is dragged, until Esc."""
    from ...video_puppetry.blender.puppets.cutouts import cut_in_box, load_cutout
    from ...vision.builder.art import matte_preview

    puppet_id = cast.chosen_puppet(activity.scene).video_puppetry.id
    note: str | None = ""  # None once it is shown
    while not activity.asked(Request.STOP) and (obj := cast.puppets_of(activity.scene).get(puppet_id)):
        while activity.drags:
            drag = activity.drags.popleft()
            try:
                cut_in_box(obj, drag[0], drag[-1])
                activity.changed_file = True
                note = obj.video_puppetry.doubt
            except PuppetryError as error:
                note = str(error)
        if note is not None:
            picture = matte_preview(load_cutout(obj), messages.LARGEST_PICTURE)
            title = f"Drag a box round the drawing\n{note}"
            offers = {Request.STOP: "Done"}
            activity.show(
                ActivityView(title, "Esc: done", offers, picture=picture, large=True, drag=Drag.BOX)
            )
            note = None
        yield


class _OnPuppet:
    """A mixin for operators that change the chosen puppet."""

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return no_puppet_reason(context)


class VIDEO_PUPPETRY_OT_click_matte(_OnPuppet, ActivityOperator):
    bl_idname = "video_puppetry.click_matte"
    bl_label = "Cut or Restore"
    bl_description = "See the matte large, and click to cut a hole or to bring an area back"

    needs_window = True

    def steps(self, activity: Activity) -> Steps:
        return click_matte(activity)


class VIDEO_PUPPETRY_OT_box_drawing(_OnPuppet, ActivityOperator):
    bl_idname = "video_puppetry.box_drawing"
    bl_label = "Box the Drawing"
    bl_description = "See the whole photo, and drag a box round the drawing to cut it out afresh"

    needs_window = True

    def steps(self, activity: Activity) -> Steps:
        return box_drawing(activity)


class VIDEO_PUPPETRY_OT_accept_cutout(_OnPuppet, PuppetryOperator):
    bl_idname = "video_puppetry.accept_cutout"
    bl_label = "It Looks Right"
    bl_description = "Keep the cutout as it is, and put this warning away"

    def act(self, context: bpy.types.Context) -> None:
        obj = cast.chosen_puppet(context.scene)
        make_editable(obj)
        obj.video_puppetry.doubt = ""


class VIDEO_PUPPETRY_OT_paint_matte(_OnPuppet, PuppetryOperator):
    bl_idname = "video_puppetry.paint_matte"
    bl_label = "Paint Matte"
    bl_description = "Open the matte in an Image Editor. Paint white to keep and black to cut"

    def act(self, context: bpy.types.Context) -> None:
        from ...video_puppetry.blender.puppets.cutouts import load_cutout
        from ...vision.builder.art import matte_preview
        from ...vision.images import encode_png

        obj = cast.chosen_puppet(context.scene)
        if obj.video_puppetry.canvas is None:
            cutout = load_cutout(obj)
            preview = matte_preview(cutout, _LARGEST_CANVAS)
            images.store_image(obj.video_puppetry, "canvas", f"{obj.name} matte", encode_png(preview))
        if not bpy.app.background:
            _open_for_painting(context, obj.video_puppetry.canvas)


def _open_for_painting(context: bpy.types.Context, image: bpy.types.Image) -> None:
    """Show an image in an Image Editor's Paint mode, splitting an area if no such editor is open."""
    areas = [area for area in context.screen.areas[:] if area.type == "IMAGE_EDITOR"]
    if not areas:
        before = set(context.screen.areas)
        area_to_split = context.area or max(before, key=lambda area: area.width * area.height)
        with context.temp_override(area=area_to_split):
            bpy.ops.screen.area_split(direction="VERTICAL", factor=0.49)
        areas = list(set(context.screen.areas) - before)
        if not areas:
            raise PuppetryError(f'There is no room for an Image Editor. Open "{image.name}" in one yourself')
        areas[0].ui_type = "IMAGE_EDITOR"
        state_part(_OpenedEditors).areas.add(areas[0].as_pointer())
    space = areas[0].spaces.active
    space.image = image
    space.ui_mode = "PAINT"
    space.show_region_ui = False
    space.show_region_tool_header = True


def _close_if_temporary(context: bpy.types.Context, area: bpy.types.Area) -> None:
    """Close an Image Editor if Paint Matte opened it."""
    opened = state_part(_OpenedEditors).areas
    if area.as_pointer() in opened:
        opened.remove(area.as_pointer())
        with context.temp_override(area=area):
            bpy.ops.screen.area_close()


def close_abandoned_editors() -> None:
    """Close each editor that Paint Matte opened and that is empty, as after an undo removes its image."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas[:]:
            if area.type == "IMAGE_EDITOR" and area.spaces.active.image is None:
                with bpy.context.temp_override(window=window):
                    _close_if_temporary(bpy.context, area)


def close_editors_after_undo() -> None:
    """Have `close_abandoned_editors` run once the undo is over, if Paint Matte has an editor open."""
    if state_part(_OpenedEditors).areas:
        bpy.app.timers.register(close_abandoned_editors)  # an area cannot close in the middle of an undo


class VIDEO_PUPPETRY_OT_finish_painting(_OnPuppet, PuppetryOperator):
    bl_idname = "video_puppetry.finish_painting"
    bl_label = "Apply Paint"
    bl_description = "Finish painting the matte"

    discard: BoolProperty(name="Discard", description="Leave the matte as it was", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        from ...video_puppetry.blender.puppets.cutouts import load_cutout, repair_matte
        from ...vision.builder.art import painted_matte

        obj = cast.chosen_puppet(context.scene)
        canvas = obj.video_puppetry.canvas
        if canvas is None:
            raise PuppetryError(f'"{obj.name}" is not being painted')
        if not self.discard:
            repair_matte(obj, painted_matte(load_cutout(obj), images.image_pixels(canvas)))
        areas = context.screen.areas[:] if context.screen else ()
        for area in areas:
            if area.type == "IMAGE_EDITOR" and area.spaces.active.image == canvas:
                area.spaces.active.image = obj.video_puppetry.art
                area.spaces.active.ui_mode = "VIEW"
                _close_if_temporary(context, area)
        bpy.data.images.remove(canvas)


class VIDEO_PUPPETRY_OT_reset_matte(_OnPuppet, PuppetryOperator):
    bl_idname = "video_puppetry.reset_matte"
    bl_label = "Reset Matte"
    bl_description = "Forget what was clicked and painted"

    def act(self, context: bpy.types.Context) -> None:
        from ...video_puppetry.blender.puppets.cutouts import cut_again, drop_image

        obj = cast.chosen_puppet(context.scene)
        drop_image(obj, "repairs")
        cut_again(obj)


class VIDEO_PUPPETRY_OT_replace_art(ChoosesFile, _OnPuppet, PuppetryOperator):
    bl_idname = "video_puppetry.replace_art"
    bl_label = "Use Sharper Art"
    bl_description = (
        "Show a scan or a finished picture in place of the photo. The photo is still what is tracked"
    )

    filepath: StringProperty(name="File", description="The picture to show", subtype="FILE_PATH")
    filter_image: file_type_filter("image")
    filter_glob: glob_filter(MORE_PICTURES)
    filter_folder: file_type_filter("folder")

    def act(self, context: bpy.types.Context) -> None:
        from ...video_puppetry.blender.puppets.cutouts import use_display_art
        from ...vision.builder.build import build
        from ...vision.images import read_image

        path = Path(bpy.path.abspath(self.filepath))
        obj = cast.chosen_puppet(context.scene)
        cutout = build(read_image(path), name=path.name).cropped()
        is_same_drawing = use_display_art(obj, cutout)
        if not is_same_drawing:
            self.report(
                {"INFO"},
                f"{readable(path.name)} is another drawing, so it was centred on the puppet at its size",
            )


class VIDEO_PUPPETRY_OT_restore_art(_OnPuppet, PuppetryOperator):
    bl_idname = "video_puppetry.restore_art"
    bl_label = "Show the Photo Again"
    bl_description = "Go back to art that is made from the tracking photo"

    def act(self, context: bpy.types.Context) -> None:
        from ...video_puppetry.blender.puppets.cutouts import cut_again

        obj = cast.chosen_puppet(context.scene)
        obj.video_puppetry.has_display_art = False
        cut_again(obj)


CLASSES = (
    VIDEO_PUPPETRY_OT_click_matte,
    VIDEO_PUPPETRY_OT_box_drawing,
    VIDEO_PUPPETRY_OT_accept_cutout,
    VIDEO_PUPPETRY_OT_paint_matte,
    VIDEO_PUPPETRY_OT_finish_painting,
    VIDEO_PUPPETRY_OT_reset_matte,
    VIDEO_PUPPETRY_OT_replace_art,
    VIDEO_PUPPETRY_OT_restore_art,
)
