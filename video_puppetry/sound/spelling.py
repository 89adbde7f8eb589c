"""Guessing how an English word that is in no dictionary is pronounced."""

import re
from collections.abc import Callable
from itertools import groupby

_SHORTEST_PART = 4  # letters. Shorter entries of the dictionary are often initials
# Patterns and their phones. The first that matches is used, so those with context come first.
_RULES = {
    "tion": "SH AH N",
    "igh": "AY",
    "t?ch": "CH",
    "sh+": "SH",
    "th": "TH",
    "ph": "F",
    "wh": "W",
    "ng": "NG",
    "qu": "K W",
    "^kn": "N",
    "^wr": "R",
    "mb$": "M",
    "(?<=[aeiour])g?h+(?![aeiouy])": "",
    "c(?=[eiy])": "S",
    "oo+|ew|ue": "UW",
    "ee+|ea|ie|ey$": "IY",
    "[ae][iy]": "EY",
    "o[iy]": "OY",
    "oa|ow$|o$|o(?=h)": "OW",
    "o[uw]": "AW",
    "a[uw]": "AO",
    "a+(?=[rh])|aa+": "AA",
    "o(?=r)": "AO",
    "[eiu]r+(?![aeiouy])": "ER",
    "a(?=[^aeiou]e$)": "EY",
    "i(?=[^aeiou]e$)": "AY",
    "o(?=[^aeiou]e$)": "OW",
    "u(?=[^aeiou]e$)": "UW",
    "(?<=..[^aeiou])e$|'": "",
    "y(?=[aeiou])": "Y",
    "y|i$": "IY",
    "a$|u": "AH",
    "a": "AE",
    "e": "EH",
    "i": "IH",
    "o": "AA",
    "[cq]": "K",
    "h": "HH",
    "j": "JH",
    "x": "K S",
    **{letter: letter.upper() for letter in "bdfgklmnprstvwz"},
}
_PATTERNS = [(re.compile(pattern), phones) for pattern, phones in _RULES.items()]


def guess_phones(word: str, look_up: Callable[[str], str | None]) -> str:
    """Return the phones of a word of a to z and apostrophes, with spaces between them.

    The longest known words in it are taken from `look_up`, and the rest is sounded out by its letters.
    """
    phones: list[str] = []
    start = 0
    while start < len(word):
        start, more = _known_part(word, start, look_up) or _by_rule(word, start)
        phones += more.split()
    return " ".join(phone for phone, _ in groupby(phones))  # a doubled letter is one sound


def _known_part(word: str, start: int, look_up: Callable[[str], str | None]) -> tuple[int, str] | None:
    """Return the end and the phones of the longest known word that starts here."""
    for end in range(len(word), start + _SHORTEST_PART - 1, -1):
        if phones := look_up(word[start:end]):
            return end, phones
    return None


def _by_rule(word: str, start: int) -> tuple[int, str]:
    """Return the end and the phones of the letters that start here."""
    return next(
        (found.end(), phones) for pattern, phones in _PATTERNS if (found := pattern.match(word, start))
    )
