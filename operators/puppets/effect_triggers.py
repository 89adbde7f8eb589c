"""Choosing the key of the chosen effect, and the clip or the pose that it plays."""

from collections import deque
from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty

from ...common.errors import PuppetryError
from ...common.progress import Work
from ...video_puppetry.bending.stored_motion import StoredMotion
from ...video_puppetry.blender.core.activity import Activity, Steps
from ...video_puppetry.blender.film.effect_properties import field_of_kind, values_of
from ...video_puppetry.blender.rigs.flat_rig import is_flat
from ...video_puppetry.film.effect import FieldKind
from ...video_puppetry.live.ui_state import ActivityView, Request
from ...video_puppetry.takes.key_names import KEY_LABELS, key_refusal
from ..activity import ActivityOperator
from ..base import ChoosesFile, PuppetryOperator, glob_filter


def _chosen_effect(scene: bpy.types.Scene, kind: FieldKind) -> Any:
    """Return the chosen effect, or raise if it has no field of a kind."""
    settings = scene.video_puppetry
    effects = settings.effects
    if settings.active_effect >= len(effects) or not field_of_kind(effects[settings.active_effect], kind):
        raise PuppetryError(f"Choose an effect that has a {kind.name.title()} first")
    return effects[settings.active_effect]


def _set_field(stored: Any, kind: FieldKind, value: str) -> None:
    setattr(values_of(stored), field_of_kind(stored, kind), value)


def _character_of(stored: Any) -> bpy.types.Object:
    """Return the puppet that an effect plays its clip or its pose on, or raise if none is chosen."""
    obj = values_of(stored).character
    if obj is None:
        raise PuppetryError("Choose the effect's Puppet first")
    return obj


def _store_clip(stored: Any, motion: StoredMotion) -> str:
    """Give an effect its clip, and return what to tell the user."""
    _set_field(stored, FieldKind.CLIP, motion.text())
    return f'{stored.name} has {(len(motion.move) - 1) * motion.frame_time:.1f} s of "{motion.name}"'


def choose_key(activity: Activity) -> Steps:
    """Wait for a key that an effect may have, and give it to the chosen effect."""
    pressed: deque[str] = deque()

    def handle_event(_context: bpy.types.Context, event: bpy.types.Event) -> bool:
        if event.value != "PRESS" or event.type == "ESC" or "MOUSE" in event.type:
            return False
        pressed.append(event.type)
        return True

    activity.listener = handle_event
    refusal = ""
    while not activity.asked(Request.STOP):
        stored = _chosen_effect(activity.scene, FieldKind.KEY)
        while pressed:
            key = pressed.popleft()
            if refusal := key_refusal(key):
                continue
            _set_field(stored, FieldKind.KEY, key)
            activity.changed_file = True
            activity.outcome = f"Press {KEY_LABELS[key]} during a take to set off {stored.name}"
            return
        view = ActivityView(f"Press the key for {stored.name}", f"{refusal}\nEsc: cancel".strip())
        if view != activity.view:
            activity.show(view)
        yield


class VIDEO_PUPPETRY_OT_choose_key(ActivityOperator):
    bl_idname = "video_puppetry.choose_key"
    bl_label = "Choose Key"
    bl_description = "Press this, and then the key that is to set the effect off during a take"

    needs_window = True

    def script_disabled_reason(self, context: bpy.types.Context) -> str:
        return "From a script, set the effect's shortcut to the name of a key"

    def steps(self, activity: Activity) -> Steps:
        return choose_key(activity)


class VIDEO_PUPPETRY_OT_clear_key(PuppetryOperator):
    bl_idname = "video_puppetry.clear_key"
    bl_label = "Clear Key"
    bl_description = "Take the effect's key away. Its presses stay in the takes"

    def act(self, context: bpy.types.Context) -> None:
        _set_field(_chosen_effect(context.scene, FieldKind.KEY), FieldKind.KEY, "")


