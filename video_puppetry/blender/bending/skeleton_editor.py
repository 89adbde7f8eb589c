"""Editing a puppet's skeleton on a large picture of it. Importing this loads OpenCV."""

import numpy as np

from ....common.arrays import Point
from ....common.errors import PuppetryError
from ....vision.bending import editing
from ....vision.bending.editing import JointIndex
from ....vision.bending.preview import SkeletonPreview
from ....vision.skeleton_records import Skeleton
from ...live.messages import LARGEST_PICTURE
from ...live.ui_state import ActivityView, Drag, Request
from ..core.activity import Activity, Steps
from ..puppets import cast, puppet_skeletons
from ..puppets.skins import placed_art

_TITLE = "Drag the joints onto the drawing. Each color shows what one limb moves"
_HINT = "Drag along a tail: new chain    Click a chain: new joint    Del: remove    Ctrl+Z: undo    Esc: done"
_OFFERS = {Request.DELETE: "Remove Joint", Request.BACK: "Undo", Request.STOP: "Done"}
_REACH = 0.025  # of the drawing's size, within which the mouse is on a joint


class _Editor:
    """A skeleton in the pixels of its art, and how it came to be so."""

    def __init__(self, preview: SkeletonPreview, skeleton: Skeleton) -> None:
        self.preview = preview
        self.history = [skeleton]
        self.chosen: JointIndex | None = None

    def joint_at(self, place: Point) -> JointIndex | None:
        return editing.joint_at(self.history[-1], self.preview.pixel(place), _REACH * self.preview.size)

    def dragged(self, path: list[Point]) -> Skeleton:
        """Return the skeleton after a drag, which moves the joint that it began on or adds a chain."""
        skeleton = self.history[-1]
        points = np.array([self.preview.pixel(place) for place in path])
        self.chosen = self.joint_at(path[0])
        if self.chosen is None:
            return editing.with_new_chain(skeleton, points, self.preview.size)
        return editing.with_joint_at(skeleton, self.chosen, complex(points[-1]), self.preview.size)

    def clicked(self, place: Point) -> Skeleton:
        """Return the skeleton after a click, which chooses a joint or adds one."""
        skeleton = self.history[-1]
        self.chosen = self.joint_at(place)
        if self.chosen:
            return skeleton
        return editing.with_new_joint(skeleton, self.preview.pixel(place), _REACH * self.preview.size)

    def without_chosen(self) -> Skeleton:
        chosen = self.chosen
        if chosen is None:
            raise PuppetryError("Click the joint to remove first")
        self.chosen = None
        return editing.without_joint(self.history[-1], chosen)

    def keep(self, skeleton: Skeleton) -> None:
        if skeleton != self.history[-1]:
            self.history.append(skeleton)

    def show_drag(self, view: ActivityView) -> None:
        """Draw a drag that has not ended yet."""
        if self.joint_at(view.dragged[0]):
            view.picture = self.preview.picture(self.dragged(view.dragged), self.chosen)
        else:
            stroke = np.array([self.preview.pixel(place) for place in view.dragged])
            view.picture = self.preview.picture(self.history[-1], None, stroke)


def edit_skeleton(activity: Activity, note: str = "") -> Steps:
    """Show the chosen puppet large, and let the mouse change its skeleton. At Esc the puppet takes it."""
    obj = cast.chosen_puppet(activity.scene)
    puppet_id = obj.video_puppetry.id
    cast.unshare_mesh(obj)
    art = placed_art(obj)
    editor = _Editor(
        SkeletonPreview(art.pixels, LARGEST_PICTURE), puppet_skeletons.local_skeleton(obj).mapped(art.pixel)
    )
    meshed = None
    is_stale = True
    drag_length = 0
    while not activity.asked(Request.STOP):
        if activity.drags or activity.clicks:
            note = ""
            is_stale = True
        try:
            if activity.drags:
                editor.keep(editor.dragged(activity.drags.popleft()))
            elif activity.clicks:
                editor.keep(editor.clicked(activity.clicks.popleft()))
            elif activity.asked(Request.DELETE):
                is_stale = True
                editor.keep(editor.without_chosen())
            elif activity.asked(Request.BACK) and len(editor.history) > 1:
                is_stale = True
                editor.history.pop()
                editor.chosen = None
        except PuppetryError as error:
            note = str(error)
        skeleton = editor.history[-1]
        if skeleton is not meshed:
            editor.preview.show_mesh(meshed := skeleton)
        if is_stale:
            picture = editor.preview.picture(skeleton, editor.chosen)
            begun = activity.view.dragged
            activity.show(
                ActivityView(f"{_TITLE}\n{note}", _HINT, _OFFERS, None, picture, True, Drag.JOINT, begun)
            )
            is_stale = False
        if len(activity.view.dragged) > max(drag_length, 1):
            editor.show_drag(activity.view)
            activity.needs_redraw = True
        drag_length = len(activity.view.dragged)
        yield
    if obj := cast.puppets_of(activity.scene).get(puppet_id):
        puppet_skeletons.set_skeleton(activity.scene, obj, editor.history[-1].mapped(art.local))
        activity.changed_file = True
