"""Finds a skeleton in a drawing's silhouette."""

from ...common.arrays import Array
from ..skeleton_records import Preset, Skeleton
from . import presets
from .animal import default_animal, find_animal
from .medial_axis import MedialAxis
from .person import default_person, find_person

_NO_BODY = "No body was found, so it has a default skeleton. Drag the joints into place"


def find_skeleton(alpha: Array, preset: Preset) -> tuple[Skeleton, str]:
    """Return the skeleton of a drawing, in the pixels of its alpha channel, and a warning or ""."""
    axis = MedialAxis(alpha)
    if preset == Preset.CHAINS:
        trunk = presets.trunk_chain(axis.in_bounds(0.5, 0.75), axis.in_bounds(0.5, 0.25))
        return Skeleton(preset, (trunk,)).mapped(axis.in_picture), ""
    skeleton = find_person(axis) if preset == Preset.PERSON else find_animal(axis)
    if skeleton is None:
        default = default_person(axis) if preset == Preset.PERSON else default_animal(axis)
        return default.mapped(axis.in_picture), _NO_BODY
    missing = [chain.name.lower() for chain in skeleton.chains if not chain.is_used]
    warning = f"No {' or '.join(missing)} was found. If it is there, drag its grey joints onto it"
    return skeleton.mapped(axis.in_picture), warning if missing else ""
