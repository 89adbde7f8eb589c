"""The worker's job of following the balls and paper markers that work the pose pads."""

from contextlib import nullcontext

import cv2

from ..video_puppetry.live import jobs
from ..video_puppetry.live.messages import Phase, Status
from ..vision.balls import find_ball
from ..vision.feed import RateMeter, endless_frames
from ..vision.inset import draw_inset
from ..vision.records import PaperPose
from ..vision.sources import open_footage
from ..vision.tracking.live import LiveTracker
from .capture import models_of
from .connection import Connection

_BALL_HOLD = 0.5  # seconds for which a hidden ball stays where it was


def follow_markers(job: jobs.FollowMarkers, connection: Connection) -> None:
    """Post the pose of each ball and each piece of paper in every frame."""
    footage = open_footage(job.source)
    models = models_of(job.puppets, connection)
    meter = RateMeter()
    last_seen: dict[str, tuple[float, PaperPose]] = {}  # when and where, by ball
    with LiveTracker(models) if models else nullcontext() as tracker:
        for frame in endless_frames(footage):
            connection.warning = footage.camera_warning
            if tracker and frame.index == 0:
                tracker.restart()
            poses = tracker.step(frame.picture, frame.time, frame.arrived).poses if tracker else {}
            hsv = cv2.cvtColor(frame.picture, cv2.COLOR_BGR2HSV) if job.balls else frame.picture
            for name, color in job.balls.items():
                if ball := find_ball(hsv, color):
                    last_seen[name] = frame.arrived, ball
                if name in last_seen:
                    seen_at, pose = last_seen[name]
                    if frame.arrived - seen_at < _BALL_HOLD:
                        poses[name] = pose
            size = frame.picture.shape[1], frame.picture.shape[0]
            connection.status(Status(Phase.WATCHING, frame.time, size, meter.tick(), poses=poses))
            if frame.index % 2 == 0:
                connection.picture(draw_inset(frame.picture, poses, models))
