"""The puppets of a scene."""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import bpy
import numpy as np

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ...film.stage_space import LAYER_GAP, STAGE_Y, Mount
from ...live.jobs import PuppetPictures
from ..core.ids import new_id
from ..core.images import image_bytes, release_image, store_image
from ..core.versions import FORMAT, require_readable
from . import rest_transforms
from .image_planes import find_node, new_image_plane, shape_plane

_TRACKED_PICTURES = ("photo", "paper", "matte")


def is_puppet(obj: bpy.types.Object) -> bool:
    return bool(obj.video_puppetry.id)


def puppets_of(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    """The cast by id. Of a puppet and its duplicates, the first."""
    cast = scene.video_puppetry.cast
    return {obj.video_puppetry.id: obj for obj in reversed(cast.objects[:] if cast else ()) if is_puppet(obj)}


def active_puppet(scene: bpy.types.Scene) -> bpy.types.Object | None:
    settings = scene.video_puppetry
    if settings.cast is None or settings.active_puppet >= len(settings.cast.objects):
        return None
    obj = settings.cast.objects[settings.active_puppet]
    return obj if is_puppet(obj) else None


def chosen_puppet(scene: bpy.types.Scene) -> bpy.types.Object:
    if (obj := active_puppet(scene)) is None:
        raise PuppetryError("Choose a puppet in the cast first")
    return obj


def warning_of(scene: bpy.types.Scene, obj: bpy.types.Object) -> str:
    """Why it may not track well. Only puppets that are armed can be taken for one another."""
    if not (obj.video_puppetry.armed and (warning := str(obj.video_puppetry.warning))):
        return ""
    resting = (one.name for one in puppets_of(scene).values() if not one.video_puppetry.armed)
    return "" if any(f'"{name}"' in warning for name in resting) else warning


def match_scales(puppets: Sequence[bpy.types.Object]) -> None:
    """Pieces that were drawn on one canvas keep their sizes against one another."""
    for obj in (one for one in puppets if one.video_puppetry.sheet_pixels[0]):
        same = [
            one.video_puppetry
            for one in puppets
            if one.video_puppetry.sheet_pixels[:] == obj.video_puppetry.sheet_pixels[:]
        ]
        least = min(one.sheet[4] * one.pixel_size for one in same)
        obj.scale.x = obj.scale.z = least / (obj.video_puppetry.sheet[4] * obj.video_puppetry.pixel_size)


def pictures_of(puppets: Iterable[bpy.types.Object]) -> dict[str, PuppetPictures]:
    """Return what the worker needs to track some puppets, by id."""
    return {obj.video_puppetry.id: PuppetPictures(obj.name, **stored_parts(obj)) for obj in puppets}


def mount_of(obj: bpy.types.Object) -> Mount:
    return Mount(complex(*obj.video_puppetry.pivot), obj.video_puppetry.pixel_size)


def outline_of(obj: bpy.types.Object) -> Array:
    """Points round its art, in pixels of its photo."""
    return np.array(json.loads(obj.video_puppetry.outline)) @ [1, 1j]


def pinned_to(obj: bpy.types.Object) -> bpy.types.Object | None:
    return obj.parent if obj.video_puppetry.is_pinned and obj.parent and is_puppet(obj.parent) else None


def new_puppet(scene: bpy.types.Scene, name: str, mount: Mount) -> bpy.types.Object:
    """A puppet that has no pictures yet."""
    obj = new_image_plane(name, see_through=True)
    puppet = obj.video_puppetry
    puppet.id = new_id()
    puppet.format = FORMAT
    puppet.pivot = (mount.pivot.real, mount.pivot.imag)
    puppet.pixel_size = mount.pixel_size
    cast = _cast_collection(scene)
    count = len(cast.objects)
    # Side by side, outward from the middle, so that a new one does not hide the last.
    obj.location = (
        (0, 2.2, -2.2)[count % 3] + 0.3 * (count // 9 % 4),
        STAGE_Y - LAYER_GAP * (1.2 + 0.02 * (count % 20)),
        (0, 1.2, -1.2)[count // 3 % 3],
    )
    cast.objects.link(obj)
    scene.video_puppetry.active_puppet = count
    return obj


def show_art(obj: bpy.types.Object, png: bytes, corners: Array, outline: Array) -> bpy.types.Image:
    """Both are in pixels of the puppet's photo. `corners` go anticlockwise from the art's bottom left."""
    obj.video_puppetry.outline = json.dumps(np.c_[outline.real, outline.imag].round(1).tolist())
    if obj.data.users > 1:  # a duplicate must not change its original
        obj.data = obj.data.copy()
    if obj.data.materials and obj.data.materials[0] and obj.data.materials[0].users > 1:
        obj.data.materials[0] = obj.data.materials[0].copy()
    texture = find_node(obj, "TEX_IMAGE")
    if texture:
        texture.image = None
    image = store_image(obj.video_puppetry, "art", obj.name, png)
    if texture:
        texture.image = image
    shape_plane(obj.data, mount_of(obj).local(corners).tolist())
    return image


def remove_puppet(obj: bpy.types.Object) -> None:
    puppet = obj.video_puppetry
    mesh = obj.data
    images = {getattr(puppet, slot) for slot in (*_TRACKED_PICTURES, "repairs", "art", "canvas")} - {None}
    materials = [material for material in mesh.materials if material]
    bpy.data.objects.remove(obj)
    for block in (mesh, *materials):
        if block.users == 0:
            bpy.data.batch_remove([block])
    for image in images:
        release_image(image)


def stored_parts(obj: bpy.types.Object) -> dict[str, bytes]:
    """The image files that the tracker needs."""
    puppet = obj.video_puppetry
    require_readable(obj)
    if any(getattr(puppet, part) is None for part in _TRACKED_PICTURES):
        raise PuppetryError(f'The puppet "{obj.name}" has lost its photo. Remove it and add it again')
    return {part: image_bytes(getattr(puppet, part)) for part in _TRACKED_PICTURES}


def gather_cast(scene: bpy.types.Scene) -> None:
    """Take in puppets that came by File > Append, and give duplicates an identity of their own."""
    present = [obj for obj in scene.objects if is_puppet(obj) and not obj.library]
    if not present and scene.video_puppetry.cast is None:
        return
    cast = _cast_collection(scene)
    ids = set()
    for obj in present:
        if obj.name not in cast.objects:
            cast.objects.link(obj)
    for obj in filter(is_puppet, cast.objects):
        if obj.video_puppetry.id in ids:
            # One sheet of paper drives one puppet, and that stays the original.
            obj.video_puppetry.id = new_id()
            obj.video_puppetry.armed = False
            if rest_transforms.baked_fields(obj):  # it has no takes, so it stays where it stands
                obj.animation_data_clear()
                rest_transforms.forget(obj)
        ids.add(obj.video_puppetry.id)


def armed_puppets(scene: bpy.types.Scene) -> dict[str, bpy.types.Object]:
    gather_cast(scene)
    armed = {puppet: obj for puppet, obj in puppets_of(scene).items() if obj.video_puppetry.armed}
    if not armed:
        raise PuppetryError("No puppet is armed. Add one to the cast, or tick one in the list")
    return armed


def write_blend(path: Path, blocks: Iterable[bpy.types.ID]) -> None:
    """Never compressed: then Blender would not notice a full disk, and would keep the torn file."""
    try:
        bpy.data.libraries.write(str(path), set(blocks), compress=False)
    except OSError as error:
        raise PuppetryError(f"Cannot write {path}. Is the disk full?") from error


def append_puppets(
    scene: bpy.types.Scene, path: Path, only: Collection[str] | None = None
) -> list[bpy.types.Object]:
    """Bring in another file's puppets, without their motion. Those already in the cast are left out."""
    before = set(bpy.data.user_map())
    try:
        with bpy.data.libraries.load(str(path)) as (theirs, ours):
            ours.objects = theirs.objects
    except (OSError, ValueError) as error:
        raise PuppetryError(
            f"Cannot append from {path.name}: it is open, or is not a .blend that this Blender reads"
        ) from error
    present = puppets_of(scene)
    wanted = [obj for obj in ours.objects if obj and is_puppet(obj) and obj.video_puppetry.id not in present]
    wanted = [obj for obj in wanted if only is None or obj.video_puppetry.id in only]
    try:
        require_readable(*wanted)
    except PuppetryError:
        _drop_unwanted(before, set())
        raise
    for obj in wanted:
        obj.animation_data_clear()
        rest_transforms.note_baked(obj, ())
        obj.hide_viewport = False
        obj.hide_render = False
        obj.use_fake_user = False
    for obj in wanted:
        if (parent := pinned_to(obj)) not in wanted:  # a limb finds its body in the cast, if that is there
            obj.parent = present.get(parent.video_puppetry.id) if parent else None
    _drop_unwanted(before, set(wanted))
    for obj in wanted:
        _cast_collection(scene).objects.link(obj)
    gather_cast(scene)
    return wanted


def _drop_unwanted(before: set[bpy.types.ID], wanted: set[bpy.types.ID]) -> None:
    """Which objects are puppets shows only once they are loaded, so the rest must go again."""
    users = {block: by for block, by in bpy.data.user_map().items() if block not in before}
    while needed := {block for block, by in users.items() if block not in wanted and by & wanted}:
        wanted |= needed
    bpy.data.batch_remove(
        [block for block in users if block not in wanted and not isinstance(block, bpy.types.Library)]
    )


def own_collection(scene: bpy.types.Scene, slot: str, name: str) -> bpy.types.Collection:
    """The one in a slot of the scene's settings. It is made, and linked into the scene, if need be."""
    if (collection := getattr(scene.video_puppetry, slot)) is None:
        collection = bpy.data.collections.new(name)
        setattr(scene.video_puppetry, slot, collection)
    if collection not in scene.collection.children_recursive:
        scene.collection.children.link(collection)
    return collection


def _cast_collection(scene: bpy.types.Scene) -> bpy.types.Collection:
    return own_collection(scene, "cast", "Puppets")
