"""Remake cutout_short.blend: film its takes with the simulated camera, track them, and direct the film.

It needs sound, which bpy 4.2 lacks. So run it with 4.5, and then resave.py with 4.2.
"""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bpy
import cv2
import numpy as np
from short import drawings, noises, performances

import puppetry
from puppetry.cli.headless import leave_blender
from puppetry.common.arrays import Array
from puppetry.video_puppetry.blender import journals
from puppetry.video_puppetry.blender.core import viewport
from puppetry.video_puppetry.blender.core.images import store_image
from puppetry.video_puppetry.blender.film.effect_properties import values_of
from puppetry.video_puppetry.blender.film.mp4_settings import set_mp4_output
from puppetry.video_puppetry.blender.puppets import joints
from puppetry.video_puppetry.film.joint_finding import Pin
from puppetry.vision.images import encode_photo, write_image
from puppetry.vision.sample import artwork, cards
from puppetry.vision.sample.tabletop import Prop, Tabletop, keyed

ops = bpy.ops.video_puppetry


def settings() -> Any:
    return bpy.context.scene.video_puppetry


def add_drawings(folder: Path, art: Mapping[str, Array]) -> None:
    for name, picture in art.items():
        write_image(folder / f"{name}.png", picture)
    ops.add_from_files(directory=str(folder), files=[{"name": f"{name}.png"} for name in art])


def assemble(body: str, pins: Mapping[str, tuple[complex, bool]]) -> None:
    """Pin pieces that were drawn on the body's canvas where they lie on it."""

    def on_photo(name: str, point: complex) -> complex:
        puppet = bpy.data.objects[name].video_puppetry
        return point - (complex(*puppet.sheet_pixels) - 1 - 1j) / 2 + complex(*puppet.sheet[2:4])

    ids = {obj.name: obj.video_puppetry.id for obj in bpy.data.objects}
    found = [
        Pin(ids[body], ids[name], on_photo(body, pin), on_photo(name, pin), 1, front, 0)
        for name, (pin, front) in pins.items()
    ]
    joints.use_pins(bpy.context.scene, found)


def add_effect(kind: str, **values: Any) -> None:
    """Puppets are given by name."""
    ops.add_effect(kind=kind)
    stored = settings().effects[-1]
    stored.scene = values.pop("scene", "")
    for name, value in values.items():
        for one in value if isinstance(value, list) else [value]:
            chosen = bpy.data.objects.get(one, one) if isinstance(one, str) else one
            setattr(values_of(stored), f"add_{name}" if isinstance(value, list) else name, chosen)


def perform(
    folder: Path,
    art: Mapping[str, Array],
    name: str,
    ways: performances.Performance,
    seconds: float,
    start: float = 0,
) -> None:
    props = [Prop.of(art[puppet], size, keyed(*keys), margin=9) for puppet, (size, keys) in ways.items()]
    Tabletop().film(folder / "take.avi", lambda _: props, seconds, 24)
    for obj in settings().cast.objects:
        obj.video_puppetry.armed = obj.name in ways
    settings().source = "VIDEO"
    settings().video = str(folder / "take.avi")
    ops.track_video()
    settings().takes[-1].name = name
    settings().takes[-1].start = start
    journals.discard(settings().takes[-1].id)


def say(folder: Path, speaker: str, name: str, line: str, start: float) -> None:
    voice = noises.babble(line, *{"Bird": (520, 0.13), "Snail": (150, 0.22)}[speaker])
    settings().speaker = bpy.data.objects[speaker]
    ops.add_sound(filepath=noises.save(folder / f"{name}.wav", voice))
    sound = settings().sounds[-1]
    sound.scene = settings().scenes[settings().active_scene].name
    sound.start = start


def backdrop(owner: Any, name: str, picture: Array) -> None:
    store_image(owner, "backdrop", name, encode_photo(picture))


def meadow(folder: Path, art: Mapping[str, Array]) -> None:
    settings().scenes[0].name = "Meadow"
    backdrop(settings().scenes[0], "Meadow", artwork.meadow())
    perform(folder, art, "Meeting", performances.MEADOW, 10.5)
    perform(folder, art, "Wave", performances.WAVE, 2, start=3)
    say(folder, "Bird", "Hello", "eo aiai ue?", 3.4)
    say(folder, "Snail", "Fine day", "ou aeo", 5.1)
    say(folder, "Bird", "Rain", "iia ia", 7.9)
    bpy.data.objects["Tree"].location.xz = (-1.9, 0.15)
    bpy.data.objects["Tree"].scale = (1.25, 1, 1.25)
    add_effect(
        "Horizon",
        characters=["Bird"],
        pop_ups=["Tree"],
        height=0.42,
        far_size=0.62,
        backdrop=bpy.data.images["Meadow"],
    )
    add_effect("Shadows", characters=["Bird", "Snail", "Tree"], scene="Meadow", length=0.24)
    add_effect("Rain", scene="Meadow")
    add_effect("StateSwap", character="Snail", drawing="Shell", trigger="Heart Card")
    crash = bpy.data.sounds.load(noises.save(folder / "Thunder.wav", noises.thunder()))
    crash.pack()
    add_effect("SoundEffect", trigger="Cloud Card", noise=crash)


