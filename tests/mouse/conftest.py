"""A performer who gives the running activity a window's events, by a clock that the test winds."""

from types import SimpleNamespace

import bpy
import pytest
from support.figures import drawn_figures
from support.figures.measuring import add_drawing

from puppetry.operators.puppets import performers
from puppetry.operators.puppets.perform import perform
from puppetry.video_puppetry.blender.core import viewport
from puppetry.video_puppetry.blender.core.activity import Activity
from puppetry.video_puppetry.live.ui_state import Request

TICK = 1 / 48


class Performer:
    """Its pointer is given in metres of the stage, since there is no viewport to map pixels."""

    def __init__(self):
        self.now = 0.0
        self.point = 0j
        self.activity = None

    def start(self, record=True):
        self.activity = Activity()
        self.activity.start(perform(self.activity, record))
        self.activity.step()
        self.activity.step()
        return self

    def wait(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            self.activity.step()

    def send(self, kind, value="PRESS", **modifiers):
        flags = dict.fromkeys(("shift", "ctrl", "alt", "oskey", "is_repeat"), False) | modifiers
        x, y = self.point.real, self.point.imag
        event = SimpleNamespace(type=kind, value=value, mouse_x=x, mouse_y=y, **flags)
        return self.activity.listener(bpy.context, event)

    def tap(self, key, **modifiers):
        self.send(key, **modifiers)
        self.send(key, "RELEASE")

    def grab(self, point, **modifiers):
        self.point = point
        self.send("LEFTMOUSE", **modifiers)

    def move(self, way, seconds, **modifiers):
        ticks = round(seconds / TICK)
        for _ in range(ticks):
            self.point += way / ticks
            self.send("MOUSEMOVE", "NOTHING", **modifiers)
            self.wait(TICK)

    def drag(self, point, way, seconds=0.5, **modifiers):
        self.grab(point, **modifiers)
        self.move(way, seconds, **modifiers)
        self.send("LEFTMOUSE", "RELEASE", **modifiers)

    def lift(self, point):
        self.point = point
        self.tap("RIGHTMOUSE")

    def stop(self):
        self.activity.request(Request.STOP)
        assert not self.activity.step()


@pytest.fixture
def user(scene, monkeypatch):
    performer = Performer()
    monkeypatch.setattr(performers, "time", SimpleNamespace(perf_counter=lambda: performer.now))
    monkeypatch.setattr(viewport, "stage_point", lambda _screen, x, y, anywhere: complex(x, y))
    monkeypatch.setattr(viewport, "stage_reach", lambda *_: 0.05)
    scene.video_puppetry.source = "MOUSE"
    scene.video_puppetry.countdown = 0
    yield performer
    if performer.activity:
        performer.activity.end()


@pytest.fixture
def kid(scene, tmp_path):
    """A puppet of a person, with its skeleton."""
    obj = add_drawing(drawn_figures.saved(tmp_path, "kid", drawn_figures.person()[0]))
    bpy.ops.video_puppetry.add_skeleton()
    return obj
