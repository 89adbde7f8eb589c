"""Cutting a puppet into pinned pieces."""

import bpy

from ...common.errors import PuppetryError
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.puppets import cast
from ...video_puppetry.live.messages import LARGEST_PICTURE
from ...video_puppetry.live.ui_state import ActivityView, Drag, Request
from ..activity import ActivityOperator
from .cast import no_puppet_reason

_TITLE = "Draw a loop round a head, a limb or a hand to make it a pinned piece"
_HINT = "Drag: cut a piece    Ctrl+Z: undo a cut    Esc: done"


def cut_with_scissors(activity: Activity) -> Steps:
    """Show the chosen puppet large and cut a piece for each loop. At Esc the pieces become its limbs."""
    from ...video_puppetry.blender.puppets.pieces import add_pieces
    from ...video_puppetry.blender.puppets.skins import art_of
    from ...vision.builder.cut_figure import CutFigure

    puppet_id = cast.chosen_puppet(activity.scene).video_puppetry.id
    history = [CutFigure.whole(art_of(cast.chosen_puppet(activity.scene)))]
    note: str | None = ""  # None once it is shown
    while not activity.asked(Request.STOP):
        while activity.drags:
            try:
                history.append(history[-1].cut_along(activity.drags.popleft()))
                note = ""
            except PuppetryError as error:
                note = str(error)
        if activity.asked(Request.BACK) and len(history) > 1:
            history.pop()
            note = ""
        if note is not None:
            offers = {Request.BACK: "Undo Cut", Request.STOP: "Done"}
            picture = history[-1].preview(LARGEST_PICTURE)
            activity.show(
                ActivityView(f"{_TITLE}\n{note}", _HINT, offers, picture=picture, large=True, drag=Drag.LOOP)
            )
            note = None
        yield
    if len(history) > 1 and (obj := cast.puppets_of(activity.scene).get(puppet_id)):
        add_pieces(activity.scene, obj, history[-1])
        activity.changed_file = True
        activity.outcome = f'"{obj.name}" is cut. Set how its pieces rest with Edit Joints'


class VIDEO_PUPPETRY_OT_scissors(ActivityOperator):
    bl_idname = "video_puppetry.scissors"
    bl_label = "Scissors"
    bl_description = "Draw round a head or an arm to make it a pinned piece. The gap behind it is filled in"

    needs_window = True

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return no_puppet_reason(context)

    def steps(self, activity: Activity) -> Steps:
        return cut_with_scissors(activity)


CLASSES = (VIDEO_PUPPETRY_OT_scissors,)
