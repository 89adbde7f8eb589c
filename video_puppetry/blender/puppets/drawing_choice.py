"""Showing the drawings that were found in a photo, for the user to choose. Importing this loads OpenCV."""

from collections.abc import Generator

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....vision.builder.build import BuiltPuppet
from ....vision.builder.choosing import Choice
from ...live.messages import LARGEST_PICTURE
from ...live.ui_state import ActivityView, Drag, Request
from ..core.activity import Activity

_HINT = "Click: tick or untick    Drag a box: one drawing    M: merge the ticked    Space: add    Esc: cancel"


def choose_drawings(
    activity: Activity, picture: Array, name: str, puppets: list[BuiltPuppet], problem: str
) -> Generator[None, None, list[BuiltPuppet]]:
    """Let the user untick, merge and box drawings. Return those to add, which are none after Esc."""
    history = [Choice.among(puppets, picture, name, LARGEST_PICTURE)]
    activity.show(_view(history[-1], problem))
    while not activity.asked(Request.STOP):
        before = history[-1]
        problem = ""
        try:
            while activity.clicks:
                history.append(history[-1].toggled(activity.clicks.popleft()))
            while activity.drags:
                drag = activity.drags.popleft()
                history.append(history[-1].boxed(drag[0], drag[-1]))
        except PuppetryError as error:
            problem = str(error)
        if activity.asked(Request.MERGE) and history[-1].ticked:
            history.append(history[-1].with_ticked_merged())
        if activity.asked(Request.BACK) and len(history) > 1:
            history.pop()
        if activity.asked(Request.RECORD):
            return history[-1].ticked
        if problem or history[-1] is not before:
            activity.show(_view(history[-1], problem))
        yield
    return []


def _view(choice: Choice, problem: str) -> ActivityView:
    count = len(choice.ticked)
    offers = {}
    if count:
        offers[Request.RECORD] = "Add 1 Puppet" if count == 1 else f"Add {count} Puppets"
    if count > 1:
        offers[Request.MERGE] = "Merge Ticked"
    offers |= {Request.BACK: "Undo", Request.STOP: "Cancel"}
    title = f"Choose the drawings in {choice.name}" if choice.found else "Drag a box round your drawing"
    note = problem or next((puppet.doubt for puppet in choice.ticked if puppet.doubt), "")
    return ActivityView(
        f"{title}\n{note}", _HINT, offers, picture=choice.preview(), large=True, drag=Drag.BOX
    )
