from types import SimpleNamespace

from pytest import approx

from puppetry.operators.pads.mouse import PadMouse


def scroll(mouse, kind, pixels=0):
    event = SimpleNamespace(type=kind, value="NOTHING", mouse_x=50, mouse_y=70, mouse_prev_y=70 + pixels)
    return mouse.handle_event(None, event)


def test_a_trackpad_scrolls_forward_and_back_as_the_wheel_does_but_only_during_a_drag():
    mouse = PadMouse(SimpleNamespace(columns=[]), is_hand=True)
    assert (scroll(mouse, "TRACKPADPAN", 40), mouse.forward) == (False, 0)
    mouse.pad = object()
    scroll(mouse, "WHEELUPMOUSE")
    notch = mouse.forward
    assert all(scroll(mouse, "TRACKPADPAN", 4) for _ in range(10))
    assert (mouse.forward, mouse.pixel) == (approx(2 * notch), (50, 70))
    scroll(mouse, "MOUSEMOVE", 40)
    assert mouse.forward == approx(2 * notch)
    scroll(mouse, "TRACKPADPAN", -5000)
    assert mouse.forward == -2
