#!/usr/bin/env python3
"""Work on Video Puppetry. Each command sets up what it needs in .venv.

    python3 dev.py demo             track and render the sample into demo-out/
    python3 dev.py test [ARGS...]   run the tests; ARGS go to pytest
    python3 dev.py check            ruff, mypy and the layering check
    python3 dev.py build [PLATFORM...]   write the extension's zips into dist/
    python3 dev.py run ARGS...      run .venv's Python, as for a benchmark

VIDEO_PUPPETRY_VENV names another folder for the environment, and VIDEO_PUPPETRY_BPY another bpy.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = Path(os.environ.get("VIDEO_PUPPETRY_VENV", ROOT / ".venv")).absolute()
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

# By Python version. SciPy 1.15 is the last that runs on the NumPy 1.24 of Blender 4.2.
BPY = {"3.11": "bpy==4.5.*", "3.13": "bpy==5.*"}
SCIPY = {"3.11": "scipy==1.15.3", "3.13": "scipy==1.17.1"}
SHIPPED = ["opencv-python-headless==4.11.0.86", "cv2-enumerate-cameras==1.4.0"]
SHIPPED += ["sounddevice==0.5.2", "cffi==1.17.1", "pycparser==2.22", "python-osc==1.9.3"]
# cv2-enumerate-cameras asks AVFoundation for the names.
SHIPPED_ON_MACOS = ["pyobjc-core==11.1"] + [
    f"pyobjc-framework-{name}==11.1" for name in ("AVFoundation", "Cocoa", "CoreAudio", "CoreMedia", "Quartz")
]
TOOLS = ["mypy==2.5.*", "pillow>=11", "pytest==9.*", "ruff==0.17.*"]
WHEEL_TAGS = {
    "linux-x64": ["manylinux2014_x86_64", "manylinux_2_28_x86_64"],
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_13_0_arm64"],
    "macos-x64": ["macosx_13_0_x86_64"],
}


def run(*command: object, cwd: Path = ROOT, **environment: str) -> None:
    if code := subprocess.call([str(part) for part in command], cwd=cwd, env={**os.environ, **environment}):
        sys.exit(code)


def set_up() -> None:
    version = "{}.{}".format(*sys.version_info)
    if version not in BPY:
        sys.exit(
            f"Blender's bpy module is not made for Python {version}. Run this with Python 3.11 "
            "(for Blender 4.5) or 3.13 (for Blender 5), as in: python3.11 dev.py demo"
        )
    wanted = [os.environ.get("VIDEO_PUPPETRY_BPY", BPY[version]), SCIPY[version], *SHIPPED, *TOOLS]
    stamp = VENV / "recipe.txt"
    recipe = "\n".join([str(ROOT), *wanted, (ROOT / "pyproject.toml").read_text()])
    if stamp.exists() and stamp.read_text() == recipe:
        return
    print(f"Setting up {VENV}. This happens once, and fetches about 500 MB.", file=sys.stderr)
    same_python = any(VENV.glob(f"lib/python{version}"))
    run(sys.executable, "-m", "venv", *(["--clear"] if stamp.exists() and not same_python else []), VENV)
    run(PYTHON, "-m", "pip", "install", "--quiet", *wanted, "--editable", ROOT)
    stamp.write_text(recipe)


def check() -> None:
    run(PYTHON, "-m", "ruff", "check", ".")
    run(PYTHON, "-m", "ruff", "format", "--check", ".")
    # mypy finds a package by its folder's name, which a checkout need not have.
    with tempfile.TemporaryDirectory() as folder:
        copy_source(Path(folder, "puppetry"))
        settings = "--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache"
        run(PYTHON, "-m", "mypy", *settings, "-p", "puppetry", cwd=Path(folder))
    run(PYTHON, "-m", "pytest", "-q", "tests/test_layers.py")


def copy_source(folder: Path) -> None:
    folder.mkdir()
    for name in ("cli", "common", "operators", "panels", "video_puppetry", "vision", "worker"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("__init__.py", "__main__.py", "effects.py", "LICENSE", "README.md"):
        shutil.copy(ROOT / name, folder)


def fetch_wheels(platform: str) -> list[Path]:
    """For both of the Pythons that Blender has had since 4.2. NumPy is Blender's own."""
    folder = ROOT / "wheels" / platform
    stamp = ROOT / "wheels" / f"{platform}.txt"
    shared = SHIPPED + (SHIPPED_ON_MACOS if platform.startswith("macos") else [])
    recipe = repr((shared, SCIPY, WHEEL_TAGS[platform]))
    if not stamp.exists() or stamp.read_text() != recipe:
        shutil.rmtree(folder, ignore_errors=True)
        for version, scipy in SCIPY.items():
            target = [f"--python-version={version}", *(f"--platform={tag}" for tag in WHEEL_TAGS[platform])]
            options = "--quiet", "--no-deps", "--only-binary=:all:", f"--dest={folder}"
            run(PYTHON, "-m", "pip", "download", *options, *target, scipy, *shared)
        stamp.write_text(recipe)
    return sorted(folder.glob("*.whl"))


def build(platforms: list[str]) -> None:
    if unknown := set(platforms) - set(WHEEL_TAGS):
        sys.exit(f"There is no platform {unknown.pop()}. Choose from {', '.join(WHEEL_TAGS)}")
    builder = next(VENV.glob("**/bl_pkg/cli/blender_ext.py"))
    manifest = (ROOT / "blender_manifest.toml").read_text().splitlines()
    version = next(line.split('"')[1] for line in manifest if line.startswith("version"))
    (ROOT / "dist").mkdir(exist_ok=True)
    # One at a time, since a split build would put the pure-Python camera wheel in the Windows zip too.
    for platform in platforms or WHEEL_TAGS:
        with tempfile.TemporaryDirectory() as temporary:
            source = Path(temporary, "source")
            wheels = fetch_wheels(platform)
            copy_source(source)
            shutil.copytree(wheels[0].parent, source / "wheels")
            listing = (
                f'platforms = ["{platform}"]\nwheels = {json.dumps([f"./wheels/{w.name}" for w in wheels])}'
            )
            lines = (listing if line.startswith("platforms") else line for line in manifest)
            (source / "blender_manifest.toml").write_text("\n".join(lines) + "\n")
            target = ROOT / "dist" / f"video_puppetry-{version}-{platform}.zip"
            run(PYTHON, builder, "build", "--source-dir", source, "--output-filepath", target)
            run(PYTHON, builder, "validate", target)


def main() -> None:
    command, *arguments = sys.argv[1:] or [""]
    commands = {
        "demo": lambda: run(PYTHON, "-P", "-m", "puppetry", "demo", *arguments),
        "test": lambda: run(PYTHON, "-m", "pytest", *arguments),
        "check": check,
        "build": lambda: build(arguments),
        "run": lambda: run(PYTHON, *arguments, cwd=Path.cwd()),
    }
    if command not in commands:
        sys.exit(__doc__)
    set_up()
    commands[command]()


if __name__ == "__main__":
    main()
