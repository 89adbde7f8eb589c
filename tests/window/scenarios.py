"""What a user does in the window. The tests judge what these write into `seen`."""

import base64
import json
import os
import signal
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

sys.path.insert(0, str(Path(__file__).parent))
import driver
from driver import (
    HERE,
    call,
    click_picture,
    idle,
    key,
    now,
    ops,
    pause,
    press,
    screenshot,
    seen,
    title,
    until,
)


def settings():
    return bpy.context.scene.video_puppetry


def use_footage(name="take.avi"):
    settings().source, settings().video, settings().countdown = "VIDEO", str(HERE / "shoot" / name), 1


def add_cast():
    call(ops.add_from_files, directory=str(HERE / "shoot/puppets"))
    use_footage()
    call(ops.set_up_stage)


def unfold_panels(names=("table", "cutout", "backdrop")):
    for name in names:
        panel = getattr(bpy.types, f"VIDEO_PUPPETRY_PT_{name}")
        bpy.utils.unregister_class(panel)
        panel.bl_options, panel.bl_idname = set(), f"OPEN_PT_{name}"
        bpy.utils.register_class(panel)


def show_only(*names):
    """Some panels, unfolded, at the top of the tab."""
    panels = [
        cls for cls in sys.modules[f"{driver.ADDON}.panels"]._CLASSES if issubclass(cls, bpy.types.Panel)
    ]
    for panel in reversed(panels):
        if panel.is_registered:
            bpy.utils.unregister_class(panel)
    for panel in (one for one in panels if one.__name__.rpartition("_PT_")[2] in names):
        panel.bl_options, panel.bl_parent_id, panel.bl_idname = set(), "", f"ONLY_{panel.__name__[15:]}"
        bpy.utils.register_class(panel)
    driver.viewport().tag_redraw()


def motion(name):
    scene, obj, rows = bpy.context.scene, bpy.data.objects[name], []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        rows.append([*obj.matrix_world.translation, obj.matrix_world.to_euler().y, obj.hide_render])
    return {"rows": rows, "pivot": obj.video_puppetry.pivot[:]}


def record():
    yield from screenshot("empty")
    add_cast()
    press(ops.perform)
    yield from until(lambda: now().activity.puppets.get("snail") == 1)
    places = set()
    while len(places) < 3:
        places.add(round(bpy.data.objects["snail"].matrix_world.translation.x, 2))
        yield
    seen["rehearsal_moved"] = True
    yield from screenshot("rehearsing", 0.4)
    settings().countdown = 2
    key("SPACE")
    yield from until(lambda: now().activity.banner)
    yield from screenshot("countdown", 0.7)
    yield from until(lambda: driver.recorded() > 1.5)
    yield from screenshot("recording", 0)
    yield from until(lambda: driver.recorded() > 3)
    key("ESC")
    yield from idle()
    seen["takes"] = [take.seconds for take in settings().takes]
    seen["snail"], seen["left_running"] = motion("snail"), driver.capture_processes()
    bpy.context.scene.frame_set(40)
    yield from screenshot("keyed")
    key("Z", ctrl=True)
    yield from pause(1.5)
    seen["after_undo"] = [
        len(settings().takes),
        len(settings().cast.objects),
        bool(bpy.data.objects["snail"].animation_data),
    ]
    key("Z", ctrl=True, shift=True)
    yield from pause(1.5)
    seen["after_redo"] = len(settings().takes)
    scene = bpy.context.scene
    scene.frame_end, scene.render.resolution_percentage = 3, 10
    call(ops.render_film, filepath=str(HERE / "film.mp4"))
    unfold_panels()
    driver.viewport().tag_redraw()
    yield from screenshot("unfolded")
    for _ in range(40):
        key("WHEELDOWNMOUSE", (driver.viewport().x + driver.viewport().width - 240, 400))
    yield from screenshot("unfolded-end", 2)


