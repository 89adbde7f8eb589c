import itertools
import re
import subprocess
import sys

import bpy
import cv2
import numpy as np
import pytest
from pytest import approx
from support.blender import render
from support.takes import (
    FRAME,
    add,
    add_bird,
    add_effect,
    at,
    outline,
    place,
    point,
    pose_of,
    problems,
    record,
    shown,
    turn,
    visible,
)

from puppetry.video_puppetry.blender import journals
from puppetry.video_puppetry.blender.core.live_override import restore_all
from puppetry.video_puppetry.blender.film.live_preview import PuppetPreview, show_film
from puppetry.video_puppetry.blender.puppets import cast, joints
from puppetry.video_puppetry.blender.sprites.effect_objects import effect_objects_of
from puppetry.video_puppetry.film.effect import EFFECTS
from puppetry.video_puppetry.takes.plan import Plan

ops = bpy.ops.video_puppetry


def picture(name):
    return bpy.data.images.new(name, 16, 9)


def test_the_latest_card_shown_sets_the_backdrop_and_no_card_is_seen(scene):
    add("sun", "bee")
    record({"sun": lambda t: 0j if 1 <= t < 1.5 or t > 3 else None, "bee": shown(2, 4)}, 4)
    scene.video_puppetry.scenes[0].backdrop = picture("day")
    add_effect("SceneChange", trigger="sun", backdrop=picture("dusk"))
    add_effect("SceneChange", trigger="bee", backdrop=picture("night"))
    assert [visible(t) for t in (0.5, 1.9, 2.5, 3.5)] == [
        {f"Backdrop {one}"} for one in ("day", "dusk", "night", "dusk")
    ]


@pytest.mark.parametrize(
    ("lasts", "wanted"), [("Shown", "snail bee snail snail"), ("Toggle", "snail bee bee snail")]
)
def test_a_state_is_swapped_in_the_character_s_place(scene, lasts, wanted):
    add("snail", "bee")
    record(
        {"snail": lambda t: t + 1j, "bee": lambda t: -2 + 0j if 1 <= t < 1.4 or 2.5 < t < 2.8 else None}, 4
    )
    add_effect("StateSwap", character="snail", drawing="bee", lasts=lasts)
    assert [visible(t) for t in (0.5, 1.25, 2, 3.5)] == [{name} for name in wanted.split()]
    assert place(*effect_objects_of(scene).values(), 1.25) == approx(1.25 + 1j, abs=1e-3)


def test_a_swapped_character_follows_the_sheet_that_replaced_its_own(scene):
    add("snail", "bee")
    record({"snail": lambda t: t + 1j if t < 1 else None, "bee": lambda t: t - 1j if t >= 1 else None}, 3)
    add_effect("StateSwap", character="snail", drawing="bee")
    assert [visible(t) for t in (0.5, 2)] == [{"snail"}, {"bee"}]
    assert place(*effect_objects_of(scene).values(), 2) == approx(2 - 1j, abs=1e-3)


def test_two_hands_frame_the_shot_which_stays_and_keeps_to_the_stage(scene):
    add("sun", "bee")
    ops.set_up_stage()
    record(
        {"sun": lambda t: 2 + 0j if 1 < t < 3 else None, "bee": lambda t: 4 + 1j if 1 < t < 3 else None}, 5
    )
    add_effect("PanAndZoom", one_hand="sun", other_hand="bee")
    assert (place(scene.camera, 0.5), scene.camera.data.ortho_scale) == approx((0, 8))
    assert (place(scene.camera, 5), scene.camera.data.ortho_scale) == approx((2.75 + 0.5j, 2.5), abs=0.01)
    ops.remove(item="EFFECT")
    assert (place(scene.camera, 5), scene.camera.data.ortho_scale) == approx((0, 8))


def test_a_character_shrinks_toward_the_horizon_and_passes_behind_a_pop_up(scene):
    snail, tree = add("snail", "balloon")
    tree.location.xz = 1, 0
    record({"snail": lambda t: 1j * (t - 1.3), "balloon": lambda t: None}, 3)
    at(0)
    feet = outline("snail").imag.min()
    add_effect("Horizon", characters=["snail"], pop_ups=["balloon"], far_size=0.5)
    at(0)
    assert (snail.location.y < tree.location.y, outline("snail").imag.min()) == (True, approx(feet, abs=1e-3))
    assert snail.scale.x > 0.9
    assert visible(3) == {"snail", "balloon"}
    assert (snail.location.y > tree.location.y, snail.scale.x, point(tree)) == (True, approx(0.5), 1)


