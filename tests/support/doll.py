"""A painted doll 300 mm tall before two cameras. Its pictures here are flat discs and sticks."""

import json

import cv2
import numpy as np

from puppetry.video_puppetry.search.pose import BONES, JOINT_INDEX, figure_of, turned
from puppetry.vision.doll.anatomy import measure
from puppetry.vision.doll.blobs import find_blobs
from puppetry.vision.doll.calibration import Board, calibrate
from puppetry.vision.doll.paints import PAINTS
from puppetry.vision.doll.sides import NAMES
from puppetry.vision.doll.views import triangulate

SIZE = (640, 480)
HEIGHT = 300
BOARD = Board(9, 6, 24)
LENS = np.array([[700.0, 0, 320], [0, 700, 240], [0, 0, 1]])
# Red, green and blue.
COLOURS = dict(
    zip(
        PAINTS,
        (
            (230, 30, 30),
            (235, 215, 30),
            (30, 200, 50),
            (240, 120, 25),
            (30, 60, 230),
            (220, 40, 200),
            (30, 205, 215),
        ),
        strict=True,
    )
)
STRAIGHT = np.array(
    [(0, 0, 1)] * 2
    + [(1, 0, 0)] * 2
    + [(0.1, 0, -1), (-0.1, 0, -1)] * 2
    + [(0.5, 0, -0.87), (-0.5, 0, -0.87)] * 2
)


def cameras(slip=(0, 0, 0)):
    """Each one's rotation and place, with Z up and the doll at the origin. The right one may slip."""
    level = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
    turns = (0, -0.15, 0), np.add((0, 0.15, 0), slip)
    return [
        (cv2.Rodrigues(np.float64(turn))[0] @ level, np.array([x, -620.0, 0]))
        for turn, x in zip(turns, (-95, 95), strict=True)
    ]


def projected(points, camera):
    """Pixels and depths."""
    seen = (points - camera[1]) @ camera[0].T @ LENS.T
    return seen[:, :2] / seen[:, 2:], seen[:, 2]


def board_views(count=12):
    random = np.random.default_rng(0)
    flat = (BOARD.points - BOARD.points.mean(0))[:, [0, 2, 1]] * (1, 1, -1)
    return [
        flat @ cv2.Rodrigues(random.uniform(-0.45, 0.45, 3))[0] + random.uniform(-1, 1, 3) * (70, 60, 70)
        for _ in range(count)
    ]


def calibrated():
    """From the board's corners, with 0.15 px of noise."""
    random = np.random.default_rng(1)
    pairs = [np.array([projected(points, camera)[0] for camera in cameras()]) for points in board_views()]
    return calibrate([pair + random.normal(0, 0.15, pair.shape) for pair in pairs], SIZE, BOARD)


def board_picture(points, camera):
    squares = np.indices((BOARD.rows + 1, BOARD.columns + 1)).sum(0) % 2
    art = np.kron(np.pad(squares, 1, constant_values=1), np.full((40, 40), 220)).astype(np.uint8)
    matrix = cv2.findHomography(BOARD.points[:, :2] / BOARD.square * 40 + 79.5, projected(points, camera)[0])[
        0
    ]
    return cv2.cvtColor(
        cv2.warpPerspective(cv2.GaussianBlur(art, (0, 0), 1), matrix, SIZE, borderValue=90),
        cv2.COLOR_GRAY2BGR,
    )


def joints_of(directions, turn=0.0):
    """Millimetres by name, with the middle of the head as "head"."""
    points = figure_of(directions / np.linalg.norm(directions, axis=1, keepdims=True)) * HEIGHT / 1.75
    points[JOINT_INDEX["head"]] += 0.35 * (points[JOINT_INDEX["neck"]] - points[JOINT_INDEX["head"]])
    points[:, 2] -= (points[:, 2].max() + points[:, 2].min()) / 2
    return dict(zip(JOINT_INDEX, turned(points, turn), strict=True))


def radius_of(name):
    return {"head": 17, "shoulder": 10, "hip": 11, "knee": 9.5}.get(name.partition(".")[0], 8)


def doll_pictures(joints, light=(1, 1, 1), slip=(0, 0, 0)):
    pictures = []
    for camera in cameras(slip):
        balls = [
            (joints[name], radius_of(name), np.multiply(COLOURS[name.partition(".")[0]], light)[::-1])
            for name in NAMES
        ]
        for start, end, *_ in (BONES[0], *BONES[4:]):
            shares = np.linspace(0.25, 0.75, 9)
            balls += [
                (
                    joints[start] + share * (joints[end] - joints[start]),
                    19 if start == "hips" else 6,
                    (22, 22, 22),
                )
                for share in shares
            ]
        pixels, depths = projected(np.array([ball[0] for ball in balls]), camera)
        pictures.append(picture := np.full((*SIZE[::-1], 3), 12, np.uint8))
        for at in np.argsort(-depths):
            size = round(16 * 700 * balls[at][1] / depths[at])
            colour = [float(min(one, 255)) for one in balls[at][2]]
            cv2.circle(
                picture, (16 * pixels[at]).round().astype(int).tolist(), size, colour, -1, cv2.LINE_AA, 4
            )
    return pictures


def miss(found, true):
    """The mean distance in shares of the doll's height, once place and heading are the same."""
    ours, theirs = (np.array([joints[name] for name in NAMES]) for joints in (found, true))
    ours = ours - ours.mean(0)
    theirs = theirs - theirs.mean(0)
    angle = np.angle(((theirs[:, :2] @ (1, 1j)) * (ours[:, :2] @ (1, -1j))).sum())
    return np.linalg.norm(turned(ours, angle) - theirs, axis=1) / HEIGHT


def film(folder, name, pairs, frames=8):
    """Each pair is held for some frames. Returns the left and the right video's paths."""
    paths = [str(folder / f"{name} {side}.avi") for side in ("left", "right")]
    for path, pictures in zip(paths, zip(*pairs, strict=True), strict=True):
        video = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"MJPG"), 30, SIZE)
        for picture in (one for one in pictures for _ in range(frames)):
            video.write(picture)
        video.release()
    return paths


def clicks():
    """Fractions of the two pictures side by side, on each paint of the doll as it stands straight."""
    joints = joints_of(STRAIGHT)
    places = np.array([joints.get(name, joints.get(f"{name}.L")) for name in PAINTS])
    return (projected(places, cameras()[0])[0] / SIZE * (0.5, 1)).tolist()


def learnt():
    """Its paints and its measurements, as a scene stores them."""
    paints = np.array([COLOURS[name][::-1] for name in PAINTS], float)
    rig = calibrated()
    blobs = (find_blobs(picture, paints) for picture in doll_pictures(joints_of(STRAIGHT)))
    return json.dumps(paints.tolist()), json.dumps(measure(triangulate(rig, *blobs, None)), default=float)
