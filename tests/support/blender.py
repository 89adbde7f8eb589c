"""Helpers for the tests that run bpy."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

import bpy
import cv2
import numpy as np

from puppetry.video_puppetry.blender.core.activity import Activity
from support.footage import SIZE, built, true_place


def add_cast(scene, shoot):
    settings = scene.video_puppetry
    bpy.ops.video_puppetry.add_from_files(directory=str(shoot.puppets))
    settings.source = "VIDEO"
    settings.video = str(shoot.video)
    settings.countdown = 0
    return settings


def evaluated(name, frame):
    bpy.context.scene.frame_set(frame)
    return bpy.data.objects[name]


def miss(shoot, name, frame, seconds, obj_name=None):
    """Pixels between a puppet's evaluated mesh and where the drawing was on the table."""
    obj = evaluated(obj_name or name, frame)
    puppet = obj.video_puppetry
    gain, shift = built(name).from_picture
    local = np.array([complex(v.co.x, -v.co.z) for v in obj.data.vertices])
    wanted = true_place(
        name, shoot.actors[name], seconds, (local / puppet.pixel_size + complex(*puppet.pivot) - shift) / gain
    )
    world = [obj.matrix_world @ vertex.co for vertex in obj.data.vertices]
    got = np.array([complex(p.x, -p.z) for p in world]) * SIZE[0] / 8 + complex(SIZE[0] - 1, SIZE[1] - 1) / 2
    return np.abs(got - wanted).mean()


def render(scene, path):
    scene.render.filepath = str(path)
    bpy.ops.render.render(write_still=True)
    return cv2.imread(str(path))


def workers():
    """The ids of this process's workers that are still running."""
    if sys.platform == "win32":
        import psutil

        return [child.pid for child in psutil.Process().children()]
    children = Path(f"/proc/{os.getpid()}/task/{os.getpid()}/children").read_text().split()
    return [int(pid) for pid in children if b"worker" in Path(f"/proc/{pid}/cmdline").read_bytes()]


class User:
    """Gives an activity the clicks, drags and requests that a window would."""

    def __init__(self, activity):
        self.activity = activity

    def wait(self):
        for _ in range(3):
            self.activity.step()

    def click(self, place):
        self.activity.clicks.append(place)
        self.wait()

    def drag(self, path):
        self.activity.drags.append(path)
        self.wait()

    def ask(self, request):
        assert self.activity.request(request)
        self.wait()


@contextmanager
def steps_of(make_steps, has_window=False):
    user = User(Activity())
    user.activity.has_window = has_window
    user.activity.start(make_steps(user.activity))
    try:
        user.wait()
        yield user
        assert user.activity.has_ended
    finally:
        user.activity.end()
