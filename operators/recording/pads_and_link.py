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

_USUAL_SIZE = 1280, 720  # of the frame that guests' paper is recorded in, with no camera here


class PadsAndLink:
    """It keeps no Blender data. Its own weights and its guests' go into a take each."""

    def __init__(self, scene: bpy.types.Scene, stack: ExitStack, has_pads: bool) -> None:
        link = scene.video_puppetry_link
        self._stack = stack
        rigs = characters.characters_of(scene)
        puppets = cast.puppets_of(scene)
        self._names = {key: obj.name for key, obj in (rigs | puppets).items()}
        self._shows_characters = bool(rigs) and (has_pads or link.listens)
        self._preview: CharacterPreview | None = None
        self._journals: dict[bool, tuple[str, JournalWriter]] = {}  # by whether it is the guests'
        self._exchange = None
        self._delay = link.delay
        self._began = time.perf_counter()
        if link.listens or link.sends:
            passphrase = bpy.context.window_manager.video_puppetry_passphrase
            options = LinkOptions(
                link.listens,
                link.port,
                link.is_open,
                link.peers * link.sends,
                passphrase,
                link.delay,
                bpy.app.online_access,
            )
            shared = {
                key: SharedCharacter(rig.name, sorted(pose.weight for pose in characters.poses_of(rig)))
                for key, rig in rigs.items()
            }
            self._exchange = stack.enter_context(Exchange(options, shared, puppets))

    @property
    def take_ids(self) -> list[str]:
        return [take_id for take_id, _ in self._journals.values()]

    @property
    def lines(self) -> list[str]:
        return self._exchange.lines if self._exchange else []

    def cue(self, scene: bpy.types.Scene, plan: Plan) -> None:
        """Call it after each bake."""
        self._plan = plan
        self._preview = (
            CharacterPreview(scene, timeline.span_of(scene, plan.scene)) if self._shows_characters else None
        )

    def playing(self, scene: bpy.types.Scene) -> dict[str, Weights]:
        return self._preview.playing(scene.frame_current) if self._preview else {}

    def step(self, scene: bpy.types.Scene, status: Status, own: Mapping[str, Weights]) -> Status:
        """Returns the status with the guests' paper puppets added."""
        if status.phase == Phase.STARTING:
            return status
        size = status.size if status.size[0] else _USUAL_SIZE
        guests = TrackedFrame(0, {})
        if self._exchange:
            self._exchange.send(TrackedFrame(0, status.poses, dict(own)), size)
            guests = self._exchange.receive(size)
        # What is performed here wins.
        paper = {puppet: pose for puppet, pose in guests.poses.items() if puppet not in status.poses}
        if status.phase == Phase.RECORDING:
            self._record(True, TrackedFrame(status.time, paper, guests.weights), size)
            self._record(False, TrackedFrame(status.time, {}, dict(own)), size)
        if self._preview:
            live = {
                key: laid_over(guests.weights.get(key, {}), own.get(key, {}))
                for key in (*guests.weights, *own)
            }
            seconds = scene.frame_current / rate_of(scene)
            seconds += (time.perf_counter() - self._began) * (status.phase == Phase.REHEARSING)
            self._preview.show(scene, scene.frame_current, seconds, live)
        return replace(status, size=size, poses=status.poses | paper)

    def _record(self, is_guests: bool, sample: TrackedFrame, size: Size) -> None:
        if is_guests not in self._journals:
            if not (sample.poses or sample.weights):
                return
            take_id = new_id()
            plan = replace(self._plan, latency=self._delay * is_guests, speaker="")
            names = {key: name for key, name in self._names.items() if is_guests or key not in plan.channels}
            writer = self._stack.enter_context(
                JournalWriter(journals.journal_path(take_id), size, names, plan)
            )
            self._journals[is_guests] = take_id, writer
            if sample.time > 0:  # it has joined late, and had no part until now
                writer.add(TrackedFrame(max(sample.time - 0.02, 0), {}))
        self._journals[is_guests][1].add(sample)
