"""Rhubarb's mouth shapes, and the nearest of them to each shape in other programs' sets."""

from collections.abc import Set

import numpy as np

from ...common.arrays import Array

SHAPES = "ABCDEFGHX"
CLOSURES = "AG"  # the lips meet, or meet the teeth. An audience notices when one is missing
# For each shape, what to show if it was not drawn, from the best to the worst.
STAND_INS = {
    "A": "AX",
    "B": "BCEDF",
    "C": "CDBEF",
    "D": "DCBEF",
    "E": "ECFDB",
    "F": "FEBCD",
    "G": "GBAX",
    "H": "HCBD",
}


def _by_name(**names_by_letter: str) -> dict[str, str]:
    return {name: letter for letter, names in names_by_letter.items() for name in names.split()}


_RHUBARB = {letter: letter for letter in SHAPES}
# Some names mean different shapes in different sets, so the likelier sets come first.
_SETS = (
    _RHUBARB,
    # Preston Blair's
    _by_name(A="MBP", B="ETC", C="E", D="AI", E="O", F="U WQ", G="FV", H="L", X="REST"),
    # Fleming and Dobbs's
    _by_name(A="MBP", B="GK IY NLTDR SH", C="EHSZ", D="AA", E="O", G="FV", H="TH", X="REST"),
    _RHUBARB | {"REST": "X"},
    # The phonemes of the CMU Pronouncing Dictionary
    _by_name(
        A="B M P",
        B="CH D DH G IH IY JH K N NG R S SH T TH Y Z ZH",
        C="AE AH EH EY H HH",
        D="AA AW AY",
        E="AO ER OY",
        F="OW UH UW W",
        G="F V",
        H="L",
        X="REST",
    ),
    # Adobe Character Animator's
    _by_name(A="M", B="D EE S", C="UH", D="AH AA", E="OH R", F="W-OO WOO OO", G="F", H="L", X="NEUTRAL REST"),
)


def letters_for(names: Set[str]) -> dict[str, str]:
    """Return Rhubarb's letter for each of a file's shapes, by the set that knows most of them.

    A name that the set does not know is left out.
    """
    plain = {name: name.upper().rstrip("012") for name in names}  # a vowel may end in its stress
    best = max(_SETS, key=lambda letters: sum(name in letters for name in plain.values()))
    return {name: best[plain[name]] for name in names if plain[name] in best}


def letters_by_loudness(openness: Array) -> Array:
    """Return the shapes for a voice that has no cues, from how far it opens the mouth."""
    return np.array(list("XBCD"))[np.digitize(openness, (1e-6, 0.5, 0.85))]
