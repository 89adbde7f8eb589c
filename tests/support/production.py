"""The ways that a character or a puppet enters a shot."""

import bpy

from puppetry.video_puppetry.blender.core.linked_data import OBJECT_GROUPS
from puppetry.video_puppetry.blender.rigs.armatures import select_only
from puppetry.video_puppetry.blender.rigs.flat_rig import rig_of

KINDS = ("local", "override", "linked", "appended", "duplicated")


def save(path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), **options)


def reopen(path):
    save(path)
    bpy.ops.wm.open_mainfile(filepath=str(path))


def find(name):
    """In the scene, since an override has the name of the object that it overrides."""
    return bpy.context.scene.objects[name]


def duplicate(*objects):
    select_only(bpy.context, objects[0])
    for obj in objects:
        obj.select_set(True)
    bpy.ops.object.duplicate()
    return bpy.context.object


def _save_without_empty_groups(path):
    """As a rigger who does not have the add-on saves a character."""
    for obj in bpy.data.objects:
        for name in OBJECT_GROUPS:
            if not getattr(obj, name).keys():
                obj.property_unset(name)
    bpy.data.libraries.write(str(path), {bpy.data.collections["Asset"]})


def bring(kind, name, folder):
    """Bring an object and its children into a shot, and return the name that it has there."""
    family = [find(name), *find(name).children_recursive]
    family += filter(None, [rig_of(find(name))])
    if kind == "duplicated":
        return duplicate(*family).name
    if kind != "local":
        asset = bpy.data.collections.new("Asset")
        bpy.context.scene.collection.children.link(asset)
        for obj in family:
            asset.objects.link(obj)
        _save_without_empty_groups(folder / "asset.blend")
        bpy.ops.wm.read_homefile(use_empty=True)
        with bpy.data.libraries.load(str(folder / "asset.blend"), link=kind != "appended") as (_, loaded):
            loaded.collections = ["Asset"]
        (asset,) = loaded.collections
        bpy.context.scene.collection.children.link(asset)
        if kind == "override":
            asset.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer)
            if asset in bpy.context.scene.collection.children[:]:
                bpy.context.scene.collection.children.unlink(asset)
            assert find(name).override_library
    select_only(bpy.context, find(name))
    return name
