import bpy
import pytest
from support.library import clips

from puppetry.common.progress import finish
from puppetry.video_puppetry.blender.rigs.mannequin import add_mannequin
from puppetry.video_puppetry.blender.shot import clip_list
from puppetry.video_puppetry.mocap.bvh import bvh_text

NAMES = ("walk", "run", "wave", "front kick")


@pytest.fixture(scope="session")
def clip_folder(tmp_path_factory):
    """Each is at most two and a half seconds long."""
    folder = tmp_path_factory.mktemp("clips")
    for name in NAMES:
        clip = next(clip for title, clip in clips().items() if title.startswith(name))
        (folder / f"{name}.bvh").write_text(bvh_text(clip.frames(slice(round(2.5 / clip.frame_time)))))
    return folder


@pytest.fixture
def add_files(clip_folder):
    """A function that retargets clips onto the active rig, and returns its shot."""

    def added(*names, **options):
        files = [{"name": f"{name}.bvh"} for name in names]
        bpy.ops.video_puppetry.clips_from_files(directory=str(clip_folder), files=files, **options)
        return bpy.context.object.video_puppetry_shot

    return added


@pytest.fixture
def kim(scene):
    """A mannequin. Its skin is left out, which is quicker."""
    scene.render.fps = 30
    rig = add_mannequin(bpy.context, "Kim")
    bpy.data.batch_remove(rig.children)
    return rig


@pytest.fixture
def add(kim, add_files, clip_folder):
    """As `add_files` for Kim, with actions that are retargeted only once for all the tests."""
    library = clip_folder / "actions.blend"
    if not library.exists():
        add_files(*NAMES, to_list=False)
        bpy.data.libraries.write(str(library), set(bpy.data.actions))
        bpy.data.batch_remove(bpy.data.actions[:])

    def added(*names):
        rig = bpy.context.object
        records = []
        for name in names:
            with bpy.data.libraries.load(str(library)) as (_, loaded):
                loaded.actions = [f"Kim {name}"]
            records.append(clip_list.record_of(rig, loaded.actions[0], name))
        finish(clip_list.append(bpy.context.scene, rig, records))
        return rig.video_puppetry_shot

    return added
