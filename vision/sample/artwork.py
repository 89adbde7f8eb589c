"""The sample's drawings, as BGRA pictures. They are free for any use (CC0)."""

import numpy as np

from ...common.arrays import Array
from .crayon import Sketch, curve, oval

BLUSH = "ff8f9c"


def eye(sketch: Sketch, x: float, y: float, radius: float, look: tuple[float, float]) -> None:
    """Draw an eye at a pixel. `look` moves its pupil right and down, each from -1 to 1."""
    sketch.fill(oval(x, y, radius, 1.12 * radius), "ffffff", pen=4)
    x = x + 0.3 * radius * look[0]
    y = y + 0.3 * radius * look[1]
    sketch.dot(x, y, 0.52 * radius)
    sketch.dot(x - 0.17 * radius, y - 0.2 * radius, 0.16 * radius, "ffffff")


def snail() -> Array:
    """Draw a snail that faces right, as 440 by 340 BGRA."""
    sketch = Sketch((440, 340), 1)
    for stalk in ([(338, 140), (332, 100), (320, 66)], [(372, 140), (382, 104), (394, 72)]):
        sketch.line(curve(stalk), 16)
        sketch.line(curve(stalk), 7, "f6d47a")
    body = [(16, 306), (70, 280), (180, 262), (276, 246), (302, 180), (330, 128), (384, 126), (412, 172)]
    body += [(400, 240), (362, 302), (290, 322), (220, 314), (150, 323), (80, 317)]
    sketch.fill(curve(body, closed=True), "f6cf62")
    shell = oval(176, 176, 116, 108, -10)
    sketch.fill(shell, "f2643f", pen=0)
    turn = np.linspace(0.4, 5.2 * np.pi, 160)
    centre = complex(184, 186)
    spiral = centre + (4 + 6.1 * turn) * np.exp(1j * (turn - 2.3))
    for spot in spiral[55::9]:
        place = centre + (spot - centre) * (1 - 19 / abs(spot - centre))
        sketch.fill(oval(place.real, place.imag, 8), "ffe9a8", pen=0, within=shell)
    sketch.line(shell)
    sketch.line(np.c_[spiral.real, spiral.imag], 6)
    eye(sketch, 316, 46, 26, (0.8, -0.6))
    eye(sketch, 397, 52, 26, (0.6, -0.7))
    sketch.fill(oval(330, 198, 15, 11), BLUSH, pen=0)
    sketch.fill(curve([(350, 182), (372, 186), (396, 176), (388, 204), (366, 210)], closed=True), "b3283f", 4)
    for x in (110, 190, 270):
        sketch.line(curve([(x, 312), (x + 8, 303), (x + 20, 299)]), 3)
    return sketch.picture()


def balloon() -> Array:
    """Draw a smiling balloon on a string, as 270 by 470 BGRA."""
    sketch = Sketch((270, 470), 2)
    sketch.line(curve([(135, 296), (120, 340), (146, 384), (128, 424), (136, 460)]), 6)
    sketch.fill(np.array([(135, 270), (112, 304), (158, 304), (135, 270)], float), "d92f55")
    skin = curve(
        [(135, 12), (222, 46), (254, 134), (212, 234), (135, 280), (58, 234), (16, 134), (48, 46)], True
    )
    sketch.fill(skin, "f0386b", pen=0)
    spots = ((196, 56, 17), (240, 120, 13), (132, 40, 11), (30, 150, 14), (170, 246, 13), (88, 238, 10))
    for x, y, radius in spots:
        sketch.fill(oval(x, y, radius), "ffd9e2", pen=0, within=skin)
    sketch.line(skin)
    sketch.line(curve([(46, 104), (56, 72), (84, 48)]), 10, "ffffff")
    eye(sketch, 100, 132, 23, (-0.6, 0.7))
    eye(sketch, 168, 132, 23, (-0.6, 0.7))
    sketch.line(curve([(96, 184), (116, 204), (148, 204), (174, 180)]), 6)
    return sketch.picture()


def sun() -> Array:
    """Draw a laughing sun, as 360 by 360 BGRA."""
    sketch = Sketch((360, 360), 3)
    for ray, length in enumerate((168, 146, 163, 150, 170, 142, 160, 152, 166, 144, 158)):
        spike = np.array([100 * np.exp(-0.27j), length, 100 * np.exp(0.27j)]) * np.exp(2j * np.pi * ray / 11)
        sketch.fill(np.c_[spike.real, spike.imag] + 180, "ff9626" if ray % 2 else "ffb32e", pen=4)
    sketch.fill(oval(180, 180, 108), "ffdc3c")
    for x in (138, 222):
        sketch.line(curve([(x - 20, 166), (x, 146), (x + 20, 166)]), 6)
        sketch.fill(oval(x + (x - 180) * 0.5, 198, 19, 14), BLUSH, pen=0)
    mouth = curve([(146, 204), (180, 210), (214, 202), (204, 238), (180, 250), (156, 238)], closed=True)
    sketch.fill(mouth, "9c2438", pen=0)
    sketch.fill(oval(182, 248, 24, 18), BLUSH, pen=0, within=mouth)
    sketch.line(mouth)
    return sketch.picture()


