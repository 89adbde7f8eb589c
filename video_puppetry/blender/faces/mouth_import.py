"""Loading a user's own mouths from files. Importing this loads OpenCV."""

import re
from collections.abc import Sequence
from pathlib import Path

import bpy

from ....common.arrays import Array
from ....common.errors import PuppetryError
from ....common.names import readable
from ....vision.face.mouth_cells import ORDER
from ....vision.face.own_mouths import mouths_of_layers, mouths_on_sheet, with_mood
from ....vision.face_records import SOUNDS, Mood
from ....vision.images import decode, encode_png, read_image
from ....vision.layers.document import ArtLayer
from ....vision.layers.reading import LAYERED_SUFFIXES, read_layers
from ....vision.layers.regions import cropped
from ...sound.mouth_shapes import letters_for
from ..core import updates
from ..core.images import image_bytes, store_image
from ..core.linked_data import make_editable

_SHUT = set("XA")
_OPEN = set("BCDEF")
_NAMING = "Name each A to H and X, or MBP, AI, E, O, U, FV, L, etc and Rest"


def load_mouths(obj: bpy.types.Object, paths: Sequence[Path]) -> str:
    """Make the mouths in some files a piece's own set, for its present mood. Return what to tell the user."""
    cells = _read_mouths(paths)
    if not (cells.keys() & _SHUT and cells.keys() & _OPEN):
        found = ", ".join(SOUNDS[shape] for shape in ORDER if shape in cells) or "none"
        raise PuppetryError(f"A set needs a shut mouth and an open one. These were found: {found}")
    make_editable(obj)
    settings = obj.video_puppetry
    old_atlas = decode(image_bytes(settings.own_mouths)) if settings.own_mouths else None
    atlas = with_mood(old_atlas, Mood(settings.mood), cells)
    store_image(settings, "own_mouths", f".{obj.name} mouths", encode_png(atlas))
    with updates.suspend_baking():
        settings.mouth_style = "OWN"
    missing = ", ".join(SOUNDS[shape] for shape in ORDER if shape not in cells)
    return f"Loaded {len(cells)} mouths" + (f". The nearest stand in for {missing}" if missing else "")


def _read_mouths(paths: Sequence[Path]) -> dict[str, Array]:
    """Return cells by shape, from a picture for each shape, a file of layers or a sheet."""
    if not paths:
        raise PuppetryError("Choose a sheet of mouths, a layered file, or a picture for each mouth")
    if len(paths) > 1:
        return mouths_of_layers(_by_shape([_layer_of(path) for path in paths], "files"))
    path = paths[0]
    if path.suffix.lower() in LAYERED_SUFFIXES and len(layers := read_layers(path).layers) > 1:
        return mouths_of_layers(_by_shape(layers, f"layers of {readable(path.name)}"))
    return mouths_on_sheet(read_image(path), readable(path.name))


def _layer_of(path: Path) -> ArtLayer:
    picture = read_image(path)
    layer = cropped(ArtLayer(readable(path.stem), picture, 0, 0)) if picture.shape[2] == 4 else None
    if layer is None:
        raise PuppetryError(f"{readable(path.name)} is not a mouth on a transparent background")
    return layer


def _by_shape(layers: Sequence[ArtLayer], known_as: str) -> dict[str, ArtLayer]:
    """Return the layers whose names end in a mouth shape, as "mouth_A" and "Kid MBP" do."""
    # In a whole character, "Arm L" is no mouth.
    mouths = [layer for layer in layers if "mouth" in layer.name.lower()]
    if len(mouths) < 2:
        mouths = [layer for layer in layers if len(_words_of(layer)) == 1]
    mouths = [layer for layer in (mouths if len(mouths) > 1 else layers) if _words_of(layer)]
    letters = letters_for({_words_of(layer)[-1] for layer in mouths})
    by_shape = {letters[name]: layer for layer in mouths[::-1] if (name := _words_of(layer)[-1]) in letters}
    if not by_shape:
        raise PuppetryError(f"None of the {known_as} is named for a mouth shape. {_NAMING}")
    return by_shape


def _words_of(layer: ArtLayer) -> list[str]:
    return re.findall(r"W-Oo|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", layer.name)
