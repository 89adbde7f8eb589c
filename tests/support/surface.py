"""A description of all that scripts and saved files can reach, with a line for each fact."""

import argparse
import inspect

import bpy

from puppetry import effects
from puppetry.cli.main import _parser


def _properties(path, definitions):
    for one in definitions:
        if not one.is_runtime and one.identifier != "name":
            continue
        name = f"{path}.{one.identifier}"
        yield f"{name} {one.type}"
        if one.type == "ENUM":
            yield from (f"{name} {item.identifier}={item.value}" for item in one.enum_items)
            yield f"{name} default {sorted(one.default_flag) if one.is_enum_flag else one.default}"
        elif one.type in ("POINTER", "COLLECTION"):
            if one.fixed_type.base and one.fixed_type.base.identifier == "PropertyGroup":
                yield from _properties(name, one.fixed_type.properties)
        elif not getattr(one, "is_array", False):
            yield f"{name} default {round(one.default, 5) if one.type == 'FLOAT' else one.default!r}"


def _flags():
    (commands,) = (one for one in _parser()._actions if isinstance(one, argparse._SubParsersAction))
    for command, parser in commands.choices.items():
        for action in parser._actions:
            name = f"command {command} {'/'.join(action.option_strings) or action.metavar}"
            yield f"{name} nargs={action.nargs} required={action.required} default={action.default}"
            yield from (f"{name} choice {choice}" for choice in action.choices or ())


def _effects():
    for name in effects.__all__:
        value = getattr(effects, name)
        yield f"effects.{name}"
        if inspect.isfunction(value):
            for place, parameter in enumerate(inspect.signature(value).parameters.values()):
                yield f"effects.{name} argument {place} {parameter.name}"


def facts():
    lines = {*_flags(), *_effects()}
    for name in dir(bpy.ops.video_puppetry):
        lines.add(f"operator {name}")
        lines.update(
            _properties(f"operator {name}", getattr(bpy.ops.video_puppetry, name).get_rna_type().properties)
        )
    for owner in (bpy.types.Scene, bpy.types.Object, bpy.types.WindowManager):
        ours = [one for one in owner.bl_rna.properties if one.identifier.startswith("video_puppetry")]
        lines.update(_properties(owner.__name__, ours))
    return lines | {f"panel {name}" for name in dir(bpy.types) if name.startswith("VIDEO_PUPPETRY_PT_")}
