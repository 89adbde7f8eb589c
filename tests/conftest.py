import functools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

# Before bpy loads, so that no test touches the user's own Blender settings or takes.
_user_folder = tempfile.TemporaryDirectory(prefix="blender-user-")
os.environ["BLENDER_USER_RESOURCES"] = _user_folder.name
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

ROOT = Path(__file__).resolve().parents[1]
_STATUS = pytest.StashKey[int]()


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shoot(tmp_path_factory):
    """Three seconds. The snail crosses under the bee, which flies off. The sun never comes on."""
    from support.footage import Shoot, prop

    actors = {
        "snail": prop("snail", (0.3, 130, 230, 0, 1), (1.6, 330, 200, 25, 1.15), (2.8, 480, 240, -10, 1)),
        "bee": prop("bee", (0, 420, 100, 0, 1), (1.4, 390, 130, -20, 1), (2.3, 300, -140, -60, 1)),
    }
    return Shoot(tmp_path_factory.mktemp("shoot") / "tournée 1", actors, 3).write(["snail", "bee", "sun"])


@pytest.fixture(scope="session")
def data_folder():
    return Path(os.environ.get("VIDEO_PUPPETRY_DATA", ROOT.parent / "shared"))


@pytest.fixture(scope="session")
def test_data(data_folder):
    if not (data_folder / "data/pages").is_dir():
        pytest.skip("needs the real drawings and footage: set VIDEO_PUPPETRY_DATA")
    return data_folder


@pytest.fixture(scope="session")
def extension_zip():
    """A function that builds the zip for a platform and a Python such as "3.11", and returns its path."""
    if sys.platform != "linux":
        pytest.skip("the zip tests are written for Linux")

    @functools.cache
    def built(platform, python):
        subprocess.run([sys.executable, ROOT / "dev.py", "build", platform, python], check=True, timeout=900)
        return max(ROOT.glob(f"dist/*-{platform}-*-py{python}.zip"), key=lambda path: path.stat().st_mtime)

    return built


@pytest.fixture(scope="session")
def rigify_file(tmp_path_factory):
    from support.rigs import generate_rigify

    return generate_rigify(tmp_path_factory.mktemp("rigify") / "rig.blend")


@pytest.fixture
def scene(tmp_path):
    """An empty scene with the add-on enabled, and no takes left over on disk."""
    import bpy

    import puppetry
    from puppetry.video_puppetry.blender import journals

    bpy.ops.wm.read_homefile(use_empty=True)
    puppetry.register()
    yield bpy.context.scene
    puppetry.unregister()
    for path in journals.user_folder("journals").iterdir():
        path.unlink()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that must also pass on other versions of bpy. Real data is measured on only one."""
    for item in items:
        uses_bpy = "scene" in item.fixturenames or item.path.parent.name == "cli"
        if uses_bpy and "test_data" not in item.fixturenames:
            item.add_marker(pytest.mark.blender)


def pytest_sessionfinish(session):
    """With VIDEO_PUPPETRY_NO_SKIPS, a skipped window, Wine or packaging test fails the run."""
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])
    if os.environ.get("VIDEO_PUPPETRY_NO_SKIPS") and any(
        {"window", "wine", "packaging"} & set(r.keywords) for r in skipped
    ):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
    session.config.stash[_STATUS] = int(session.exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """bpy's own shutdown can hang while anything, such as a failed test, still refers to it."""
    if "bpy" in sys.modules and _STATUS in config.stash:
        from puppetry.cli.headless import leave_blender

        _user_folder.cleanup()
        leave_blender(config.stash[_STATUS])
