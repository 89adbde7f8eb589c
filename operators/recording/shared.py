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
from ...video_puppetry.blender.journals import discard_if_empty, keep_takes
from ...video_puppetry.live.messages import Phase, Status
from ...video_puppetry.live.ui_state import ActivityView, Request
from ...vision.records import TrackState
from .pads_and_link import PadsAndLink
from .source import no_source_reason


def no_cast_reason(context: bpy.types.Context) -> str:
    puppets = context.scene.video_puppetry.cast
    return no_source_reason(context) if puppets and puppets.objects else "Add a puppet to the cast first"


class Recording:
    """What a live performance has open. It holds no Blender data, since undo may free that."""

    def __init__(self) -> None:
        self.take_id = new_id()  # of what the worker records
        self.stack = ExitStack()  # closed before the takes are keyed
        self._pads_and_link: PadsAndLink | None = None

    @property
    def take_ids(self) -> list[str]:
        """The ids of every take that may have been journalled."""
        return [self.take_id, *(self._pads_and_link.take_ids if self._pads_and_link else ())]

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
    frame = activity.scene.frame_current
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
        activity.scene.frame_current = frame
        keep_takes(activity, opened.take_ids, fault)
    finally:
        discard_if_empty(opened.take_id)


def recording_view(
    status: Status, names: dict[str, str], picture: Array | None, ordered: bool, has_voice: bool
) -> ActivityView:
    if status.phase == Phase.STARTING:
        return ActivityView("Opening the source...")
    is_recording = status.phase == Phase.RECORDING
    clock = f" {status.time:.1f} s" if is_recording else ""
    return ActivityView(
        f"{status.phase.value}{clock}" + (f"\nTracking at {status.rate:.0f} fps" if names else ""),
        "Esc: stop" if ordered else "Space: record    Esc: stop",
        {Request.STOP: "Stop"} if ordered else {Request.RECORD: "Record", Request.STOP: "Stop"},
        picture=picture,
        puppets={
            name: status.poses[p].state if p in status.poses else TrackState.ABSENT
            for p, name in names.items()
        },
        recording=is_recording,
        voice=status.voice if has_voice else None,
        banner=str(math.ceil(-status.time)) if status.phase == Phase.COUNTDOWN else "",
    )
