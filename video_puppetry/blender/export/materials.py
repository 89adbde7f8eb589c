"""Recognises unlit materials: a picture or a color that is emitted, and perhaps mixed with transparency."""

from typing import Any, NamedTuple

import bpy

from .obstacles import NotFlatError

_NO_COLOR = (0.0, 0.0, 0.0)


class UnlitMaterial(NamedTuple):
    """What an unlit material shows."""

    image: bpy.types.Image | None
    extension: str
    uses_image_alpha: bool
    color: tuple[float, float, float] | None  # linear; None takes the object's own
    opacity: float | None  # None takes the alpha of the object's color


class _UnknownNodesError(Exception):
    pass


def read_material(obj: bpy.types.Object, material: bpy.types.Material | None) -> UnlitMaterial:
    """Return what one of an object's materials shows, or raise NotFlatError if it is not plainly unlit."""
    try:
        unlit = _read_nodes(material)
    except _UnknownNodesError:
        is_ours = obj.video_puppetry.id or "video_puppetry_extra" in obj or "video_puppetry_stage" in obj
        cause = "has a changed material" if is_ours else "is not a flat picture"
        raise NotFlatError(f'"{obj.name}" {cause}') from None
    image = unlit.image
    if image and not image.size[0]:
        raise NotFlatError(f'the picture "{image.name}" of "{obj.name}" is missing')
    if image and image.source not in ("FILE", "GENERATED"):
        raise NotFlatError(f'"{obj.name}" shows a movie or a sequence')
    if image and (
        image.colorspace_settings.name not in ("sRGB", "Linear Rec.709")
        or image.alpha_mode not in ("STRAIGHT", "NONE")
    ):
        raise NotFlatError(f'the picture "{image.name}" of "{obj.name}" is not plain sRGB')
    return unlit


def world_color(world: bpy.types.World | None) -> tuple[float, float, float] | None:
    """Return a world's linear color, or None if it is not one still color."""
    if world is None:
        return _NO_COLOR
    if not _uses_nodes(world):
        return tuple(world.color)
    try:
        color, strength = _node_into(_surface_of(world), "BACKGROUND").inputs[:2]
        red, green, blue, _ = (value * _constant(strength) for value in _constant(color))
    except _UnknownNodesError:
        return None
    return red, green, blue


def _read_nodes(material: bpy.types.Material | None) -> UnlitMaterial:
    _require(material and _uses_nodes(material) and not material.use_backface_culling)
    assert material is not None
    surface = _surface_of(material)
    mix = None
    if _source_of(surface)[0] == "MIX_SHADER":
        mix, clear, surface = _node_into(surface, "MIX_SHADER").inputs[:3]
        _require(_constant(_node_into(clear, "BSDF_TRANSPARENT").inputs[0])[:3] == (1, 1, 1))
    color, strength = _node_into(surface, "EMISSION").inputs[:2]
    _require(_constant(strength) == 1)
    if _source_of(color) != ("TEX_IMAGE", "Color"):
        own_color = None if _source_of(color) == ("OBJECT_INFO", "Color") else _constant(color)[:3]
        return UnlitMaterial(None, "EXTEND", False, own_color, _opacity(mix))
    texture = _node_into(color, "TEX_IMAGE")
    _require(texture.image and not texture.inputs[0].is_linked)
    _require((texture.interpolation, texture.projection) == ("Linear", "FLAT"))
    factors = _factors_of(mix)
    alphas = [socket for socket in factors if _source_of(socket) == ("TEX_IMAGE", "Alpha")]
    others = [socket for socket in factors if socket not in alphas]
    _require(len(alphas) <= 1 and len(others) <= 1)
    _require(all(_node_into(socket, "TEX_IMAGE") == texture for socket in alphas))
    return UnlitMaterial(
        texture.image, texture.extension, bool(alphas), _NO_COLOR, _opacity(others[0] if others else None)
    )


def _factors_of(mix: Any) -> list[Any]:
    """Return the sockets whose product is a mix's factor."""
    if mix is None:
        return []
    if _source_of(mix)[0] != "MATH":
        return [mix]
    product = _node_into(mix, "MATH")
    _require(product.operation == "MULTIPLY")
    return list(product.inputs[:2])


def _opacity(mix: Any) -> float | None:
    if mix is None:
        return 1
    return None if _source_of(mix) == ("OBJECT_INFO", "Alpha") else float(min(max(_constant(mix), 0), 1))


def _uses_nodes(block: Any) -> bool:
    return bool(block.node_tree and (bpy.app.version >= (5, 0) or block.use_nodes))


def _surface_of(block: Any) -> Any:
    """Return the Surface socket of a material or a world that has only that, and no keys or drivers."""
    tree = block.node_tree
    outputs = [node for node in tree.nodes if node.type.startswith("OUTPUT_") and node.type != "OUTPUT_AOV"]
    _require(len(outputs) == 1 and not tree.animation_data)
    _require(not any(part.mute for part in tree.nodes) and not any(link.is_muted for link in tree.links))
    surface, *others = outputs[0].inputs
    _require(not any(socket.is_linked for socket in others))
    return surface


def _source_of(socket: Any) -> tuple[str, str]:
    """Return the type of the node and the identifier of its output that feed a socket, or two ""."""
    links = socket.links
    return (links[0].from_node.type, links[0].from_socket.identifier) if links else ("", "")


def _node_into(socket: Any, kind: str) -> Any:
    _require(_source_of(socket)[0] == kind)
    return socket.links[0].from_node


def _constant(socket: Any) -> Any:
    _require(not socket.is_linked)
    value = socket.default_value
    return value if isinstance(value, float) else tuple(value)


def _require(condition: object) -> None:
    if not condition:
        raise _UnknownNodesError