def test_a_soft_shadow_falls_away_from_the_sun(scene, tmp_path):
    add("snail", "sun")
    scene.render.resolution_percentage = 10
    scene.video_puppetry.backdrop_color = 1, 1, 1
    ops.set_up_stage()
    record({"snail": lambda t: 0j, "sun": lambda t: (6 * t - 3 + 1.8j, 0, 0.3) if t <= 1 else None}, 2)
    add_effect("Shadows", sun="sun", characters=["snail"], length=0.6)
    ground = [255 - (at(t) or render(scene, tmp_path / "a.png"))[82:, :, 1].astype(float) for t in (0, 1, 2)]
    middles = [(one.sum(0) @ np.arange(192)) / one.sum() - 96 for one in ground[:2]]
    assert middles[0] > 8 > -8 > middles[1]
    assert ground[2].max() < 3 < 25 < ground[0].max() < 90
    assert ((ground[0] > 4) & (ground[0] < 0.7 * ground[0].max())).sum() > 60


def test_a_cycle_advances_with_distance_and_not_with_time(scene):
    add("snail", "bee", "sun")
    record({"snail": lambda t: np.interp(t, (0, 1, 3), (0, 0.9, 1.8)) + 0j}, 4)
    add_effect("ImageCycle", character="snail", drawings=["bee", "sun"], stride=0.9)
    assert [visible(t).pop() for t in (0.2, 0.5, 0.8, 1.4, 2, 2.6, 3.9)] == ["snail", "bee", "sun"] * 2 + [
        "snail"
    ]


def test_spare_drawings_stay_hidden_where_their_effect_is_off_and_its_own_puppet_does_not(scene):
    add("snail", "bee")
    record({"snail": lambda t: 0j}, 1)
    add_effect("ImageCycle", character="snail", drawings=["bee", "snail"])
    assert visible(0.5) == {"snail"}
    scene.video_puppetry.effects[0].mute = True
    assert visible(0.5) == {"snail"}


def test_a_puppet_faces_its_way_of_travel_and_ignores_a_wobble(scene):
    snail = add("snail")
    record({"snail": lambda t: np.interp(t, (0, 1, 2, 3), (0, 1, 1, -1)) + 0.04 * np.sin(20 * t) + 0j}, 4)
    add_effect("FaceTravel", character="snail")
    facing = [at(frame / 24) or snail.scale.x for frame in range(96)]
    assert facing[:48] + facing[58:] == approx([1] * 48 + [-1] * 38)


def falling(scene, seconds):
    at(seconds)
    return {key: point(obj) for key, obj in effect_objects_of(scene).items() if not obj.hide_render}


def test_rain_falls_from_under_its_cloud_and_only_while_it_is_there(scene):
    add("sun")
    record({"sun": lambda t: (2 + 1.5j, 0, 0.5) if 1 < t < 3 else None}, 5)
    add_effect("Rain", cloud="sun", wind=0)
    now = falling(scene, 2.5)
    later = falling(scene, 2.5 + 1 / 24)
    assert len(now) > 18
    assert all(1.4 < drop.real < 2.6 and drop.imag < 1 for drop in now.values())
    assert all(later[key] - now[key] == approx(-4.5j / 24, abs=1e-3) for key in now.keys() & later.keys())
    assert falling(scene, 0.9) == falling(scene, 4.5) == {}


def test_snow_drifts_in_its_own_scene_and_leaves_nothing_behind(scene):
    ops.add_scene(), ops.add_scene()
    add_effect("Snow", scene="Scene 2")
    now = falling(scene, 3)
    later = falling(scene, 3.25)
    assert falling(scene, 1) == {}
    assert np.ptp([flake.real for flake in now.values()]) > 6
    moves = np.array([later[key] - now[key] for key in now.keys() & later.keys()])
    assert np.median(moves.imag) < -0.1
    assert moves.real.min() < -0.03 < 0.03 < moves.real.max()
    ops.remove(item="EFFECT")
    assert [len(one) for one in (bpy.data.objects, bpy.data.meshes, bpy.data.images, bpy.data.actions)] == [
        0
    ] * 4


def test_eyes_follow_the_nearest_character_unless_their_target_is_there(scene):
    add_bird(), add("snail", "bee", "sun")
    record(
        {
            "Bird": lambda t: 0j,
            "snail": lambda t: 2 + 0j,
            "bee": lambda t: (t - 4) + 1j,
            "sun": lambda t: 9j if t > 5 else None,
        },
        6,
    )
    rest = place("Pupil", 0)
    add_effect("Eyes", eyes=["Pupil"], target="sun", reach=0.1)
    for seconds, watched in ((0.5, "snail"), (3.5, "bee"), (6, "sun")):
        way = place(watched, seconds) - rest
        assert point("Pupil") - rest == approx(0.1 * way / abs(way), abs=0.01)
    scene.video_puppetry.effects[0].eyes.style = "Turning"
    assert turn("Pupil", 6) == approx(np.angle(9j - rest), abs=0.01)


