"""Asking macOS for the use of the camera and the microphone.

OpenCV asks too, but waits only 0.1 s for the answer, and a microphone that is refused records silence.
"""

import os
import plistlib
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from ..common.errors import PuppetryError
from ..video_puppetry.live.jobs import Device

_LONGEST_WAIT = 300  # seconds for the user's answer
_REMINDER_INTERVAL = 0.2  # seconds


def require_permission(device: Device, waiting: Callable[[str], None]) -> None:
    """Raise PuppetryError unless macOS lets Blender use a device. The first time, wait for the user's answer.

    Meanwhile `waiting` is called again and again with what to tell the user. Other systems do not ask.
    """
    if sys.platform != "darwin":
        return
    import AVFoundation

    media = AVFoundation.AVMediaTypeVideo if device == Device.CAMERA else AVFoundation.AVMediaTypeAudio
    status = AVFoundation.AVCaptureDevice.authorizationStatusForMediaType_(media)
    if status == AVFoundation.AVAuthorizationStatusAuthorized:
        return
    if status == AVFoundation.AVAuthorizationStatusRestricted:
        raise PuppetryError(f"This Mac's administrator, or Screen Time, does not allow the {device}")
    if _lacks_usage_key(device):  # macOS would end the process for asking
        raise PuppetryError(
            f"This Blender cannot ask macOS for the {device}. Update Blender, or start it from Terminal"
        )
    if status == AVFoundation.AVAuthorizationStatusNotDetermined:
        answer = _Answer()
        AVFoundation.AVCaptureDevice.requestAccessForMediaType_completionHandler_(media, answer.give)
        if answer.wait(device, waiting):
            return
    raise PuppetryError(
        f"macOS does not allow the {device}. In System Settings > Privacy & Security > {device.title()}, "
        "allow Blender, or Terminal if you start Blender from there"
    )


class _Answer:
    """The user's answer, which macOS gives on a thread of its own."""

    def __init__(self) -> None:
        self._is_given = threading.Event()
        self._is_granted = False

    def give(self, is_granted: bool) -> None:
        self._is_granted = bool(is_granted)
        self._is_given.set()

    def wait(self, device: Device, waiting: Callable[[str], None]) -> bool:
        """Return whether the user allows the device, once they have said."""
        deadline = time.monotonic() + _LONGEST_WAIT
        while not self._is_given.wait(_REMINDER_INTERVAL):
            if time.monotonic() > deadline:
                raise PuppetryError(f"macOS is still asking about the {device}. Answer it, and try again")
            waiting(f"macOS is asking whether Blender may use the {device}")
        return self._is_granted


def _lacks_usage_key(device: Device) -> bool:
    """Return whether the app that macOS would ask for is a Blender whose Info.plist has no key for a device.

    macOS asks for the app that it launched, and names it in the environment. That may be Terminal.
    """
    bundle = next((folder for folder in Path(sys.executable).parents if folder.suffix == ".app"), None)
    if bundle is None:  # bpy as a module of some other Python
        return False
    info = plistlib.loads((bundle / "Contents" / "Info.plist").read_bytes())
    blender = info.get("CFBundleIdentifier")
    launched = os.environ.get("__CFBundleIdentifier", blender)  # noqa: SIM112
    return launched == blender and f"NS{device.title()}UsageDescription" not in info
