"""What the add-on puts on the screen and the clipboard. The tests judge what this writes into `seen`."""

import bpy
import driver
from driver import HERE, idle, in_screenshot, key, module, now, ops, press, screenshot, seen, settings, until


def pictures():
    viewport = module("video_puppetry.blender.core.viewport")
    settings().source = "SEQUENCE"
    settings().sequence = str(HERE / "bands")
    press(ops.preview)
    yield from until(driver.has_picture)
    yield from screenshot("colours-camera", 2)
    box = viewport.picture_box(driver.viewport(), now().activity)
    seen["colours-camera"] = [
        in_screenshot(box.x + (band + 0.5) * box.width / 4, box.y + box.height / 2) for band in range(4)
    ]
    key("ESC")
    yield from idle()

    bpy.context.scene.video_puppetry_search.words = "kick"
    press(ops.search)
    yield from idle()
    yield from screenshot("colours-search", 2)
    # Near the first preview's bottom left corner, where no figure goes.
    free = viewport.free_box(driver.viewport())
    ui_scale = bpy.context.preferences.system.ui_scale
    seen["colours-search"] = [in_screenshot(free.x + 18 * ui_scale, free.y + 38 * ui_scale)]
    seen["preview_colour"] = module("video_puppetry.blender.search.results").previews()[-4, 6].tolist()

    bpy.context.window_manager.clipboard = "Something else"
    press(ops.copy_diagnostics)
    yield from idle()
    seen["clipboard"] = bpy.context.window_manager.clipboard
    seen["version"] = bpy.app.version_string
