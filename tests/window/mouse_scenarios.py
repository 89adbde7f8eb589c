"""What an animator with no camera does: a take with the mouse and keys, and the film that is exported."""

import bpy
import driver
from driver import HERE, call, idle, key, module, now, ops, pause, press, screenshot, seen, settings, until
from skeleton_scenarios import joint

FILM = HERE / "film.mp4"


def pixel(point):
    region = next(region for region in driver.viewport().regions if region.type == "WINDOW")
    on_screen = module("video_puppetry.blender.core.viewport").on_screen
    x, y = on_screen(region, driver.viewport().spaces.active.region_3d, point)
    return {"x": round(region.x + x), "y": round(region.y + y)}


def send(name, value, point, **modifiers):
    driver.window().event_simulate(name, value, **pixel(point), **modifiers)


def drag(where, way, on_the_way=()):
    """Drag a point, which `where` returns, and wait until it has arrived."""
    start = where()
    send("MOUSEMOVE", "NOTHING", start)
    send("LEFTMOUSE", "PRESS", start)
    for point in (start + way / 2, start + way):
        yield from pause(0.1)
        send("MOUSEMOVE", "NOTHING", point)
        for name, modifiers in on_the_way:
            send(name, "PRESS", point, **modifiers)
    send("LEFTMOUSE", "RELEASE", start + way)
    yield from until(lambda: abs(where() - start - way) < 0.03)


def place(name):
    return complex(*bpy.data.objects[name].location.xz)


def note(name, change):
    seen[name] = [change.real, change.imag]


def add_effect(kind, name, **values):
    call(ops.add_effect, kind=kind)
    stored = settings().effects[-1]
    stored.name = name
    for field, value in values.items():
        setattr(module("video_puppetry.blender.film.effect_properties").values_of(stored), field, value)


def ask_for_key():
    press(ops.choose_key)
    yield from until(lambda: driver.title().startswith("Press the key"))


def choose_key(name):
    yield from ask_for_key()
    key(name)
    yield from idle()


def set_up():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    objects = bpy.data.objects
    call(ops.add_from_files, directory=str(HERE), files=[{"name": "kid.png"}])
    call(ops.add_skeleton)
    call(ops.add_from_files, directory=str(HERE / "shoot/puppets"))
    objects["kid"].location.xz = -1.5, 0
    objects["snail"].location.xz = 2.5, -1
    objects["sun"].location.xz = 2.5, 1.4
    objects["bee"].location.xz = 0.8, 1.6
    call(ops.set_up_stage)
    settings().countdown = 0
    add_effect("StateSwap", "Bee", character=objects["snail"], drawing=objects["bee"])
    yield from ask_for_key()
    key("SPACE")
    yield from until(lambda: "Space" in now().activity.hint)
    seen["clash"] = now().activity.hint
    key("ONE")
    yield from idle()
    night = bpy.data.images.load(str(HERE / "night.png"))
    add_effect("SceneChange", "Night", backdrop=night)
    yield from choose_key("N")
    add_effect("SoundEffect", "Beep", noise=bpy.data.sounds.load(str(HERE / "beep.wav")), shortcut="N")
    add_effect("PlayClip", "Kick", character=objects["kid"], start=0.5, length=1.0)
    call(ops.import_mocap, directory=str(HERE), files=[{"name": "kick.bvh"}])
    press(ops.clip_from_armature)
    yield from pause(0.3)
    key("ONE")  # the menu's first item
    yield from until(lambda: settings().effects[-1].play_clip.motion and now().activity is None)
    objects.remove(objects["kick"])
    yield from choose_key("K")
    driver.show_only("home", "source", "perform", "effects")


def perform():
    yield from set_up()
    settings().camera = "No Such Camera"
    press(ops.perform, record=True)
    yield from until(lambda: now().activity is None or driver.title().startswith("No camera"))
    seen["offer"] = now().activity and list(now().activity.offers.values())
    yield from screenshot("mouse-offer", 0.3)
    if seen["offer"]:
        key("SPACE")
    else:  # this computer has a camera
        settings().source = "MOUSE"
        press(ops.perform, record=True)
    yield from until(lambda: driver.recorded() > 0.2)
    hips = joint("Hips")
    yield from drag(lambda: joint("Chest"), 1)
    hand = joint("Hand.L")
    yield from drag(lambda: joint("Hand.L"), -0.1 + 0.6j)
    notches = [("WHEELUPMOUSE", {}), ("WHEELDOWNMOUSE", {"ctrl": True})] * 2
    yield from drag(lambda: place("snail"), -0.5 + 0.3j, notches)
    send("ONE", "PRESS", 0j)
    key("N")
    yield from until(lambda: ("1: Bee", True) in now().activity.keys)
    seen["swapped_at"] = driver.recorded()
    yield from screenshot("mouse-recording", 0.4)
    send("ONE", "RELEASE", 0j)
    key("K")
    yield from until(lambda: ("1: Bee", False) in now().activity.keys)
    released_at = driver.recorded()
    yield from until(lambda: driver.recorded() > released_at + 1.7)
    key("ESC")
    yield from idle()

    scene = bpy.context.scene
    seen["frames"] = round(settings().takes[0].seconds * 24)
    feet = []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        feet.append(joint("Foot.L").imag)
    seen["kick"] = max(feet) - feet[0]
    note("body", joint("Hips") - hips)
    note("hand", joint("Hand.L") - hand)
    note("snail", place("snail"))
    seen["turn_and_size"] = [-bpy.data.objects["snail"].rotation_euler.y, bpy.data.objects["snail"].scale.x]
    seen["controls"] = sorted(settings().takes[0].controls.keys())
    driver.show_only("takes", "take", "effects")
    yield from screenshot("mouse-take", 0.5)
    seen["takes"] = []
    for count, is_redo in ((0, False), (1, True)):
        key("Z", ctrl=True, shift=is_redo)
        yield from until(lambda count=count: len(settings().takes) == count)
        bpy.context.scene.frame_set(bpy.context.scene.frame_end)
        seen["takes"].append([len(settings().takes), round(place("snail").real, 1)])
    bpy.context.scene.video_puppetry_export.size = "360"
    bpy.context.scene.frame_end = seen["frames"]
    call(ops.export_film, filepath=str(FILM))