def build():
    use_footage("table.avi")
    press(ops.add_from_camera)
    yield from until(driver.has_picture)
    key("T")
    yield from until(lambda: settings().table)
    key("SPACE")
    yield from until(lambda: "No drawing" in title())
    key("ESC")
    yield from idle()
    use_footage("still.avi")
    press(ops.add_from_camera)
    yield from until(driver.has_picture)
    key("SPACE")
    yield from until(lambda: title().startswith("Added"))
    yield from screenshot("photograph")
    key("ESC")
    yield from idle()
    seen["cast"] = [obj.name for obj in settings().cast.objects]

    def kept():
        return sum(settings().cast.objects[0].video_puppetry.matte.pixels[:][::4])

    seen["kept"] = [kept()]
    press(ops.click_matte)
    yield from until(driver.has_picture)
    click_picture(0.68, 0.68)
    yield from screenshot("click")
    key("ESC")
    yield from idle()
    seen["kept"].append(kept())
    unfold_panels()
    press(ops.paint_matte)
    yield from screenshot("paint", 3)
    editor = next(a for a in driver.window().screen.areas if a.type == "IMAGE_EDITOR")
    seen["painting"] = [editor.spaces.active.ui_mode, editor.spaces.active.image.name]
    # Debian's Blender has no brushes, so the stroke is written into the pixels.
    canvas = editor.spaces.active.image
    rows = 4 * canvas.size[0] * (canvas.size[1] // 10)
    canvas.pixels[:rows] = [1.0] * rows
    press(ops.finish_painting)
    seen["kept"].append(kept())
    yield from pause(1)
    seen["editors"] = [area.type for area in driver.window().screen.areas]
    press(ops.mark_corners)
    yield from until(driver.has_picture)
    for corner in ((0.2, 0.1), (0.8, 0.1), (0.95, 0.9)):
        click_picture(*corner)
    yield from screenshot("corners")
    click_picture(0.05, 0.9)
    yield from idle()
    seen["corners"] = settings().corners[:] if settings().use_corners else None
    press(ops.preview)
    yield from until(driver.has_picture)
    yield from screenshot("preview")
    seen["preview"] = title()
    key("ESC")
    yield from idle()


def faults():
    add_cast()
    settings().source = "CAMERA"
    settings().camera = "No Such Camera"
    press(ops.perform)
    yield from idle()
    seen["no_camera"] = now().problem
    yield from screenshot("no-camera")
    key("ESC")
    yield from pause(1)
    use_footage()
    press(ops.track_video)
    yield from until(driver.has_picture)
    key("ESC")
    yield from idle()
    seen["cancelled"] = [len(settings().takes), len(now().unsaved), driver.capture_processes()]
    press(ops.perform, record=True)
    yield from until(lambda: driver.recorded() > 1)
    os.kill(driver.capture_processes()[0], signal.SIGKILL)
    yield from idle()
    seen["killed"] = [now().problem, settings().takes[0].seconds]
    key("ESC")
    yield from pause(1)
    press(ops.perform, record=True)
    yield from until(lambda: driver.recorded() > 1)
    with driver.in_viewport():
        bpy.ops.wm.read_homefile()
    yield from pause(1)
    seen["loaded"] = [now().activity is None, len(now().unsaved), driver.capture_processes()]
    press(ops.recover_take)
    seen["recovered"] = [sorted(obj.name for obj in settings().cast.objects), settings().takes[0].seconds]
    use_footage()
    press(ops.perform, record=True)
    yield from until(lambda: driver.recorded() > 0.5)
    bpy.ops.preferences.addon_disable(module=driver.ADDON)
    yield from pause(1)
    seen["disabled"] = [driver.capture_processes(), bpy.data.objects["snail"].animation_data.use_nla]


def theater():
    add_cast()
    objects = bpy.data.objects
    objects["snail"].location.xz, objects["bee"].location.xz, objects["sun"].location.xz = (
        (0, -1),
        (2.4, 1),
        (-2.4, 1),
    )
    press(ops.edit_joints)
    yield from pause(1)
    yield from driver.drag(2.1 + 0.85j, 0.1 - 0.9j)
    yield from driver.drag(0.6 - 0.9j, 0.1 - 0.4j)
    yield from screenshot("joints")
    key("ESC")
    yield from idle()
    bee = objects["bee"]
    seen["joint"] = [bee.parent.name, *bee.matrix_world.translation.xz, bee.video_puppetry.rest_angle]
    key("Z", ctrl=True)
    yield from pause(1.5)
    seen["undone"] = bpy.data.objects["bee"].parent is None
    call(ops.add_effect, kind="Rain")
    settings().effects[0].rain.cloud = bpy.data.objects["bee"]
    settings().use_microphone, settings().microphone = True, str(HERE / "shoot/voice.wav")
    settings().speaker = bpy.data.objects["snail"]
    press(ops.perform, record=True)
    yield from until(lambda: driver.recorded() > 2)
    seen["live_drops"] = sum(not obj.hide_viewport for obj in settings().extras.objects)
    yield from screenshot("live-effects", 0)
    key("ESC")
    yield from idle()
    seen["recorded"] = [
        len(settings().takes),
        [sound.character.name for sound in settings().sounds],
        now().problem,
    ]
    levels = np.frombuffer(base64.b64decode(settings().sounds[0].levels), "<f2")
    seen["voice_levels"] = [float(levels[30]), float(levels[80]), float(levels[130])]
    settings().use_microphone, settings().record_speed = False, 0.5
    press(ops.perform, record=True)
    yield from until(lambda: driver.recorded() > 2)
    seen["slow_frames_a_second"] = (bpy.context.scene.frame_current - 1) / driver.recorded()
    key("ESC")
    yield from idle()
    with driver.in_viewport():
        bpy.ops.wm.open_mainfile(filepath=str(HERE / "cutout_short.blend"), load_ui=False)
    yield from pause(1)
    call(ops.set_up_stage)
    settings().active_puppet, settings().active_take, settings().active_sound = 0, 0, 0
    settings().active_effect, settings().record_from = settings().effects.find("Walk"), "PUNCH"
    bpy.context.scene.frame_set(100)
    yield from screenshot("short", 3)
    for names in (
        ("joints", "motion", "scenes"),
        ("perform", "recording", "takes", "keys"),
        ("take",),
        ("effects",),
        ("sound",),
    ):
        show_only(*names)
        yield from screenshot(f"panel-{names[0]}", 1.5)
    show_only("effects")
    for index in range(len(settings().effects)):
        settings().active_effect = index
        driver.viewport().tag_redraw()
        yield from pause(0.3)


def mocap():
    call(ops.import_mocap, directory=str(HERE), files=[{"name": "kick.bvh"}] * 2)
    source, target = bpy.data.objects["kick.001"], bpy.data.objects["kick"]
    target.animation_data_clear()
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    target.location.x = 1.5
    press(ops.stylize)
    source.video_puppetry_mocap.cartoon, source.video_puppetry_mocap.target = 1, target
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
    search, given = bpy.context.scene.video_puppetry_search, json.loads((HERE / "doll.json").read_text())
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
    scene, view = bpy.context.scene, driver.viewport().spaces.active.region_3d
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    with driver.in_viewport():
        bpy.ops.preferences.addon_enable(module="rigify")
        bpy.ops.object.armature_human_metarig_add()
        bpy.ops.pose.rigify_generate()
    bpy.data.objects.remove(bpy.data.objects["metarig"])
    rig = bpy.data.objects["rig"]
    rig.location.y, scene.video_puppetry_search.character = 1.5, rig
    press(ops.add_doll)
    doll, front = bpy.context.object, view.view_rotation.copy()
    view.view_rotation, view.view_perspective = (0.5, 0.5, 0.5, 0.5), "ORTHO"  # from its left
    yield from pause(0.5)
    for handle, move in (("Foot.L", (0, -0.8, 0.9)), ("Hand.L", (0, -0.15, 0.25)), ("Head", (0, 0.15, 0))):
        head = doll.pose.bones[f"Drag {handle}"].head.copy()
        yield from driver.drag_in_space(head, head + Vector(move))
    seen["doll_ankle"] = doll.pose.bones["Foot.L"].head[:]
    view.view_rotation, view.view_perspective = front, "PERSP"
    press(ops.add_key_pose)
    if (HERE / "mocap").is_dir():
        scene.video_puppetry_search.use_starter = False
        scene.video_puppetry_search.folders.add().name = str(HERE / "mocap")
    show_only("home", "search", "library")
    press(ops.search)
    yield from idle()
    yield from screenshot("search")
    found = sys.modules[f"{driver.ADDON}.video_puppetry.scene.results"].found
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
    scene, rig = bpy.context.scene, bpy.data.objects["Cherry"]
    view = sys.modules[f"{driver.ADDON}.video_puppetry.scene.pad_view"]
    settings().takes.clear()
    settings().countdown = 0

    def send(name, value, vector=(0, 0, 0)):
        desk = now().activity.pads.desk
        x, y = view.pixel_of(view.map_box(driver.viewport(), desk), desk, desk.pad_at(0.5, 0.9), vector)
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
    scene.video_puppetry_pads.controller, scene.video_puppetry_pads.use_wrists = "OSC", True
    scene.video_puppetry_link.listens = scene.video_puppetry_link.sends = True
    for names in (("faces", "link"), ("controllers",)):
        show_only(*names)
        yield from screenshot(f"panel-{names[0]}")


def sample():
    press(ops.try_sample, directory=str(HERE / "sample"))
    yield from screenshot("sample-dialog")
    key("RET")
    yield from until(lambda: title().startswith("Tracking") and driver.has_picture(), 200)
    yield from screenshot("sample-tracking", 0.5)
    scene = bpy.data.scenes["Sample"]
    scene.frame_step, scene.render.resolution_percentage = 48, 50
    yield from until(lambda: now().activity is None, 200)
    yield from until(lambda: (HERE / "sample/demo.mp4").exists() and not bpy.app.is_job_running("RENDER"))
    seen["sample"] = [driver.window().scene.name, scene.frame_end, now().problem]
    yield from screenshot("sample")


driver.play(globals()[sys.argv[-1]])
