"""Adding effects, installing plug-ins, and the trigger cards."""

import importlib.util
import shutil
import sys
from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty

from ..video_puppetry.live.snapshot import now
from ..video_puppetry.outputs import check_writable
from ..video_puppetry.scene import cast, changes, viewport
from ..video_puppetry.scene.effect_settings import controls_for, values_of
from ..video_puppetry.theater.effect import EFFECTS, label_of
from ..vision.records import PuppetryError
from .baking import EditsFilm
from .base import ChoosesFile, PuppetryOperator, shows
from .journals import ADDON, user_folder

# The card that an effect's field starts with, if that card is in the cast.
_CARDS = {
    "sun": "Sun Card",
    "cloud": "Cloud Card",
    "one_hand": "Left Hand Card",
    "other_hand": "Right Hand Card",
}


def load_plug_in(path: Path) -> None:
    """It runs as a module of the add-on, so that `from .effects import ...` works under any name."""
    before = dict(EFFECTS)
    spec = importlib.util.spec_from_file_location(f"{ADDON}.plug_in_{bpy.path.clean_name(path.stem)}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise PuppetryError(f"{path.name} is not a Python file")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise PuppetryError(f"The plug-in {path} failed with {type(error).__name__}: {error}") from error
    if before == EFFECTS:
        raise PuppetryError(f"{path.name} holds no effect")


def load_installed() -> None:
    for path in sorted(user_folder("effects").glob("*.py")):
        try:
            load_plug_in(path)
        except PuppetryError as error:
            now.problem = str(error)


class VIDEO_PUPPETRY_OT_add_effect(EditsFilm):
    bl_idname = "video_puppetry.add_effect"
    bl_label = "Add Effect"
    bl_description = "Add an effect to the film"

    kind: StringProperty(name="Kind", description="The name of the effect's class")

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        return (EFFECTS[properties.kind].__doc__ or "") if properties.kind in EFFECTS else ""

    def act(self, context: bpy.types.Context) -> None:
        if self.kind not in EFFECTS:
            raise PuppetryError(f"There is no effect {self.kind}. Choose from {', '.join(EFFECTS)}")
        settings = context.scene.video_puppetry
        by_name = {obj.name: obj for obj in cast.puppets_of(context.scene).values()}
        with changes.held():
            stored = settings.effects.add()
            stored.id, stored.kind, stored.name = cast.new_id(), self.kind, label_of(self.kind)
            for name, _ in controls_for(stored):
                if card := by_name.get(_CARDS.get(name, "")):
                    setattr(values_of(stored), name, card)
        settings.active_effect = len(settings.effects) - 1


class VIDEO_PUPPETRY_OT_install_effect(ChoosesFile, EditsFilm):
    bl_idname = "video_puppetry.install_effect"
    bl_label = "Install Plug-In"
    bl_description = (
        "Add the effects in a Python file to the menu. It is a program, so install only what you trust"
    )

    filepath: StringProperty(name="File", description="The plug-in", subtype="FILE_PATH")
    filter_python: shows("script")
    filter_folder: shows("folder")

    def act(self, _context: bpy.types.Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        load_plug_in(path)
        if path.parent != (folder := user_folder("effects")):
            shutil.copy(path, folder)
        self.report({"INFO"}, f"{path.name} is installed in {folder}")


class VIDEO_PUPPETRY_OT_add_cards(ChoosesFile, PuppetryOperator):
    bl_idname = "video_puppetry.add_cards"
    bl_label = "Get Trigger Cards"
    bl_description = (
        "Save a page of cards to print and cut out (sun, cloud, hands and stars), and add them to the cast"
    )

    filepath: StringProperty(
        name="File", description="Where to save the page", subtype="FILE_PATH", default="Trigger Cards.png"
    )
    check_existing: bpy.props.BoolProperty(
        name="Check Existing", description="Warn before overwriting", default=True, options={"HIDDEN"}
    )

    def act(self, context: bpy.types.Context) -> None:
        from ..vision.builder.build import build
        from ..vision.images import write_image
        from ..vision.sample import cards
        from .cutouts import add_cutout

        path = Path(bpy.path.ensure_ext(bpy.path.abspath(self.filepath), ".png")).absolute()
        check_writable(path)
        drawings, present = cards.drawings(), {obj.name for obj in cast.puppets_of(context.scene).values()}
        write_image(path, cards.page(drawings))
        with changes.held():
            for name in (name for name in drawings if name not in present):
                puppet = add_cutout(context.scene, name, build(drawings[name])).video_puppetry
                puppet.role = "ACTOR" if name in ("Sun Card", "Cloud Card") else "HIDDEN"
        changes.changed(context.scene.video_puppetry)
        viewport.reveal_puppets(context.screen)
        self.report({"INFO"}, f"Print {path} to fit the page, and cut the cards out")


CLASSES = (VIDEO_PUPPETRY_OT_add_effect, VIDEO_PUPPETRY_OT_install_effect, VIDEO_PUPPETRY_OT_add_cards)
