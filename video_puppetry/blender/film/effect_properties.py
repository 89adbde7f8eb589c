"""Stored effects. Each kind's properties are made from its fields."""

import math
import re
from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...film import effects as _built_in  # noqa: F401
from ...film.effect import EFFECTS, Effect, EffectField, FieldKind, fields_of, listeners
from ..core.updates import baked_setting, changed, suspend_baking
from ..puppets.properties import puppet_property
from .properties import scene_choice

_groups: dict[str, type] = {}


class VideoPuppetryListed(bpy.types.PropertyGroup):
    puppet: puppet_property("Puppet", "Clear it to take it off the list")


class VideoPuppetryEffect(bpy.types.PropertyGroup):
    id: StringProperty(name="ID", description="What its objects know it by")
    kind: StringProperty(name="Kind", description="The name of its class")
    mute: baked_setting(BoolProperty, "Mute", "Leave this effect out of the film")
    scene_id: StringProperty(name="Scene ID", description="The scene that it is limited to")
    scene: scene_choice("Only In", "The one scene that it applies to. With none, all", may_be_empty=True)
    problem: StringProperty(name="Problem", description="Why the last bake left it out")


def values_of(stored: Any) -> Any:
    """The effect's own properties, or None if its plug-in is not installed."""
    return getattr(stored, _attribute(stored.kind), None) if stored.kind in _groups else None


def fields_for(stored: Any) -> list[tuple[str, EffectField]]:
    return list(fields_of(EFFECTS[stored.kind]))


def _attribute(kind: str) -> str:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", kind).lower()
    return f"{name}_" if name in ("name", *VideoPuppetryEffect.__annotations__) else name


def _appender(name: str) -> Callable[..., None]:
    def append(values: Any, _context: bpy.types.Context) -> None:
        if (chosen := getattr(values, f"add_{name}")) is None:
            return
        with suspend_baking():
            listed = getattr(values, name)
            for index in reversed([i for i, entry in enumerate(listed) if entry.puppet in (None, chosen)]):
                listed.remove(index)
            listed.add().puppet = chosen
            setattr(values, f"add_{name}", None)
        changed(values)

    return append


def _properties(name: str, effect_field: EffectField) -> dict[str, Any]:
    label = effect_field.label
    tooltip = effect_field.tooltip
    default = effect_field.default
    match effect_field.kind:
        case FieldKind.PUPPET:
            made = puppet_property(label, tooltip)
        case FieldKind.PUPPETS:
            listed = CollectionProperty(type=VideoPuppetryListed, name=label, description=tooltip)
            return {name: listed, f"add_{name}": puppet_property(label, tooltip, _appender(name))}
        case FieldKind.NUMBER:
            kind = IntProperty if isinstance(default, int) else FloatProperty
            low, high = map(type(default), effect_field.limits)
            made = baked_setting(kind, label, tooltip, default=default, min=low, max=high)
        case FieldKind.ANGLE:
            made = baked_setting(
                FloatProperty, label, tooltip, default=default, subtype="ANGLE", min=-math.pi, max=math.pi
            )
        case FieldKind.SWITCH:
            made = baked_setting(BoolProperty, label, tooltip, default=default)
        case FieldKind.CHOICE:
            items = [(option, option, tip) for option, tip in (effect_field.options or {}).items()]
            made = baked_setting(EnumProperty, label, tooltip, items=items)
        case FieldKind.PICTURE | FieldKind.SOUND:
            block = bpy.types.Image if effect_field.kind == FieldKind.PICTURE else bpy.types.Sound
            made = PointerProperty(type=block, name=label, description=tooltip, update=changed)
    return {name: made}


def _register_kind(cls: type[Effect]) -> None:
    kind = cls.__name__
    properties = {key: made for field in fields_of(cls) for key, made in _properties(*field).items()}
    if kind in _groups:
        _unregister_kind(kind)
    group = type(f"VideoPuppetry{kind}Values", (bpy.types.PropertyGroup,), {"__annotations__": properties})
    bpy.utils.register_class(group)
    _groups[kind] = group
    setattr(
        VideoPuppetryEffect, _attribute(kind), PointerProperty(type=group, name=kind, description=cls.__doc__)
    )


def _unregister_kind(kind: str) -> None:
    delattr(VideoPuppetryEffect, _attribute(kind))
    bpy.utils.unregister_class(_groups.pop(kind))


def register_kinds() -> None:
    for cls in EFFECTS.values():
        _register_kind(cls)
    listeners.append(_register_kind)


def unregister_kinds() -> None:
    listeners.remove(_register_kind)
    for kind in list(_groups):
        _unregister_kind(kind)


CLASSES = (VideoPuppetryListed, VideoPuppetryEffect)
