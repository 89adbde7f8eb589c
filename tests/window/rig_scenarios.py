"""What a user does with rigs and mocap. The tests judge what these write into `seen`."""

import json

import bpy
import driver
from driver import (
    HERE,
    call,
    idle,
    key,
    now,
    ops,
    pause,
    press,
    screenshot,
    seen,
    settings,
    show_only,
    until,
)
from mathutils import Vector


def mocap():
    call(ops.import_mocap, directory=str(HERE), files=[{"name": "kick.bvh"}] * 2)
    source = bpy.data.objects["kick.001"]
    target = bpy.data.objects["kick"]
    target.animation_data_clear()
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    target.location.x = 1.5
    press(ops.stylize)
    yield from idle()
    source.video_puppetry_mocap.cartoon = 1
    source.video_puppetry_mocap.target = target
    press(ops.retarget)
    yield from idle()
    bpy.context.scene.frame_set(25)
    seen["ankles"] = [(obj.matrix_world @ obj.pose.bones["LeftFoot"].head).z for obj in (source, target)]
    show_only("mocap", "stylize", "retarget")
    yield from screenshot("mocap")
    press(ops.recognize_bones)
    show_only("bones")
    yield from screenshot("mocap-bones")


def real_doll():
    search = bpy.context.scene.video_puppetry_search
    given = json.loads((HERE / "doll.json").read_text())
    call(ops.close_results)
    call(ops.calibrate_from_files, directory=str(HERE), files=[{"name": "rig.json"}])
    search.real.left, search.real.right = given["straight"]
    show_only("home", "search", "real_doll")
    press(ops.learn_colors)
    yield from until(driver.has_picture)
    yield from screenshot("doll-colors", 0.3)
    for click in given["clicks"]:
        driver.click_picture(*click)
    yield from idle()
    press(ops.measure_doll)
    yield from idle()
    search.real.left, search.real.right = given["posed"]
    press(ops.pose_real_doll)
    yield from until(lambda: "Every joint" in now().activity.hint)
    key("SPACE")
    yield from screenshot("real-doll")
    seen["real_hands"] = [search.doll.pose.bones["Hand.L"].head.z]
    key("X")
    yield from until(lambda: search.doll.pose.bones["Hand.R"].head.z > 1.5)
    key("ESC")
    yield from idle()
    seen["real_hands"].append([pose.photo is not None for pose in search.poses])


def search():
    scene = bpy.context.scene
    view = driver.viewport().spaces.active.region_3d
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    with driver.in_viewport():
        bpy.ops.preferences.addon_enable(module="rigify")
        bpy.ops.object.armature_human_metarig_add()
        bpy.ops.pose.rigify_generate()
    bpy.data.objects.remove(bpy.data.objects["metarig"])
    rig = bpy.data.objects["rig"]
    rig.location.y = 1.5
    scene.video_puppetry_search.character = rig
    press(ops.add_doll)
    doll = bpy.context.object
    front = view.view_rotation.copy()
    view.view_rotation = (0.5, 0.5, 0.5, 0.5)  # from its left
    view.view_perspective = "ORTHO"
    yield from pause(0.5)
    for handle, move in (("Foot.L", (0, -0.8, 0.9)), ("Hand.L", (0, -0.15, 0.25)), ("Head", (0, 0.15, 0))):
        head = doll.pose.bones[f"Drag {handle}"].head.copy()
        yield from driver.drag_in_space(head, head + Vector(move))
    seen["doll_ankle"] = doll.pose.bones["Foot.L"].head[:]
    view.view_rotation = front
    view.view_perspective = "PERSP"
    press(ops.add_key_pose)
    if (HERE / "mocap").is_dir():
        scene.video_puppetry_search.use_starter = False
        scene.video_puppetry_search.folders.add().name = str(HERE / "mocap")
    show_only("home", "search", "library")
    press(ops.search)
    yield from idle()
    yield from screenshot("search")
    found = driver.module("video_puppetry.blender.search.results").search_results()
    seen["page"] = [hit.clip.description for _, hit in found.shown]
    show_only("results")
    yield from screenshot("search-results")
    hit = found.hits[0]
    press(ops.place_result, number=1)
    yield from idle()
    scene.frame_set(1 + round(24 * (hit.poses[0] - hit.span[0]) / 20))
    seen["rig_ankles"] = [rig.pose.bones[f"ORG-foot.{side}"].head.z for side in "LR"]
    seen["after"] = [bpy.context.mode, len(bpy.data.scenes), now().problem, driver.capture_processes()]
    show_only("matching", "library")
    yield from screenshot("search-placed")
    yield from real_doll()
    with driver.in_viewport():
        bpy.ops.wm.open_mainfile(filepath=str(HERE / "texture.blend"), load_ui=False)
    yield from pause(1)
    layer = bpy.context.object.video_puppetry_texture.layer
    press(ops.vary_texture, step=1)
    yield from idle()
    seen["texture"] = [layer.variation, now().problem, len(layer.pieces) > 0]
    for names in (("texture", "fragments"), ("detail", "textured_bones")):
        show_only(*names)
        yield from screenshot(f"panel-{names[0]}")


