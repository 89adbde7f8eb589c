"""Rhubarb's mouth shapes, and the nearest of them to each shape in Papagayo's sets."""

from collections.abc import Set

SHAPES = "ABCDEFGHX"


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
)


def letters_for(names: Set[str]) -> dict[str, str]:
    """Return Rhubarb's letter for each of a file's shapes, by the set that knows most of them.

    A name that the set does not know is left out.
    """
    plain = {name: name.upper().rstrip("012") for name in names}  # a vowel may end in its stress
    best = max(_SETS, key=lambda letters: sum(name in letters for name in plain.values()))
    return {name: best[plain[name]] for name in names if plain[name] in best}
