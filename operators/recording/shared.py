"""What every way of recording a take shares."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy

from ...common.arrays import Array
from ...common.errors import PuppetryError
from ...video_puppetry.blender.core import live_override
from ...video_puppetry.blender.core.activity import Activity
from ...video_puppetry.blender.core.ids import new_id
from ...video_puppetry.blender.core.linked_data import locked_reason
from ...video_puppetry.blender.core.warning import warn
from ...video_puppetry.blender.journals import discard_if_empty, keep_takes
from ...video_puppetry.blender.puppets import cast
from ...video_puppetry.live.messages import Phase, Status
from ...video_puppetry.live.ui_state import ActivityView, Request
from ...vision.records import TrackState
from .pads_and_link import PadsAndLink
from .source import no_source_reason


def no_cast_reason(context: bpy.types.Context) -> str:
    """Return why paper cannot be tracked, for want of a puppet or a source, or an empty string if it can."""
    puppets = context.scene.video_puppetry.cast
    if not (puppets and puppets.objects):
        linked = (obj for obj in context.scene.objects if obj.library and cast.is_puppet(obj))
        return next(map(locked_reason, linked), "Add a puppet to the cast first")
    return no_source_reason(context)


class Recording:
    """What a live performance has open. It holds no Blender data, since undo may free that."""

    def __init__(self) -> None:
        self.take_id = new_id()  # of what the worker records
        self.stack = ExitStack()  # closed before the takes are keyed
        self.warning = ""  # the worker's latest during the take, or else at the end of the rehearsal
        self._pads_and_link: PadsAndLink | None = None

    @property
    def take_ids(self) -> list[str]:
        """The ids of every take that may have been journalled."""
        if self._pads_and_link is None:
            return [self.take_id]
        return [self.take_id, *self._pads_and_link.take_ids]

    def note(self, status: Status) -> None:
        """Keep a status's warning for the end. One from during the take stays even if its cause passes."""
        if status.phase == Phase.RECORDING:
            self.warning = status.warning or self.warning
        elif status.phase != Phase.STARTING:
            self.warning = status.warning

    def open_pads_and_link(self, scene: bpy.types.Scene, has_pads: bool) -> PadsAndLink:
        """Let the characters and the link's guests join in."""
        self._pads_and_link = PadsAndLink(scene, self.stack, has_pads)
        return self._pads_and_link


@contextmanager
def recording(activity: Activity) -> Iterator[Recording]:
    """Hold a live performance. Afterwards the scene is put back, and the takes are keyed even after an error.

    If the activity is ended from outside, as by loading a file, the takes stay on disk to be recovered.
    """
    if bpy.context.screen and bpy.context.screen.is_animation_playing:
        bpy.ops.screen.animation_cancel(restore_frame=False)
    frame_before = activity.scene.frame_current
    opened = Recording()
    fault = None
    try:
        try:
            with opened.stack:
                yield opened
        except PuppetryError as error:
            fault = error
        finally:
            live_override.restore_all()
        activity.scene.frame_current = frame_before
        warn(activity, opened.warning)
        keep_takes(activity, opened.take_ids, fault)
    finally:
        discard_if_empty(opened.take_id)


def recording_view(
    status: Status, names: dict[str, str], picture: Array | None, is_ordered: bool, has_voice: bool
) -> ActivityView:
    """Return what the viewport and the sidebar show of a performance.

    `names` are the armed puppets', by id. `is_ordered` is whether recording has been asked for.
    """
    if status.phase == Phase.STARTING:
        return ActivityView(status.warning or "Opening the source...")
    is_recording = status.phase == Phase.RECORDING
    title = status.phase.value
    if is_recording:
        title += f" {status.time:.1f} s"
    if names:
        title += f"\nTracking at {status.rate:.0f} fps"
    if status.warning:
        title += f"\n{status.warning}"
    if is_ordered:
        hint = "Esc: stop"
        offers = {Request.STOP: "Stop"}
    else:
        hint = "Space: record    Esc: stop"
        offers = {Request.RECORD: "Record", Request.STOP: "Stop"}
    states = {
        name: status.poses[puppet_id].state if puppet_id in status.poses else TrackState.ABSENT
        for puppet_id, name in names.items()
    }
    return ActivityView(
        title,
        hint,
        offers,
        picture=picture,
        puppets=states,
        recording=is_recording,
        voice=status.voice if has_voice else None,
        banner=str(math.ceil(-status.time)) if status.phase == Phase.COUNTDOWN else "",
    )
