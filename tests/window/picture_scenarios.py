"""What a user does with a photographed page and with layered art."""

import json

import bpy
import driver
from driver import (
    HERE,
    click_picture,
    drag_on_picture,
    idle,
    key,
    now,
    ops,
    pause,
    press,
    screenshot,
    seen,
    settings,
    until,
)


def cast():
    return (
        {obj.name: obj.parent and obj.parent.name for obj in settings().cast.objects}
        if settings().cast
        else {}
    )


def offers(label):
    yield from until(lambda: now().activity and label in now().activity.offers.values())


def open_file(name):
    """As the file browser does once a file is chosen."""
    operator = driver.module("operators.puppets.cast").VIDEO_PUPPETRY_OT_add_from_files
    operator.invoke = lambda self, context, _event: self.execute(context)
    press(ops.add_from_files, directory=str(HERE), files=[{"name": name}])


def choose():
    open_file("page.jpg")
    yield from offers("Add 3 Puppets")
    click_picture(0.2, 0.45)
    yield from offers("Add 2 Puppets")
    yield from screenshot("choose")
    key("M")
    yield from offers("Add 1 Puppet")
    key("Z", ctrl=True)
    yield from offers("Add 2 Puppets")
    yield from drag_on_picture([(0.4, 0.1), (0.7, 0.5), (1.01, 0.9)], "choose-box")
    yield from offers("Add 1 Puppet")
    key("SPACE")
    yield from idle()
    seen["chosen"] = cast()
    seen["widths"] = [settings().cast.objects[0].video_puppetry.art.size[0]]
    press(ops.box_drawing)
    yield from until(driver.has_picture)
    yield from drag_on_picture([(0.02, 0.03), (0.2, 0.5), (0.38, 0.97)])
    yield from screenshot("box", 2)
    key("ESC")
    yield from idle()
    seen["widths"].append(settings().cast.objects[0].video_puppetry.art.size[0])

    press(ops.scissors)
    yield from until(driver.has_picture)
    for loop in json.loads((HERE / "loops.json").read_text()):
        yield from drag_on_picture(loop, "scissors")
        yield from pause(0.5)
    key("ESC")
    yield from idle()
    seen["cut"] = cast()
    bpy.data.objects["page Piece 1"].video_puppetry.rest_angle = 0.4
    yield from screenshot("jointed")
    seen["undone"] = []
    for _ in range(3):
        key("Z", ctrl=True)
        yield from pause(1)
        seen["undone"].append(
            [obj.video_puppetry.art.size[0] for obj in bpy.data.objects if obj.video_puppetry.id]
        )

    open_file("hero.psd")
    yield from idle()
    seen["hero"] = cast()
    open_file("sun.heic")
    yield from idle()
    seen["doubt"] = bpy.data.objects["sun"].video_puppetry.doubt
    driver.show_only("cast", "cutout")
    yield from screenshot("doubt")
