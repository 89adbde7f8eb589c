"""Rendering the film. Blender writes straight to the file, so an earlier film waits aside meanwhile."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

import bpy

from ...common import mp4
from ...common.errors import PuppetryError
from ..live.runtime_state import StatePart, state_part
from ..live.ui_state import ui_state
from . import baking
from .core import viewport
from .core.ids import new_id
from .film import mp4_settings

_POLL_INTERVAL = 0.3  # seconds between looks at a modal render


class _RenderTimer(StatePart):
    """The timer that waits for a modal render. It outlasts the file, to put an earlier film back."""

    callback: Callable[[], float | None] | None = None

    def for_next_file(self) -> Self:
        return self

    def close(self) -> None:
        """Stop waiting. A render that is still going leaves both films."""
        if self.callback and bpy.app.timers.is_registered(self.callback):
            bpy.app.timers.unregister(self.callback)


def is_rendering() -> bool:
    """Return whether a modal render of the film has yet to end."""
    return state_part(_RenderTimer).callback is not None


class _Render:
    """One render to an MP4. It sets an earlier film aside, and puts that back if the render fails."""

    def __init__(self, path: Path, final_path: Path, frames: int) -> None:
        self._path = path  # that Blender writes to
        self._final_path = final_path
        self._frames_left = frames
        self._earlier = path.with_name(f"{path.stem[:100]} before {new_id()[:4]}.mp4")
        if path.is_file():
            path.rename(self._earlier)
        # Counted, since Blender calls a render complete even if a change of frame has cut it short.
        bpy.app.handlers.render_write.append(self._count_frame)

    def _count_frame(self, *_: object) -> None:
        self._frames_left -= 1

    def end(self) -> str:
        """Keep the new film or put the earlier one back. Return what went wrong, or "" if nothing did."""
        if self._count_frame in bpy.app.handlers.render_write:  # loading a file drops it
            bpy.app.handlers.render_write.remove(self._count_frame)
        is_whole = mp4.is_whole(self._path)
        if self._frames_left == 0 and is_whole:
            self._path.replace(self._final_path)
            self._earlier.unlink(missing_ok=True)
            return ""
        cause = (
            "The render was stopped"
            if is_whole
            else f"{self._final_path.name} could not be written, as on a full disk"
        )
        if self._earlier.exists():
            self._earlier.replace(self._path)
            return f"{cause}. The earlier film is kept"
        if not is_whole:
            self._path.unlink(missing_ok=True)
        return cause

    def watch(self) -> float | None:
        """End the render once Blender has stopped. As a timer, return the seconds until the next look."""
        if bpy.app.is_job_running("RENDER"):
            return _POLL_INTERVAL
        state_part(_RenderTimer).callback = None
        ui_state().problem = self.end()
        viewport.redraw()
        return None


def render_film(scene: bpy.types.Scene, path: Path, modal: bool) -> None:
    """Bake the film if need be, and render it to an MP4.

    A modal render goes on after this returns: Blender shows its own progress, and Esc cancels.
    """
    mp4_settings.make_sides_even(scene.render)
    baking.bake_for_render(scene)
    # Blender would read a # in the name as a frame number.
    written = path.with_name(path.name.replace("#", new_id()[:4]))
    mp4_settings.set_mp4_output(scene, written)
    frames = range(scene.frame_start, scene.frame_end + 1, scene.frame_step)
    render = _Render(written, path, len(frames))
    try:
        bpy.ops.render.render("INVOKE_DEFAULT" if modal else "EXEC_DEFAULT", animation=True, scene=scene.name)
    except RuntimeError as error:
        raise PuppetryError(f"The render failed ({str(error).strip()}). {render.end()}") from error
    except KeyboardInterrupt:
        render.end()
        raise
    if modal:
        timer = state_part(_RenderTimer)
        timer.callback = render.watch
        bpy.app.timers.register(timer.callback, first_interval=_POLL_INTERVAL, persistent=True)
    elif fault := render.end():
        raise PuppetryError(fault)
