"""An object's key moments as timeline markers. One object's are on show at a time."""

import json
from typing import Any

import bpy

KINDS = ("Key", "Pin", "Protect")
_SHOWN = "video_puppetry_marked"


def is_shown(scene: bpy.types.Scene, obj: bpy.types.Object) -> bool:
    return bool(scene.get(_SHOWN) == obj)


def moments_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> dict[str, Any]:
    """Frames by kind, and the jumps. Markers that are on show have the last word."""
    moments = json.loads(obj.video_puppetry_mocap.moments)
    if is_shown(scene, obj):
        moments |= {kind: sorted(m.frame for m in scene.timeline_markers if m.name == kind) for kind in KINDS}
        obj.video_puppetry_mocap.moments = json.dumps(moments)
    return dict(moments)


def show(scene: bpy.types.Scene, obj: bpy.types.Object | None) -> None:
    if (before := scene.get(_SHOWN)) is not None:
        if before.video_puppetry_mocap.moments:
            moments_of(scene, before)
        for marker in [marker for marker in scene.timeline_markers if marker.name in KINDS]:
            scene.timeline_markers.remove(marker)
        del scene[_SHOWN]
    if obj is not None:
        for kind, frames in moments_of(scene, obj).items():
            for frame in frames if kind in KINDS else ():
                scene.timeline_markers.new(kind, frame=frame).select = False
        scene[_SHOWN] = obj
