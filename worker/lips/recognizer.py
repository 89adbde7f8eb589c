"""Hearing the phones in an utterance, by the surest method that works for it."""

from enum import Enum, auto

import numpy as np

from ...common.arrays import Array
from ...video_puppetry.sound.cue_fitting import Phone
from ...video_puppetry.sound.spelling import guess_phones
from .script import PHONE_WORDS, Script
from .sphinx import Sphinx, model_folder
from .warping import WarpFinder

_LEAST_TYPED = 0.8  # the share of an utterance that must follow the script, or it is heard without it


class Method(Enum):
    """How an utterance's phones were found, from the surest way to the least sure."""

    SCRIPT = auto()  # from the typed words
    ENGLISH = auto()  # from any English words
    PHONES = auto()  # with no words


class Recognizer:
    """Hears English by its words, and other languages by their phones alone."""

    def __init__(self, is_english: bool, script: Script) -> None:
        self._script = script
        self._warps = WarpFinder(model_folder() / "en-us")
        self._by_phones = Sphinx.for_phones()
        self._by_english = Sphinx.for_english() if is_english else None
        self._by_script = _sphinx_for(script, self._by_english) if self._by_english and script.words else None

    def hear(self, samples: Array) -> tuple[list[Phone], Method]:
        """Return the phones in mono samples at 16 kHz, timed from their start, and how they were found."""
        warp = self._warps.warp_of(samples)
        if self._by_script:
            words = self._by_script.search(samples, warp)
            if self._follow_script(words) and (phones := self._by_script.align()):
                return phones, Method.SCRIPT
        if (
            self._by_english
            and self._by_english.search(samples, warp)
            and (phones := self._by_english.align())
        ):
            return phones, Method.ENGLISH
        return self._by_phones.search(samples, warp), Method.PHONES

    def _follow_script(self, words: list[Phone]) -> bool:
        """Return whether most of an utterance's time went to words of the script, in its order."""
        in_order = self._script.in_order([word.name for word in words])
        lengths = [word.end - word.start for word in words]
        return bool(words) and bool(np.average(in_order, weights=lengths) >= _LEAST_TYPED)


def _sphinx_for(script: Script, english: Sphinx) -> Sphinx:
    """Return a decoder that expects a script, whose words are looked up in the English dictionary."""
    pronunciations = {word: [phone] for word, phone in PHONE_WORDS.items()}
    for word in script.words:
        pronunciations[word] = english.pronunciations(word) or [guess_phones(word, english.look_up)]
    return Sphinx.for_words(pronunciations, script.language_model())
