import bpy
import pytest
from support.figures import drawn_figures
from support.figures.measuring import add_drawing, import_clip
from support.library import text_of

from puppetry.video_puppetry.blender.rigs.flat_rig import rig_of


@pytest.fixture
def kid(scene, tmp_path):
    """A puppet of a person, with its skeleton."""
    obj = add_drawing(drawn_figures.saved(tmp_path, "kid", drawn_figures.person()[0]))
    bpy.ops.video_puppetry.add_skeleton()
    return obj


@pytest.fixture
def rig(kid):
    return rig_of(kid)


@pytest.fixture
def clip(scene, tmp_path):
    """A function that imports one of the starter motions, and returns its armature."""

    def imported(name):
        (tmp_path / f"{name}.bvh").write_text(text_of(name))
        return import_clip(tmp_path / f"{name}.bvh")

    return imported
