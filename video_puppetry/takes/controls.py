"""What a take records of the mouse and the keyboard, beside its poses.

A control is a named number that belongs to an owner: an effect, a puppet, or a puppet's hand or foot.
A frame leaves out the controls that are not being performed.
"""

from typing import TypeAlias

Controls: TypeAlias = dict[str, dict[str, float]]  # owner's id to name to value

# Of an effect, from the first press of its key on. They are 1 for on and 0 for off.
HELD = "held"
LATCHED = "latched"  # this one outlasts its take
BEFORE = "before"  # in a punch-in, how the key stands from the take's start until that press

# Of a puppet, from when the mouse first has it. It is 1 if the puppet was on stage until then, and else 0.
GRABBED = "grabbed"

# Of a hand or a foot while it is held: its place in metres, less the hips' own move, and the sign of its
# limb's bend, which passes through 0 as it changes.
GOAL_X = "x"
GOAL_Z = "z"
SIDE = "side"

_SEPARATOR = "/"


def limb_owner(puppet_id: str, bone: str) -> str:
    """Return the id that owns the controls of a puppet's hand or foot."""
    return f"{puppet_id}{_SEPARATOR}{bone}"


def puppet_and_bone(owner: str) -> tuple[str, str]:
    """Undo `limb_owner`. The bone is "" if the owner is no hand or foot."""
    puppet_id, _, bone = owner.partition(_SEPARATOR)
    return puppet_id, bone
