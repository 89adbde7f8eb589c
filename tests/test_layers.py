"""The import rules of docs/architecture.md."""

import ast
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
CORE = ("numpy", "scipy", "video_puppetry", "vision.records")
BLENDER = ("aud", "bpy", "mathutils")
# The first folder that fits a file gives its rule: what it may import, and the exceptions to that.
RULES = {
    "vision": (("cv2", "cv2_enumerate_cameras", "numpy", "scipy", "vision"), ()),
    "video_puppetry/scene": (CORE + BLENDER, ()),
    "video_puppetry": ((*CORE, "pythonosc"), ("video_puppetry.scene",)),
    "operators": ((*CORE, *BLENDER, "vision", "operators"), ()),
    "panels": (
        (
            *BLENDER,
            "blf",
            "gpu",
            "gpu_extras",
            "numpy",
            "panels",
            "vision.records",
            "video_puppetry.scene",
            "video_puppetry.live.snapshot",
            "video_puppetry.theater.effect",
        ),
        (),
    ),
    "cli": (
        (
            *CORE,
            *BLENDER,
            "cv2",
            "sounddevice",
            "tqdm",
            "vision",
            "operators",
            "cli",
            "register",
            "unregister",
        ),
        (),
    ),
}


def imports(path, source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = path.parts[: -node.level] if node.level else ()
            yield from (".".join(filter(None, (*package, node.module, alias.name))) for alias in node.names)


def breaches(path, source):
    allowed, forbidden = next(rule for folder, rule in RULES.items() if path.is_relative_to(folder))

    def under(name, packages):
        return any(f"{name}.".startswith(f"{package}.") for package in packages)

    found = [name for name in imports(path, source) if not under(name, sys.stdlib_module_names)]
    return [name for name in found if not under(name, allowed) or under(name, forbidden)]


def sources():
    return sorted({path.relative_to(ROOT) for folder in RULES for path in (ROOT / folder).rglob("*.py")})


def test_every_file_keeps_to_its_layer():
    found = {str(path): names for path in sources() if (names := breaches(path, (ROOT / path).read_text()))}
    assert found == {}


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("vision/feed.py", "import bpy"),
        ("video_puppetry/take.py", "from .scene import cast"),
        ("video_puppetry/scene/cast.py", "from ...vision.images import decode"),
        ("panels/cast.py", "def draw():\n    from .. import operators"),
    ],
)
def test_a_breach_is_noticed(path, source):
    assert breaches(Path(path), source)


def test_every_package_goes_into_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert {".".join(("puppetry", *path.parent.parts)) for path in sources()} | {"puppetry"} == set(listed)


def test_the_wheel_and_the_extension_have_one_version():
    wheel, extension = (
        tomllib.loads((ROOT / name).read_text()) for name in ("pyproject.toml", "blender_manifest.toml")
    )
    assert wheel["project"]["version"] == extension["version"]
