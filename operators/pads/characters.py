"""Setting up the pose pads: characters, their bins, their poses and their faces."""

import json
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender.baking import settings_changed
from ...video_puppetry.blender.core import pose_values
from ...video_puppetry.blender.core.linked_data import locked_reason, remove_stored
from ...video_puppetry.blender.core.performance_strip import is_baked
from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.pads import base_motion, characters, pose_assets
from ...video_puppetry.blender.rigs import armatures
from ...video_puppetry.pads import printing
from ..base import PuppetryOperator, SavesPage, enum_description, no_armature_reason, page_path
from ..film.baking import EditsFilm

_asset_items: list[tuple[str, str, str]] = []  # Blender needs a menu's items kept alive


def _rig(context: bpy.types.Context) -> bpy.types.Object:
    """Return the armature of the character that is chosen in the Pose Pads panel."""
    return context.scene.video_puppetry_pads.rig


def _face_option() -> Any:
    """Make the property that says whether an operator works on the faces or on the chosen bin."""
    return BoolProperty(
        name="Face", description="A face, and not a pose of the bin", options={"SKIP_SAVE", "HIDDEN"}
    )


class _OnCharacter(PuppetryOperator):
    """The base of operators that need a character on the pads."""

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return locked_reason(_rig(context)) if _rig(context) else "Add a character first"


class VIDEO_PUPPETRY_OT_add_character(PuppetryOperator):
    bl_idname = "video_puppetry.add_character"
    bl_label = "Add Character"
    bl_description = "Put the active armature on the pads. Its pose now is how it idles"

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return no_armature_reason(context)

    def act(self, context: bpy.types.Context) -> None:
        characters.add_character(context.scene, context.object)


