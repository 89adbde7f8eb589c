"""The skeleton of a drawing, as plain records. Importing them does not load OpenCV."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any

HIPS = "Hips"
CHEST = "Chest"
HEAD = "Head"
ARM_BONES = ("UpperArm", "Forearm", "Hand")
LEG_BONES = ("Thigh", "Shin", "Foot")
SIDES = {"L": "Left", "R": "Right"}  # the figure's own, so its left is on the right of the picture


class Preset(StrEnum):
    """The body that a skeleton starts with."""

    PERSON = "PERSON"
    ANIMAL = "ANIMAL"
    CHAINS = "CHAINS"  # a trunk alone


class ChainKind(StrEnum):
    """What a chain of bones is to the body."""

    TRUNK = "TRUNK"
    HEAD = "HEAD"
    ARM = "ARM"
    LEG = "LEG"
    EXTRA = "EXTRA"  # a tail, an ear or a wing


@dataclass(frozen=True)
class Chain:
    """Bones that run end to end."""

    name: str
    kind: ChainKind
    parent: str  # the bone that it hangs from, or "" for the trunk
    bones: tuple[str, ...]
    joints: tuple[complex, ...]  # where each bone starts, and where the last one ends
    layer: int = 0  # higher is in front, and the trunk is at 0
    is_used: bool = True  # if not, its bones move nothing
    is_freed: bool = False  # it is cut from what it is drawn against, except at its first joint
    is_loose: bool = False  # it lags and settles by itself

    @property
    def length(self) -> float:
        """The sum of its bones' lengths."""
        return sum(abs(end - start) for start, end in zip(self.joints, self.joints[1:], strict=False))


@dataclass(frozen=True)
class Skeleton:
    """The chains of a drawing. The trunk is first, and each of the others comes after what it hangs from."""

    preset: Preset
    chains: tuple[Chain, ...]
    facing: int = 0  # 1 to the picture's right, -1 to its left, and 0 to the front

    def bones(self) -> Iterator[tuple[str, str, complex, complex]]:
        """Yield each bone's name, parent, start and end, parents first."""
        for chain in self.chains:
            parents = (chain.parent, *chain.bones)
            yield from zip(chain.bones, parents, chain.joints, chain.joints[1:], strict=False)

    def chain_of(self, bone: str) -> int:
        """Return the index of the chain that has a bone."""
        return next(index for index, chain in enumerate(self.chains) if bone in chain.bones)

    def mapped(self, convert: Callable[[complex], Any]) -> "Skeleton":
        """Return the skeleton with each joint converted, as from one picture's pixels to another's."""
        chains = (
            replace(chain, joints=tuple(complex(convert(joint)) for joint in chain.joints))
            for chain in self.chains
        )
        return replace(self, chains=tuple(chains))

    def with_chain(self, index: int, **changes: Any) -> "Skeleton":
        """Return the skeleton with some fields of one chain changed."""
        chains = list(self.chains)
        chains[index] = replace(chains[index], **changes)
        return replace(self, chains=tuple(chains))

    def as_text(self) -> str:
        """Return the skeleton as JSON, for `from_text`."""
        return json.dumps(asdict(self), default=lambda joint: [round(joint.real, 3), round(joint.imag, 3)])

    @staticmethod
    def from_text(text: str) -> "Skeleton":
        """Return the skeleton that `as_text` wrote."""
        stored = json.loads(text)
        chains = []
        for chain in stored["chains"]:
            joints = tuple(complex(*joint) for joint in chain["joints"])
            converted = {"kind": ChainKind(chain["kind"]), "bones": tuple(chain["bones"]), "joints": joints}
            chains.append(Chain(**chain | converted))
        return Skeleton(Preset(stored["preset"]), tuple(chains), stored["facing"])
