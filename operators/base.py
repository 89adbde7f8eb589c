"""What every operator shares: failing with one clear message, and saying why a button is grey."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ..common.errors import PuppetryError, explained_failures
from ..common.files import write_whole
from ..video_puppetry.blender.core.versions import unreadable_reason
from ..video_puppetry.live.ui_state import ui_state

BUSY = "Finish what is running first (Esc)"

_log = logging.getLogger(__name__)


@contextmanager
def logged(operator: str) -> Iterator[None]:
    """Log that an operator runs, and any failure with its traceback."""
    _log.info("Running %s", operator)
    try:
        yield
    except Exception:
        _log.warning("%s failed", operator, exc_info=True)
        raise


class PuppetryOperator(bpy.types.Operator):
    bl_options = {"UNDO"}
    needs_window = False
    is_grey_when_busy = True

    @classmethod
    def disabled_reason(cls, context: bpy.types.Context) -> str:
        """Why it cannot run, if it cannot."""
        return ""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if ui_state().activity is not None and cls.is_grey_when_busy:
            reason = BUSY
        elif bpy.app.is_job_running("RENDER"):  # a change of frame or keys would go into the film
            reason = "Wait for the render, or stop it with Esc"
        elif context.mode not in ("OBJECT", "POSE"):
            reason = "Switch to Object Mode or Pose Mode first"
        elif cls.needs_window and bpy.app.background:
            reason = "This needs a window"
        else:
            reason = unreadable_reason(context) or cls.disabled_reason(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    @property
    def is_in_window(self) -> bool:
        """A person pressed it, and has keys to stop it with."""
        return bool(self.options.is_invoke and not bpy.app.background)

    def act(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            with logged(self.bl_idname), explained_failures():
                self.act(context)
        except PuppetryError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class ChoosesFile:
    """For operators that open the file browser first."""

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class SavesFile(ChoosesFile):
    suffix = ""
    check_existing: bpy.props.BoolProperty(
        name="Check Existing", description="Warn before overwriting", default=True, options={"HIDDEN"}
    )

    def check(self, _context: bpy.types.Context) -> bool:
        before: str = self.filepath
        self.filepath: str = bpy.path.ensure_ext(before, self.suffix)
        return before != self.filepath

    @property
    def target(self) -> Path:
        if not bpy.path.basename(self.filepath):
            raise PuppetryError("Give the file a name")
        path = bpy.path.ensure_ext(bpy.path.abspath(self.filepath), self.suffix)
        return Path(path[: -len(self.suffix)] + self.suffix).absolute()  # Blender writes no .MP4


class SavesPage(SavesFile, PuppetryOperator):
    bl_options = set()
    suffix = ".svg"

    def save(self, svg: str) -> None:
        write_whole(path := self.target, svg.encode())
        self.report({"INFO"}, f"Saved {path}")


def page_path(default: str) -> object:
    """The `filepath` property of a page."""
    return bpy.props.StringProperty(
        name="File", description="An SVG, which a browser can print", subtype="FILE_PATH", default=default
    )


class ChoosesFiles(ChoosesFile):
    directory: bpy.props.StringProperty(name="Folder", description="Where the files are", subtype="DIR_PATH")
    files: bpy.props.CollectionProperty(
        type=bpy.types.OperatorFileListElement,
        name="Files",
        description="Those chosen",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @property
    def paths(self) -> list[Path]:
        return [Path(bpy.path.abspath(self.directory), file.name) for file in self.files if file.name]


def enum_description(properties: Any, name: str) -> str:
    """The description of an enum's chosen item, for an operator that has a button for each."""
    return str(properties.bl_rna.properties[name].enum_items[getattr(properties, name)].description)


def glob_filter(patterns: str) -> object:
    """A `filter_glob` property."""
    return bpy.props.StringProperty(
        name="Filter", description="What to list", default=patterns, options={"HIDDEN"}
    )


def file_type_filter(kind: str) -> object:
    """A `filter_KIND` property, which makes the file browser list files of that kind."""
    return bpy.props.BoolProperty(
        name=kind, description=f"List each {kind}", default=True, options={"HIDDEN", "SKIP_SAVE"}
    )


def no_armature_reason(context: bpy.types.Context) -> str:
    return "" if context.object and context.object.type == "ARMATURE" else "Select an armature first"
