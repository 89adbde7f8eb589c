"""What an animator does to make a drawing say a line, through to the exported film."""

import json

import bpy
import driver
from driver import HERE, call, idle, key, ops, pause, press, screenshot, seen, settings, until


def shown_mouth(frame):
    bpy.context.scene.frame_set(frame)
    (mouth,) = (obj for obj in bpy.context.scene.objects if " Mouth " in obj.name and not obj.hide_render)
    return mouth.name[-1]


def talk():
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    call(ops.add_from_files, directory=str(HERE), files=[{"name": "kid.png"}])
    call(ops.set_up_stage)
    bpy.data.objects["kid"].scale = 4, 1, 4
    bpy.data.objects["kid"].location.z = -2.6
    driver.show_only("cast", "face")
    press(ops.make_it_talk)
    seen["titles"] = []
    for place in json.loads((HERE / "clicks.json").read_text()):
        yield from until(driver.has_picture)
        before = driver.title()
        driver.click_picture(*place)
        yield from until(lambda before=before: driver.title() != before)
        seen["titles"].append(driver.title().splitlines()[0])
    yield from screenshot("talk-marking", 0.5)
    key("ESC")
    yield from idle()
    seen["at_rest"] = shown_mouth(1)
    yield from screenshot("talk-face", 0.5)

    driver.show_only("sound", "lip_sync")
    call(ops.add_sound, filepath=str(HERE / "line.wav"))
    yield from until(lambda: settings().sounds[0].cues)  # unasked, since it has a speaker
    yield from idle()
    frames = range(1, bpy.context.scene.frame_end + 1)
    seen["mouths"] = "".join(map(shown_mouth, frames))
    wide = seen["wide"] = next(frame for frame in frames[8:] if shown_mouth(frame) in "CDE")
    bpy.context.scene.frame_set(wide)
    call(ops.set_cue, shape="F")
    seen["corrected"] = shown_mouth(wide)
    timeline = next(area for area in driver.window().screen.areas if area.type == "DOPESHEET_EDITOR")
    region = next(one for one in timeline.regions if one.type == "WINDOW")
    with bpy.context.temp_override(window=driver.window(), area=timeline, region=region):
        bpy.ops.action.view_all()
    yield from screenshot("talk-cues")
    closure = frames[seen["mouths"].index("A")]
    x, _ = region.view2d.view_to_region(closure + 0.1, 0, clip=False)
    seen["closure_pixel"] = driver.in_screenshot(region.x + x, region.y + region.height - 26)
    key("Z", ctrl=True)
    yield from pause(0.7)
    seen["undone"] = shown_mouth(wide)

    bpy.context.scene.video_puppetry_export.size = "360"
    call(ops.export_film, filepath=str(HERE / "film.mp4"))
