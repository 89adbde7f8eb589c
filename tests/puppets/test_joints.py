import bpy
import numpy as np
import pytest
from pytest import approx
from support.blender import add_cast
from support.footage import Shoot, built, portrait, prop
from support.takes import add, add_bird, add_effect, at, outline, place, point, record, turn, visible

from puppetry.video_puppetry.blender.bending.joint_editor import JointEditor, Pointer, PointerAction
from puppetry.video_puppetry.blender.core.live_override import restore_all
from puppetry.video_puppetry.blender.puppets import cast, joints
from puppetry.vision.records import TrackState
from puppetry.vision.tracking.geometry import transform

ops = bpy.ops.video_puppetry


def test_a_limb_that_lies_apart_turns_on_its_pin_and_rests_when_it_is_missing(scene):
    bird = add_bird()
    wing = bpy.data.objects["Wing"]
    pin = complex(*wing.location.xz)
    wing.video_puppetry.rest_angle = 0.3

    def wing_way(t):
        return None if t < 1 else (3 + 2j, -1.0, 2.0, 0, TrackState.TRACKED if t < 2 else TrackState.HELD)

    record({"Bird": lambda t: (t - 2 + 0j, 0.2, 0.8), "Wing": wing_way}, 3)
    assert [turn("Wing", seconds) for seconds in (0.5, 1.9, 2.2, 3)] == approx([0.5, -1, -1, 0.5], abs=0.01)
    for frame in range(1, 72, 5):
        scene.frame_set(frame, subframe=0.5)
        assert complex(*wing.matrix_world.translation.xz) == approx(point(bird, pin), abs=1e-5)
    assert "Wing" in visible(0.5)


def test_limbs_are_recorded_over_a_body_and_leave_with_it(scene):
    add_bird()
    record({"Bird": lambda t: t + 0j if t < 3 else None, "Beak": lambda t: (0j, -0.4)}, 4)
    record({"Wing": lambda t: (0j, t), "Beak": lambda t: (0j, 0.4) if t > 1 else None}, 4)
    assert (turn("Wing", 2), turn("Beak", 0.5), turn("Beak", 2), point("Bird")) == approx(
        (2, -0.4, 0.4, 2), abs=0.01
    )
    assert visible(3.5) == set()


def test_figures_that_overlap_only_on_screen_never_weave_or_flicker(scene):
    add_bird(), add("snail")
    record({"Bird": lambda t: t - 1 + 0j}, 2)
    record({"snail": lambda t: 0j}, 2)
    for frame in range(1, 49, 4):
        scene.frame_set(frame)
        order = [obj.name for obj in sorted(scene.objects, key=lambda obj: -obj.matrix_world.translation.y)]
        assert order == ["Far Leg", "Near Leg", "Beak", "Bird", "Pupil", "Wing", "snail"]


def test_a_loop_of_joints_is_refused_and_loses_nothing(scene):
    bird = add_bird()
    record({"Bird": lambda t: 1j}, 1)
    scene.video_puppetry.active_puppet = 0
    with pytest.raises(RuntimeError, match="Joints cannot form a loop"):
        ops.pin(parent="Wing")
    assert (bird.parent, len(bird.children), len(scene.video_puppetry.takes)) == (None, 5, 1)


def test_a_fix_that_moves_a_limb_leaves_its_joint_where_it_was(scene):
    add_bird()
    record({"Bird": lambda t: 0j, "Wing": lambda t: 0j}, 4)
    scene.video_puppetry.active_puppet = scene.video_puppetry.cast.objects.find("Wing")
    pin = place("Wing", 2)
    bpy.data.objects["Wing"].location.z += 0.5
    ops.key_fix()
    assert [place("Wing", seconds) - pin for seconds in (0, 2, 4)] == approx([0, 0.5j, 0], abs=1e-4)


def test_a_limb_outlives_its_deleted_body(scene):
    bird = add_bird()
    add_effect("FaceTravel", character="Bird")
    record({"Bird": lambda t: 2 + 0j, "Wing": lambda t: -1j}, 1)
    scene.video_puppetry.cast.objects.unlink(bird)
    ops.bake()
    assert '"Bird" is not in the cast' in scene.video_puppetry.notes
    assert place("Wing", 0.5) == approx(-1j, abs=1e-3)


def drag(editor, start, end, **keys):
    scene = bpy.context.scene
    for action, where in (
        (PointerAction.PRESS, start),
        (PointerAction.MOVE, (start + end) / 2),
        (PointerAction.RELEASE, end),
    ):
        editor.lay_out(scene)
        editor.handle(scene, Pointer(action, where, 0.08, **keys))