class VIDEO_PUPPETRY_OT_clip_from_file(ChoosesFile, PuppetryOperator):
    bl_idname = "video_puppetry.clip_from_file"
    bl_label = "Open Clip"
    bl_description = "Fit a BVH or an AMC file to the effect's puppet, and keep it in the effect"

    filter_glob: glob_filter("*.bvh;*.amc")
    filepath: StringProperty(name="File", description="The mocap of a human", subtype="FILE_PATH")

    def act(self, context: bpy.types.Context) -> None:
        from ...video_puppetry.blender.mocap.effect_motions import clip_in_file

        stored = _chosen_effect(context.scene, FieldKind.CLIP)
        notes: list[str] = []
        path = Path(bpy.path.abspath(self.filepath))
        self.report(
            {"INFO"}, _store_clip(stored, clip_in_file(context.scene, _character_of(stored), path, notes))
        )
        for note in notes:
            self.report({"WARNING"}, note)


def _animated_armatures(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """Return the scene's armatures that have motion and are not drawings', by name."""
    rigs = (obj for obj in scene.objects if obj.type == "ARMATURE" and obj.animation_data)
    return {rig.name: rig for rig in rigs if not is_flat(rig)}


def _fit_armature(scene: bpy.types.Scene, name: str) -> Work[str]:
    """Give the chosen effect the motion of the armature with a name, and return what to tell the user."""
    from ...video_puppetry.blender.mocap.effect_motions import clip_on_armature

    stored = _chosen_effect(scene, FieldKind.CLIP)
    source = _animated_armatures(scene).get(name)
    if source is None:
        raise PuppetryError(f'There is no animated armature "{name}" in the scene')
    motion = yield from clip_on_armature(scene, _character_of(stored), source)
    return _store_clip(stored, motion)


class VIDEO_PUPPETRY_OT_clip_from_armature(ActivityOperator):
    bl_idname = "video_puppetry.clip_from_armature"
    bl_label = "Clip from Armature"
    bl_description = (
        "Fit the motion of an armature in the scene, such as imported mocap, to the effect's puppet"
    )

    name: StringProperty(
        name="Armature", description="Without a name, a menu offers them", options={"SKIP_SAVE"}
    )

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        if self.name or bpy.app.background:
            return self.execute(context)
        names = list(_animated_armatures(context.scene))

        def draw(menu: Any, _context: bpy.types.Context) -> None:
            menu.layout.operator_context = "INVOKE_DEFAULT"
            for name in names:
                menu.layout.operator(
                    "video_puppetry.clip_from_armature", text=name, translate=False
                ).name = name
            menu.layout.operator("video_puppetry.clip_from_file", icon="FILEBROWSER")

        context.window_manager.popup_menu(draw, title="Armatures" if names else "No armature has motion")
        return {"INTERFACE"}

    def steps(self, activity: Activity) -> Steps:
        return activity.change("Fitting the clip", _fit_armature(activity.scene, self.name))


class VIDEO_PUPPETRY_OT_store_pose(PuppetryOperator):
    bl_idname = "video_puppetry.store_pose"
    bl_label = "Store Pose"
    bl_description = "Keep the pose that the effect's puppet is in now, and put the puppet back at rest"

    def act(self, context: bpy.types.Context) -> None:
        from ...video_puppetry.blender.mocap.effect_motions import take_pose

        stored = _chosen_effect(context.scene, FieldKind.POSE)
        _set_field(stored, FieldKind.POSE, take_pose(context.scene, _character_of(stored)).text())
        self.report({"INFO"}, f"{stored.name} has the pose")


CLASSES = (
    VIDEO_PUPPETRY_OT_choose_key,
    VIDEO_PUPPETRY_OT_clear_key,
    VIDEO_PUPPETRY_OT_clip_from_file,
    VIDEO_PUPPETRY_OT_clip_from_armature,
    VIDEO_PUPPETRY_OT_store_pose,
)
