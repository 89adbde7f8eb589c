"""Faces that talk: a mouth that follows the voice, eyes that blink, and a head that nods."""

import cmath
import zlib
from collections.abc import Iterator

import numpy as np

from ...common.arrays import Array
from ...vision.face_records import Feature, FeatureKind, Mood
from ...vision.skeleton_records import HEAD
from ..sound.mouth_shapes import SHAPES, letters_by_loudness
from .film import Film
from .memory import Memory
from .part import Part, RestTransform
from .scene_data import Role, TalkingFace
from .springs import sprung
from .sprites import Drawing, Eye, Mouth, Sprite

_IN_FRONT = 2e-4  # metres from a piece to its features, which is less than between two pieces
_CLOSING = 0.04  # seconds
_SHUT = 0.085
_OPENING = 0.045
_HALF_SHUT = 0.45  # of an eye's height
_PAUSE = 0.8  # seconds of silence, after which a character blinks as it starts to speak
_SOONEST_BLINK = 0.7  # seconds after another
_NOD = 0.075  # radians, on a stressed word
_BODY_SHARE = 0.25  # of that, where the whole body rocks
_DIP = 0.25  # how far a pinned head sinks, in widths of its mouth for each radian


def spoken_shapes(film: Film, key: str) -> Array:
    """Return Rhubarb's letter for each frame of a puppet: by its voice's cues, or else by its loudness."""
    cued = film.mouth_shapes(key)
    return np.where(cued == "", letters_by_loudness(film.loudness(key)), cued)


def nod_heads(film: Film, memory: Memory) -> None:
    """Tip each talking head with the stresses in its voice."""
    for key, face, mouth in _mouths(film):
        if not (face.nod and film.has_voice(key)):
            continue
        loudness = film.loudness(key)
        speaking = memory.ease(f"{key} speaking", loudness, 0.35)
        stress = np.maximum(memory.ease(f"{key} stress", loudness, 0.06) - speaking, 0)
        sway = np.sin(2.1 * film.times + 2 * np.pi * _chance(key, 0))
        wanted = _NOD * face.nod * (2.2 * stress + 0.9 * speaking * sway)
        tilt = sprung(memory, f"{key} nod", wanted, 3.0, 0.6, film.on_stage(key)).real
        head, place = _head_under(film, key, mouth)
        part = film[head]
        if part.bent and (bone := part.bent.bone_at(place)) == HEAD:
            swings = film.bends[head].swings
            index = part.bent.figure.names.index(bone)
            swings[index] = swings.get(index, 0) - tilt
        elif part.parent:
            part.turn = part.turn - tilt
            part.place = part.place - 1j * _DIP * abs(mouth.span) * np.abs(tilt)
        else:  # about its origin, so that it can still be placed and scaled by hand
            part.turn = part.turn - _BODY_SHARE * tilt


def add_features(film: Film, memory: Memory) -> None:
    """Add the mouths and eyes of each drawing that shows, be that a puppet's own or one that it wears."""
    cast = film.scene_data.cast
    settings = {film.lineage(key)[0]: face for key, face, _ in _mouths(film)}
    closures: dict[str, Array] = {}
    for key, part in list(film.parts.items()):
        is_worn = isinstance(part.sprite, Drawing)
        drawing = part.sprite.puppet if isinstance(part.sprite, Drawing) else key
        face = cast[drawing].face if drawing in cast else None
        root = film.lineage(key)[0]
        if face is None or (not is_worn and cast[key].role == Role.HIDDEN):
            continue
        if root not in closures:
            speaker = next((piece for piece, _, _ in _mouths(film) if root in film.lineage(piece)), key)
            closures[root] = _eye_closure(film, memory, speaker, settings.get(root, face).blinks)
        for index, feature in enumerate(face.features):
            if feature.kind == FeatureKind.MOUTH:
                _add_mouths(film, key, drawing, feature, face.mood)
            elif feature.is_eye:
                opened = _add(film, key, feature, Eye(drawing, index, False), closures[root] < 2)
                opened.scale_z = opened.scale_z * np.where(closures[root] > 0, _HALF_SHUT, 1)
                if feature.kind == FeatureKind.EYE:
                    _add(film, key, feature, Eye(drawing, index, True), closures[root] == 2)


