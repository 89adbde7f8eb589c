"""A performer's walk with detail in it, and the same walk cut down to keys."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline

from puppetry.video_puppetry.curves import quaternions
from puppetry.video_puppetry.mocap.mannequin import keyed_motion, pose
from puppetry.video_puppetry.search.starter import gait

_STEP = (
    pose("legL 28 kneeL 2 toeL -14 legR -14 kneeR 14 toeR 22 armL -28 armR 30 elbowR 45 nod -8"),
    pose("legL 25 kneeL 22 legR -6 kneeR 45 toeR 30 armL -18 armR 22 elbowR 20 nod 14 bend 5"),
    pose("legL 8 kneeL 14 legR 18 kneeR 66 toeR 12 elbow 12 nod -6 lean 4"),
    pose("legL -8 kneeL 4 legR 34 kneeR 28 armL 20 armR -18 elbowL 40 nod 6"),
)


def walk(step_seconds, steps=8, rate=60):
    return keyed_motion(gait(_STEP, step_seconds, steps), rate)


def from_keys(clip, spacing):
    """Splines through every so many frames."""
    keys = np.arange(0, len(clip), spacing)
    frames = np.arange(keys[-1] + 1)
    rotations = quaternions.normalised(
        CubicSpline(keys, quaternions.continuous(clip.rotations[keys]))(frames)
    )
    return replace(clip, rotations=rotations, travel={0: CubicSpline(keys, clip.travel[0][keys])(frames)})