def pads():
    with driver.in_viewport():
        bpy.ops.wm.open_mainfile(filepath=str(HERE / "classroom.blend"), load_ui=False)
    yield from pause(1)
    driver.viewport().spaces.active.region_3d.view_perspective = "CAMERA"
    driver.viewport().spaces.active.region_3d.view_camera_offset = 0.05, -0.1
    scene = bpy.context.scene
    rig = bpy.data.objects["Cherry"]
    view = driver.module("video_puppetry.blender.pads.map_view")
    settings().takes.clear()
    settings().countdown = 0

    def send(name, value, vector=(0, 0, 0)):
        pad_map = now().activity.pads.pad_map
        x, y = view.pixel_of(
            view.map_box(driver.viewport(), pad_map), pad_map, pad_map.pad_at(0.5, 0.9), vector
        )
        driver.window().event_simulate(name, value, x=round(x), y=round(y))
        yield from pause(0.2)

    def state():
        rig_now = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
        smile = bpy.data.objects["Cherry Face"].data.shape_keys.key_blocks["Smile"].value
        return [rig_now.pose.bones["Hand.R"].head.z, smile]

    show_only("home", "pads", "bins")
    yield from screenshot("panel-pads")
    press(ops.perform_pads, record=True)
    yield from until(lambda: driver.recorded() > 0.3)
    seen["live"] = [state()]
    for event in (("MOUSEMOVE", "NOTHING"), ("LEFTMOUSE", "PRESS"), ("MOUSEMOVE", "NOTHING", (0, 0, 2))):
        yield from send(*event)
    yield from send("A", "PRESS", (0, 0, 2))
    yield from screenshot("pads")
    seen["live"].append(state())
    raised = scene.frame_current
    yield from pause(0.2)  # that frame may lie up to half a frame ahead, so the key is held past it
    yield from send("A", "RELEASE", (0, 0, 2))
    yield from send("LEFTMOUSE", "RELEASE", (0, 0, 2))
    yield from pause(0.8)
    seen["live"].append(state())
    key("ESC")
    yield from idle()
    seen["baked"] = [scene.frame_set(frame) or state() for frame in (1, raised, scene.frame_end)]
    press(ops.arrange_poses)
    yield from until(lambda: now().activity.pads)
    for event in (("LEFTMOUSE", "PRESS", (0, 0, -1)), ("MOUSEMOVE", "NOTHING", (-1, 0, -1))):
        yield from send(*event)
    yield from send("LEFTMOUSE", "RELEASE", (-1, 0, -1))
    key("ESC")
    yield from idle()
    seen["dragged"] = rig.video_puppetry_character.bins[0].poses["Write"].words
    scene.video_puppetry_pads.controller = "OSC"
    scene.video_puppetry_pads.use_wrists = True
    scene.video_puppetry_link.listens = scene.video_puppetry_link.sends = True
    for names in (("faces", "link"), ("controllers",)):
        show_only(*names)
        yield from screenshot(f"panel-{names[0]}")
