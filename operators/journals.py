"""Takes on disk. Each is kept, with a copy of its puppets, until a .blend that holds it is saved."""

import contextlib
import time
from collections.abc import Iterable
from pathlib import Path

import bpy

from ..video_puppetry.journal import SUFFIX, read_journal
from ..video_puppetry.live.snapshot import Unsaved, now
from ..video_puppetry.scene import cast, takes
from ..vision.records import PuppetryError

_ADDON = __package__.rpartition(".")[0]


def user_folder(name: str) -> Path:
    if _ADDON.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(_ADDON, path=name, create=True))
    return Path(bpy.utils.user_resource("DATAFILES", path=f"video_puppetry/{name}", create=True))


def journal_path(take_id: str) -> Path:
    return user_folder("journals") / (take_id + SUFFIX)


def reel_path(take_id: str) -> Path:
    return user_folder("footage") / f"{take_id}.reel"


def save_puppets(take_id: str, puppets: Iterable[bpy.types.Object]) -> None:
    """They may be newer than the last save too, and a take is no use without them."""
    bpy.data.libraries.write(str(journal_path(take_id).with_suffix(".blend")), set(puppets))


def keep_take(scene: bpy.types.Scene, take_id: str) -> str:
    """Key a journal into the scene. Returns what to tell the user."""
    path = journal_path(take_id)
    journal = read_journal(path)
    if not journal.take.tracks:
        discard(take_id)
        discard_footage(take_id)
        raise PuppetryError(
            "No puppet was seen, so there is no take. Check that their outlines show in rehearsal"
        )
    if (missing := journal.take.tracks.keys() - cast.puppets_of(scene).keys()) and path.with_suffix(
        ".blend"
    ).exists():
        cast.append_puppets(scene, path.with_suffix(".blend"), missing)
    stored = takes.add_take(scene, take_id, journal.take, journal.names)
    stored.has_footage = reel_path(take_id).exists()
    names = ", ".join(journal.names[puppet] for puppet in journal.take.tracks)
    return f"{stored.name} is keyed: {stored.seconds:.1f} s of {names}"


def discard(take_id: str) -> None:
    for path in user_folder("journals").iterdir():
        if path.stem == take_id:
            with contextlib.suppress(OSError):  # another Blender has it open
                path.unlink()


def discard_footage(take_id: str) -> None:
    # An id comes from a .blend, so it is matched and never made into a path to delete.
    for path in user_folder("footage").iterdir():
        if path.stem == take_id:
            path.unlink()


def takes_in_file() -> set[str]:
    return {stored.id for scene in bpy.data.scenes for stored in scene.video_puppetry.takes}


def find_unsaved() -> None:
    held = takes_in_file()
    written = {path.stem: path.stat().st_mtime for path in user_folder("journals").glob("*" + SUFFIX)}
    newest_first = sorted(written.keys() - held, key=lambda take_id: -written[take_id])
    now.unsaved = [
        Unsaved(one, time.strftime("%d %b, %H:%M", time.localtime(written[one]))) for one in newest_first
    ]
