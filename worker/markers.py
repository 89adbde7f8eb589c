"""The child process's job of following the balls and paper markers that work the pose pads."""

from collections.abc import Mapping
from contextlib import nullcontext

import cv2

from ..video_puppetry.live.messages import Phase, Status
from ..vision.balls import find_ball
from ..vision.feed import RateMeter, endless_shots
from ..vision.inset import draw_inset
from ..vision.records import Pose
from ..vision.sources import Footage
from ..vision.tracking.live import LiveTracker
from ..vision.tracking.model import Model
from .connection import Link

_PATIENCE = 0.5  # seconds for which a hidden ball stays where it was


def follow_markers(link: Link, footage: Footage, models: Mapping[str, Model]) -> None:
    meter, last = RateMeter(), dict[str, tuple[float, Pose]]()
    with LiveTracker(models) if models else nullcontext() as tracker:
        for shot in endless_shots(footage):
            if tracker and shot.index == 0:
                tracker.restart()
            poses = tracker.step(shot.picture, shot.time, shot.arrived).poses if tracker else {}
            hsv = cv2.cvtColor(shot.picture, cv2.COLOR_BGR2HSV) if link.job["balls"] else shot.picture
            for name, color in link.job["balls"].items():
                if ball := find_ball(hsv, color):
                    last[name] = shot.arrived, ball
                if name in last and shot.arrived - last[name][0] < _PATIENCE:
                    poses[name] = last[name][1]
            size = shot.picture.shape[1], shot.picture.shape[0]
            link.status(Status(Phase.WATCHING, shot.time, size, meter.tick(), poses=poses))
            if shot.index % 2 == 0:
                link.picture(draw_inset(shot.picture, poses, models))
