"""An object's key moments as timeline markers. One object's are on show at a time."""

import json
from typing import Any

import bpy

KINDS = ("Key", "Pin", "Protect")  # the markers' names
_SHOWN = "video_puppetry_marked"  # the scene's custom property for the object whose markers are on show


def is_shown(scene: bpy.types.Scene, obj: bpy.types.Object) -> bool:
    """Return whether the timeline's markers are this object's."""
    return bool(scene.get(_SHOWN) == obj and obj.name in scene.objects)


def moments_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> dict[str, Any]:
    """Return an object's frames by kind of moment, with the first and last of each jump under "Jump".

    If its markers are on show, they are stored first, since the user may have moved them.
    """
    moments = json.loads(obj.video_puppetry_mocap.moments)
    if is_shown(scene, obj):
        for kind in KINDS:
            moments[kind] = sorted(marker.frame for marker in scene.timeline_markers if marker.name == kind)
        obj.video_puppetry_mocap.moments = json.dumps(moments)
    return dict(moments)


def show(scene: bpy.types.Scene, obj: bpy.types.Object | None) -> None:
    """Put an object's moments on the timeline in place of those on show. With None, only take those off."""
    previous = scene.get(_SHOWN)
    if previous is not None:
        if previous.video_puppetry_mocap.moments:
            moments_of(scene, previous)  # stores the user's edits
        old_markers = [marker for marker in scene.timeline_markers if marker.name in KINDS]
        for marker in old_markers:
            scene.timeline_markers.remove(marker)
        del scene[_SHOWN]
    if obj is None:
        return
    for kind, frames in moments_of(scene, obj).items():
        if kind not in KINDS:
            continue
        for frame in frames:
            marker = scene.timeline_markers.new(kind, frame=frame)
            marker.select = False
    scene[_SHOWN] = obj
