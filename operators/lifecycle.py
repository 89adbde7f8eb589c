"""What must happen when a file is loaded or saved, a step is undone, or the add-on is disabled."""

import bpy
from bpy.app.handlers import persistent

from ..video_puppetry.blender import journals
from ..video_puppetry.blender.core import live_override
from ..video_puppetry.blender.core.activity import Activity
from ..video_puppetry.blender.core.versions import stamp_file
from ..video_puppetry.blender.mocap import warp_strips
from ..video_puppetry.blender.search import searching
from ..video_puppetry.blender.search.libraries import look_for_cmu
from ..video_puppetry.live.runtime_state import clear_state, replace_state
from .puppets import matte


def _end_activity() -> None:
    """End the running activity, and stop the timer that keeps the search's results live."""
    if Activity.running is not None:
        Activity.running.end()
    searching.stop_following()


@persistent
def _leave_file(*_: object) -> None:
    """End what is running, and forget the unsaved state of the file that is being closed."""
    _end_activity()
    replace_state()


@persistent
def _end_work_that_holds_data(*_: object) -> None:
    """End an exclusive activity, which may hold Blender data that an undo or a redo would free."""
    if Activity.running is not None and Activity.running.view.exclusive:
        Activity.running.end()


@persistent
def _stamp_formats(*_: object) -> None:
    """Note in the file which version of the stored formats it is saved with."""
    stamp_file()


@persistent
def _restore_live_objects(*_: object) -> None:
    """Put back the objects that a performance moved. If it is still going, its next step moves them again."""
    live_override.restore_all()


@persistent
def _close_paint_editor(*_: object) -> None:
    matte.close_editors_after_undo()


@persistent
def _look_in_user_folder(*_: object) -> None:
    """Look for unsaved takes to recover, and for the CMU library."""
    if Activity.running is None:
        journals.find_unsaved()
    look_for_cmu()


@persistent
def _drop_saved_journals(*_: object) -> None:
    journals.tidy_after_save()


@persistent
def _spread_warp(*_: object) -> None:
    """Copy edits of the active object's time warp to the strips that share it."""
    view_layer = getattr(bpy.context, "view_layer", None)
    obj = view_layer.objects.active if view_layer else None
    if obj and obj.video_puppetry_mocap.original:
        warp_strips.spread_edits(obj)


_HANDLERS = (
    ("depsgraph_update_post", _spread_warp),
    ("load_pre", _leave_file),
    ("load_post", _restore_live_objects),
    ("load_post", _look_in_user_folder),
    ("save_pre", _restore_live_objects),
    ("save_pre", _stamp_formats),
    ("save_post", _drop_saved_journals),
    ("undo_pre", _end_work_that_holds_data),
    ("redo_pre", _end_work_that_holds_data),
    ("undo_post", _restore_live_objects),
    ("undo_post", _close_paint_editor),
    ("redo_post", _restore_live_objects),
)


def register() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)
    bpy.app.timers.register(_look_in_user_folder)  # Blender's data is out of reach during registration


def unregister() -> None:
    _end_activity()
    clear_state()
    if bpy.app.timers.is_registered(_look_in_user_folder):
        bpy.app.timers.unregister(_look_in_user_folder)
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
