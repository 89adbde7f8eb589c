"""The short's own drawings (CC0). The bird's pieces share one canvas, and so do the snail's."""

import numpy as np

from puppetry.common.arrays import Array
from puppetry.vision.sample import artwork
from puppetry.vision.sample.crayon import Sketch, curve, oval

BIRD_CANVAS = (420, 500)
SNAIL_CANVAS = (440, 340)
# Each piece's pin on the canvas, and whether it lies in front of the body.
BIRD_PINS = {
    "Far Leg": (200 + 330j, False),
    "Near Leg": (176 + 334j, False),
    "Beak": (322 + 146j, False),
    "Pupil": (280 + 108j, True),
    "Wing": (208 + 236j, True),
}


def bird() -> Array:
    sketch = Sketch(BIRD_CANVAS, 21)
    for tip in ((16, 176), (14, 222), (34, 262)):
        sketch.fill(
            oval((tip[0] + 100) / 2 + 6, (tip[1] + 250) / 2, 52, 17, 0.62 * (240 - tip[1])), "2f6fc0", 4
        )
    for x, tilt in ((226, 60), (250, 88), (272, 116)):
        sketch.fill(oval(x, 40, 28, 10, tilt), "f2643f", 4)
    outline = [
        (250, 52),
        (322, 84),
        (338, 160),
        (318, 220),
        (308, 296),
        (240, 352),
        (140, 348),
        (78, 280),
        (98, 206),
        (164, 170),
        (180, 92),
    ]
    body = curve(outline, closed=True)
    sketch.fill(body, "4fa8f0", pen=0)
    sketch.fill(oval(268, 290, 70, 80), "fff0c2", pen=0, within=body)
    for x, y in ((262, 252), (286, 268), (252, 290), (274, 304), (234, 322)):
        sketch.line(np.array([(x - 7, y - 4), (x, y + 5), (x + 7, y - 4)], float), 3, "c98a2c")
    for x, y in ((112, 286), (136, 316), (168, 326), (124, 226), (196, 150), (204, 110)):
        sketch.dot(x, y, 6, "1d4f96")
    sketch.line(body)
    sketch.fill(np.array([(322, 112), (402, 142), (320, 156), (322, 112)], float), "ffae2b", 4)
    sketch.fill(oval(280, 108, 29, 33), "ffffff", 4)
    sketch.fill(oval(268, 166, 18, 12), artwork.BLUSH, pen=0)
    return sketch.picture()


def _leg(x: float, y: float, color: str) -> Array:
    sketch = Sketch(BIRD_CANVAS, 22)
    for width, ink in ((17, "33283c"), (9, color)):
        for stroke in ([(x, y), (x, 476)], [(x - 16, 482), (x, 476), (x + 30, 482)]):
            sketch.line(np.array(stroke, float), width, ink)
    return sketch.picture()


def bird_pieces() -> dict[str, Array]:
    beak, pupil, wing = (Sketch(BIRD_CANVAS, seed) for seed in (23, 24, 25))
    beak.fill(np.array([(312, 142), (388, 146), (314, 172), (312, 142)], float), "f28a1e", 4)
    pupil.dot(280, 108, 15)
    pupil.dot(275, 102, 5, "ffffff")
    feathers = curve(
        [(226, 226), (190, 204), (126, 228), (72, 284), (122, 290), (116, 312), (166, 306), (214, 278)], True
    )
    wing.fill(feathers, "2f6fc0")
    for stroke in ([(170, 250), (146, 274), (122, 290)], [(190, 268), (166, 292), (146, 306)]):
        wing.line(curve(stroke), 4)
    for x, y, radius in ((200, 232, 9), (170, 226, 7), (142, 242, 8), (112, 266, 6), (204, 260, 5)):
        wing.fill(oval(x, y, radius), "ffdc3c", pen=2)
    legs = {"Far Leg": _leg(200, 330, "d9781a"), "Near Leg": _leg(176, 334, "ffae2b")}
    return legs | {"Beak": beak.picture(), "Pupil": pupil.picture(), "Wing": wing.picture()}


