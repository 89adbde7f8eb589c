"""The film as the performer sees and hears it while rehearsing and recording."""

import time

import bpy

from ...video_puppetry.blender import baking
from ...video_puppetry.blender.core import live_override
from ...video_puppetry.blender.core.frame_rate import rate_of
from ...video_puppetry.blender.film import live_preview
from ...video_puppetry.blender.film.live_preview import PuppetPreview
from ...video_puppetry.blender.film.soundtrack import Monitor
from ...video_puppetry.live.messages import Phase, Status
from ...video_puppetry.takes.plan import Plan


class RecordingPlayback:
    """It keeps no Blender data."""

    def __init__(self, scene: bpy.types.Scene, plan: Plan) -> None:
        live_override.restore_all()
        baking.bake(scene)
        self.plan = plan
        self._preview = PuppetPreview(scene, plan)
        span = self._preview.span
        self._rate = rate_of(scene)
        self._start, self._speed = (value * span.pace / self._rate for value in (plan.start, plan.speed))
        self.monitor = Monitor(scene, span.first + span.frames - 1)
        self._phase = Phase.STARTING
        self._began = time.perf_counter()

    def is_over(self, status: Status) -> bool:
        plan = self.plan
        return (
            bool(plan.length)
            and status.phase == Phase.RECORDING
            and (status.time - plan.latency) * plan.speed > plan.length
        )

    def show(self, scene: bpy.types.Scene, status: Status) -> None:
        if status.phase == Phase.STARTING:
            return
        first = self._preview.span.first
        is_playing = status.phase != Phase.REHEARSING
        at = self._start + is_playing * status.time * self._speed
        if status.phase != self._phase:
            self._phase = status.phase
            self._began = time.perf_counter()
            self._preview.cue(at, is_silent=not is_playing)
            if is_playing:
                self.monitor.play_from(
                    first / self._rate + at + (time.perf_counter() - self._began) * self._speed, self._speed
                )
        clock = at if is_playing else at + time.perf_counter() - self._began
        film = self._preview.play(at, clock, status.poses, status.size, {self.plan.speaker: status.voice})
        live_preview.show_film(scene, film)
        for _, name, volume in film.sounds:
            self.monitor.fire(name, volume)
        if scene.frame_current != (frame := first + round(max(at, 0) * self._rate)):  # the rest plays along
            scene.frame_current = frame