def _mouths(film: Film) -> Iterator[tuple[str, TalkingFace, Feature]]:
    """Yield each piece that has a mouth, with its face and that mouth."""
    for key, puppet in film.scene_data.cast.items():
        for feature in puppet.face.features if puppet.face else ():
            if feature.kind == FeatureKind.MOUTH and puppet.face:
                yield key, puppet.face, feature


def _head_under(film: Film, key: str, mouth: Feature) -> tuple[str, complex]:
    """Return the head that a mouth lies on, and its place there. A layer with only the mouth is no head."""
    place = mouth.centre
    while film[key].parent and np.abs(film[key].outline - place).max() < abs(mouth.span):
        place = complex(Part.at(film[key].rest, 1).transform(place)[0])
        key = film[key].parent
    return key, place


def _add_mouths(film: Film, key: str, drawing: str, mouth: Feature, own_mood: Mood) -> None:
    shapes = spoken_shapes(film, key)
    is_other = film.other_moods.get(film.lineage(key)[0])
    moods = {own_mood: np.ones(len(shapes), bool)}
    if is_other is not None:
        moods = {mood: is_other == (mood != own_mood) for mood in Mood}
    for mood, is_in_mood in moods.items():
        for shape in SHAPES:
            _add(film, key, mouth, Mouth(drawing, shape, mood.value), is_in_mood & (shapes == shape))


def _add(film: Film, key: str, feature: Feature, sprite: Sprite, when: Array) -> Part:
    """Add a picture in a feature's place. On a worn drawing it hangs from the wearer, which has the bones."""
    drawing = film[key]
    parent = key
    if drawing.sprite:
        parent = drawing.parent
        feature = feature.mapped(lambda point: Part.at(drawing.rest, 1).transform(point)[0])
    bent = film[parent].bent
    depth = (bent.depths[bent.nearest(feature.centre)] if bent else 0) - _IN_FRONT
    size = abs(feature.span) / 2
    rest = RestTransform(feature.centre, depth, cmath.phase(feature.span), size, size)
    part = film.parts[f"{key}/{sprite}"] = Part.at(rest, len(film.times), parent)
    part.sprite = sprite
    part.visible = when & drawing.visible & drawing.bare
    return part


def _eye_closure(film: Film, memory: Memory, key: str, blinks: float) -> Array:
    """Return 0 where a character's eyes are open, 1 where they are half shut and 2 where they are shut."""
    if not blinks:
        return np.zeros(len(film.times), int)
    period = 60 / blinks
    turns, turn_of_frame = np.unique(film.times // period, return_inverse=True)
    moments = period * (turns + np.array([0.25 + 0.6 * _chance(key, turn) for turn in turns]))
    is_due = memory.onsets(f"{key} due", film.times >= moments[turn_of_frame])
    is_speaking = memory.lately(f"{key} spoke", film.loudness(key) > 0, _PAUSE)
    is_wanted = is_due | (memory.onsets(f"{key} speaks", is_speaking) & (film.times > _SOONEST_BLINK))
    last_wish = memory.before(
        f"{key} before", memory.hold(f"{key} wish", film.times, is_wanted, -np.inf), -np.inf
    )
    is_starting = is_wanted & (film.times - last_wish > _SOONEST_BLINK)
    since = film.times - memory.hold(f"{key} blink", film.times, is_starting, -np.inf)
    shut_until = max(_CLOSING + _SHUT, 1.5 / film.scene_data.rate)  # so that it shuts at any frame rate
    return np.array([1, 2, 1, 0])[np.digitize(since, (_CLOSING, shut_until + 1e-3, shut_until + _OPENING))]


def _chance(key: str, number: float) -> float:
    """Return a number from 0 to 1 that is always the same for one puppet, so that a crowd is not in step."""
    return float(np.random.default_rng([zlib.crc32(key.encode()), int(abs(number))]).random())
