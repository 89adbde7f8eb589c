"""Has the mouth shapes of a voice found as soon as it has a speaker, when a person is at work in a window."""

from typing import Any

import bpy

from ...live.runtime_state import StatePart, state_part
from ...live.ui_state import ui_state

_WAIT = 0.2  # seconds


class _Requests(StatePart):
    """The ids of the sounds that are waiting."""

    def __init__(self) -> None:
        self.sound_ids: set[str] = set()

    def close(self) -> None:
        if bpy.app.timers.is_registered(_start_when_idle):
            bpy.app.timers.unregister(_start_when_idle)


def request_cues(stored: Any) -> None:
    """Have a stored sound listened to when nothing else is running, unless it has cues or no speaker."""
    if bpy.app.background or stored.cues or not stored.character:
        return
    state_part(_Requests).sound_ids.add(stored.id)
    if not bpy.app.timers.is_registered(_start_when_idle):
        bpy.app.timers.register(_start_when_idle, first_interval=_WAIT)


def take_requests() -> set[str]:
    """Return the ids of the sounds that are waiting, and forget them."""
    requests = state_part(_Requests)
    sound_ids = requests.sound_ids
    requests.sound_ids = set()
    return sound_ids


def _start_when_idle() -> float | None:
    if ui_state().activity is not None:
        return _WAIT
    for window in bpy.context.window_manager.windows[:1]:
        with bpy.context.temp_override(window=window):
            if bpy.ops.video_puppetry.sync_lips.poll():
                bpy.ops.video_puppetry.sync_lips("INVOKE_DEFAULT", True, only_requested=True)
    return None