def walker(legs, has_knees):
    """Returns each foot's piece and sole. The bird's legs are borrowed for four, and for shins."""
    body = add("Bird")
    soles = []
    for index, x in enumerate((0.0, 0.1) if legs == 2 else (-0.6, -0.5, 0.5, 0.6)):
        above = body
        spot = complex(x, -0.7)
        for name in (f"leg{index}", f"shin{index}")[: 1 + has_knees]:
            piece = add(name, art="Near Leg")
            shape = cast.mount_of(piece).local(cast.outline_of(piece))
            joints.move_origin(piece, shape[shape.imag.argmax()])
            joints.pin(piece, above)
            joints.move_to(piece, spot)
            piece.scale.xz = (0.3, 0.3) if above == body else (1, 1)
            shape = cast.mount_of(piece).local(cast.outline_of(piece))
            above = piece
            spot = shape[shape.imag < 0.96 * shape.imag.min()].mean()
        soles.append((above, spot))
    add_effect("Walk", legs=[f"leg{index}" for index in range(legs)])
    return soles


WAYS = {
    "walk": lambda t: 1.2 * t,
    "run": lambda t: 9.0 * t,
    "from a stand to a run": lambda t: 1.1 * max(t - 0.5, 0) ** 2,
    "there and back": lambda t: 2 * np.sin(1.2 * t),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("legs", "has_knees"), [(2, False), (2, True), (4, False), (4, True)])
def test_planted_feet_slide_less_than_a_tenth_of_a_stride(scene, legs, has_knees, way):
    soles = walker(legs, has_knees)
    record({"Bird": lambda t: WAYS[way](t) + 0j}, 5)
    assert problems() == []
    feet = np.array([at(frame / 24) or [point(*sole) for sole in soles] for frame in range(120)]).T
    worst = 0
    for foot in feet:
        down = foot.imag < foot.imag.min() + 0.005
        plants = [
            foot.real[list(run)]
            for is_down, run in itertools.groupby(range(120), down.__getitem__)
            if is_down
        ]
        assert len(plants) >= 3
        stride = np.median(np.abs(np.diff([plant.mean() for plant in plants])))
        worst = max(worst, *(np.ptp(plant) / stride for plant in plants))
    airborne = (feet.imag > feet.imag.min(1, keepdims=True) + 0.005).all(0)[24:].mean()
    print(f"slide {worst:.3f} of a stride; airborne {airborne:.2f}")
    assert worst < 0.1
    assert airborne > 0.2 if way == "run" else airborne == 0 or way != "walk"


def test_a_walker_that_stops_brings_its_feet_together_and_walks_mirrored_too(scene):
    soles = walker(2, False)
    add_effect("FaceTravel", character="Bird")
    record({"Bird": lambda t: -1.3 * min(t, 2) + 0j}, 3)
    feet = np.array([at(frame / 24) or point(*soles[0]) for frame in range(12, 48)])
    assert (np.abs(np.diff(feet)) < 1e-3).mean() > 0.35
    at(3)
    assert abs(point(*soles[0]) - point(*soles[1])) == approx(0.1, abs=0.05)


def test_an_effect_that_cannot_run_says_why_and_the_rest_is_baked(scene):
    add("snail", "bee", "sun")
    record({"snail": lambda t: 1j}, 1)
    add_effect("Rain")
    add_effect("Walk", legs=["snail", "bee"])
    add_effect("FaceTravel", character="sun")
    scene.video_puppetry.cast.objects.unlink(bpy.data.objects["sun"])
    add_effect("Snow")
    scene.video_puppetry.effects[-1].kind = "FogBank"
    ops.bake()
    wanted = (
        "Choose its Cloud",
        "Pin all of its legs",
        '"sun" is not in the cast',
        "Fog Bank is not installed",
    )
    assert [want in problem for want, problem in zip(wanted, problems(), strict=True)] == [True] * 4
    assert place("snail", 0) == approx(1j, abs=1e-3)