def bee() -> Array:
    """Draw a bee that faces right, as 320 by 270 BGRA."""
    sketch = Sketch((320, 270), 4)
    sketch.fill(np.array([(58, 158), (12, 180), (60, 194), (58, 158)], float), "33283c")
    for x, y, tilt in ((108, 70, 62), (168, 62, 102)):
        sketch.fill(oval(x, y, 54, 31, tilt), "b5e3fa", pen=4)
        sketch.line(curve([(x, y - 22), (x + (140 - x) * 0.25, y + 10), (140, 120)]), 3)
    for x in (116, 158, 196):
        sketch.line(curve([(x, 226), (x - 6, 250), (x + 10, 258)]), 6)
    for feeler in ([(232, 124), (238, 88), (256, 68)], [(252, 134), (274, 104), (298, 98)]):
        sketch.line(curve(feeler), 5)
        sketch.dot(*feeler[-1], 9)
    body = oval(164, 170, 116, 68, -4)
    sketch.fill(body, "ffcb1f", pen=0)
    for x in (84, 144):
        band = [(x, 90), (x + 30, 90), (x + 42, 170), (x + 30, 250), (x, 250), (x + 12, 170)]
        sketch.fill(np.array(band, float), "33283c", pen=0, within=body)
    sketch.line(body)
    eye(sketch, 232, 152, 21, (0.8, 0))
    sketch.fill(oval(208, 190, 13, 10), BLUSH, pen=0)
    sketch.line(curve([(230, 194), (246, 202), (262, 188)]), 5)
    return sketch.picture()


def meadow() -> Array:
    """Draw the backdrop, as 1280 by 720 BGR."""
    sketch = Sketch((1280, 720), 5)
    _draw_sky(sketch)
    _draw_hills(sketch)
    _draw_grass(sketch)
    _draw_flowers(sketch)
    return sketch.picture()[..., :3]


def _draw_sky(sketch: Sketch) -> None:
    sketch.fill(np.array([(-9, -9), (1290, -9), (1290, 730), (-9, 730)], float), "a5dcf7", pen=0)
    cloud = ((-70, 12, 34), (-24, -14, 46), (34, -6, 40), (78, 16, 28), (4, 20, 32))
    for x, y, size in ((520, 120, 1.0), (1090, 250, 0.8), (110, 330, 0.6)):
        puffs = [oval(x + right * size, y + down * size, radius * size) for right, down, radius in cloud]
        for puff in puffs:
            sketch.line(puff, 7, "6fb3dd")
        for puff in puffs:
            sketch.fill(puff, "ffffff", pen=0)


def _draw_hills(sketch: Sketch) -> None:
    hills = (
        ([(-20, 500), (220, 440), (560, 520), (940, 430), (1300, 490)], "b4e08a"),
        ([(-20, 590), (300, 566), (700, 590), (1020, 556), (1300, 580)], "6cc455"),
    )
    for ridge, green in hills:
        sketch.fill(np.vstack([curve(ridge), [(1300, 740), (-20, 740)]]), green, pen=0)
        sketch.line(curve(ridge), 4, "3f8f48")


def _draw_grass(sketch: Sketch) -> None:
    random = np.random.default_rng(5)
    tufts_x = np.linspace(30, 1250, 17) + random.uniform(-25, 25, 17)
    tufts_y = random.uniform(625, 710, 17)
    for x, y in zip(tufts_x, tufts_y, strict=True):
        for lean in (-10, 0, 11):
            sketch.line(np.array([(x + lean / 3, y), (x + lean, y - 20 + abs(lean) / 2)]), 3, "2f7f3c")


def _draw_flowers(sketch: Sketch) -> None:
    flowers = ((70, 610, "ffffff"), (905, 632, "ffffff"), (1085, 520, "ff8fb4"), (1190, 580, "c79bff"))
    for x, y, petal_colour in flowers:
        sketch.line(curve([(x, y), (x + 5, y + 36), (x - 2, y + 72)]), 5, "2f7f3c")
        for angle in np.arange(6) * np.pi / 3 + x:
            petal = oval(x + 21 * np.cos(angle), y + 21 * np.sin(angle), 15, 11, np.degrees(angle))
            sketch.fill(petal, petal_colour, 2)
        sketch.fill(oval(x, y, 11), "ffc928", 2)


def hand() -> Array:
    """Draw a hand and sleeve from above, as 330 by 1100 BGRA. Its pointing fingertip is at (118, 30)."""
    sketch = Sketch((330, 1100), 6)
    skin = "d9a07c"
    crease = "b47c5c"
    fingers = [[(118, 36), (122, 140), (132, 260)], [(176, 150), (176, 260)], [(222, 176), (216, 280)]]
    fingers += [[(262, 216), (250, 300)], [(44, 236), (72, 310), (120, 380)]]
    for finger in fingers:
        sketch.line(curve(finger), 48, crease)
        sketch.line(curve(finger), 42, skin)
    sketch.line(curve([(186, 320), (186, 350)]), 164, skin)
    sketch.line(curve([(186, 400), (196, 620)]), 124, skin)
    sketch.fill(oval(118, 38, 13, 17), "f0c9b4", pen=0)
    sketch.fill(np.array([(120, 560), (272, 552), (310, 1098), (110, 1098)], float), "3d6f8f", pen=0)
    return sketch.picture()
