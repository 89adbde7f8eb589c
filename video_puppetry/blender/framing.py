"""The shape of the picture. When it changes, the view is widened just enough to keep the actors in it."""

import bpy
import numpy as np

from ...common.arrays import Size
from ..film.parallax import reach_of
from ..film.player import combine
from ..film.scene_data import Role
from ..film.stage_space import STAGE_SIZE
from . import baking, scene_copies
from .core.actions import fcurves_of
from .film import takes, timeline
from .film.evaluation import evaluate_film
from .film.fixes import read_fixes
from .puppets import rest_transforms, stage

SHAPES = {"WIDE": (16, 9), "TALL": (9, 16), "SQUARE": (1, 1), "CLASSIC": (4, 3)}
_MARGIN = 1.04  # the view's size over the actors'
_MOST_ROUNDS = 4  # of fitting. Effects such as Horizon size the actors by the view


def has_shape(scene: bpy.types.Scene, shape: Size) -> bool:
    """Return whether a scene's picture has the proportions of a width and a height."""
    return bool(
        abs(scene.render.resolution_x * shape[1] / (scene.render.resolution_y * shape[0]) - 1) < 0.004
    )


def set_shape(scene: bpy.types.Scene, shape: Size) -> None:
    """Give the stage's picture the proportions of a width and a height. Its shorter side stays as it is."""
    render = scene.render
    shorter = min(render.resolution_x, render.resolution_y)
    render.resolution_x, render.resolution_y = (2 * round(shorter * side / min(shape) / 2) for side in shape)
    scene.video_puppetry.staged_size = 0, 0  # so that the footage's shape no longer decides
    _fit_view(scene)


def set_resolution(scene: bpy.types.Scene, size: Size) -> None:
    """Set a scene's size in pixels, and keep the actors of its stage in frame."""
    keeps_shape = has_shape(scene, size)
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.resolution_percentage = 100
    if stage.is_set_up(scene) and not keeps_shape and not scene_copies.film_locked_reason(scene):
        _fit_view(scene)


def _fit_view(scene: bpy.types.Scene) -> None:
    """Choose the view's scale, fit the camera and the backdrop to it, and bake."""
    settings = scene.video_puppetry
    size_before = stage.view_size(scene)
    settings.view_scale = 1
    if settings.cast:
        timeline.find_scene(scene)
    for _ in range(_MOST_ROUNDS if settings.scenes else 0):
        reach = _reach_of_actors(scene)
        view = stage.view_of(scene)
        needed = 2 * max(reach.real / view.real, reach.imag / view.imag)
        if needed <= 1.001:
            break
        settings.view_scale *= needed
    camera = stage.find_stage_object(scene, "camera")
    if camera and not rest_transforms.baked_fields(camera):
        _scale_zoom(camera.data, stage.view_size(scene) / size_before)
    stage.update_backdrop(scene)
    if settings.scenes:
        baking.bake(scene)


def _scale_zoom(camera: bpy.types.Camera, factor: float) -> None:
    """Widen a camera's view by a factor, with any keys that the user has set on it."""
    camera.ortho_scale *= factor
    for curve in fcurves_of(camera):
        if curve.data_path == "ortho_scale":
            for key in curve.keyframe_points:
                for point in (key.co, key.handle_left, key.handle_right):
                    point.y *= factor


def _reach_of_actors(scene: bpy.types.Scene) -> complex:
    """Return the metres to each side + 1j * up and down that the actors go while they are on the table."""
    width, height = takes.frame_size_of(scene) or (1, 1)
    table = STAGE_SIZE * complex(width, height) / max(width, height) / 2
    outlines = [np.zeros(1, complex)]
    for span, film in evaluate_film(scene).scenes:
        combine(film, read_fixes(scene, span), 1)
        for key, puppet in film.scene_data.cast.items():
            if puppet.role == Role.ACTOR and not puppet.parent:
                outlines.append(film.outline(key)[:, film.on_stage(key)].ravel())
    reach = _MARGIN * reach_of(np.concatenate(outlines))
    return complex(min(reach.real, table.real), min(reach.imag, table.imag))
