"""Motions for the mocap tests."""

import numpy as np
from human import bump, clip_of

__all__ = ["bump", "clip_of"]


def kick():
    """It kicks at 1 s and punches at 2.5 s."""
    return clip_of(4, LeftUpLeg=bump(1, 0.5, -1.5), RightArm=bump(2.5, 0.4, -1.6))


def squat():
    bend = bump(1, 0.45, 0.9)
    legs = {
        f"{side}{part}": lambda t, k=k: k * (bend(t) + 0.1)
        for side in ("Left", "Right")
        for part, k in (("UpLeg", -1), ("Leg", 2), ("Foot", -1))
    }
    return clip_of(2, height=lambda t: 5 + 86 * np.cos(bend(t) + 0.1), RightArm=bump(1, 0.4, -1.5), **legs)