def hillside(folder: Path, art: Mapping[str, Array]) -> None:
    ops.add_scene()
    settings().scenes[1].name = "Hillside"
    backdrop(settings().scenes[1], "Sunset", drawings.hillside(is_night=False))
    perform(folder, art, "Home", performances.HILLSIDE, 8.5)
    perform(folder, art, "Close-Up", performances.CLOSE_UP, 2.5, start=4.2)
    say(folder, "Snail", "Look", "oo ua?", 4.9)
    say(folder, "Bird", "Snow", "iio aia", 6.6)
    add_effect("SceneChange", trigger="Star Card")
    backdrop(values_of(settings().effects[-1]), "Winter Night", drawings.hillside(is_night=True))
    add_effect("Snow", trigger="Star Card", scene="Hillside", speed=1.3)
    add_effect("ImageCycle", character="Bee", drawings=["Bee Flapping"], stride=0.9)
    add_effect("FaceTravel", character="Bee")
    add_effect("PanAndZoom")


def build(folder: Path, target: Path) -> None:
    scene = bpy.context.scene
    scene.render.resolution_x = 960
    scene.render.resolution_y = 540
    art = {
        "Bird": drawings.bird(),
        **drawings.bird_pieces(),
        "Snail": np.ascontiguousarray(drawings.snail(is_talking=False)[:, ::-1]),
        "Snail Talking": np.ascontiguousarray(drawings.snail(is_talking=True)[:, ::-1]),
        "Shell": np.ascontiguousarray(drawings.shell()[:, ::-1]),
        "Bee": artwork.bee(),
        "Bee Flapping": drawings.bee_flapping(),
        "Tree": drawings.tree(),
    }
    add_drawings(folder, art)
    ops.add_cards(filepath=str(folder / "cards.png"))
    ops.set_up_stage()
    assemble("Bird", drawings.BIRD_PINS)
    bpy.data.objects["Tree"].video_puppetry.role = "SCENERY"
    meadow(folder, art | cards.drawings())
    hillside(folder, art | cards.drawings())
    add_effect("FaceTravel", character="Bird")
    add_effect("Walk", legs=["Near Leg", "Far Leg"])
    add_effect("Eyes", eyes=["Pupil"], reach=0.075)
    add_effect("Jaw", mouth="Beak", swing=-0.6)
    add_effect("MouthSet", mouth="Snail", c="Snail Talking")
    bpy.data.objects["Snail"].video_puppetry.step = 2
    settings().tolerance = 0.5
    save(scene, target)


def save(scene: bpy.types.Scene, target: Path) -> None:
    settings().source = "CAMERA"
    settings().video = ""
    settings().active_scene = 0
    for obj in settings().cast.objects:
        obj.video_puppetry.armed = any(obj.name in take.parts for take in settings().takes)
    for sound in bpy.data.sounds:
        sound.filepath = f"//sounds/{sound.name}"
    set_mp4_output(scene, "cutout_short.mp4")
    for screen in bpy.data.screens:
        viewport.look_at_stage(screen)
    save_without_folders(target)


def save_without_folders(target: Path) -> None:
    """Sound strips remember the temporary folders that they were made from, and no property reaches those."""
    bpy.ops.wm.save_as_mainfile(filepath=str(target), compress=False, relative_remap=False)
    folders = re.escape(tempfile.gettempdir().encode()) + rb"[\\/]tmp\w{8}[\\/](?=\0)"
    target.write_bytes(re.sub(folders, lambda found: bytes(len(found[0])), target.read_bytes()))
    bpy.ops.wm.open_mainfile(filepath=str(target))
    bpy.ops.wm.save_as_mainfile(filepath=str(target), compress=True, relative_remap=False)


def contact_sheet(folder: Path, target: Path) -> None:
    scene = bpy.context.scene
    stills = []
    scene.render.resolution_percentage = 40
    scene.render.image_settings.file_format = "PNG"
    for frame in (27, 92, 200, 232, 300, 424):
        scene.frame_set(frame)
        scene.render.filepath = str(folder / "still.png")
        bpy.ops.render.render(write_still=True)
        stills.append(cv2.imread(scene.render.filepath))
    cv2.imwrite(
        str(target), np.vstack([np.hstack(stills[:3]), np.hstack(stills[3:])]), (cv2.IMWRITE_WEBP_QUALITY, 80)
    )


if __name__ == "__main__":
    bpy.ops.wm.read_factory_settings(use_empty=True)
    puppetry.register()
    with tempfile.TemporaryDirectory() as name:
        build(Path(name), Path(name, "short.blend"))
        Path(__file__).with_name("cutout_short.blend").write_bytes(Path(name, "short.blend").read_bytes())
        contact_sheet(Path(name), Path(__file__).resolve().parents[1] / "docs/pictures/short.webp")
    leave_blender(0)