def snail(is_talking: bool) -> Array:
    """The demo's snail, whose mouth is drawn open, with it shut or wider."""
    sketch = Sketch(SNAIL_CANVAS, 26)
    sketch.fill(oval(372, 194, 31, 26), "f6cf62", pen=0)
    if is_talking:
        sketch.fill(oval(372, 196, 20, 24), "b3283f", pen=4)
    else:
        sketch.line(curve([(350, 188), (372, 202), (394, 184)]), 5)
    mouth = sketch.picture()
    picture = artwork.snail()
    return np.where(mouth[..., 3:] > 250, mouth, picture)


def shell() -> Array:
    """The snail, hiding."""
    sketch = Sketch(SNAIL_CANVAS, 27)
    picture = artwork.snail()
    sketch.fill(oval(176, 176, 116, 108, -10), "ffffff")
    picture[..., 3] = np.minimum(picture[..., 3], sketch.picture()[..., 3])
    picture = np.roll(picture, 38, axis=0)
    eyes = Sketch(SNAIL_CANVAS, 28)
    for x in (270, 306):
        artwork.eye(eyes, x, 290, 18, (0, -1))
    return np.where(eyes.picture()[..., 3:] > 128, eyes.picture(), picture)


def bee_flapping() -> Array:
    picture = artwork.bee()
    wings = picture[:104, :222:1][::2].copy()
    picture[:104, :222] = 255, 255, 255, 0
    picture[52:104, :222] = wings
    return picture


def tree() -> Array:
    sketch = Sketch((380, 520), 29)
    sketch.fill(
        np.array([(166, 250), (214, 250), (216, 470), (246, 510), (134, 510), (162, 470), (166, 250)], float),
        "9a6238",
    )
    puffs = ((100, 210, 84), (190, 110, 96), (282, 204, 84), (190, 232, 80))
    for puff in puffs:
        sketch.line(oval(*puff), 10)
    for puff in puffs:
        sketch.fill(oval(*puff), "3fa64a", pen=0)
    for x, y in ((90, 220), (170, 90), (250, 150), (300, 230), (180, 230)):
        sketch.fill(oval(x, y, 14), "f2453f", pen=3)
    return sketch.picture()


def hillside(is_night: bool) -> Array:
    """The second scene's backdrops, in BGR."""
    sketch = Sketch((1280, 720), 30)
    sky, far, near = ("27346b", "8f9fd0", "dfe8fb") if is_night else ("ffc48c", "b98fae", "8fbf5a")
    sketch.fill(np.array([(-9, -9), (1290, -9), (1290, 730), (-9, 730)], float), sky, pen=0)
    if is_night:
        for x, y in np.random.default_rng(3).uniform((20, 20), (1260, 380), (40, 2)):
            sketch.dot(x, y, 2.5, "fff3c0")
    sketch.fill(oval(1010, 150 if is_night else 400, 62), "fff3c0" if is_night else "ff7a45", pen=0)
    ridges = (
        ([(-20, 470), (200, 330), (460, 450), (720, 360), (1000, 460), (1300, 380)], far),
        ([(-20, 570), (400, 530), (860, 560), (1300, 520)], near),
    )
    for ridge, color in ridges:
        sketch.fill(np.vstack([curve(ridge), [(1300, 740), (-20, 740)]]), color, pen=0)
        sketch.line(curve(ridge), 4, "4d4a78")
    sketch.fill(np.array([(110, 560), (110, 460), (250, 460), (250, 552), (110, 560)], float), "d9584a", 4)
    sketch.fill(
        np.array([(90, 464), (180, 390), (270, 464), (90, 464)], float), "ffffff" if is_night else "6b4a3a", 4
    )
    sketch.fill(oval(180, 504, 22), "ffdc3c", 4)
    return sketch.picture()[..., :3]
