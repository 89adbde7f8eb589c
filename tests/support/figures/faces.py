"""Marking a face as a user does, and giving it lines."""

import bpy
import cv2
import numpy as np

from puppetry.operators.puppets.face import make_it_talk
from puppetry.video_puppetry.blender.baking import bake
from puppetry.video_puppetry.blender.faces.figure_picture import FigurePicture
from puppetry.video_puppetry.blender.film import sounds
from puppetry.video_puppetry.blender.puppets import cast
from puppetry.video_puppetry.blender.sprites.effect_objects import effect_objects_of
from puppetry.video_puppetry.live.ui_state import Request
from puppetry.vision.face.marking import MarkedFace
from puppetry.vision.face.preview import FacePreview
from support.blender import steps_of
from support.takes import beeps

KID_FACE = (205 + 109j, 185 + 70j, 225 + 70j)  # the mouth and eyes of drawn_figures.person
# One of each shape, a fifth of a second apart, from 1 s on.
CUES = [(0, "X"), *((1 + 0.2 * index, shape) for index, shape in enumerate("ABCDEFGHX"))]


def places_on_preview(figure, art, pixels):
    """Where to click for each of some pixels of a figure's own art. The view moves after the first."""
    boxes = [cv2.boundingRect(np.uint8(one[..., 3] > 127)) for one in (art, figure)]
    (old_corner, new_corner), zoom = [complex(*box[:2]) for box in boxes], boxes[1][3] / boxes[0][3]
    face = MarkedFace(figure)
    for pixel in pixels:
        moved = new_corner + zoom * (pixel - old_corner)
        yield FacePreview(face, 100).fractions(moved)
        face = face if face.marks else face.with_click(moved)


def mark(obj, art, pixels=KID_FACE):
    bpy.ops.video_puppetry.gather_puppets()
    cast.choose(bpy.context.scene, obj)
    with steps_of(make_it_talk) as user:
        for place in places_on_preview(FigurePicture(obj).pixels, art, pixels):
            user.click(place)
        user.ask(Request.STOP)


def add_line(folder, speaker, cues=CUES):
    """Six seconds, with a voice from 1 to 2.6."""
    scene = bpy.context.scene
    scene.frame_set(scene.frame_start)
    scene.video_puppetry.speaker = speaker
    bpy.ops.video_puppetry.add_sound(filepath=beeps(folder / "line.wav", [1, 1.4, 1.8, 2.2], 6, length=0.3))
    stored = sounds.active_sound(scene)
    if cues:
        sounds.set_cues(stored, cues)
    bake(scene)
    return stored


def features(word, frame):
    """The objects that show on a frame, whose mesh's name has a word."""
    bpy.context.scene.frame_set(frame)
    objects = effect_objects_of(bpy.context.scene).values()
    return [obj for obj in objects if obj.data and word in obj.data.name and not obj.hide_render]


def shape_at(frame):
    (mouth,) = features(" Mouth ", frame)
    return mouth.data.name.split(" Mouth ")[1][0]
