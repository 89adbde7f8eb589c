"""Pinning puppets together: by hand in the viewport, by name, or from a take."""

from collections import deque

import bpy
from bpy.props import StringProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender import baking
from ...video_puppetry.blender.core import live_override, viewport
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.film import takes
from ...video_puppetry.blender.puppets import cast, joints
from ...video_puppetry.blender.puppets.joint_editor import JointEditor, Pointer, PointerAction
from ...video_puppetry.film.joint_finding import find_pins
from ...video_puppetry.live.ui_state import ActivityView, Request
from ..activity import ActivityOperator
from ..film.baking import EditsFilm
from .cast import no_puppet_reason

_HELP = """Drag a piece onto another: pin it there
Drag a limb: rest angle
Drag a pin: move it, or pull it off
Click: front or back    Shift+click: root
Ctrl+drag: size    Shift+drag: turn
Ctrl+Z: undo    Esc: done"""
_REACH = 10  # pixels that count as the same place


class StageMouse:
    """Turns the left button's presses and drags into pointers on the stage."""

    def __init__(self) -> None:
        self.pointers: deque[Pointer] = deque()
        self._is_dragging = False

    def takes(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        """Note an event if it is part of a drag, and return whether it is."""
        if event.type == "MOUSEMOVE":
            action = PointerAction.MOVE
        elif event.type == "LEFTMOUSE":
            action = PointerAction.RELEASE if event.value == "RELEASE" else PointerAction.PRESS
        else:
            return False
        if action != PointerAction.PRESS and not self._is_dragging:
            return False
        reach = _REACH * context.preferences.system.ui_scale
        point = viewport.stage_point(context.screen, event.mouse_x, event.mouse_y, self._is_dragging)
        beside = viewport.stage_point(context.screen, event.mouse_x + reach, event.mouse_y, True)
        if point is None or beside is None:
            return False
        self._is_dragging = action != PointerAction.RELEASE
        self.pointers.append(
            Pointer(action, point, abs(beside - point), event.shift, event.ctrl or event.oskey)
        )
        return True


def edit_joints(activity: Activity) -> Steps:
    """Lay the armed puppets out at rest, and let the mouse pin them together until Esc."""
    mouse = StageMouse()
    activity.listener = mouse.takes
    editor = JointEditor(activity.scene)
    shown = None
    viewport.reveal_puppets(bpy.context.screen)
    activity.changed_file = True
    try:
        while not activity.asked(Request.STOP):
            editor.lay_out(activity.scene)
            if activity.asked(Request.BACK):
                editor.take_back(activity.scene)
                shown = None
            while mouse.pointers:
                editor.handle(activity.scene, mouse.pointers.popleft())
                shown = None
            if shown is None:
                offers = {Request.BACK: "Undo", Request.STOP: "Done"}
                pins, links = editor.marks(activity.scene)
                title = editor.outcome or "Editing the joints of armed puppets"
                activity.show(shown := ActivityView(title, _HELP, offers, pins=pins, links=links))
            yield
    finally:
        live_override.restore_all()
    baking.bake(activity.scene)


class VIDEO_PUPPETRY_OT_edit_joints(ActivityOperator):
    bl_idname = "video_puppetry.edit_joints"
    bl_label = "Edit Joints"
    bl_description = "Pin the armed puppets together by dragging them in the viewport, and set how they rest"
    needs_window = True

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        puppets = context.scene.video_puppetry.cast
        return "" if puppets and len(puppets.objects) > 1 else "Add each piece to the cast first"

    def steps(self, activity: Activity) -> Steps:
        return edit_joints(activity)


class VIDEO_PUPPETRY_OT_pin(EditsFilm):
    bl_idname = "video_puppetry.pin"
    bl_label = "Pin To"
    bl_description = "Pin the chosen puppet to another by its origin, where it lies at rest, or set it loose"

    parent: StringProperty(
        name="Parent", description="A puppet's name. With none, it is set loose", options={"SKIP_SAVE"}
    )

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return no_puppet_reason(context)

    def act(self, context: bpy.types.Context) -> None:
        obj = cast.chosen_puppet(context.scene)
        by_name = {o.name: o for o in cast.puppets_of(context.scene).values()}
        if not self.parent:
            joints.unpin(obj)
        elif self.parent in by_name:
            joints.pin(obj, by_name[self.parent])
        else:
            raise PuppetryError(f'There is no puppet "{self.parent}" in the cast')


class VIDEO_PUPPETRY_OT_find_joints(EditsFilm):
    bl_idname = "video_puppetry.find_joints"
    bl_label = "Find Joints in Take"
    bl_description = (
        "Work out the pins of a puppet from the chosen take, in which you swing each of its limbs"
    )

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        settings = context.scene.video_puppetry
        return (
            "" if settings.active_take < len(settings.takes) else "Record a take of the pinned puppet first"
        )

    def act(self, context: bpy.types.Context) -> None:

        settings = context.scene.video_puppetry
        objects = cast.puppets_of(context.scene)
        take = takes.unpacked(settings.takes[settings.active_take].samples)
        found = find_pins(take, {puppet: cast.outline_of(obj) for puppet, obj in objects.items()})
        joints.use_pins(context.scene, found)
        joined = {end for joint in found for end in (joint.parent, joint.child)}
        left = [objects[puppet].name for puppet in take.tracks if puppet in objects and puppet not in joined]
        pairs = ", ".join(f"{objects[joint.child].name} to {objects[joint.parent].name}" for joint in found)
        self.report(
            {"INFO"}, f"Pinned {pairs}" + (f". No joint was found for {', '.join(left)}" if left else "")
        )


CLASSES = (VIDEO_PUPPETRY_OT_edit_joints, VIDEO_PUPPETRY_OT_pin, VIDEO_PUPPETRY_OT_find_joints)
