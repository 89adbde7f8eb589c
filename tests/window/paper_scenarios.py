"""What a user does with paper puppets. The tests judge what these write into `seen`."""

import base64
import os
import signal

import bpy
import driver
import numpy as np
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
    settings,
    show_only,
    title,
    until,
)


def use_footage(name="take.avi"):
    settings().source = "VIDEO"
    settings().video = str(HERE / "shoot" / name)
    settings().countdown = 1


def add_cast():
    call(ops.add_from_files, directory=str(HERE / "shoot/puppets"))
    use_footage()
    call(ops.set_up_stage)


def motion(name):
    scene = bpy.context.scene
    obj = bpy.data.objects[name]
    rows = []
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
    seen["snail"] = motion("snail")
    seen["left_running"] = driver.capture_processes()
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
    scene.frame_end = 3
    scene.render.resolution_percentage = 10
    call(ops.render_film, filepath=str(HERE / "film.mp4"))


def build():
    use_footage("table.avi")
    press(ops.add_from_camera)
    yield from until(driver.has_picture)
    key("T")
    yield from until(lambda: settings().table)
    key("SPACE")
    yield from until(lambda: title().startswith("Drag a box"))
    key("ESC")
    yield from until(lambda: title().startswith("No drawing"))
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
    show_only("cast", "cutout")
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
    press(ops.paint_matte)
    yield from pause(1.5)
    key("Z", at=(driver.viewport().x + 100, 500), ctrl=True)
    yield from pause(2)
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
    press(ops.try_sample)
    yield from pause(1)
    key("ESC")
    yield from pause(1)
    settings().source = "CAMERA"
    settings().camera = "No Such Camera"
    press(ops.perform)
    yield from until(lambda: now().activity is None or title().startswith("No camera"))
    key("ESC")  # to the offer of the mouse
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
    yield from until(lambda: driver.recorded() > 0.5)
    bpy.data.objects.remove(bpy.data.objects["sun"])
    for modifiers in ({"ctrl": True}, {"ctrl": True, "shift": True}):
        yield from pause(0.5)
        key("Z", **modifiers)
    yield from until(lambda: driver.recorded() > 2.5)
    key("ESC")
    yield from idle()
    seen["undone"] = [now().problem, settings().takes[-1].seconds, driver.capture_processes()]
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
    objects["snail"].location.xz = (0, -1)
    objects["bee"].location.xz = (2.4, 1)
    objects["sun"].location.xz = (-2.4, 1)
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
    settings().use_microphone = True
    settings().microphone = str(HERE / "shoot/voice.wav")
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
    settings().use_microphone = False
    settings().record_speed = 0.5
    press(ops.perform, record=True)
    yield from until(lambda: driver.recorded() > 2)
    seen["slow_frames_a_second"] = (bpy.context.scene.frame_current - 1) / driver.recorded()
    key("ESC")
    yield from idle()
    with driver.in_viewport():
        bpy.ops.wm.open_mainfile(filepath=str(HERE / "cutout_short.blend"), load_ui=False)
    yield from pause(1)
    call(ops.set_up_stage)
    settings().active_puppet = 0
    settings().active_take = 0
    settings().active_sound = 0
    settings().active_effect = settings().effects.find("Walk")
    settings().record_from = "PUNCH"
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


def sample():
    press(ops.try_sample, directory=str(HERE / "sample"))
    yield from screenshot("sample-dialog")
    key("RET")
    yield from until(lambda: title().startswith("Tracking") and driver.has_picture(), 200)
    yield from screenshot("sample-tracking", 0.5)
    scene = bpy.data.scenes["Sample"]
    yield from until(lambda: now().activity is None, 200)
    yield from pause(1)
    seen["sample"] = [driver.window().scene.name, scene.frame_end, now().problem]
    yield from screenshot("sample")
