"""What joins a performance in Blender's own process: the pose pads' characters, and the link's guests."""

import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace

import bpy

from ...common.arrays import Size
from ...video_puppetry.blender import journals
from ...video_puppetry.blender.core.frame_rate import rate_of
from ...video_puppetry.blender.core.ids import new_id
from ...video_puppetry.blender.film import timeline
from ...video_puppetry.blender.pads import characters
from ...video_puppetry.blender.pads.live_preview import CharacterPreview
from ...video_puppetry.blender.puppets import cast
from ...video_puppetry.link.exchange import Exchange, SharedCharacter
from ...video_puppetry.link.options import LinkOptions
from ...video_puppetry.live.messages import Phase, Status
from ...video_puppetry.pads.weights import Weights, laid_over
from ...video_puppetry.takes.journal import JournalWriter
from ...video_puppetry.takes.plan import Plan
from ...vision.records import TrackedFrame

_USUAL_SIZE = 1280, 720  # pixels of the frame that guests' paper is recorded in, with no camera here
_LEAD_IN = 0.02  # seconds by which an empty frame precedes the first of a take that starts late


class PadsAndLink:
    """Exchanges a performance with the link's guests, shows the characters, and journals both.

    The local weights go into one take, and all that the guests send into another. What it opens is closed
    with the stack. It holds no Blender data, since undo may free that.
    """

    def __init__(self, scene: bpy.types.Scene, stack: ExitStack, has_pads: bool) -> None:
        link = scene.video_puppetry_link
        self._stack = stack
        rigs = characters.characters_of(scene)
        puppets = cast.puppets_of(scene)
        self._names = {performer_id: obj.name for performer_id, obj in (rigs | puppets).items()}
        self._shows_characters = bool(rigs) and (has_pads or link.listens)
        self._preview: CharacterPreview | None = None
        # A take's id and its writer, by whether it is the guests'.
        self._journals: dict[bool, tuple[str, JournalWriter]] = {}
        self._exchange = None
        self._delay = link.delay  # seconds
        self._began = time.perf_counter()
        if link.listens or link.sends:
            options = LinkOptions(
                listens=link.listens,
                port=link.port,
                is_open=link.is_open,
                peers=link.peers if link.sends else "",
                passphrase=bpy.context.window_manager.video_puppetry_passphrase,
                delay=link.delay,
                is_online=bpy.app.online_access,
            )
            shared = {}
            for character_id, rig in rigs.items():
                weight_names = sorted(pose.weight for pose in characters.poses_of(rig))
                shared[character_id] = SharedCharacter(rig.name, weight_names)
            self._exchange = stack.enter_context(Exchange(options, shared, puppets))

    @property
    def take_ids(self) -> list[str]:
        """The ids of the takes that it has begun to journal."""
        return [take_id for take_id, _ in self._journals.values()]

    @property
    def lines(self) -> list[str]:
        """What the viewport says about the link."""
        return self._exchange.lines if self._exchange else []

    def cue(self, scene: bpy.types.Scene, plan: Plan) -> None:
        """Take up a plan, and read the characters' earlier takes anew. Call it after each bake."""
        self._plan = plan
        if self._shows_characters:
            self._preview = CharacterPreview(scene, timeline.span_of(scene, plan.scene))

    def playing(self, scene: bpy.types.Scene) -> dict[str, Weights]:
        """Return the earlier takes' weights on the current frame, by character id."""
        return self._preview.playing(scene.frame_current) if self._preview else {}

    def step(self, scene: bpy.types.Scene, status: Status, local_weights: Mapping[str, Weights]) -> Status:
        """Send, receive, record and show one tick. Return the status with the guests' paper puppets added."""
        if status.phase == Phase.STARTING:
            return status
        size = status.size if status.size[0] else _USUAL_SIZE
        guests = TrackedFrame(0, {})
        if self._exchange:
            self._exchange.send(TrackedFrame(0, status.poses, dict(local_weights)), size)
            guests = self._exchange.receive(size)
        # What is performed here wins.
        guest_poses = {
            puppet_id: pose for puppet_id, pose in guests.poses.items() if puppet_id not in status.poses
        }
        if status.phase == Phase.RECORDING:
            self._record(TrackedFrame(status.time, guest_poses, guests.weights), size, is_guests=True)
            self._record(TrackedFrame(status.time, {}, dict(local_weights)), size, is_guests=False)
        if self._preview:
            live_weights = {
                character_id: laid_over(
                    guests.weights.get(character_id, {}), local_weights.get(character_id, {})
                )
                for character_id in (*guests.weights, *local_weights)
            }
            seconds = scene.frame_current / rate_of(scene)
            if status.phase == Phase.REHEARSING:  # the frame stands still, but blinks and noise run on
                seconds += time.perf_counter() - self._began
            self._preview.show(scene, scene.frame_current, seconds, live_weights)
        return replace(status, size=size, poses=status.poses | guest_poses)

    def _record(self, frame: TrackedFrame, size: Size, is_guests: bool) -> None:
        """Add a frame to the guests' journal or the local one. A journal starts at its first motion."""
        if is_guests not in self._journals:
            if not (frame.poses or frame.weights):
                return
            self._start_journal(frame.time, size, is_guests)
        _, writer = self._journals[is_guests]
        writer.add(frame)

    def _start_journal(self, start: float, size: Size, is_guests: bool) -> None:
        """Open the journal of a new take, whose first motion comes `start` seconds into the recording."""
        take_id = new_id()
        latency = self._delay if is_guests else 0.0
        plan = replace(self._plan, latency=latency, speaker="", is_by_mouse=False, keys={})
        names = {
            performer_id: name
            for performer_id, name in self._names.items()
            if is_guests or performer_id not in plan.channels
        }
        writer = self._stack.enter_context(JournalWriter(journals.journal_path(take_id), size, names, plan))
        self._journals[is_guests] = take_id, writer
        if start > 0:  # it has joined late, and had no part before
            writer.add(TrackedFrame(max(start - _LEAD_IN, 0), {}))
