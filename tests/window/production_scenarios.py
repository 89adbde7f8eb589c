"""What a user does in a production file. The tests judge what these write into `seen`."""

import bpy
from driver import HERE, call, idle, ops, pause, press, screenshot, seen, settings, show_only, window


def select(obj):
    call(bpy.ops.object.select_all, action="DESELECT")
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj


def corner(name, frame):
    bpy.context.scene.frame_set(frame)
    obj = bpy.context.scene.objects[name]
    return (obj.matrix_world @ obj.data.vertices[0].co)[:]


def copies():
    call(ops.add_from_files, directory=str(HERE / "shoot/puppets"), files=[{"name": "snail.png"}])
    settings().source = "VIDEO"
    settings().video = str(HERE / "shoot/still.avi")
    press(ops.track_video)
    yield from idle()
    seen["corners"] = [corner("snail", 20)]
    select(bpy.data.objects["snail"])
    call(bpy.ops.object.transform_apply)
    yield from pause(0.3)
    seen["corners"].append(corner("snail", 20))
    call(bpy.ops.ed.undo)
    yield from pause(0.3)
    seen["corners"].append(corner("snail", 20))
    first = bpy.context.scene
    call(bpy.ops.scene.new, type="EMPTY")
    yield from pause(0.3)
    seen["takes"] = [len(scene.video_puppetry.takes) for scene in (first, window().scene)]
    window().scene = first
    yield from pause(0.3)

    call(bpy.ops.object.armature_add)
    bpy.data.libraries.write(str(HERE / "rig.blend"), {bpy.context.object})
    call(bpy.ops.object.delete)
    call(bpy.ops.wm.link, directory=str(HERE / "rig.blend/Object"), filename="Armature")
    select(first.objects["Armature"])
    first.frame_start = 1001
    show_only("home", "pads")
    yield from screenshot("linked-rig")
    seen["can_add"] = [ops.add_character.poll()]
    call(bpy.ops.object.make_override_library)
    select(next(obj for obj in first.objects if obj.override_library))
    seen["can_add"].append(press(ops.add_character) == {"FINISHED"})
    press(ops.move_film)
    seen["corners"].append(corner("snail", 1020))
