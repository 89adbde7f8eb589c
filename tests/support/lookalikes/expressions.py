"""Drawings of one character that differ in the face: printed copies, or traced ones."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from puppetry.vision.images import on_white
from puppetry.vision.sample import artwork
from puppetry.vision.sample.crayon import Sketch, curve, oval

# The eyes and the mouth. Some pairs share one of the two, and "crying" only adds tears to "sad".
EXPRESSIONS = {
    "happy": ("open", "smile"),
    "sad": ("open", "frown"),
    "surprised": ("wide", "round"),
    "angry": ("scowling", "flat"),
    "winking": ("winking", "smile"),
    "crying": ("tearful", "frown"),
}


class Character(NamedTuple):
    art: np.ndarray  # BGRA
    face: complex  # its centre, in pixels
    radius: float  # of the face


def _child():
    sketch = Sketch((320, 480), 21)
    for limb in (
        [(130, 330), (122, 400), (116, 452), (84, 460)],
        [(190, 330), (204, 396), (200, 452), (236, 458)],
    ):
        sketch.line(curve(limb), 7)
    for arm in ([(122, 190), (70, 230), (34, 212)], [(200, 190), (252, 176), (284, 122)]):
        sketch.line(curve(arm), 7)
        sketch.fill(oval(*arm[-1], 15), "ffffff", pen=4)
    sketch.fill(np.array([(128, 160), (194, 160), (236, 336), (88, 336), (128, 160)], float), "6fb3dd")
    sketch.line(np.array([(100 + 15 * step, 300 + 16 * (step % 2)) for step in range(9)], float), 4)
    for y in (196, 228, 260):
        sketch.dot(163, y, 6)
    for x in range(112, 220, 16):
        sketch.line(curve([(x, 60), (x + (x - 160) * 0.2, 26), (x + (x - 150) * 0.45, 12)]), 5)
    sketch.fill(oval(160, 100, 70, 66), "ffffff")
    return sketch.picture()


@cache
def character(name):
    """One of the project's own: "child" in outline with a small face, "sun" or "balloon"."""
    if name == "child":
        return Character(_child(), 160 + 102j, 54)
    if name == "sun":
        return Character(artwork.sun(), 180 + 188j, 88)
    return Character(artwork.balloon(), 135 + 152j, 72)


def character_of(art):
    """Any BGRA figure. Its face goes in the largest circle that fits its top third."""
    art = np.dstack([on_white(art), art[..., 3]])
    depth = cv2.distanceTransform(np.pad(np.uint8(art[..., 3] > 127), 1), cv2.DIST_L2, 5)[1:-1, 1:-1]
    _, radius, _, centre = cv2.minMaxLoc(depth[: round(0.27 * len(depth))])
    return Character(art, complex(*centre), 0.8 * radius)


def _strokes(expression):
    """The face's lines, in radii from its centre."""
    eyes, mouth = EXPRESSIONS[expression]
    strokes = {
        "smile": [curve([(-0.5, 0.3), (0, 0.62), (0.5, 0.3)])],
        "frown": [curve([(-0.45, 0.62), (0, 0.32), (0.45, 0.62)])],
        "round": [oval(0, 0.48, 0.2, 0.27)],
        "flat": [curve([(-0.4, 0.5), (0, 0.47), (0.4, 0.5)])],
    }[mouth]
    for side in (-1, 1):
        x = 0.38 * side
        if eyes == "winking" and side == 1:
            strokes.append(curve([(x - 0.22, -0.2), (x, -0.3), (x + 0.22, -0.2)]))
        else:
            strokes += [oval(x, -0.27, 0.03), oval(x, -0.27, 0.22 if eyes == "wide" else 0.08)]
        if eyes == "scowling":
            strokes.append(np.array([(0.12 * side, -0.44), (0.6 * side, -0.66)]))
        if eyes == "tearful":
            strokes.append(oval(0.6 * side, 0.14, 0.08, 0.17))
    return strokes


def with_expression(who, expression):
    """The character's BGRA art with its face rubbed out and drawn anew, in a pen as dark as its own."""
    art = who.art.copy()
    face = cv2.circle(np.zeros(art.shape[:2], np.uint8), _pixel(who.face), round(who.radius), 255, -1)
    colours = np.ascontiguousarray(art[..., :3])
    drawn = colours[art[..., 3] > 127]
    pen = np.median(drawn[drawn.sum(1) <= np.percentile(drawn.sum(1), 4)], axis=0)
    cover = cv2.GaussianBlur(face, (0, 0), 1.5)[..., None] / 255
    colours = np.uint8(colours + cover * (np.median(colours[face > 0], axis=0) - colours))
    width = max(2, round(max(art.shape) / 130), round(who.radius / 14))
    for stroke in _strokes(expression):
        points = np.int32(16 * (stroke * who.radius + (who.face.real, who.face.imag)))
        cv2.polylines(colours, [points], False, pen.tolist(), width, cv2.LINE_AA, 4)
    art[..., :3] = colours
    return art


def _pixel(point):
    return round(point.real), round(point.imag)


def distorted(picture, pixels, knots, random, border=0):
    """The picture moved by a smooth random field with a deviation of some `pixels`, and `knots` a side."""
    height, width = picture.shape[:2]
    field = random.normal(0, pixels, (knots, knots, 2)).astype(np.float32)
    places = cv2.resize(field, (width, height), interpolation=cv2.INTER_CUBIC)
    places += np.dstack(np.meshgrid(np.arange(width), np.arange(height)))
    return cv2.remap(picture, places, None, cv2.INTER_LINEAR, borderValue=border)


def traced(art, error, random):
    """The art as drawn again, with lines that stray by `error` of its size, and another pressure."""
    art = distorted(art, error * max(art.shape), 8, random, (255, 255, 255, 0))
    art[..., :3] = 255 - (255 - art[..., :3]) * random.uniform(0.8, 1)
    return art
