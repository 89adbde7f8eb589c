"""The film's scenes, and where they lie on Blender's timeline."""

import itertools
import json
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy

from ....common.errors import PuppetryError
from ...takes.plan import Plan
from ..core.frame_rate import rate_of
from ..core.ids import new_id
from ..core.updates import suspend_baking
from ..puppets.cast import puppets_of

EMPTY_SCENE = 2.0  # seconds


class Span(NamedTuple):
    id: str
    name: str
    first: int
    frames: int
    pace: float  # frames for each of the scene's own seconds


def unused_name(items: Any, stem: str) -> str:
    return next(f"{stem} {n}" for n in itertools.count(len(items) + 1) if f"{stem} {n}" not in items)


def add_scene(scene: bpy.types.Scene) -> Any:
    settings = scene.video_puppetry
    name = unused_name(settings.scenes, "Scene")
    with suspend_baking():
        if not settings.scenes:
            settings.first_frame = scene.frame_start
        stored = settings.scenes.add()
        stored.name = name
        stored.id = new_id()
    return stored


def find_scene(scene: bpy.types.Scene, scene_id: str = "") -> Any:
    """The one with that id, or else the chosen one. There is always one."""
    settings = scene.video_puppetry
    if not settings.scenes:
        return add_scene(scene)
    chosen = settings.scenes[min(settings.active_scene, len(settings.scenes) - 1)]
    return next((stored for stored in settings.scenes if stored.id == scene_id), chosen)


def take_range(take: Any) -> tuple[float, float]:
    """In its scene's own seconds."""
    return take.start + take.trim_start, take.start + (
        take.seconds - take.latency
    ) * take.speed - take.trim_end


def lay_out(scene: bpy.types.Scene) -> list[Span]:
    settings = scene.video_puppetry
    spans = []
    first = settings.first_frame
    for stored in settings.scenes:
        pace = rate_of(scene) / stored.speed
        takes = [take for take in settings.takes if take.scene_id == stored.id and not take.mute]
        sounds = [s for s in settings.sounds if s.scene_id == stored.id and not (s.mute or s.runs_on)]
        ends = [math.floor(take_range(take)[1] * pace + 0.01) + 1 for take in takes]
        ends += [math.ceil((sound.start + sound.seconds - sound.trim_end) * pace) for sound in sounds]
        if len(settings.scenes) == 1 and not ends:  # it leaves the range that the user has alone
            ends = [scene.frame_end - first + 1]
        frames = (
            round(stored.length * pace) if stored.length else max(ends, default=round(EMPTY_SCENE * pace))
        )
        spans.append(Span(stored.id, stored.name, first, max(frames, 1), pace))
        first += spans[-1].frames
    return spans


def span_at(spans: Sequence[Span], frame: float) -> Span:
    return next((span for span in reversed(spans) if span.first <= frame), spans[0])


def span_of(scene: bpy.types.Scene, scene_id: str = "") -> Span:
    wanted = find_scene(scene, scene_id).id
    return next(span for span in lay_out(scene) if span.id == wanted)


def baked_spans(scene: bpy.types.Scene) -> list[Span]:
    return [Span(*row) for row in json.loads(scene.video_puppetry.baked_layout or "[]")]


def show_layout(scene: bpy.types.Scene, spans: Sequence[Span], least_end: int) -> None:
    """Markers and the frame range. An end that the user chose is only ever extended."""
    settings = scene.video_puppetry
    markers = scene.timeline_markers
    old = baked_spans(scene)
    if old != list(spans):
        ours = {(span.name, span.first) for span in old if len(old) > 1}
        for marker in [marker for marker in markers if (marker.name, marker.frame) in ours]:
            markers.remove(marker)
        for span in spans if len(spans) > 1 else ():
            markers.new(span.name, frame=span.first)
    settings.baked_layout = json.dumps(spans)
    settings.baked_rate = rate_of(scene)
    if (end := max(spans[-1].first + spans[-1].frames - 1, least_end)) != settings.fitted_end and (
        settings.takes or settings.sounds
    ):
        if scene.frame_end == settings.fitted_end or scene.frame_end < end:
            scene.frame_end = end
        settings.fitted_end = end


def plan_recording(scene: bpy.types.Scene, is_live: bool) -> Plan:
    settings = scene.video_puppetry
    span = span_of(scene)
    frame = {"START": span.first, "PLAYHEAD": scene.frame_current, "PUNCH": settings.punch_in}[
        settings.record_from
    ]
    span = span_at(lay_out(scene), frame)
    length = 0.0
    if settings.record_from == "PUNCH":
        if settings.punch_out <= max(frame, span.first):
            raise PuppetryError("To punch in, set Out to a later frame than In")
        length = (settings.punch_out - max(frame, span.first)) / span.pace
    armed = {
        puppet: obj.video_puppetry for puppet, obj in puppets_of(scene).items() if obj.video_puppetry.armed
    }
    return Plan(
        span.id,
        max(frame - span.first, 0) / span.pace,
        settings.record_speed * rate_of(scene) / span.pace,
        settings.latency if is_live else 0.0,
        length,
        {puppet: sorted(one.channels) for puppet, one in armed.items()},
        settings.speaker.video_puppetry.id if settings.speaker else "",
    )
