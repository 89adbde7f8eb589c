"""A plain doll to cut with the scissors, and loops round its parts, in its pixels."""

import cv2
import numpy as np

SHIRT = (60, 70, 210)
HEAD = [(140, 10), (260, 10), (260, 128), (140, 128)]
ARM = [(265, 130), (410, 130), (410, 200), (265, 200)]
FOREARM = [(330, 130), (410, 130), (410, 200), (330, 200)]
BADGE = [(202, 182), (238, 182), (238, 218), (202, 218)]
SLEEVE_ON_BODY = [(155, 160), (185, 160), (185, 275), (155, 275)]


def doll_art():
    """A head on a neck, a shirt with a badge, one arm held out and one lying on the shirt."""
    art = np.zeros((420, 420, 4), np.uint8)
    skin = (150, 190, 240, 255)
    cv2.rectangle(art, (185, 100), (215, 150), skin, -1)
    cv2.circle(art, (200, 70), 48, skin, -1)
    cv2.rectangle(art, (250, 150), (390, 180), skin, -1)
    cv2.rectangle(art, (140, 140), (260, 300), (*SHIRT, 255), -1)
    cv2.line(art, (170, 175), (170, 260), skin, 22)
    cv2.circle(art, (220, 200), 12, (30, 220, 240, 255), -1)
    for x in (170, 230):
        cv2.line(art, (x, 310), (x, 390), (140, 70, 40, 255), 30)
    return art


def loop_on_preview(loop, art, corner=(0, 0)):
    """A loop of pixels as fractions of the scissors' preview. `corner` is where the art was cropped."""
    size = np.array(art.shape[1::-1])
    margin = 0.12 * size.max()
    return [tuple(point) for point in (np.array(loop) - corner + 0.5 + margin) / (size + 2 * margin)]
