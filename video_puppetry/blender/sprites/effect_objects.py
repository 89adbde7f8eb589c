"""The objects that effects add: shadows, drops, flakes, backdrops, titles, mouths and changes of drawing."""

import math
import zlib
from collections.abc import Mapping

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....vision.skeleton_records import Skeleton
from ...film.part import Part
from ...film.sprites import (
    Backdrop,
    Bones,
    Drawing,
    Eye,
    Lettering,
    Mouth,
    Nothing,
    Painted,
    Sheet,
    Silhouette,
)
from ..core.images import image_bytes, image_rgba, packed_image, release_image
from ..core.performance_strip import set_baked
from ..puppets import stage
from ..puppets.cast import drawn_image, ensure_collection, puppets_of
from ..puppets.face_settings import mouth_piece
from ..puppets.image_planes import fading_material, find_node, new_image_plane, shape_plane
from ..rigs.flat_rig import rig_of
from .lettering import lettering_picture

_KEY = "video_puppetry_extra"  # on an object: the key of its part in the film
# On a mesh: its look, a text that stands for all that it shows. Parts with the same look share the mesh.
# On an image it only marks that the add-on made it.
_LOOK = "video_puppetry_look"
_SHADOW_PIXELS = 128  # at most, along the longer side and before padding
_SHADOW_LAYER_GAP = 1e-4  # metres. Limbs in one plane would flicker
_SHADOW_COLOR = 0.09, 0.07, 0.16