class VIDEO_PUPPETRY_OT_edit_pads(_OnCharacter, EditsFilm):
    bl_idname = "video_puppetry.edit_pads"
    bl_label = "Edit"
    bl_description = "Change the characters and their bins"

    action: EnumProperty(
        name="Action",
        description="What to do",
        items=(
            ("LEFT", "Move Left", "Move the character's column to the left of the map"),
            ("RIGHT", "Move Right", "Move the character's column to the right of the map"),
            ("REMOVE", "Remove", "Take the character off the pads. It keeps its poses and its baked keys"),
            ("IDLE", "Set Idle", "Make its pose now the one that it has while nobody performs it"),
            ("ADD_BIN", "Add Bin", "Add a bin: poses that blend with one another, on a pad of their own"),
            ("REMOVE_BIN", "Remove Bin", "Delete the chosen bin and its poses"),
        ),
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        return enum_description(properties, "action")

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        return "" if context.scene.video_puppetry_pads.columns else "Add a character first"

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.video_puppetry_pads
        last = len(settings.columns) - 1
        index = min(settings.active_column, last)
        if self.action in ("LEFT", "RIGHT"):
            step = 1 if self.action == "RIGHT" else -1
            settings.active_column = min(max(index + step, 0), last)
            settings.columns.move(index, settings.active_column)
        elif self.action == "REMOVE" or settings.rig is None:
            settings.columns.remove(index)
            settings.active_column = max(min(index, last - 1), 0)
        elif self.action == "IDLE":
            characters.set_idle(settings.rig)
        elif self.action == "ADD_BIN":
            character = settings.rig.video_puppetry_character
            name = timeline.unused_name(character.bins, "Bin")
            character.bins.add().name = name
            character.active_bin = len(character.bins) - 1
        else:
            character = settings.rig.video_puppetry_character
            if character.bin is not None:
                remove_stored(character.bins, character.active_bin)
                character.active_bin = max(character.active_bin - 1, 0)


class VIDEO_PUPPETRY_OT_add_pose(_OnCharacter):
    bl_idname = "video_puppetry.add_pose"
    bl_label = "Add Current Pose"
    bl_description = "Add the character's pose as it is now"

    name: StringProperty(name="Name", description="What the pose is called", default="Pose")
    face: _face_option()

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Add")

    def act(self, context: bpy.types.Context) -> None:
        rig = _rig(context)
        characters.add_pose(rig, self.name, characters.current_pose(rig, self.face), self.face)


class VIDEO_PUPPETRY_OT_add_pose_asset(_OnCharacter):
    bl_idname = "video_puppetry.add_pose_asset"
    bl_label = "Add from Pose Library"
    bl_description = "Add a pose asset from this file or from one of your asset libraries"
    bl_property = "choice"

    choice: EnumProperty(
        name="Pose",
        description="A pose asset",
        items=lambda _self, _context: _asset_items,
        options={"SKIP_SAVE"},
    )
    asset: StringProperty(name="Asset", description="The name of the pose's action", options={"SKIP_SAVE"})
    filepath: StringProperty(
        name="File", description="Its .blend, unless it is in this one", options={"SKIP_SAVE"}
    )
    face: _face_option()

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        _asset_items[:] = [
            (json.dumps([name, path]), f"{name}  ({Path(path).stem or 'this file'})", "")
            for name, path in pose_assets.pose_assets()
        ]
        if not _asset_items:
            self.report({"ERROR"}, "There are no pose assets. Make some with Pose > Create Pose Asset")
            return {"CANCELLED"}
        context.window_manager.invoke_search_popup(self)
        return {"INTERFACE"}

    def act(self, context: bpy.types.Context) -> None:
        if self.asset or not _asset_items:  # a script names the asset, and a person picks it from the menu
            name = self.asset
            path = self.filepath
        else:
            name, path = json.loads(self.choice)
        rig = _rig(context)
        values = pose_assets.read_asset(name, path, characters.idle_of(rig))
        characters.add_pose(rig, name, values, self.face)


class VIDEO_PUPPETRY_OT_add_shape_faces(_OnCharacter, EditsFilm):
    bl_idname = "video_puppetry.add_shape_faces"
    bl_label = "Add Shape Keys"
    bl_description = "Make a face of each shape key of the character's meshes"

    def act(self, context: bpy.types.Context) -> None:
        rig = _rig(context)
        shapes = {
            block.name: block.path_from_id("value")
            for key in pose_values.shape_keys_of(rig)
            for block in key.key_blocks[1:]
        }
        if not shapes:
            raise PuppetryError(f'No mesh of "{rig.name}" has shape keys')
        for name, data_path in shapes.items():
            if name not in rig.video_puppetry_character.faces:
                characters.add_pose(rig, name, {data_path: [1.0]}, is_face=True)


class VIDEO_PUPPETRY_OT_edit_pose(_OnCharacter):
    bl_idname = "video_puppetry.edit_pose"
    bl_label = "Pose"
    bl_description = "Work on the chosen pose"

    action: EnumProperty(
        name="Action",
        description="What to do",
        items=(
            ("SHOW", "Show", "Put the character in the chosen pose"),
            ("REPLACE", "Replace", "Make the chosen pose the character's present one"),
            ("REMOVE", "Remove", "Delete the chosen pose. Takes idle where they used it"),
        ),
    )
    face: _face_option()

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        return enum_description(properties, "action")

    def act(self, context: bpy.types.Context) -> None:
        rig = _rig(context)
        character = rig.video_puppetry_character
        if self.face:
            owner = character
            index_property = "active_face"
            poses = character.faces
        else:
            owner = character.bin
            index_property = "active_pose"
            poses = owner.poses if owner else ()
        if not poses or getattr(owner, index_property) >= len(poses):
            raise PuppetryError("Choose a pose first")
        index = getattr(owner, index_property)
        if self.action == "SHOW":
            idle = characters.idle_of(rig)
            values = idle | json.loads(poses[index].values)
            over_motion = base_motion.rebased(context.scene, rig, values, idle, onto_idle=False)
            pose_values.set_values(rig, over_motion)
            return
        if self.action == "REPLACE":
            poses[index].values = json.dumps(characters.current_pose(rig, self.face))
        else:
            remove_stored(poses, index)
            setattr(owner, index_property, max(index - 1, 0))
        if is_baked(rig):
            settings_changed(context.scene)


class VIDEO_PUPPETRY_OT_edit_weights(PuppetryOperator):
    bl_idname = "video_puppetry.edit_weights"
    bl_label = "Edit Weights"
    bl_description = (
        "Select the Empty whose curves are this character's weights. Edit them, and then press Bake"
    )

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        rig = _rig(context)
        empty = rig.video_puppetry_character.weights if rig else None
        if empty and empty.name in context.view_layer.objects:
            return ""
        return "Record this character first"

    def act(self, context: bpy.types.Context) -> None:
        armatures.enter_object_mode(context)
        armatures.select_only(context, _rig(context).video_puppetry_character.weights)


class VIDEO_PUPPETRY_OT_print_pads(SavesPage, _OnCharacter):
    bl_idname = "video_puppetry.print_pads"
    bl_label = "Save Map"
    bl_description = (
        "Save the pad map as a page to print. Lay it on the desk, and mark its corners under Source"
    )

    filepath: page_path("pad map.svg")

    def act(self, context: bpy.types.Context) -> None:
        pad_map = characters.pad_map_of(context.scene)
        if not pad_map.columns:
            raise PuppetryError("No character of the pads is in this scene")
        self.save(printing.svg_of(pad_map))


CLASSES = (
    VIDEO_PUPPETRY_OT_add_character,
    VIDEO_PUPPETRY_OT_edit_pads,
    VIDEO_PUPPETRY_OT_add_pose,
    VIDEO_PUPPETRY_OT_add_pose_asset,
    VIDEO_PUPPETRY_OT_add_shape_faces,
    VIDEO_PUPPETRY_OT_edit_pose,
    VIDEO_PUPPETRY_OT_edit_weights,
    VIDEO_PUPPETRY_OT_print_pads,
)
