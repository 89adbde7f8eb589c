"""A character's table of bones and its extra pairs: filling them in, and saving them as a preset."""

import json
from collections.abc import Mapping
from pathlib import Path

import bpy

from ....common.errors import PuppetryError, check_format
from ....common.files import read_text, write_whole
from ....common.names import readable
from ...live.runtime_state import StatePart, state_part
from ...mocap.humanoid import MAIN_ROLES
from ..core.linked_data import make_editable
from ..rigs import skeletons

FORMAT = 1
LARGEST_FILE = 1_000_000  # bytes


class _ShownMaps(StatePart):
    """The bones by role of each rig whose map shows in the viewport, by the rig's `session_uid`."""

    def __init__(self) -> None:
        self.by_rig: dict[int, dict[str, str]] = {}


def toggle_shown(obj: bpy.types.Object) -> None:
    """Have the viewport name a rig's joints, or stop."""
    shown = state_part(_ShownMaps).by_rig
    if shown.pop(obj.session_uid, None) is None:
        shown[obj.session_uid] = dict(zip(MAIN_ROLES, skeletons.recognised_bones(obj), strict=True))


def shown_map(obj: bpy.types.Object) -> dict[str, str] | None:
    """Return the words that the viewport puts on a rig's bones, by bone, or None if it shows none."""
    recognised = state_part(_ShownMaps).by_rig.get(obj.session_uid)
    if recognised is None:
        return None
    settings = obj.video_puppetry_mocap
    table = {entry.name: entry.bone for entry in settings.bones} or recognised
    words = {bone: role for role, bone in table.items()} | {pair.bone: pair.source for pair in settings.pairs}
    return {bone: word for bone, word in words.items() if bone in obj.pose.bones}


def set_table(obj: bpy.types.Object, bones: Mapping[str, str]) -> None:
    """Fill a rig's table with the name of a bone for each role. One that is left out is emptied."""
    make_editable(obj)
    table = obj.video_puppetry_mocap.bones
    for role in MAIN_ROLES:
        entry = table.get(role) or table.add()  # an override cannot remove those of its library
        entry.name = role
        entry.bone = bones.get(role, "")


def save_map(obj: bpy.types.Object, path: Path) -> None:
    """Write a rig's table and its extra pairs as JSON."""
    settings = obj.video_puppetry_mocap
    content = {
        "format": FORMAT,
        "bones": {entry.name: entry.bone for entry in settings.bones},
        "pairs": [(pair.source, pair.bone) for pair in settings.pairs],
    }
    write_whole(path, json.dumps(content, indent=2, ensure_ascii=False).encode())


def load_map(obj: bpy.types.Object, path: Path) -> None:
    """Give a rig a saved table, and add the saved pairs that it lacks. Raise if they are another rig's."""
    bones, pairs = _read_map(path)
    # Mixamo numbers its prefix differently from one download to the next.
    own_names = {name.rpartition(":")[2]: name for name in obj.data.bones.keys()}  # noqa: SIM118

    def own(name: str) -> str:
        if name and name not in obj.data.bones and name.rpartition(":")[2] not in own_names:
            raise PuppetryError(
                f'"{obj.name}" has no bone "{name}", so {readable(path.name)} is for another rig'
            )
        return name if not name or name in obj.data.bones else str(own_names[name.rpartition(":")[2]])

    bones = {role: own(bone) for role, bone in bones.items()}
    pairs = [(source, own(bone)) for source, bone in pairs]
    set_table(obj, bones)
    stored = obj.video_puppetry_mocap.pairs
    for source, bone in pairs:
        pair = next((one for one in stored if one.bone == bone), None) or stored.add()
        pair.source = source
        pair.bone = bone


def _read_map(path: Path) -> tuple[dict[str, str], list[tuple[str, str]]]:
    text = read_text(path, LARGEST_FILE, "a bone map")
    try:
        content = json.loads(text)
        check_format(readable(path.name), int(content["format"]), FORMAT)
        bones = {role: str(bone) for role, bone in content["bones"].items()}
        return bones, [(str(source), str(bone)) for source, bone in content["pairs"]]
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise PuppetryError(f"{readable(path.name)} is not a bone map that Save Map wrote") from error
