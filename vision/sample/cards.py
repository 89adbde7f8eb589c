"""Trigger cards to print and cut out. They are free for any use (CC0)."""

from collections.abc import Mapping

import cv2
import numpy as np

from ...common.arrays import Array
from ..images import on_white
from .artwork import BLUSH, eye, sun
from .crayon import Sketch, curve, oval

_PAGE = 1654, 2339  # A4 at 200 dots an inch
_MARGIN = 20  # pixels of blank paper round a card


def cloud() -> Array:
    """Draw a cross grey cloud, as 440 by 270 BGRA."""
    sketch = Sketch((440, 270), 11)
    puffs = [
        (84, 176, 66),
        (150, 104, 70),
        (250, 90, 76),
        (338, 150, 72),
        (366, 196, 52),
        (268, 196, 62),
        (170, 198, 58),
    ]
    for x, y, radius in puffs:
        sketch.line(oval(x, y, radius), 10)
    for x, y, radius in puffs:
        sketch.fill(oval(x, y, radius), "9fb0cc", pen=0)
    for x, y in ((78, 172), (140, 84), (262, 58), (356, 146)):
        turn = np.linspace(0, 8.5, 40)
        sketch.line(np.c_[x + 3 * turn * np.cos(turn + x), y + 2.6 * turn * np.sin(turn + x)], 4, "4d5c82")
    for x, slant in ((180, 9), (262, -9)):
        eye(sketch, x, 152, 21, (0, 0.9))
        sketch.line(np.array([(x - 22, 118 - slant), (x + 22, 118 + slant)], float), 7)
    sketch.line(curve([(190, 216), (222, 198), (254, 216)]), 7)
    return sketch.picture()


def framing_hand(is_left: bool) -> Array:
    """Draw a glove that makes the corner of a frame, as BGRA. The two differ so that they track apart."""
    sketch = Sketch((340, 360), seed=13 if is_left else 12)
    glove = "ffffff"
    strokes = [([(78, 220), (72, 44)], 54), ([(130, 262), (296, 256)], 54), ([(104, 236), (110, 246)], 132)]
    for width, color in ((10, "33283c"), (0, glove)):
        for points, thickness in strokes:
            sketch.line(curve(points), thickness + width, color)
    for step in range(3):
        sketch.fill(oval(124 + 22 * step, 170 + 15 * step, 30, 19, -50), glove, pen=4)
    cuff = np.array([(14, 268), (96, 346), (132, 312), (48, 232), (14, 268)], float)
    sketch.fill(cuff, "e8483f" if is_left else "3f7fe8")
    for step in range(4):
        if is_left:
            sketch.fill(oval(73 + step, 52 + 34 * step, 10), "e8483f", pen=2)
            sketch.fill(oval(290 - 30 * step, 256 + step, 9), "e8483f", pen=2)
        else:
            chevron = np.array([(52, 56 + 30 * step), (73, 72 + 30 * step), (96, 54 + 30 * step)], float)
            sketch.line(chevron, 7, "3f7fe8")
            sketch.line(np.array([(292 - 26 * step, 236), (280 - 26 * step, 278)], float), 7, "3f7fe8")
    sketch.line(curve([(82, 222), (100, 252), (130, 266)]), 4)
    return sketch.picture() if is_left else np.ascontiguousarray(sketch.picture()[::-1, ::-1])


def star() -> Array:
    """Draw a winking star, as 360 by 350 BGRA."""
    sketch = Sketch((360, 350), 14)
    points = complex(180, 190) + np.resize([174, 88], 11) * np.exp(1j * np.pi * (np.arange(11) / 5 - 0.5))
    sketch.fill(np.c_[points.real, points.imag], "b98cff")
    for number, tip in enumerate(points[:10:2]):
        for dot in range(1 + number % 3):
            spot = tip + (complex(180, 190) - tip) * (0.28 + 0.11 * dot)
            sketch.dot(spot.real, spot.imag, 7, "fff3a0" if number % 2 else "33283c")
    eye(sketch, 152, 172, 20, (0.5, -0.3))
    sketch.line(curve([(190, 176), (210, 162), (228, 176)]), 6)
    sketch.fill(curve([(154, 210), (186, 214), (214, 204), (198, 240), (168, 238)], closed=True), "9c2438", 4)
    return sketch.picture()


def heart() -> Array:
    """Draw a patched heart, as 360 by 330 BGRA."""
    sketch = Sketch((360, 330), 15)
    half = [(180, 84), (220, 28), (292, 20), (342, 92), (306, 196), (180, 316)]
    shape = np.vstack([curve(half), curve([(360 - x, y) for x, y in reversed(half)])])
    sketch.fill(shape, "ff6f91", pen=0)
    for step in range(4):
        highlight = np.array([(250 + 14 * step, 44 + 9 * step), (236 + 20 * step, 76 + 14 * step)], float)
        sketch.line(highlight, 6, "ffffff")
    sketch.fill(np.array([(48, 70), (96, 52), (112, 96), (64, 114), (48, 70)], float), "ffdc3c", pen=3)
    sketch.line(shape)
    for x in (138, 216):
        eye(sketch, x, 152, 22, (-0.6, 0.2))
    sketch.fill(oval(258, 186, 16, 11), BLUSH, pen=0)
    sketch.fill(oval(178, 222, 15, 20), "9c2438", pen=4)
    return sketch.picture()


def drawings() -> dict[str, Array]:
    """Return every card's BGRA drawing by its name."""
    return {
        "Sun Card": sun(),
        "Cloud Card": cloud(),
        "Left Hand Card": framing_hand(True),
        "Right Hand Card": framing_hand(False),
        "Star Card": star(),
        "Heart Card": heart(),
    }


def page(cards: Mapping[str, Array]) -> Array:
    """Lay BGRA cards out on a BGR A4 page, two across, each with its name and a line to cut along."""
    sheet = np.full((*_PAGE[::-1], 3), 255, np.uint8)
    for index, (name, art) in enumerate(cards.items()):
        card = _printed_card(art)
        height, width = card.shape[:2]
        row, column = divmod(index, 2)
        x = 440 + 774 * column
        y = 410 + 730 * row
        left = x - width // 2
        top = y - height // 2
        sheet[top : top + height, left : left + width] = card
        name_start = x - 9 * len(name), y + 345
        cv2.putText(sheet, name, name_start, cv2.FONT_HERSHEY_SIMPLEX, 1.1, (120, 120, 120), 2, cv2.LINE_AA)
    return sheet


def _printed_card(art: Array) -> Array:
    """Return BGRA art enlarged on white as BGR, with a grey line round it to cut along."""
    art = cv2.resize(art, None, fx=1.5, fy=1.5, interpolation=cv2.INTER_CUBIC)
    art = np.pad(art, ((30, 30), (30, 30), (0, 0)))
    card = on_white(art)
    distance = cv2.distanceTransform(np.uint8(art[..., 3] < 128), cv2.DIST_L2, 5)
    outlines, _ = cv2.findContours(np.uint8(distance < _MARGIN), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    cv2.drawContours(card, outlines, -1, (200, 200, 200), 2)
    return card
