"""The typed words of a voice, as a language model that expects them but allows any other sound."""

import math
from collections import Counter
from itertools import pairwise

from ...video_puppetry.sound.cue_fitting import PHONES
from ...video_puppetry.sound.spoken_words import readings

# Each phone is also a word of the model, by which it can spell out whatever was not typed.
PHONE_WORDS = {f"_{phone.lower()}": phone for phone in sorted(PHONES)}
_START = "<s>"
_END = "</s>"
# The weights do not add up to 1. With a lighter phone, any speech is forced into the typed words.
_PHONE_WEIGHT = 0.1
_SKIP_WEIGHT = 0.1  # of a word that is not followed by the next one of the text


class Script:
    """What a voice is expected to say. It may say only a part, or say it twice, or say more."""

    def __init__(self, text: str) -> None:
        spoken = readings(text)
        self.words = Counter(word for reading in spoken for word in reading)
        self._pairs = Counter(pair for reading in spoken for pair in pairwise([_START, *reading, _END]))

    def language_model(self) -> str:
        """Return a bigram model, as the text of an ARPA file."""
        total = self.words.total()
        skip = math.log10(_SKIP_WEIGHT)
        singles = [f"-99 {_START} 0", f"-1 {_END} 0"]
        singles += [f"{math.log10(count / total):.4f} {word} {skip}" for word, count in self.words.items()]
        singles += [f"{math.log10(_PHONE_WEIGHT)} {word} 0" for word in PHONE_WORDS]
        pairs = [
            f"{math.log10(count / self.words.get(first, count)):.4f} {first} {second}"
            for (first, second), count in self._pairs.items()
        ]
        head = ["\\data\\", f"ngram 1={len(singles)}", f"ngram 2={len(pairs)}"]
        return "\n".join([*head, "", "\\1-grams:", *singles, "", "\\2-grams:", *pairs, "", "\\end\\", ""])

    def in_order(self, heard: list[str]) -> list[bool]:
        """Return whether each word of an utterance has a neighbor that it has in the text."""
        if len(heard) == 1:
            return [heard[0] in self.words]
        follows = [pair in self._pairs for pair in pairwise([_START, *heard, _END])]
        return [before or after for before, after in pairwise(follows)]
