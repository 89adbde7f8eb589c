import bpy
import numpy as np
import pytest
from pytest import approx
from support.skeletons import kick

from puppetry.video_puppetry.mocap.bvh import bvh_text
from puppetry.video_puppetry.mocap.files import read_clip


def import_clips(folder, *names, **options):
    return bpy.ops.video_puppetry.import_mocap(
        directory=str(folder), files=[{"name": n} for n in names], **options
    )


def heads(obj, names, frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    return np.array([obj.matrix_world @ obj.pose.bones[name].head for name in names])


@pytest.mark.parametrize("every_sample", [False, True])
def test_clips_play_at_their_own_speed_in_metres_and_a_bad_file_stops_no_other(scene, tmp_path, every_sample):
    (tmp_path / "kick é.bvh").write_text(bvh_text(kick()).replace("Spine", 'my "back"].x'))
    (tmp_path / "bad.bvh").write_text("hello")
    scene.frame_end = 10
    assert import_clips(tmp_path, "bad.bvh", "kick é.bvh", every_sample=every_sample) == {"FINISHED"}
    (obj,) = scene.objects
    names = [joint.name.replace("Spine", 'my "back"].x') for joint in kick().joints]
    assert (obj.name, scene.render.fps, scene.frame_end) == ("kick é", 24, 97)
    for frame in (1, 19, 25, 61):
        assert heads(obj, names, frame) == approx(kick().positions()[round((frame - 1) * 2.5)], abs=1e-4)
    with pytest.raises(RuntimeError, match=r"bad\.bvh, line 1"):
        import_clips(tmp_path, "bad.bvh")


def test_joints_agree_with_blender_s_own_importer_on_every_real_file(scene, test_data):
    bpy.ops.preferences.addon_enable(module="io_anim_bvh")
    worst = {}
    for path in test_data.glob("data/mocap/**/*.bvh"):
        clip = read_clip(path, [])
        axes = {"axis_forward": "Y", "axis_up": "Z"} if clip.up == "Z" else {}
        bpy.ops.import_anim.bvh(filepath=str(path), global_scale=clip.metres, **axes)
        theirs = bpy.context.object
        import_clips(path.parent, path.name, drop_t_pose=False, rate=24)
        names = [joint.name for joint in clip.joints]
        places = clip.positions()
        worst[path.name] = max(
            np.linalg.norm(heads(theirs, names, frame + 1) - ours, axis=1).max()
            / np.ptp(places[..., 2], axis=1).max()
            for frame in range(0, len(clip), 1 + len(clip) // 12)
            for ours in (places[frame], heads(bpy.context.object, names, frame + 1))
        )
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.actions])
    print(f"{len(worst)} files; at most {100 * max(worst.values()):.5f}% of body height apart")
    assert {name: share for name, share in worst.items() if share > 1e-4} == {}