def test_what_is_seen_live_is_what_is_baked(scene):
    add_bird(), add("snail", "bee", "sun", "balloon")
    ops.set_up_stage()
    scene.render.fps = 30
    ways = {
        "Bird": lambda t: (2 * np.sin(2 * t) - 0.5j, 0, 1, 0),
        "Wing": lambda t: (0j, t, 1, 1) if t < 1 else None,
        "snail": lambda t: (2 - t - 1j, 0, 1, 2),
        "sun": lambda t: (t + 2j, 0, 1, 3),
        "balloon": lambda t: (-2 - 1j, 0, 1, 4) if t > 0.6 else None,
    }
    record(ways, 2)
    add_effect("Horizon", characters=["Bird", "snail"])
    add_effect("FaceTravel", character="Bird")
    add_effect("Walk", legs=["Near Leg", "Far Leg"])
    add_effect("Eyes", eyes=["Pupil"])
    add_effect("ImageCycle", character="snail", drawings=["bee"])
    add_effect("Shadows", sun="sun", characters=["Bird", "snail"])
    add_effect("Rain", cloud="sun")
    add_effect("Snow", trigger="balloon")
    add_effect("PanAndZoom", one_hand="sun", other_hand="balloon")
    add_effect("SceneChange", trigger="balloon", backdrop=picture("dusk"))
    assert problems() == []

    def seen():
        showing = [obj for obj in scene.objects if not obj.hide_viewport]
        return {obj.name: point(obj, 1 + 1j) for obj in showing} | {"zoom": scene.camera.data.ortho_scale}

    baked = [at(frame / 30) or seen() for frame in range(60)]
    scene.video_puppetry.takes[0].start = 100
    ids = {name: bpy.data.objects[name].video_puppetry.id for name in ways}
    stage = PuppetPreview(
        scene, Plan(channels={one: ["LOCATION", "ROTATION", "SCALE", "DEPTH"] for one in ids.values()})
    )
    stage.cue(0, is_silent=False)
    for frame, time in enumerate(np.arange(60) / 30):
        poses = {ids[name]: pose_of(name, *way(time)) for name, way in ways.items() if way(time)}
        show_film(scene, stage.play(time, time, poses, FRAME, {}))
        scene.frame_set(frame + 1)
        assert seen() == approx(baked[frame], abs=0.01), frame
    restore_all()
    at(0)
    assert scene.camera.data.ortho_scale == approx(8)


def test_the_plug_in_in_the_manual_installs_and_works(scene, root, tmp_path):
    code = re.search(r"```python\n(.*?)```", (root / "docs/writing-effects.md").read_text(), re.DOTALL)[1]
    (tmp_path / "squash.py").write_text(code)
    (tmp_path / "broken.py").write_text("import no_such_module")
    snail = add("snail")
    record({"snail": lambda t: 4j * min(t, 1)}, 3)
    try:
        with pytest.raises(RuntimeError, match=r"broken\.py failed with ModuleNotFoundError"):
            ops.install_effect(filepath=str(tmp_path / "broken.py"))
        ops.install_effect(filepath=str(tmp_path / "squash.py"))
        add_effect("SquashAndStretch", character="snail")
        at(0.9)
        assert snail.scale.x < 0.9 < 1.1 < snail.scale.z
        at(3)
        assert snail.scale.z == approx(1, abs=1e-3)
    finally:
        EFFECTS.pop("SquashAndStretch", None)
        (journals.user_folder("effects") / "squash.py").unlink()


def test_the_printed_cards_are_recognised_as_the_ones_in_the_cast(scene, tmp_path):
    ops.add_cards(filepath=str(tmp_path / "cards.png"))
    page = cv2.resize(
        cv2.imread(str(tmp_path / "cards.png")), None, fx=0.35, fy=0.35, interpolation=cv2.INTER_AREA
    )
    (tmp_path / "frames").mkdir()
    for index in range(12):
        cv2.imwrite(
            str(tmp_path / f"frames/{index}.jpg"), cv2.GaussianBlur(np.rot90(page) // 5 * 4, (3, 3), 0)
        )
    settings = scene.video_puppetry
    settings.source = "SEQUENCE"
    settings.sequence = str(tmp_path / "frames")
    ops.track_video()
    assert len(settings.takes[0].parts) == 6
    assert [obj.video_puppetry.warning for obj in settings.cast.objects] == [""] * 6
    add_effect("PanAndZoom")
    assert problems() == []


WITHOUT_THE_ADD_ON = """
import os, sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
scene = bpy.context.scene
scene.render.resolution_percentage, scene.frame_step, scene.render.filepath = 10, 40, sys.argv[2]
bpy.ops.render.render(animation=True)
os._exit(0)
"""


def test_the_sample_short_renders_without_the_add_on_and_bakes_to_the_same_film(scene, root, tmp_path):
    short = root / "sample_blends/cutout_short.blend"
    film = tmp_path / "short.mp4"
    subprocess.run([sys.executable, "-P", "-c", WITHOUT_THE_ADD_ON, short, film], check=True, timeout=200)
    video = cv2.VideoCapture(str(film))
    frames = np.array([video.read()[1] for _ in range(11)], float)
    assert np.abs(np.diff(frames, axis=0)).mean((1, 2, 3)).min() > 0.5
    bpy.ops.wm.open_mainfile(filepath=str(short))

    def motion():
        return [at(t) or point(obj, 1j) for t in range(19) for obj in bpy.context.scene.objects]

    stored = motion()
    ops.bake()
    assert (problems(), bpy.context.scene.video_puppetry.notes) == ([], "")
    assert motion() == approx(stored, abs=0.02)
