"""What a user does to frame and export a film. The tests judge what this writes into `seen`."""

import bpy
import driver
import real_keys
from driver import HERE, call, idle, key, now, ops, pause, press, screenshot, seen, show_only, title, until

FILMS = HERE / "films"


def start_export(name):
    """Press Export, and confirm the file browser."""
    press(ops.export_film, filepath=str(FILMS / name))
    yield from until(lambda: len(bpy.context.window_manager.windows) > 1)
    yield from pause(1)
    browser = bpy.context.window_manager.windows[-1]
    with bpy.context.temp_override(window=browser, area=browser.screen.areas[0]):
        bpy.ops.file.execute()
    yield from until(title)


def leftovers(earlier):
    others = [path.name for path in FILMS.iterdir() if path.name != "film.mp4"]
    return [(FILMS / "film.mp4").read_bytes() == earlier, others, driver.capture_processes()]


def output_settings():
    scene = bpy.context.scene
    render = scene.render
    return render.filepath, render.image_settings.file_format, render.resolution_x, scene.frame_end


def frame_the_shot():
    bpy.context.scene.frame_set(30)
    call(ops.add_title, text="Pip and the Rain")
    call(ops.add_fade)
    call(ops.set_up_stage, shape="SQUARE")
    bpy.context.scene.frame_set(50)
    show_only("film", "export", "shot", "stage")
    yield from screenshot("export-panels", 2)


def export():
    FILMS.mkdir()
    with driver.in_viewport():
        bpy.ops.wm.open_mainfile(filepath=str(HERE / "cutout_short.blend"), load_ui=False)
    yield from pause(1)
    bpy.context.preferences.view.render_display_type = "NONE"
    yield from frame_the_shot()
    before = output_settings()
    options = bpy.context.scene.video_puppetry_export
    options.range = "FRAMES"
    options.last = 144
    options.size = "1080"
    yield from start_export("film.mp4")
    yield from until(lambda: title() == "Exporting")
    key("A")
    yield from until(lambda: len(bpy.context.view_layer.objects.selected) > 3)
    seen["selected_meanwhile"] = title() == "Exporting"
    yield from screenshot("exporting", 0.5)
    yield from idle()
    with driver.in_viewport():
        seen["exported"] = [now().export.path.name, now().export.obstacle, ops.play_film.poll()]
    earlier = (FILMS / "film.mp4").read_bytes()
    yield from start_export("film.mp4")
    yield from until(lambda: title() == "Exporting" and now().activity.progress)
    key("ESC")
    yield from idle()
    seen["after_esc"] = leftovers(earlier)
    call(bpy.ops.mesh.primitive_monkey_add, location=(0, -6, 0))
    options.size = "360"
    yield from start_export("film.mp4")
    yield from until(lambda: bpy.app.is_job_running("RENDER"))
    with driver.in_viewport():
        seen["while_rendering"] = [bpy.app.is_job_running("RENDER"), ops.perform.poll(), ops.bake.poll()]
    yield from screenshot("export-by-blender")
    real_keys.press_escape()
    yield from idle()
    seen["after_esc_in_render"] = leftovers(earlier)
    options.last = 3
    yield from start_export("3d.mp4")
    yield from idle()
    seen["obstacle"] = now().export.obstacle
    seen["output_settings_stay"] = output_settings() == before
    yield from screenshot("exported")
