"""Making jointed puppets from layered art, and with scissors. Importing this loads OpenCV."""

import cmath
from dataclasses import replace

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.names import readable
from ....vision.builder import art, masks
from ....vision.builder.build import BuiltPuppet, transparent_puppet
from ....vision.builder.cut_figure import CutFigure
from ....vision.layers.assembly import assemble
from ....vision.layers.document import ArtLayer, LayeredArt
from ...film.stage_space import STAGE_SIZE, Mount
from ..core import updates
from ..core.new_blocks import removed_on_failure
from . import cast, faces, joints, rest_transforms
from .cutouts import LARGEST_PUPPET, add_cutout, show_display_art
from .face_settings import features_of
from .image_planes import mesh_of

_LAYER_MARGIN = 4  # transparent pixels, so that the layer's edge is not the picture's


@removed_on_failure()
def add_character(scene: bpy.types.Scene, artwork: LayeredArt) -> bpy.types.Object:
    """Add a puppet for each layer, pinned together as they lie on the canvas. Return the root."""
    pieces = assemble(artwork)
    extent = masks.longest_side(np.ascontiguousarray(artwork.flattened()[..., 3]))
    metres = min(
        STAGE_SIZE / max(artwork.size), LARGEST_PUPPET * STAGE_SIZE / max(extent, 1)
    )  # a canvas pixel
    root_index = next(index for index, piece in enumerate(pieces) if piece.parent is None)
    objects: dict[int, bpy.types.Object] = {}
    with updates.suspend_baking():
        for index in sorted(range(len(pieces)), key=lambda index: index != root_index):
            layer = pieces[index].layer
            pin = pieces[index].pin
            built = _layer_puppet(layer, artwork.size)
            gain, shift = built.from_picture
            obj = add_cutout(scene, readable(layer.name), built, Mount(gain * pin + shift, metres / gain))
            obj.hide_viewport = obj.hide_render = not layer.is_visible
            if index != root_index:
                obj.video_puppetry.armed = layer.is_visible and not obj.video_puppetry.warning
            objects[index] = obj
        for index, piece in enumerate(pieces):
            if piece.parent is not None:
                place = (piece.pin - pieces[piece.parent].pin).conjugate() * metres
                _hang(objects[index], objects[piece.parent], place)
        joints.restack([objects[index] for index in range(len(pieces))])
    cast.choose(scene, objects[root_index])
    return objects[root_index]


def _layer_puppet(layer: ArtLayer, canvas_size: tuple[int, int]) -> BuiltPuppet:
    """Return a layer as a puppet that knows its place on the canvas."""
    margins = ((_LAYER_MARGIN,) * 2, (_LAYER_MARGIN,) * 2, (0, 0))
    built = transparent_puppet(np.pad(layer.pixels, margins), layer.name)
    left = built.corner[0] + round(built.zoom * (layer.left - _LAYER_MARGIN))
    top = built.corner[1] + round(built.zoom * (layer.top - _LAYER_MARGIN))
    return replace(built, picture_shape=canvas_size[::-1], corner=(left, top))


def _hang(obj: bpy.types.Object, parent: bpy.types.Object, place: complex, turn: float = 0) -> None:
    """Pin a new piece at a point of its parent's space, turned anticlockwise by some radians."""
    obj.parent = parent
    obj.video_puppetry.is_pinned = True
    joints.move_to(obj, place)
    rest_transforms.set_rest_angle(obj, turn)


@removed_on_failure()
def add_pieces(scene: bpy.types.Scene, obj: bpy.types.Object, figure: CutFigure) -> None:
    """Make the pieces that were cut from a puppet's art its limbs, and leave the puppet the rest.

    The puppet's photo stays whole, so its paper is tracked as before.
    """
    cast.unshare_mesh(obj)
    mesh = mesh_of(obj)
    if mesh is None:
        raise PuppetryError(f'The mesh of "{obj.name}" has no faces or no UV map')
    body = figure.parts[0].art
    _, _, top_right, top_left = mesh.bounds
    step = (top_right - top_left) / body.shape[1]  # a pixel to the right, in the puppet's space

    def local(pixels: Array | complex) -> Array:
        return top_left + step * np.conj(pixels + (0.5 + 0.5j))

    order = joints.back_to_front(obj)
    old_limbs = joints.limbs_of(obj)
    objects = {0: obj}
    with updates.suspend_baking():
        for index in figure.back_to_front()[1:]:
            part = figure.parts[index]
            built = transparent_puppet(part.art, "a piece")
            gain, shift = built.from_picture
            mount = Mount(gain * part.pin + shift, abs(step) / gain)
            limb = objects[index] = add_cutout(scene, f"{obj.name} Piece {index}", built, mount)
            limb.video_puppetry.armed = False
            if part.parent == 0:
                _hang(limb, obj, complex(local(part.pin)), cmath.phase(step))
            else:
                _hang(
                    limb,
                    objects[part.parent],
                    abs(step) * (part.pin - figure.parts[part.parent].pin).conjugate(),
                )
        for limb in old_limbs:  # what was pinned on a piece, such as an eye on a head, goes with it
            pixel = ((rest_transforms.rest_of(limb).place - top_left) / step).conjugate()
            if index := figure.part_at(pixel):
                joints.pin(limb, objects[index])
        position = order.index(obj)
        joints.restack([*order[:position], *objects.values(), *order[position + 1 :]])
        features = features_of(obj)
        if features:
            faces.set_features({obj: []})
        window = masks.window_round(np.ascontiguousarray(body[..., 3]), 0.02)
        mount = cast.mount_of(obj)
        show_display_art(
            obj, body[window], mount.pivot + np.conj(local(art.corners_of(window))) / mount.pixel_size
        )
        pixels = [((feature.centre - top_left) / step).conjugate() for feature in features]
        faces.move_features(obj, features, [objects[figure.part_at(pixel)] for pixel in pixels])
    cast.choose(scene, obj)
    updates.changed(scene.video_puppetry)
