"""Takes on disk. Each is kept, with a copy of its puppets, until a .blend that holds it is saved."""

import contextlib
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import bpy

from ...common.errors import PuppetryError
from ..live.jobs import PuppetPictures
from ..live.runtime_state import StatePart, state_part
from ..live.ui_state import UnsavedTake, ui_state
from ..takes.journal import SUFFIX, Journal, read_journal
from ..takes.plan import Plan
from . import baking
from .core.activity import Activity
from .core.folders import user_folder
from .film import sounds, takes, timeline
from .pads import characters
from .puppets import cast

_LEAST_VOICE = 1000  # bytes


@dataclass
class _RemovedTakes(StatePart):
    """Takes whose files stay until the next save, since undo may bring them back."""

    ids: set[str] = field(default_factory=set)


def note_removed(take_id: str) -> None:
    """Have the next save delete a take's journal and footage, unless the take has come back by then."""
    state_part(_RemovedTakes).ids.add(take_id)


def journal_path(take_id: str) -> Path:
    return user_folder("journals") / (take_id + SUFFIX)


def voice_path(take_id: str) -> Path:
    return journal_path(take_id).with_suffix(".wav")


def footage_path(take_id: str) -> Path:
    return user_folder("footage") / f"{take_id}.reel"


def save_puppets(take_id: str, puppets: Iterable[bpy.types.Object]) -> None:
    """They may be newer than the last save too, and a take is no use without them."""
    cast.write_blend(journal_path(take_id).with_suffix(".blend"), puppets)


def keep_take(scene: bpy.types.Scene, take_id: str, supersedes: str = "") -> str:
    """Put a journal and its voice, if it has one, into the film. Returns what to tell the user."""
    path = journal_path(take_id)
    journal = _recast(scene, read_journal(path))
    voice = voice_path(take_id)
    performers = [*journal.take.tracks, *journal.take.weights]
    has_voice = voice.exists() and voice.stat().st_size > _LEAST_VOICE
    if not (performers or has_voice):
        discard(take_id)
        discard_footage(take_id)
        raise PuppetryError(
            "No puppet was seen, so there is no take. Check that their outlines show in rehearsal"
            if journal.names
            else "Nothing was heard, so there is no recording"
        )
    missing = journal.take.tracks.keys() - cast.puppets_of(scene).keys()
    if missing and path.with_suffix(".blend").exists():
        cast.append_puppets(scene, path.with_suffix(".blend"), missing)
    kept = []
    if performers:
        stored = takes.add_take(scene, take_id, journal.take, journal.names, journal.plan)
        stored.has_footage = footage_path(take_id).exists()
        names = ", ".join(journal.names[puppet] for puppet in performers)
        kept.append(f"{stored.name} is keyed: {stored.seconds:.1f} s of {names}")
        takes.supersede(scene, supersedes)
    if has_voice:
        kept.append(_keep_voice(scene, take_id, journal.plan))
    baking.bake(scene)
    return ". ".join(kept)


def _recast(scene: bpy.types.Scene, journal: Journal) -> Journal:
    """A character that was never saved has another id once it is added again, so its name stands in."""
    present = characters.characters_of(scene)
    by_name = {rig.name: key for key, rig in present.items() if key not in journal.take.weights}
    ids = {
        key: key if key in present else by_name.get(journal.names[key], key) for key in journal.take.weights
    }
    take = replace(journal.take, weights={ids[key]: own for key, own in journal.take.weights.items()})
    return Journal(take, journal.names | {ids[key]: journal.names[key] for key in ids}, journal.plan)


def require_performers(scene: bpy.types.Scene, take_id: str) -> None:
    """Unlike puppets, rigs are not kept with a take."""
    journal = _recast(scene, read_journal(journal_path(take_id)))
    if journal.take.weights and not (
        journal.take.tracks or journal.take.weights.keys() & characters.characters_of(scene)
    ):
        name = journal.names[next(iter(journal.take.weights))]
        raise PuppetryError(f'This take is of "{name}". Open its file, or add it under Pose Pads, first')


def _keep_voice(scene: bpy.types.Scene, take_id: str, plan: Plan) -> str:
    name = timeline.unused_name(scene.video_puppetry.sounds, "Voice")
    speaker = cast.puppets_of(scene).get(plan.speaker)
    stored = sounds.add_sound(scene, voice_path(take_id), plan.scene, plan.start, speaker)
    stored.name = name
    stored.id = take_id
    if not stored.sound.packed_file:  # its file goes with the journal
        stored.sound.pack()
    sounds.name_packed(stored.sound, name)
    return f"{name} is recorded: {stored.seconds:.1f} s"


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
    films = [scene.video_puppetry for scene in bpy.data.scenes]
    return {stored.id for film in films for stored in (*film.takes, *film.sounds)}


def tidy_after_save() -> None:
    held = takes_in_file()
    removed = state_part(_RemovedTakes).ids
    for take_id in held | removed:
        discard(take_id)
    for take_id in removed - held:
        discard_footage(take_id)
    removed.clear()


def find_unsaved() -> None:
    held = takes_in_file()
    written = {path.stem: path.stat().st_mtime for path in user_folder("journals").glob("*" + SUFFIX)}
    newest_first = sorted(
        written.keys() - held - state_part(_RemovedTakes).ids, key=lambda take_id: -written[take_id]
    )
    ui_state().unsaved = [
        UnsavedTake(one, time.strftime("%d %b, %H:%M", time.localtime(written[one]))) for one in newest_first
    ]


def puppets_for_take(take_id: str, puppets: Mapping[str, bpy.types.Object]) -> dict[str, PuppetPictures]:
    """Save a copy of the puppets beside the take's journal, and return what the worker needs of them."""
    save_puppets(take_id, puppets.values())
    return cast.pictures_of(puppets.values())


def keep_takes(
    activity: Activity, take_ids: Sequence[str], fault: PuppetryError | None, supersedes: str = ""
) -> None:
    """Key what was recorded, even if it ended badly."""
    kept = []
    empty = None
    for take_id in (one for one in take_ids if journal_path(one).exists()):
        try:
            kept.append(keep_take(activity.scene, take_id, supersedes))
            activity.changed_file = True
        except PuppetryError as error:
            empty = error
    if fault or (empty and not kept):
        raise PuppetryError(". ".join([str(fault or empty), *kept]))
    activity.outcome = ". ".join(kept)
    if activity.scene.video_puppetry.is_stale and activity.scene.video_puppetry.auto_bake:
        baking.bake(activity.scene)


def discard_if_empty(take_id: str) -> None:
    if not journal_path(take_id).exists():
        discard(take_id)
    find_unsaved()
