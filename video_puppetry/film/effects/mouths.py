"""Mouths that move with a puppet's voice."""

import numpy as np

from ..effect import Effect, Stage, angle, choice, effect, number, puppet
from ..film import Film
from ..memory import Memory

# For each of Rhubarb's shapes, what to show if it was not drawn. The mouth's own drawing is X, at rest.
_STAND_INS = {
    "A": "AX",
    "B": "BCEDF",
    "C": "CDBEF",
    "D": "DCBEF",
    "E": "ECFDB",
    "F": "FEBCD",
    "G": "GBAX",
    "H": "HCBD",
}
# How far a jaw opens for each shape, from 0 to 1.
_OPENNESS = {"X": 0.0, "A": 0.0, "B": 0.3, "C": 0.65, "D": 1.0, "E": 0.55, "F": 0.35, "G": 0.2, "H": 0.6}


@effect
class Jaw(Effect):
    """Open one piece of a character with its voice"""

    stage = Stage.DRESS
    icon = "OUTLINER_OB_SPEAKER"
    mouth: str = puppet("Mouth", "A jaw or a mouth that is pinned to the character who speaks")
    style: str = choice(
        "Move By",
        "How the mouth opens",
        Hinging="Swing a jaw round its pin",
        Stretching="Squash a mouth that was drawn open",
        Dropping="Slide a jaw down",
    )
    swing: float = angle("Swing", "How far a hinged jaw opens; negative is clockwise", -0.45)
    drop: float = number("Drop", "Metres that a jaw slides, at scale 1", 0.12, 0, 2)

    def apply(self, film: Film, memory: Memory) -> None:
        mouth = film[self.mouth]
        openness = film.loudness(self.mouth)
        shapes = film.mouth_shapes(self.mouth)
        for shape, shape_openness in _OPENNESS.items():
            openness = np.where(shapes == shape, shape_openness, openness)
        if self.style == "Hinging":
            mouth.turn = mouth.turn + self.swing * openness
        elif self.style == "Stretching":
            mouth.scale_z = mouth.scale_z * (0.15 + 0.85 * openness)
        else:
            mouth.place = mouth.place - 1j * self.drop * openness


def _shape(label: str, sounds: str, required: bool = False) -> str:
    """Declare the field that holds the drawing for one mouth shape."""
    return puppet(label, f"The drawing for {sounds}", required, hidden=True)


@effect
class MouthSet(Effect):
    """Swap drawings of a mouth by a voice's Rhubarb cues, or by its loudness. One open mouth is enough"""

    stage = Stage.DRESS
    icon = "OUTLINER_OB_SPEAKER"
    mouth: str = puppet("At Rest", "The shut mouth, or the whole head, of the character who speaks")
    c: str = _shape("C: Open", "EH and AE, and for all that were not drawn", required=True)
    a: str = _shape("A: Pressed", "P, B and M")
    b: str = _shape("B: Teeth", "most consonants, and EE")
    d: str = _shape("D: Wide", "AA")
    e: str = _shape("E: Round", "AO and ER")
    f: str = _shape("F: Pucker", "UW, OW and W")
    g: str = _shape("G: F and V", "F and V")
    h: str = _shape("H: Long L", "a long L")

    def apply(self, film: Film, memory: Memory) -> None:
        loudness_band = np.digitize(film.loudness(self.mouth), (1e-6, 0.5, 0.85))
        by_loudness = np.array(list("XBCD"))[loudness_band]
        cued = film.mouth_shapes(self.mouth)
        shapes = np.where(cued == "", by_loudness, cued)
        for shape, stand_ins in _STAND_INS.items():
            drawings = (getattr(self, letter.lower(), "") for letter in stand_ins)
            drawing = next(filter(None, drawings), "")
            if drawing:
                film.wear(self.mouth, drawing, shapes == shape)
