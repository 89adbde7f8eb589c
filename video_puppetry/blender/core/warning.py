"""Warnings that the user must not miss."""

from ...live.ui_state import ui_state
from .activity import Activity


def warn(activity: Activity, warning: str) -> None:
    """Have an activity report a warning when it ends, and leave it in the sidebar. An empty one is ignored.

    The status bar shows a report for only a few seconds, while a performer is still looking at the table.
    """
    if warning:
        activity.warnings.append(warning)
        ui_state().problem = "\n".join(filter(None, (ui_state().problem, warning)))
