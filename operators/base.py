"""What every operator shares: failing with one clear message, and saying why a button is grey."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ..video_puppetry.live.snapshot import now
from ..vision.records import PuppetryError

POSING = ("OBJECT", "POSE")


@contextmanager
def explained_failures() -> Iterator[None]:
    """Turn the failures that are the machine's doing into errors that the user is shown."""
    try:
        yield
    except ImportError as error:
        raise PuppetryError(
            f"A library did not load ({error}). Install the zip that is made for this system"
        ) from error
    except OSError as error:
        raise PuppetryError(
            f"{error.strerror}: {error.filename}" if error.filename else str(error)
        ) from error


class PuppetryOperator(bpy.types.Operator):
    bl_options = {"UNDO"}
    modes: tuple[str, ...] = ("OBJECT",)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        """Why it cannot run, if it cannot."""
        return ""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if now.activity is not None:
            reason = "Finish what is running first (Esc)"
        elif context.mode not in cls.modes:
            reason = "Switch to Object Mode first"
        else:
            reason = cls.obstacle(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def act(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            with explained_failures():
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


def shows(kind: str) -> object:
    """A `filter_KIND` property, which makes the file browser list files of that kind."""
    return bpy.props.BoolProperty(
        name=kind, description=f"List each {kind}", default=True, options={"HIDDEN", "SKIP_SAVE"}
    )
