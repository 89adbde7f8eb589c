import bpy
import pytest
from support.library import clips

from puppetry.video_puppetry.blender.rigs.mannequin import add_mannequin
from puppetry.video_puppetry.mocap.bvh import bvh_text


@pytest.fixture(scope="session")
def clip_folder(tmp_path_factory):
    """Each is at most two and a half seconds long."""
    folder = tmp_path_factory.mktemp("clips")
    for name in ("walk", "run", "wave", "front kick"):
        clip = next(clip for title, clip in clips().items() if title.startswith(name))
        (folder / f"{name}.bvh").write_text(bvh_text(clip.frames(slice(round(2.5 / clip.frame_time)))))
    return folder


@pytest.fixture
def add(clip_folder):
    def add_files(*names, **options):
        files = [{"name": f"{name}.bvh"} for name in names]
        bpy.ops.video_puppetry.clips_from_files(directory=str(clip_folder), files=files, **options)
        return bpy.context.object.video_puppetry_shot

    return add_files


@pytest.fixture
def kim(scene):
    scene.render.fps = 30
    return add_mannequin(bpy.context, "Kim")
