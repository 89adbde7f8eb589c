"""People and animals that are drawn in code, so that their joints are known."""

import cv2
import numpy as np

from puppetry.vision.images import write_image

SHIRT = (60, 70, 210)
SKIN = (150, 200, 245)
TROUSERS = (150, 90, 40)
INK = (40, 30, 30)
ARMS = {
    "out": (255 + 175j, 320 + 205j, 375 + 240j),
    "up": (255 + 175j, 315 + 135j, 335 + 65j),
    "against": (262 + 172j, 264 + 235j, 264 + 295j),
}


def _stroke(art, points, width, colour, outline=3):
    corners = np.array([[point.real, point.imag] for point in points]).round().astype(np.int32)
    for shade, thickness in ((INK, width + 2 * outline), (colour, width)):
        cv2.polylines(art, [corners], False, (*shade, 255), max(thickness, 1), cv2.LINE_AA)


def person(arms="out", limb=22, body=92, has_pigtails=False):
    """BGRA art of 420 by 540 pixels, and its twelve joints by name."""
    art = np.zeros((540, 420, 4), np.uint8)
    joints = {}
    inset = (92 - body) / 2

    def placed(points, side):
        points = [points[0] - inset, *(point - inset * 0.8 for point in points[1:])]
        return [point if side == "L" else 410 - point.conjugate() for point in points]

    for side in "LR":
        leg = placed((228 + inset / 2 + 325j, 240 + inset / 2 + 405j, 246 + inset / 2 + 485j), side)
        toe = leg[-1] + (28 if side == "L" else -28) + 8j
        _stroke(art, [*leg, toe], limb, TROUSERS)
        joints |= {f"{name}.{side}": point for name, point in zip(("hip", "knee", "ankle"), leg, strict=True)}
        if has_pigtails:
            _stroke(art, placed((245 + inset + 50j, 300 + inset + 45j, 325 + inset + 110j), side), 12, INK)
    _stroke(art, [205 + 120j, 205 + 170j], min(body, 24), SKIN)
    corners = ((205 - body // 2, 158), (205 + body // 2, 330))
    cv2.rectangle(art, *corners, (*SHIRT, 255), cv2.FILLED)
    cv2.rectangle(art, *corners, (*INK, 255), 3)
    for side in "LR":
        arm = placed(ARMS[arms], side)
        _stroke(art, [*arm, arm[-1] + 0.25 * (arm[-1] - arm[-2])], limb, SKIN)
        joints |= {
            f"{name}.{side}": point for name, point in zip(("shoulder", "elbow", "wrist"), arm, strict=True)
        }
    _stroke(art, [205 + 80j, 205 + 81j], 110, SKIN)
    for eye in (185 + 70j, 225 + 70j):
        _stroke(art, [eye, eye + 1j], 8, INK)
    _stroke(art, [185 + 102j, 205 + 110j, 225 + 102j], 2, INK, 1)
    return art, joints


def dog():
    """BGRA art of an animal that faces right, and the X of each of its feet."""
    art = np.zeros((340, 560, 4), np.uint8)
    feet = (130, 190, 340, 400)
    for x in feet:
        _stroke(art, [x + 190j, x + 310j], 20, TROUSERS)
    _stroke(art, [120 + 140j, 60 + 100j, 30 + 40j], 10, TROUSERS)
    _stroke(art, [160 + 160j, 370 + 160j], 110, SKIN)
    _stroke(art, [440 + 85j, 480 + 95j], 100, SKIN)
    return art, feet


def saved(folder, name, art):
    write_image(folder / f"{name}.png", art)
    return folder / f"{name}.png"
