"""What the mocap tools store on an object."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    PointerProperty,
    StringProperty,
)

from ...live.ui_state import problem_in_sidebar
from ..core.linked_data import make_editable, overridable
from ..core.nla_stack import update_automatic
from ..core.updates import setting
from ..core.versions import Versioned, require_readable
from ..rigs.flat_rig import drawing_to_rig, has_bones


def _style_changed(settings: Any, context: bpy.types.Context) -> None:
    """Restyle the settings' object, if it is stylized. Any problem shows in the sidebar."""
    if not settings.original:
        return
    with problem_in_sidebar():
        from .stylize import restyle  # SciPy loads slowly

        require_readable(settings.id_data)
        make_editable(settings.id_data)
        restyle(context.scene, settings.id_data)
        update_automatic(settings.id_data)


def _style_setting(kind: Callable[..., Any], name: str, description: str, **options: Any) -> Any:
    """Make a property that restyles its object when it changes."""
    return setting(kind, name, description, update=_style_changed, **options)


def _is_other_armature(settings: Any, obj: bpy.types.Object) -> bool:
    return has_bones(obj) and obj != settings.id_data


@overridable
class VideoPuppetryRole(bpy.types.PropertyGroup):
    """The bone that the user chose for one of a humanoid's joints."""

    bone: StringProperty(name="Bone", description="The bone that starts at this joint")


@overridable
class VideoPuppetryPair(bpy.types.PropertyGroup):
    """A bone outside the humanoid's, such as a tail's, and the source's bone that it follows."""

    source: StringProperty(name="Source", description="The name of the source's bone")
    bone: StringProperty(name="Bone", description="This character's bone, which bends as that one does")


@overridable
class VideoPuppetryFollower(bpy.types.PropertyGroup):
    """An object that shares a stylized object's time warp."""

    target: PointerProperty(
        type=bpy.types.Object, name="Object", description="It and its shape keys share the warp"
    )


@overridable
class VideoPuppetryMocap(Versioned, bpy.types.PropertyGroup):
    """An object's settings for retargeting its motion and for stylizing it."""

    bones: CollectionProperty(
        type=VideoPuppetryRole, name="Bones", description="Its humanoid bones, if set by hand"
    )
    pairs: CollectionProperty(
        type=VideoPuppetryPair, name="Extra Pairs", description="Its other bones that follow one of a source"
    )
    target: PointerProperty(
        type=bpy.types.Object,
        name="Onto",
        description="The character that gets this motion",
        poll=_is_other_armature,
        update=drawing_to_rig("target"),
    )
    in_place: BoolProperty(name="In Place", description="Take the travel out", options=set())
    mirror: BoolProperty(name="Mirror", description="Swap left and right", options=set())
    lock_feet: BoolProperty(
        name="Lock Feet", description="Hold feet still on the ground", default=True, options=set()
    )
    loop: BoolProperty(
        name="Loop", description="Repeat one cycle of it on a drawing, without end", options=set()
    )
    relax_hands: BoolProperty(
        name="Relax Hands",
        description="Curl fingers that have no keys or pose, if the source has no fingers",
        default=True,
        options=set(),
    )
    clear_arms: BoolProperty(
        name="Clear the Body",
        description="Swing the arms out where they would pass through the character's trunk",
        default=True,
        options=set(),
    )
    root_motion: BoolProperty(
        name="Root Motion",
        description="Key the travel and the heading on the character's root bone, as a game engine wants",
        options=set(),
    )
    as_strip: BoolProperty(
        name="As Strip", description="Add an NLA strip at the playhead, not an action", options=set()
    )
    original: PointerProperty(
        type=bpy.types.Action, name="Original", description="The action that is stylized"
    )
    followers: CollectionProperty(
        type=VideoPuppetryFollower, name="Followers", description="Props that share the warp"
    )
    moments: StringProperty(
        name="Moments", description="The frames of its keys, pins, protected ranges and jumps"
    )
    filtered_by: FloatProperty(
        name="Filtered By", description="The cartoon strength that its layer was keyed with"
    )
    slow_in: _style_setting(
        FloatProperty,
        "Slow In",
        "How much it slows on its way into a key",
        default=0.7,
        min=0,
        max=1,
        subtype="FACTOR",
    )
    slow_out: _style_setting(
        FloatProperty, "Slow Out", "How slowly it leaves a key", default=0.7, min=0, max=1, subtype="FACTOR"
    )
    keep: _style_setting(
        EnumProperty,
        "Keep",
        "What stays as it was",
        items=(
            ("DURATION", "Duration", "Move faster between keys"),
            ("SPEED", "Speed", "Let the motion run longer"),
        ),
    )
    hang: _style_setting(BoolProperty, "Hang in the Air", "Slow down at keys in mid-jump too")
    cartoon: _style_setting(
        FloatProperty, "Cartoon", "Anticipation and follow-through", min=0, max=10, soft_max=3
    )
    show_original: _style_setting(BoolProperty, "Show Original", "Play the motion as it was, to compare")


CLASSES = (VideoPuppetryRole, VideoPuppetryPair, VideoPuppetryFollower, VideoPuppetryMocap)