def effect_objects_of(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """Return the objects that effects have added to a scene, by the keys of their parts."""
    collection = scene.video_puppetry.extras
    return {obj[_KEY]: obj for obj in (collection.objects if collection else ()) if _KEY in obj}


def is_backdrop(obj: bpy.types.Object) -> bool:
    """Return whether an object is a backdrop, or a layer of one, that the film has added."""
    return _KEY in obj and obj.type == "MESH" and obj.data.get(_LOOK, "").startswith("(Backdrop")


def sync_effect_objects(
    scene: bpy.types.Scene, parts: Mapping[str, Part], notes: list[str]
) -> dict[str, bpy.types.Object]:
    """Make, change and delete objects to match the parts that have sprites, and return them by key.

    A sprite that cannot be shown gets an empty, and the reason is added to `notes`.
    """
    for obj in [obj for obj in scene.objects if _KEY in obj]:
        if obj.name not in _collection(scene).objects:  # the user has filed it elsewhere
            _collection(scene).objects.link(obj)
    puppets = puppets_of(scene)
    old_objects = effect_objects_of(scene)
    meshes = {obj.data[_LOOK]: obj.data for obj in old_objects.values() if obj.data and _LOOK in obj.data}
    old_meshes = list(meshes.values())
    objects = dict[str, bpy.types.Object]()
    painted_looks: dict[Painted, str] = {}  # so that a shower of drops is painted once
    for key, part in parts.items():
        if part.sprite is None:
            continue
        try:
            mesh = _mesh_for(scene, key, parts, puppets, meshes, painted_looks)
        except PuppetryError as error:
            notes.append(str(error))
            mesh = None
        # An object cannot change between being an empty and having a mesh.
        if key in old_objects and (old_objects[key].data is None) == (mesh is None):
            obj = old_objects.pop(key)
        else:
            obj = _new_effect_object(scene, key, mesh)
        parent = objects.get(part.parent) or puppets.get(part.parent)
        if (obj.data, obj.parent) != (mesh, parent):
            obj.data = mesh
            obj.parent = parent
        objects[key] = obj
    for obj in old_objects.values():
        set_baked(obj, {})
    bpy.data.batch_remove(old_objects.values())
    for mesh in old_meshes:
        _release_mesh(mesh)
    return objects


def _new_effect_object(scene: bpy.types.Scene, key: str, mesh: bpy.types.Mesh | None) -> bpy.types.Object:
    """Add an unselectable object for a part. Without a mesh it is an empty that is too small to see."""
    obj = bpy.data.objects.new(mesh.name if mesh else "Shadow Ground", mesh)
    obj[_KEY] = key
    if obj.type == "ARMATURE":
        obj.name = ".Shadow Skeleton"  # which Blender then offers in no list of objects
    obj.empty_display_size = 1e-4
    obj.hide_select = True
    _collection(scene).objects.link(obj)
    if obj.type == "ARMATURE":
        for layer in scene.view_layers:
            layer.update()
            if obj.name in layer.objects:
                obj.hide_set(True, view_layer=layer)
    return obj


def _collection(scene: bpy.types.Scene) -> bpy.types.Collection:
    """Return the collection of effect objects, which is made if need be."""
    return ensure_collection(scene, "extras", "Effects")


def _mesh_for(
    scene: bpy.types.Scene,
    key: str,
    parts: Mapping[str, Part],
    puppets: Mapping[str, bpy.types.Object],
    meshes: dict[str, bpy.types.Mesh],
    painted_looks: dict[Painted, str],
) -> bpy.types.Mesh | None:
    """Return the mesh that shows a part, if it needs one. A new mesh is added to `meshes` by its look."""
    sprite = parts[key].sprite
    match sprite:
        case Nothing() | None:
            return None
        case Bones():
            rig = rig_of(puppets[sprite.puppet])
            return rig.data if rig else None
        case Drawing():
            obj = puppets[sprite.puppet]
            skeleton = _skeleton_under(parts, key)
            if skeleton is None or obj.video_puppetry.art is None:
                return obj.data
            look = repr((sprite, skeleton.as_text(), obj.video_puppetry.mesh_placement, _checksum(obj)))
            if look not in meshes:
                from ..puppets.skins import placed_art, write_skin  # OpenCV loads slowly

                meshes[look] = obj.data.copy()
                write_skin(meshes[look], placed_art(obj), skeleton)
        case Silhouette():
            obj = puppets[sprite.puppet]
            surface = parts[sprite.puppet].mesh
            if obj.video_puppetry.art is None or surface is None:
                raise PuppetryError(f'"{obj.name}" has lost its picture, so it has no shadow')
            corners = surface.bounds
            skeleton = _skeleton_under(parts, parts[key].shadow_of)
            look = repr((sprite, corners, _checksum(obj))) + (skeleton.as_text() if skeleton else "")
            if look not in meshes:
                meshes[look] = _shadow_mesh(obj, sprite, corners, skeleton)
        case Backdrop():
            image = bpy.data.images[sprite.image]
            if not image.size[0]:
                raise PuppetryError(
                    f'The backdrop "{image.name}" cannot be read: {image.filepath} is missing or damaged'
                )
            corners = stage.backdrop_corners(scene, image)
            reach = stage.reach_beyond(corners[2], sprite.reach)
            look = repr(
                (sprite, corners, reach, sprite.see_through)
                if reach or sprite.see_through
                else (sprite, corners)
            )
            if look not in meshes:
                meshes[look] = _image_mesh(
                    f"Backdrop {image.name}", image, corners, sprite.see_through, reach
                )
            if image.source == "FILE" and not image.packed_file:
                image.pack()
        case Lettering() | Sheet():
            look = repr((key, sprite))  # not shared, since its material has keys
            if look not in meshes:
                meshes[look] = _fading_mesh(sprite)
        case Mouth() | Eye():
            obj = puppets[sprite.puppet]
            look = _feature_look(obj, sprite)
            if look not in meshes:
                from .face_pictures import picture_of  # OpenCV loads slowly

                name, pixels, places = picture_of(obj, sprite)
                image = _effect_image(f".{name}", pixels[..., [2, 1, 0, 3]] / 255)
                meshes[look] = _image_mesh(name, image, places.tolist())
        case Painted():
            if sprite not in painted_looks:
                painted_looks[sprite] = _add_painted(sprite, meshes)
            look = painted_looks[sprite]
    meshes[look][_LOOK] = look
    return meshes[look]


def _checksum(puppet: bpy.types.Object) -> int:
    return zlib.crc32(image_bytes(puppet.video_puppetry.art))


def _feature_look(obj: bpy.types.Object, sprite: Mouth | Eye) -> str:
    """Return a text that changes with all that a mouth's or an eye's picture is made from."""
    settings = obj.video_puppetry
    if isinstance(sprite, Eye):
        image = drawn_image(obj)
        values: tuple[object, ...] = ((mouth_piece(obj) or obj).video_puppetry.mouth_style,)
    elif settings.mouth_style == "OWN":
        image = settings.own_mouths
        values = ()
    else:
        image = None
        values = settings.mouth_style, settings.mouth_color[:], settings.mouth_size
    return repr(
        (sprite, values, zlib.crc32(settings.face.encode()), image and zlib.crc32(image_bytes(image)))
    )


def _skeleton_under(parts: Mapping[str, Part], key: str) -> Skeleton | None:
    """Return the skeleton that bends a puppet, or a drawing that one wears, in that part's own space."""
    part = parts[key]
    if not isinstance(part.sprite, Drawing):
        return part.bent.figure.skeleton if part.bent else None
    wearer = parts[part.parent].bent
    to_wearer = Part.at(part.rest, 1).transform
    return wearer.figure.skeleton.mapped(lambda joint: to_wearer.undo(joint)[0]) if wearer else None


def _add_painted(sprite: Painted, meshes: dict[str, bpy.types.Mesh]) -> str:
    """See that there is a mesh for a painted picture, and return its look, which goes by its pixels."""
    name = sprite.paint.__name__.replace("_", " ").title()
    rgba = np.asarray(sprite.paint())
    checksum = zlib.crc32((255 * rgba).astype("i2").tobytes())
    look = repr((name, sprite.width, sprite.height, rgba.shape, checksum))
    module_name = sprite.paint.__module__.rpartition(".")[2]
    # Files of version 0.1.0 know a mesh by its function, and the user may have changed its material.
    old_look = repr((name, module_name, sprite.width, sprite.height))
    if look not in meshes and old_look in meshes:
        meshes[look] = meshes.pop(old_look)
    if look not in meshes:
        corners = stage.rectangle(complex(sprite.width, sprite.height))
        meshes[look] = _image_mesh(name, _effect_image(name, rgba), corners)
    return look


def _effect_image(name: str, rgba: Array) -> bpy.types.Image:
    """Make a packed image that is marked to be removed along with its mesh."""
    image = packed_image(name, rgba)
    image[_LOOK] = name
    return image


def _image_mesh(
    name: str, image: bpy.types.Image, corners: list[complex], see_through: bool = True, reach: complex = 0j
) -> bpy.types.Mesh:
    """Make a mesh of one face that shows an image. `corners` are as `shape_plane` takes them."""
    obj = new_image_plane(name, see_through)
    mesh = obj.data
    texture = find_node(obj, "TEX_IMAGE")
    assert texture is not None
    texture.image = image
    if reach:
        stage.shape_backdrop(mesh, texture, corners, reach)
    else:
        shape_plane(mesh, corners)
    bpy.data.objects.remove(obj)
    return mesh


def _fading_mesh(sprite: Lettering | Sheet) -> bpy.types.Mesh:
    """Make the mesh of a title or a fade, with a material that follows its object's alpha."""
    if isinstance(sprite, Lettering):
        rgba, size = lettering_picture(sprite)
        material = fading_material("Title", sprite.color, _effect_image("Title", rgba))
    else:
        size = sprite.side * (1 + 1j)
        material = fading_material("Fade", sprite.color)
    mesh = bpy.data.meshes.new("Title" if isinstance(sprite, Lettering) else "Fade")
    shape_plane(mesh, stage.rectangle(size))
    mesh.materials.append(material)
    return mesh


def _shadow_mesh(
    obj: bpy.types.Object, sprite: Silhouette, corners: list[complex], skeleton: Skeleton | None
) -> bpy.types.Mesh:
    """Make a mesh that shows a puppet's blurred silhouette. It reaches past `corners` to fit the blur."""
    from scipy.ndimage import gaussian_filter

    alpha: Array = image_rgba(obj.video_puppetry.art)[..., 3]
    step = math.ceil(max(alpha.shape) / _SHADOW_PIXELS)
    alpha = alpha[step // 2 :: step, step // 2 :: step]
    # One pixel's width and height, in metres as x + iz.
    across = (corners[1] - corners[0]) / alpha.shape[1]
    up = (corners[3] - corners[0]) / alpha.shape[0]
    blur = min(max(sprite.blur / abs(across), 0.6), _SHADOW_PIXELS / 2)  # pixels
    pad = int(3 * blur) + 1
    alpha = gaussian_filter(np.pad(alpha, pad), blur) * sprite.opacity
    picture = np.dstack([np.broadcast_to(_SHADOW_COLOR, (*alpha.shape, 3)), alpha])
    padded_corners = [
        corner + pad * (x * across + z * up)
        for corner, x, z in zip(corners, (-1, 1, 1, -1), (-1, -1, 1, 1), strict=True)
    ]
    image = _effect_image(f".{obj.name} shadow", picture)
    mesh = _image_mesh(f"{obj.name} Shadow", image, padded_corners)
    mesh.materials[0].diffuse_color = (*_SHADOW_COLOR, sprite.opacity)  # for Solid view
    if skeleton:
        from ..puppets.skins import placed_art, write_skin  # OpenCV loads slowly

        write_skin(mesh, placed_art(obj), skeleton, padded_corners, _SHADOW_LAYER_GAP)
    return mesh


def _release_mesh(mesh: bpy.types.Mesh) -> None:
    """Remove a mesh if nothing uses it, with the materials and the effect images that only it used."""
    if mesh.users:
        return
    materials = [material for material in mesh.materials if material and material.users == 1]
    nodes = [node for material in materials for node in material.node_tree.nodes]
    images = {node.image for node in nodes if node.type == "TEX_IMAGE" and node.image}
    for material in materials:
        set_baked(material, {})
    bpy.data.batch_remove([mesh, *materials])
    for image in images:
        if _LOOK in image:  # a backdrop is the user's
            release_image(image)
