"""What the compositor cannot draw, so that Blender renders the film instead."""

from collections.abc import Iterator

import bpy

from ....common.names import readable
from ..film.sounds import strips_of

_FLAT_ENGINES = ("CYCLES", "BLENDER_EEVEE", "BLENDER_EEVEE_NEXT")  # they show an unlit picture alike
_EVEN_MODIFIERS = ("SUBSURF", "MULTIRES")


class NotFlatError(Exception):
    """The shot holds something that only Blender can render. The message is a clause that names it."""

    def __str__(self) -> str:
        return readable(super().__str__())


def check_settings(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
    """Raise NotFlatError if a setting changes the picture in a way that the compositor does not."""
    render = scene.render
    view = scene.view_settings
    has_own_colors = (
        (view.view_transform, view.look, view.exposure, view.gamma) != ("Standard", "None", 0, 1)
        or view.use_curve_mapping
        or getattr(view, "use_white_balance", False)
        or scene.display_settings.display_device != "sRGB"
    )
    has_pictures_in_sequencer = scene.sequence_editor and any(
        strip.type != "SOUND" and not strip.mute for strip in strips_of(scene)
    )
    obstacles = {
        "the scene has another render engine": render.engine not in _FLAT_ENGINES,
        "Color Management is not Standard": has_own_colors,
        "the scene uses compositing nodes": render.use_compositing and _has_compositing(scene),
        "the sequencer holds pictures": render.use_sequencer and has_pictures_in_sequencer,
        "Freestyle is on": render.use_freestyle and view_layer.use_freestyle,
        "Render Region is on": render.use_border,
        "Burn Into Image is on": render.use_stamp,
        "the view layer overrides the materials": view_layer.material_override,
        "the view layer overrides the world": getattr(view_layer, "world_override", None),
    }
    for obstacle, applies in obstacles.items():
        if applies:
            raise NotFlatError(obstacle)


def _has_compositing(scene: bpy.types.Scene) -> bool:
    if hasattr(scene, "compositor_effects"):  # from Blender 5.3 on
        return any(effect.enable_for_render and effect.node_group for effect in scene.compositor_effects)
    if bpy.app.version >= (5, 0):
        return scene.compositing_node_group is not None
    return bool(scene.use_nodes and scene.node_tree)


def check_camera(camera: bpy.types.Object) -> None:
    """Raise NotFlatError unless an evaluated camera is a plain orthographic or perspective one."""
    if camera.type != "CAMERA" or camera.data.type not in ("ORTHO", "PERSP"):
        raise NotFlatError(f'"{camera.name}" is not an orthographic or a perspective camera')
    if camera.data.dof.use_dof:
        raise NotFlatError(f'"{camera.name}" has depth of field')


def makes_instances(obj: bpy.types.Object) -> bool:
    """Return whether an object may put copies of things outside its own bounds."""
    makers = (modifier for modifier in obj.modifiers if modifier.show_render)
    return obj.instance_type != "NONE" or any(one.type in ("NODES", "PARTICLE_SYSTEM") for one in makers)


def check_object(obj: bpy.types.Object) -> None:
    """Raise NotFlatError unless an object is a mesh or a text that renders as the viewport evaluates it."""
    if obj.type not in ("MESH", "FONT") or obj.is_holdout or obj.is_shadow_catcher:
        raise NotFlatError(f'"{obj.name}" is not a flat picture')
    for modifier in obj.modifiers:
        has_other_levels = modifier.type in _EVEN_MODIFIERS and modifier.levels != modifier.render_levels
        if modifier.show_render != modifier.show_viewport or (modifier.show_render and has_other_levels):
            raise NotFlatError(f'the modifier "{modifier.name}" of "{obj.name}" differs in renders')


def rendered_objects(
    layer: bpy.types.LayerCollection, obstacle: str = ""
) -> Iterator[tuple[bpy.types.Object, str]]:
    """Yield each object whose collections are rendered, and why those keep it from being drawn, or ""."""
    collection = layer.collection
    if layer.exclude or collection.hide_render or layer.indirect_only:
        return
    if layer.holdout:
        obstacle = f'the collection "{collection.name}" is a holdout'
    if collection.hide_viewport:
        obstacle = f'the collection "{collection.name}" is disabled in viewports'
    yield from ((obj, obstacle) for obj in collection.objects)
    for child in layer.children:
        yield from rendered_objects(child, obstacle)
