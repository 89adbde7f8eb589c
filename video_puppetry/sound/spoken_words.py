"""Reading typed English as the words that would be spoken, with its numbers and signs spelled out."""

import re
import unicodedata
from collections.abc import Callable

_SMALL = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"]
_SMALL += ["twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_SCALES = {10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
_SIGNS = {"&": "and", "%": "percent", "+": "plus", "=": "equals", "@": "at"}
_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
_TITLES = {"mr": "mister", "mrs": "missus", "dr": "doctor"}
_MOST_DIGITS = 12  # a longer number is read digit by digit
_LONGEST_WORD = 40  # letters
_TOKEN = re.compile(
    r"(?P<currency>[$£€])?(?P<whole>[0-9]+(?:,[0-9]{3})*)(?:\.(?P<fraction>[0-9]+))?"
    r"(?P<ordinal>(?:st|nd|rd|th)\b)?"
    r"|[a-z]+(?:'[a-z]+)*|[&%+=@]"
)


def readings(text: str) -> list[list[str]]:
    """Return each way to read a text aloud, as words of a to z and apostrophes, if it has any.

    The ways differ only in their numbers, since 1905 may be an amount, a year or a code.
    """
    decomposed = unicodedata.normalize("NFKD", text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    plain = "".join(letter for letter in decomposed.casefold() if not unicodedata.combining(letter))
    tokens = list(_TOKEN.finditer(plain))
    found = []
    for read_number in (_as_amount, _as_year, _as_digits):
        words = [word for token in tokens for word in _words_of(token, read_number)]
        if words and words not in found:
            found.append(words)
    return found


def _words_of(token: re.Match[str], read_number: Callable[[str], list[str]]) -> list[str]:
    if not token["whole"]:
        word = token[0][:_LONGEST_WORD]
        return [_SIGNS.get(word) or _TITLES.get(word) or word]
    words = read_number(token["whole"].replace(",", ""))
    if token["fraction"]:
        words += ["point", *_as_digits(token["fraction"])]
    if token["ordinal"]:
        words[-1] = _ORDINALS.get(words[-1]) or re.sub("y$", "ie", words[-1]) + "th"
    if token["currency"]:
        words.append(_CURRENCIES[token["currency"]])
    return words


def _as_digits(digits: str) -> list[str]:
    return [_SMALL[int(digit)] for digit in digits]


def _as_amount(digits: str) -> list[str]:
    if len(digits) > _MOST_DIGITS:
        return _as_digits(digits)
    number = int(digits)
    if number < 20:
        return [_SMALL[number]]
    if number < 100:
        words = [_TENS[number // 10 - 2]]
        rest = number % 10
    else:
        scale = next(scale for scale in _SCALES if number >= scale)
        words = [*_as_amount(str(number // scale)), _SCALES[scale]]
        rest = number % scale
    return words + _as_amount(str(rest)) if rest else words


def _as_year(digits: str) -> list[str]:
    """Return three or four digits in pairs, as in nineteen oh five, and any others as an amount."""
    if len(digits) not in (3, 4):
        return _as_amount(digits)
    century = _as_amount(digits[:-2])
    if digits.endswith("00"):
        return [*century, "hundred"]
    return century + ["oh"] * (digits[-2] == "0") + _as_amount(digits[-2:])
