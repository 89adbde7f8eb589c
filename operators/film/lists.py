"""Adding scenes, and moving and removing scenes, takes, sounds and effects."""

from typing import Any

import bpy
from bpy.props import EnumProperty

from ...common.errors import PuppetryError
from ...video_puppetry.blender.core import updates
from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.removal import remove_item
from .baking import EditsFilm

_NOUNS = ("scene", "take", "sound", "effect")


def _list_property() -> Any:
    items = [(noun.upper(), noun.title(), f"The chosen {noun}") for noun in _NOUNS]
    return EnumProperty(name="Item", description="Which list", items=items)


def _chosen(settings: Any, item: str) -> tuple[Any, int]:
    items = getattr(settings, f"{item.lower()}s")
    index = getattr(settings, f"active_{item.lower()}")
    if index >= len(items):
        raise PuppetryError(f"Choose a {item.lower()} first".replace("a effect", "an effect"))
    return items, index


class VIDEO_PUPPETRY_OT_add_scene(EditsFilm):
    bl_idname = "video_puppetry.add_scene"
    bl_label = "Add Scene"
    bl_description = "Add a scene to the end of the film. New takes and sounds go into the chosen scene"

    def act(self, context: bpy.types.Context) -> None:
        timeline.add_scene(context.scene)
        context.scene.video_puppetry.active_scene = len(context.scene.video_puppetry.scenes) - 1


class VIDEO_PUPPETRY_OT_move(EditsFilm):
    bl_idname = "video_puppetry.move"
    bl_label = "Move"
    bl_description = "Move the chosen item in its list"

    item: _list_property()
    direction: EnumProperty(
        name="Direction",
        description="Which way",
        items=(("UP", "Up", "Toward the top of the list"), ("DOWN", "Down", "Toward its end")),
    )

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        outcome = {
            "SCENE": "Its takes, sound and fixes go with it",
            "TAKE": "A take overrides those above it",
        }
        move = f"Move the chosen {properties.item.lower()} {properties.direction.lower()}"
        return f"{move}. {outcome[properties.item]}" if properties.item in outcome else move

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.video_puppetry
        items, index = _chosen(settings, self.item)
        beyond = range(index - 1, -1, -1) if self.direction == "UP" else range(index + 1, len(items))
        # The list of takes shows one scene's.
        target = next(
            (at for at in beyond if self.item != "TAKE" or items[at].scene_id == items[index].scene_id), index
        )
        items.move(index, target)
        setattr(settings, f"active_{self.item.lower()}", target)


class VIDEO_PUPPETRY_OT_remove(EditsFilm):
    bl_idname = "video_puppetry.remove"
    bl_label = "Remove"
    bl_description = "Delete the chosen item"

    item: _list_property()

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        along = {"SCENE": ", with its takes, sound and own effects", "TAKE": " and its footage"}
        return f"Delete the chosen {properties.item.lower()}{along.get(properties.item, '')}"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.item == "SCENE":
            return context.window_manager.invoke_confirm(
                self, event, title="Delete this scene with its takes, sound and own effects?"
            )
        return self.execute(context)

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.video_puppetry
        with updates.suspend_baking():
            remove_item(settings, self.item.lower(), _chosen(settings, self.item)[1])


CLASSES = (VIDEO_PUPPETRY_OT_add_scene, VIDEO_PUPPETRY_OT_move, VIDEO_PUPPETRY_OT_remove)