def test_dragging_and_clicking_set_joint_rest_angle_order_and_root_and_can_be_undone(scene):
    snail, bee = add("snail", "bee")
    bee.location.x = 3
    record({"snail": lambda t: 1 + 1j, "bee": lambda t: -1j}, 1)
    editor = JointEditor(scene)
    editor.lay_out(scene)
    before = outline("bee")
    drag(editor, 2.6 - 0.2j, 0.2 + 0j)
    assert (bee.parent, point(bee)) == (snail, approx(0.2, abs=1e-5))
    assert outline("bee") == approx(before - 2.4 + 0.2j, abs=1e-5)
    drag(editor, 0.7 + 0j, 0.2 + 0.5j)
    assert bee.video_puppetry.rest_angle == approx(np.pi / 2, abs=1e-5)
    drag(editor, 0.2 + 0.5j, 0.2 + 0.5j)
    assert joints.back_to_front(snail) == [bee, snail]
    shapes = np.r_[outline("bee"), outline("snail")]
    drag(editor, 0.2 + 1.3j, 0.2 + 1.3j, shift=True)
    assert (snail.parent, bee.parent, point(snail)) == (bee, None, approx(0.2, abs=1e-5))
    assert np.r_[outline("bee"), outline("snail")] == approx(shapes, abs=1e-5)
    assert joints.back_to_front(snail) == [bee, snail]
    drag(editor, 0.2 + 0j, -3 - 2j)
    assert snail.parent is None
    for _ in range(5):
        editor.undo(scene)
    assert (bee.parent, snail.parent) == (None, None)
    assert outline("bee") == approx(before, abs=1e-4)
    restore_all()
    ops.bake()
    at(0.5)
    assert point(bee) == approx(-1j, abs=1e-3)


def pinned(name, parent, on_parent, on_child, swing):
    """A prop whose point `on_child`, from its middle, stays on the parent's."""
    child = prop(name, (0, 0, 0, 0, 1))

    def way(time):
        gain, place = parent.way(time)
        own = gain * np.exp(1j * swing(time))
        return own, place + gain * on_parent - own * on_child

    return type(child)(child.sprite, child.pivot, way)


def test_joints_and_hierarchy_are_found_in_footage_of_a_pinned_puppet(scene, tmp_path):
    body = prop(
        "snail", (0, 250, 200, 0, 1), (1.5, 280, 180, 14, 1), (3, 230, 190, -12, 1.05), (4, 250, 200, 0, 1)
    )
    pins = {
        "balloon": ("snail", -52 + 10j, 0 - 78j),
        "bee": ("snail", 62 + 12j, -52 + 12j),
        "sun": ("bee", 44 + 8j, -58 + 0j),
    }
    swings = {
        "balloon": lambda t: 1.5 + 0.5 * np.sin(2.2 * t),
        "bee": lambda t: 0.45 * np.sin(3 * t),
        "sun": lambda t: -0.5 * np.sin(2 * t),
    }
    actors = {"snail": body}
    for name, (parent, *points) in pins.items():
        actors[name] = pinned(name, actors[parent], *points, swings[name])
    add_cast(scene, Shoot(tmp_path / "shoot", actors, 4).write(list(actors)))
    ops.track_video()
    ops.find_joints()
    misses = []
    for name, (parent, on_parent, on_child) in pins.items():
        obj = bpy.data.objects[name]
        assert obj.parent.name == parent
        on_parent_photo = (
            cast.mount_of(obj.parent).pivot
            + complex(obj.location.x, -obj.location.z) / obj.parent.video_puppetry.pixel_size
        )
        for piece, found, true in (
            (name, cast.mount_of(obj).pivot, on_child),
            (parent, on_parent_photo, on_parent),
        ):
            gain, shift = built(piece).from_picture
            misses.append(
                abs(
                    (found - shift) / gain
                    - transform(portrait(piece)[1], np.array(actors[piece].pivot + true))
                )
            )
        assert obj.location.y < 0
        assert turn(name, 2) == approx(
            turn("snail", 2) - np.angle(actors[name].way(2)[0] / body.way(2)[0]), abs=0.02
        )
    print("pivot errors in pixels:", np.round(misses, 2))
    assert max(misses) < 3


def test_puppets_that_only_move_near_each_other_are_not_pinned(scene):
    add("snail", "bee")
    record(
        {
            "snail": lambda t: (0.3 * t + 0j, np.sin(t)),
            "bee": lambda t: (0.5j * np.sin(3 * t), np.cos(2 * t)),
        },
        4,
    )
    with pytest.raises(RuntimeError, match="No joint was found"):
        ops.find_joints()
