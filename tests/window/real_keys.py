"""Sends a key through X11, since a simulated Esc does not stop Blender's own render."""

import ctypes

import bpy

_KEY_PRESS = 2
_KEY_RELEASE = 3
_ESCAPE = 0xFF1B


class _KeyEvent(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("serial", ctypes.c_ulong),
        ("send_event", ctypes.c_int),
        ("display", ctypes.c_void_p),
        *((name, ctypes.c_ulong) for name in ("window", "root", "subwindow", "time")),
        *((name, ctypes.c_int) for name in ("x", "y", "x_root", "y_root", "state", "keycode", "same_screen")),
        ("rest_of_union", ctypes.c_long * 24),
    )


def press_escape():
    """Press Esc in the window under the pointer. No event can be simulated afterwards."""
    bpy.app.use_event_simulate = False
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(None))
    root = ctypes.c_ulong(x11.XDefaultRootWindow(display))
    window = ctypes.c_ulong()
    unused = ctypes.byref(ctypes.c_ulong())
    x11.XQueryPointer(display, root, unused, ctypes.byref(window), *[unused] * 5)
    keycode = x11.XKeysymToKeycode(display, ctypes.c_ulong(_ESCAPE)) & 0xFF
    for kind in (_KEY_PRESS, _KEY_RELEASE):
        event = _KeyEvent(type=kind, window=window, root=root, keycode=keycode, same_screen=1)
        x11.XSendEvent(display, window, 0, ctypes.c_long(0), ctypes.byref(event))
    x11.XCloseDisplay(display)
