"""Effects from the user's own Python files."""

import importlib.util
import sys
from pathlib import Path

import bpy
from bpy.props import StringProperty

from ...common.errors import PuppetryError
from ...common.files import write_whole
from ...common.names import readable
from ...video_puppetry.blender.core.folders import ADDON, user_folder
from ...video_puppetry.film.effect import EFFECTS
from ...video_puppetry.live.ui_state import ui_state
from ..base import ChoosesFile, file_type_filter
from ..film.baking import EditsFilm


def load_plug_in(path: Path) -> None:
    """Run a plug-in file, which registers its effects. Raise if it fails or holds none.

    It runs as a module of the add-on, so that `from .effects import ...` works under any name.
    """
    effects_before = dict(EFFECTS)
    module_name = f"{ADDON}.plug_in_{bpy.path.clean_name(path.stem)}"
    spec = importlib.util.spec_from_file_location(module_name, path)
    if spec is None or spec.loader is None or not path.is_file():
        raise PuppetryError(f"{path.name} is not a Python file")
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise PuppetryError(f"The plug-in {path} failed with {type(error).__name__}: {error}") from error
    if effects_before == EFFECTS:
        raise PuppetryError(f"{path.name} holds no effect")


def load_installed() -> None:
    """Load every plug-in in the user's folder. A failure shows in the sidebar, and the rest still load."""
    for path in sorted(user_folder("effects").glob("*.py")):
        try:
            load_plug_in(path)
        except PuppetryError as error:
            ui_state().problem = str(error)


class VIDEO_PUPPETRY_OT_install_effect(ChoosesFile, EditsFilm):
    bl_idname = "video_puppetry.install_effect"
    bl_label = "Install Plug-In"
    bl_description = (
        "Add the effects in a Python file to the menu. It is a program, so install only what you trust"
    )

    filepath: StringProperty(name="File", description="The plug-in", subtype="FILE_PATH")
    filter_python: file_type_filter("script")
    filter_folder: file_type_filter("folder")

    def act(self, _context: bpy.types.Context) -> None:
        path = Path(bpy.path.abspath(self.filepath))
        load_plug_in(path)
        folder = user_folder("effects")
        if path.parent != folder:
            write_whole(folder / path.name, path.read_bytes())
        self.report({"INFO"}, readable(f"{path.name} is installed in {folder}"))


CLASSES = (VIDEO_PUPPETRY_OT_install_effect,)
