"""What a bone's name says about it, in the conventions of many programs."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

TIP = "\t"  # how the name of a joint starts that is only the far end of the bone named after it

# The parts of each kind of limb, as patterns.
UPPERS = {"arm": "(up|upper)?arm(upper)?|humerus|shldr", "leg": "thigh|femur|up(per)?leg|legupper"}
MIDDLES = {
    "arm": "forearm|lo(wer)?arm|armlower|elbow|radius",
    "leg": "shin|calf|knee|tibia|(lo|lower)?leg|leglower",
}
ENDS = {"arm": "hand|wrist", "leg": "foot|ankle"}

_SIDES = ("l", "r", "left", "right")
_FILLERS = {"bip", "def", "mixamorig", "bone", "jnt", "joint", "bend", "bind"}
# MMD's names, with the longer before any that it contains. Its "leg" is the thigh.
_JAPANESE = {
    "左": "left",
    "右": "right",
    "捩": "twist",
    "手首": "wrist",
    "足首": "ankle",
    "ひじ": "elbow",
    "肘": "elbow",
    "ひざ": "knee",
    "膝": "knee",
    "つま先": "toe",
    "足先": "toe",
    "親指": "thumb",
    "人差指": "index",
    "人指": "index",
    "中指": "middle",
    "薬指": "ring",
    "小指": "pinky",
    "下半身": "hips",
    "上半身": "spine",
    "腕": "arm",
    "足": "thigh",
    "肩": "collar",
    "頭": "head",
    "首": "neck",
    "先": "tip",
}


class Label(NamedTuple):
    """A name's meaning: "mixamorig:LeftForeArm", "forearm.L" and "lForeArm" all give ("l", "forearm")."""

    side: str  # "l", "r" or ""
    part: str

    def matches(self, pattern: str) -> bool:
        """Return whether the whole part is one of a pattern's."""
        return bool(re.fullmatch(pattern, self.part))

    @property
    def is_twist(self) -> bool:
        """Whether it names a bone that only shares a limb's roll."""
        return bool(re.search("twist|(arm|leg|thigh|calf|shin|wrist)roll", self.part))


@lru_cache(maxsize=16)
def labels_of(names: tuple[str, ...]) -> tuple[Label, ...]:
    """Return what each name of a skeleton means. A word that nearly all of them have means nothing."""
    words = [_words_of(name) for name in names]
    counts = Counter(word for name_words in words for word in set(name_words))
    common = {word for word, count in counts.items() if count > 0.7 * len(names) > 7} - set(_SIDES)
    labels = []
    for name, name_words in zip(names, words, strict=True):
        side, part = _label([word for word in name_words if word not in common])
        if name.startswith(TIP):
            part = "hand" if re.fullmatch(MIDDLES["arm"], part) else "foot"
        # MakeHuman's spacers are named after the bone that they lead to.
        labels.append(Label("", "") if name.startswith("__") else Label(side, part))
    return tuple(labels)


def is_hinge(name: str) -> bool:
    """Return whether a bone or a control starts at an elbow or a knee."""
    return _label(_words_of(name)).matches(f"(fk)?({'|'.join(MIDDLES.values())})(fk)?")


def _words_of(name: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", name.rpartition(":")[2])
    for japanese, english in _JAPANESE.items():
        plain = plain.replace(japanese, f" {english} ")
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", plain)]
    return [word for word in words if word not in _FILLERS]


def _label(words: list[str]) -> Label:
    for word in words:
        if word in _SIDES:
            return Label(word[0], "".join(other for other in words if other != word))
    joined = re.fullmatch(r"(left|right|l|r(?!oot))(.+)", "".join(words))
    return Label(joined[1][0], joined[2]) if joined else Label("", "".join(words))
