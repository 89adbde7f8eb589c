"""The camera, the backdrop, and colors as they were drawn."""

import math

import bpy

from ....common.arrays import Size
from ...film.stage_space import STAGE_SIZE, STAGE_Y
from .image_planes import find_node, new_image_plane, shape_plane

_PART = "video_puppetry_stage"


def find_stage_object(scene: bpy.types.Scene, part: str) -> bpy.types.Object | None:
    return next((obj for obj in scene.objects if obj.get(_PART) == part), None)


def is_set_up(scene: bpy.types.Scene) -> bool:
    return scene.camera is not None and bool(scene.video_puppetry.has_stage)


def is_wanted(scene: bpy.types.Scene) -> bool:
    """There are paper puppets, and no stage for them."""
    cast = scene.video_puppetry.cast
    return bool(cast and cast.objects) and not is_set_up(scene)


def set_up_stage(scene: bpy.types.Scene, frame_size: Size | None = None) -> None:
    """Running it again puts the same objects right. The film takes the frames' shape, if that is known."""
    settings = scene.video_puppetry
    render = scene.render
    is_the_user_s = settings.has_stage and settings.staged_size[:] != (
        render.resolution_x,
        render.resolution_y,
    )
    if frame_size and not is_the_user_s:
        longest = max(scene.render.resolution_x, scene.render.resolution_y)
        width, height = (2 * round(side * longest / max(frame_size) / 2) for side in frame_size)
        scene.render.resolution_x = width
        scene.render.resolution_y = height
    if not is_the_user_s:
        settings.staged_size = render.resolution_x, render.resolution_y
    camera = find_stage_object(scene, "camera") or _add(
        scene, "camera", bpy.data.objects.new("Stage Camera", bpy.data.cameras.new("Stage Camera"))
    )
    camera.data.type = "ORTHO"
    camera.data.ortho_scale = STAGE_SIZE
    camera.data.passepartout_alpha = 0.9
    camera.data.clip_end = 100
    camera.location = (0, STAGE_Y - 10, 0)
    camera.rotation_euler = (math.pi / 2, 0, 0)
    scene.camera = camera
    scene.video_puppetry.has_stage = True
    if find_stage_object(scene, "backdrop") is None:
        backdrop = _add(scene, "backdrop", new_image_plane("Backdrop", see_through=False))
        backdrop.location.y = STAGE_Y
        backdrop.hide_select = True
    update_backdrop(scene)
    _use_true_colors(scene)
    _use_flat_rendering(scene)


def update_backdrop(scene: bpy.types.Scene) -> None:
    settings = scene.video_puppetry
    backdrop = find_stage_object(scene, "backdrop")
    if backdrop is None:
        return
    image = settings.backdrop_image if settings.backdrop_image and settings.backdrop_image.size[0] else None
    shape_plane(backdrop.data, covering(scene, image))
    texture = find_node(backdrop, "TEX_IMAGE")
    emission = find_node(backdrop, "EMISSION")
    if texture is None or emission is None:
        return
    material = backdrop.data.materials[0]
    material.diffuse_color = emission.inputs[0].default_value = (*settings.backdrop_color, 1)
    texture.image = image
    for link in emission.inputs[0].links:
        material.node_tree.links.remove(link)
    if image:
        material.node_tree.links.new(texture.outputs[0], emission.inputs[0])
        if image.source == "FILE" and not image.packed_file:
            image.pack()


def view_of(scene: bpy.types.Scene) -> complex:
    """The width and height that the stage camera sees."""
    render = scene.render
    return (
        STAGE_SIZE
        * complex(render.resolution_x, render.resolution_y)
        / max(render.resolution_x, render.resolution_y)
    )


def rectangle(size: complex) -> list[complex]:
    return [complex(x * size.real, z * size.imag) / 2 for x, z in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def covering(scene: bpy.types.Scene, image: bpy.types.Image | None) -> list[complex]:
    """The corners of a backdrop: a little more than the camera sees, or the world would bleed in."""
    size = view_of(scene)
    if image:
        size = complex(*image.size) * max(size.real / image.size[0], size.imag / image.size[1])
    return rectangle(1.02 * size)


def _add(scene: bpy.types.Scene, part: str, obj: bpy.types.Object) -> bpy.types.Object:
    obj[_PART] = part
    scene.collection.objects.link(obj)
    return obj


def _use_true_colors(scene: bpy.types.Scene) -> None:
    view = scene.view_settings
    view.view_transform = "Standard"
    view.look = "None"
    view.exposure = 0
    view.gamma = 1
    scene.render.dither_intensity = 0


def _use_flat_rendering(scene: bpy.types.Scene) -> None:
    """Cycles needs no graphics card, and unlit pictures need only enough samples for smooth edges."""
    if not hasattr(scene, "cycles"):
        return
    scene.render.engine = "CYCLES"
    scene.render.use_persistent_data = True
    cycles = scene.cycles
    cycles.samples = 6
    cycles.use_denoising = False
    cycles.use_adaptive_sampling = False
    cycles.transparent_max_bounces = 128
    cycles.filter_width = 1.0
