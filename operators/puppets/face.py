"""Make It Talk, and the user's own mouths."""

from typing import TYPE_CHECKING

import bpy

from ...common.errors import PuppetryError
from ...video_puppetry.blender.core import updates
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.core.linked_data import make_editable
from ...video_puppetry.blender.film.cue_requests import request_cues
from ...video_puppetry.blender.puppets import cast, joints
from ...video_puppetry.blender.puppets.face_settings import mouth_piece
from ...video_puppetry.live.messages import LARGEST_PICTURE
from ...video_puppetry.live.ui_state import ActivityView, Drag, Request
from ..activity import ActivityOperator
from ..base import ChoosesFiles, PuppetryOperator, SavesPage, page_path
from .cast import no_puppet_reason

if TYPE_CHECKING:  # they load OpenCV
    from ...vision.face.marking import MarkedFace
    from ...vision.face.preview import FacePreview

_STEPS = (
    "Click the mouth, or where one should be",
    "Click an eye",
    "Click the other eye",
    "Press Done, or click more eyes",
)
_HINT = "Click: mark it    Drag: a box round it    Ctrl+Z: undo a mark    Esc: done"


def make_it_talk(activity: Activity) -> Steps:
    """Show the chosen puppet's figure large, and mark its mouth and eyes. At Esc it gets its talking face."""
    from ...video_puppetry.blender.faces.figure_picture import FigurePicture
    from ...video_puppetry.blender.puppets.faces import give_face
    from ...vision.face.marking import MarkedFace
    from ...vision.face.preview import FacePreview

    obj = cast.chosen_puppet(activity.scene)
    make_editable(obj)
    puppet_id = obj.video_puppetry.id
    figure = FigurePicture(obj)
    history = [MarkedFace(figure.pixels)]
    preview = FacePreview(history[-1], LARGEST_PICTURE)
    note: str | None = ""  # None once it is shown
    while not activity.asked(Request.STOP):
        while activity.clicks or activity.drags:
            try:
                history.append(_marked(activity, history[-1], preview))
                note = ""
            except PuppetryError as error:
                note = str(error)
        if activity.asked(Request.BACK) and len(history) > 1:
            history.pop()
            note = ""
        if note is not None:
            preview = FacePreview(history[-1], LARGEST_PICTURE)
            activity.show(_view(history[-1], note, preview))
            note = None
        yield
    if history[-1].marks and (obj := cast.puppets_of(activity.scene).get(puppet_id)):
        give_face(activity.scene, obj, history[-1], figure.features_by_piece(history[-1]))
        activity.changed_file = True
        activity.outcome = _give_voice(activity.scene, joints.root_of(obj))
        updates.bake_now(activity.scene)  # until then it has no mouth at all


def _marked(activity: Activity, face: "MarkedFace", preview: "FacePreview") -> "MarkedFace":
    """Return a face with the next click or box marked on it."""
    if activity.clicks:
        return face.with_click(preview.pixel(activity.clicks.popleft()))
    path = activity.drags.popleft()
    return face.with_box(preview.pixel(path[0]), preview.pixel(path[-1]))


def _view(face: "MarkedFace", note: str, preview: "FacePreview") -> ActivityView:
    if not note and len(face.marks) == 1 and face.marks[0].ink is None:
        note = (
            "No drawn mouth stands apart there, so none is painted out. If there is one, undo, and drag a box"
        )
    elif not note and face.marks:
        note = "If a line goes round too much or too little, undo it, and drag a box instead"
    title = _STEPS[min(len(face.marks), len(_STEPS) - 1)]
    offers = {Request.BACK: "Undo Mark", Request.STOP: "Done"}
    return ActivityView(
        f"{title}\n{note}", _HINT, offers, picture=preview.picture(), large=True, drag=Drag.BOX
    )


def _give_voice(scene: bpy.types.Scene, root: bpy.types.Object) -> str:
    """Have a figure's lines listened to, or have it speak the next one. Return what to tell the user."""
    family = joints.family_of(root)
    lines = [stored for stored in scene.video_puppetry.sounds if stored.character in family]
    for stored in lines:
        request_cues(stored)
    if lines:
        return f'"{root.name}" talks'
    scene.video_puppetry.speaker = root
    return f'"{root.name}" has a mouth. Give it a line under Film > Sound'


class VIDEO_PUPPETRY_OT_make_it_talk(ActivityOperator):
    bl_idname = "video_puppetry.make_it_talk"
    bl_label = "Make It Talk"
    bl_description = "Click the puppet's mouth and eyes. It then speaks its lines, blinks and nods"

    needs_window = True

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return no_puppet_reason(context)

    def steps(self, activity: Activity) -> Steps:
        return make_it_talk(activity)


class _ChangesFace(PuppetryOperator):
    """The base of operators that change a face's pictures, which must show at once."""

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        if reason := no_puppet_reason(context):
            return reason
        return "" if mouth_piece(cast.chosen_puppet(context.scene)) else "Press Make It Talk first"

    def act(self, context: bpy.types.Context) -> None:
        self.change(mouth_piece(cast.chosen_puppet(context.scene)))
        updates.bake_now(context.scene)

    def change(self, piece: bpy.types.Object) -> None:
        """Change the face, given the piece that has its mouth."""
        raise NotImplementedError


class VIDEO_PUPPETRY_OT_remove_face(_ChangesFace):
    bl_idname = "video_puppetry.remove_face"
    bl_label = "Remove Face"
    bl_description = "Give the puppet its drawn mouth and eyes back. It no longer talks or blinks"

    def change(self, piece: bpy.types.Object) -> None:
        from ...video_puppetry.blender.puppets.faces import remove_face

        remove_face(piece)


class VIDEO_PUPPETRY_OT_load_mouths(ChoosesFiles, _ChangesFace):
    bl_idname = "video_puppetry.load_mouths"
    bl_label = "Load Mouths"
    bl_description = (
        "Use your own mouths for this mood: a photo of the printed page, another sheet of them, "
        "or layers or files that are named for their shapes"
    )

    def change(self, piece: bpy.types.Object) -> None:
        from ...video_puppetry.blender.faces.mouth_import import load_mouths

        self.report({"INFO"}, load_mouths(piece, self.paths))


class VIDEO_PUPPETRY_OT_print_mouth_page(SavesPage):
    bl_idname = "video_puppetry.print_mouth_page"
    bl_label = "Page to Draw On"
    bl_description = "Save a page to print, with a box for each mouth shape"

    filepath: page_path("mouths.svg")

    def act(self, _context: bpy.types.Context) -> None:
        from ...vision.face.mouth_page import page_svg

        self.save(page_svg())


CLASSES = (
    VIDEO_PUPPETRY_OT_make_it_talk,
    VIDEO_PUPPETRY_OT_remove_face,
    VIDEO_PUPPETRY_OT_load_mouths,
    VIDEO_PUPPETRY_OT_print_mouth_page,
)
