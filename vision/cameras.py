"""Finding cameras by name, and opening one."""

import sys
from collections import Counter

import cv2

from ..common.arrays import Size
from ..common.errors import PuppetryError
from .records import NO_CAMERA

CAMERA_RATE = 30  # frames a second that a camera is asked for
# DirectShow opens in about a second where Media Foundation can take twenty.
BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
PERMISSION = {
    "win32": "allow desktop apps in Settings > Privacy & security > Camera",
    "darwin": "allow Blender in System Settings > Privacy & Security > Camera",
}.get(sys.platform, "check that you are in the 'video' group")


def list_cameras() -> dict[str, int]:
    """Return each connected camera's index by its name. Cameras of one model are numbered."""
    from cv2_enumerate_cameras import enumerate_cameras

    return indices_by_name([(camera.index, camera.name) for camera in enumerate_cameras(BACKEND)])


def indices_by_name(cameras: list[tuple[int, str]]) -> dict[str, int]:
    """Return the indices of (index, name) pairs by name, adding " (2)" and so on to repeated names."""
    counts: Counter[str] = Counter()
    indices = {}
    for index, name in sorted(cameras):
        counts[name] += 1
        unique_name = name if counts[name] == 1 else f"{name} ({counts[name]})"
        indices[unique_name] = index
    return indices


def choose(cameras: dict[str, int], name: str) -> int:
    """Return the index of the named camera, or of the first one if the name is empty."""
    if not cameras:
        raise PuppetryError(f"{NO_CAMERA}. Plug one in, and {PERMISSION}")
    if name and name not in cameras:
        raise PuppetryError(
            f'The camera "{name}" is not connected. Plug it in, or choose {" or ".join(cameras)}'
        )
    return cameras[name or next(iter(cameras))]


def open_camera(name: str, size: Size) -> cv2.VideoCapture:
    """Open a camera by name, asking for `size` pixels at CAMERA_RATE. It may give others."""
    device = cv2.VideoCapture(choose(list_cameras(), name), BACKEND)
    if not device.isOpened():
        raise PuppetryError(f"The camera would not open. Close other programs that use it, and {PERMISSION}")
    for setting, value in camera_settings(BACKEND, size):
        device.set(setting, value)
    return device


def camera_settings(backend: int, size: Size) -> list[tuple[int, int]]:
    """Return OpenCV's properties and their values, in the order in which a backend needs them."""
    # Uncompressed, USB 2 carries only 10 frames a second at 720p.
    compression = cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG")
    mode = [
        (cv2.CAP_PROP_FRAME_WIDTH, size[0]),
        (cv2.CAP_PROP_FRAME_HEIGHT, size[1]),
        (cv2.CAP_PROP_FPS, CAMERA_RATE),
    ]
    if backend == cv2.CAP_DSHOW:  # it forgets the compression when the size or the rate is set
        return [*mode, compression]
    # V4L2 lowers the rate to what the format of that moment allows, and keeps the lower one.
    return [compression, *mode]
