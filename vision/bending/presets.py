"""The chains of a person and of an animal, from the places of their joints."""

from collections.abc import Sequence

from ..skeleton_records import (
    ARM_BONES,
    CHEST,
    HEAD,
    HIPS,
    LEG_BONES,
    SIDES,
    Chain,
    ChainKind,
    Preset,
    Skeleton,
)

Joints = tuple[complex, ...]


def numbered_bones(name: str, count: int) -> tuple[str, ...]:
    """Return the names of an extra chain's bones."""
    return tuple(f"{name}.{number:03}" for number in range(1, count + 1))


def trunk_chain(hips: complex, neck: complex) -> Chain:
    """Return the trunk, with a joint half way."""
    return Chain("Body", ChainKind.TRUNK, "", (HIPS, CHEST), (hips, (hips + neck) / 2, neck))


def person(
    hips: complex, neck: complex, crown: complex, legs: Sequence[Joints], arms: Sequence[Joints]
) -> Skeleton:
    """Return a person who faces the front. Limbs are left and then right, with four joints each."""
    chains = (
        trunk_chain(hips, neck),
        Chain("Head", ChainKind.HEAD, CHEST, (HEAD,), (neck, crown), layer=1),
        *_pair("Leg", ChainKind.LEG, HIPS, LEG_BONES, legs, (-2, -1)),
        *_pair("Arm", ChainKind.ARM, CHEST, ARM_BONES, arms, (2, 3)),
    )
    return Skeleton(Preset.PERSON, chains)


def animal(
    hips: complex, neck: complex, nose: complex, hind: Sequence[Joints], fore: Sequence[Joints]
) -> Skeleton:
    """Return a four-legged animal that is seen from the side. Legs are as `person` takes limbs."""
    chains = (
        trunk_chain(hips, neck),
        Chain("Head", ChainKind.HEAD, CHEST, (HEAD,), (neck, nose), layer=1),
        *_pair("Hind Leg", ChainKind.LEG, HIPS, LEG_BONES, hind, (-4, -2)),
        *_pair("Foreleg", ChainKind.LEG, CHEST, ARM_BONES, fore, (-3, -1)),
    )
    return Skeleton(Preset.ANIMAL, chains, facing=1 if neck.real >= hips.real else -1)


def _pair(
    name: str,
    kind: ChainKind,
    parent: str,
    bones: Sequence[str],
    joints: Sequence[Joints],
    layers: Sequence[int],
) -> list[Chain]:
    return [
        Chain(f"{word} {name}", kind, parent, tuple(f"{bone}.{side}" for bone in bones), limb, layer)
        for (side, word), limb, layer in zip(SIDES.items(), joints, layers, strict=True)
    ]
