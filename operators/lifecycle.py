"""What must happen when a file is loaded or saved, a step is undone, or the add-on is disabled."""

import bpy
from bpy.app.handlers import persistent

from ..video_puppetry.blender import journals
from ..video_puppetry.blender.core import live_override
from ..video_puppetry.blender.core.versions import stamp_file
from ..video_puppetry.blender.mocap import warp_strips
from ..video_puppetry.live.ui_state import ui_state
from .activity import Activity
from .film import rendering
from .puppets import matte
from .search import library, results


@persistent
def _end_activity(*_: object) -> None:
    if Activity.running is not None:
        Activity.running.end()
    ui_state.problem = ""
    results.forget_results()
    journals.removed.clear()  # the file that was saved may still hold them


@persistent
def _end_work_that_holds_data(*_: object) -> None:
    if Activity.running is not None and Activity.running.view.exclusive:
        Activity.running.end()


@persistent
def _stamp_formats(*_: object) -> None:
    stamp_file()


@persistent
def _put_puppets_back(*_: object) -> None:
    """A performance that is still going takes them over again at its next step."""
    live_override.restore_all()


@persistent
def _close_paint_editor(*_: object) -> None:
    matte.after_undo()


@persistent
def _look_in_user_folder(*_: object) -> None:
    if Activity.running is None:
        journals.find_unsaved()
    library.look_for_cmu()


@persistent
def _drop_saved_journals(*_: object) -> None:
    journals.tidy_after_save()


@persistent
def _spread_warp(*_: object) -> None:
    layer = getattr(bpy.context, "view_layer", None)
    if layer and (obj := layer.objects.active) and obj.video_puppetry_mocap.original:
        warp_strips.spread_edits(obj)


_HANDLERS = (
    ("depsgraph_update_post", _spread_warp),
    ("load_pre", _end_activity),
    ("load_post", _put_puppets_back),
    ("load_post", _look_in_user_folder),
    ("save_pre", _put_puppets_back),
    ("save_pre", _stamp_formats),
    ("save_post", _drop_saved_journals),
    ("undo_pre", _end_work_that_holds_data),
    ("redo_pre", _end_work_that_holds_data),
    ("undo_post", _put_puppets_back),
    ("undo_post", _close_paint_editor),
    ("redo_post", _put_puppets_back),
)


def register() -> None:
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)
    bpy.app.timers.register(_look_in_user_folder)  # Blender's data is out of reach during registration


def unregister() -> None:
    _end_activity()
    rendering.stop_watching()
    if bpy.app.timers.is_registered(_look_in_user_folder):
        bpy.app.timers.unregister(_look_in_user_folder)
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
