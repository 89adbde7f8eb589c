"""The text for a bug report: versions, devices and the latest log."""

import platform
import sys
import tomllib
from collections.abc import Generator
from importlib import metadata
from pathlib import Path

import bpy

from ...common.errors import PuppetryError
from ..live import jobs
from ..live.ui_state import ActivityView
from ..live.worker_client import PACKAGE_FOLDER
from .core.activity import Activity
from .core.log_file import log_files

_LIBRARIES = (
    "numpy",
    "scipy",
    "opencv-python-headless",
    "cv2-enumerate-cameras",
    "sounddevice",
    "python-osc",
    "pocketsphinx",
)
_LOG_LINES = 200


def gather_diagnostics(activity: Activity) -> Generator[None, None, str]:
    """Return the report, once the worker has listed the devices. The user's home folder is left out of it."""
    log = _latest_log()  # first, so that listing the devices does not push anything out of it
    lines = _versions()
    for title, job in (("Cameras", jobs.ListCameras()), ("Microphones", jobs.ListMicrophones())):
        names = None
        try:
            if not activity.was_stopped:
                names = yield from activity.run_job(job, lambda _: ActivityView("Listing the devices"))
        except PuppetryError as error:
            names = [str(error)]
        listed = "; ".join(names or ["not listed"])
        lines.append(f"{title}: {listed}")
    return _without_home("\n".join([*lines, "", "Latest log:", *log]))


def _versions() -> list[str]:
    """Return a line each for the add-on, Blender, Python, the system, the libraries and the graphics."""
    lines = [
        f"Video Puppetry: {_addon_version()}",
        f"Blender: {bpy.app.version_string} ({bpy.app.build_hash.decode()})",
        f"Python: {sys.version.split()[0]}",
        f"System: {platform.platform()}",
        *(f"{name}: {_version_of(name)}" for name in _LIBRARIES),
    ]
    if not bpy.app.background:
        import gpu  # which has nothing to say without a window

        lines.append(f"Graphics: {gpu.platform.renderer_get()} ({gpu.platform.backend_type_get()})")
    return lines


def _addon_version() -> str:
    manifest = PACKAGE_FOLDER / "blender_manifest.toml"
    if manifest.exists():  # the wheel has none
        return str(tomllib.loads(manifest.read_text("utf-8"))["version"])
    return _version_of("video-puppetry")


def _version_of(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return "not found"


def _latest_log() -> list[str]:
    """Return the last lines that were logged. They reach into earlier runs, since one may have crashed."""
    lines = [line for path in log_files() for line in path.read_text("utf-8", "replace").splitlines()]
    return lines[-_LOG_LINES:]


def _without_home(text: str) -> str:
    """Replace the user's home folder with "~", however it is spelled."""
    home = Path.home()
    if home.parent == home:
        return text
    escaped = repr(str(home))[1:-1]  # with Windows' backslashes doubled
    for spelling in (str(home), home.as_posix(), escaped):
        text = text.replace(spelling, "~")
    return text
