"""The interface of effects. An effect's fields become its controls in the panel."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from enum import Enum, IntEnum, auto
from typing import Any, ClassVar, TypeVar, dataclass_transform

from .film import Film
from .memory import Memory


class Stage(IntEnum):
    """When an effect runs. Within a stage, effects run in the order of their list."""

    CUE = 0
    PLACE = 1
    FACE = 2
    MOVE = 3
    DRESS = 4  # from here on, puppets that are animated on twos have been held
    LIGHT = 5
    FRAME = 6  # close-ups, titles and fades


class FieldKind(Enum):
    """The type of an effect's field, which decides its control."""

    PUPPET = auto()
    PUPPETS = auto()
    NUMBER = auto()
    ANGLE = auto()
    SWITCH = auto()
    CHOICE = auto()
    PICTURE = auto()
    SOUND = auto()
    TEXT = auto()
    COLOR = auto()
    FONT = auto()
    KEY = auto()
    CLIP = auto()
    POSE = auto()


@dataclass(frozen=True)
class EffectField:
    """The description of one field of an effect, from which its control is made."""

    kind: FieldKind
    label: str
    tooltip: str
    default: Any = ""
    limits: tuple[float, float] = (0, 1)  # of a number
    options: Mapping[str, str] | None = None  # tooltips by label
    required: bool = False
    hidden: bool = False  # the puppets chosen here do not appear in the film themselves
    latches: bool | None = None  # whether a key starts out latched, or None if it can only be held


class Effect:
    """The base class of effects. A subclass's docstring is its tooltip, and files know it by its name."""

    stage: ClassVar[Stage] = Stage.MOVE
    icon: ClassVar[str] = "SHADERFX"

    def apply(self, film: Film, memory: Memory) -> None:
        """Change a stretch of frames. Raise PuppetryError if the settings make no sense."""
        raise NotImplementedError

    def key_group(self) -> str:
        """Return a name that it shares with the effects whose place it takes when its key is pressed."""
        return ""


EFFECTS: dict[str, type[Effect]] = {}  # by class name
listeners: list[Callable[[type[Effect]], None]] = []  # told of effects that come after the add-on started
_E = TypeVar("_E", bound=Effect)


@dataclass_transform()
def effect(cls: type[_E]) -> type[_E]:
    """Add an effect to the menu."""
    EFFECTS[cls.__name__] = dataclass(cls)
    for listener in listeners:
        listener(cls)
    return cls


def fields_of(cls: Any) -> Iterator[tuple[str, EffectField]]:
    """Yield the name and the description of each field of an effect class."""
    return ((declared.name, declared.metadata["control"]) for declared in fields(cls))


def label_of(kind: str) -> str:
    """Return the menu label for an effect's class name: "SquashAndStretch" gives "Squash and Stretch"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", kind).replace(" And ", " and ")


def _field(effect_field: EffectField) -> Any:
    """Return a dataclass field that carries its description."""
    return field(default=effect_field.default, metadata={"control": effect_field})


def puppet(label: str, tooltip: str, required: bool = True, hidden: bool = False) -> Any:
    """Declare a field for one puppet. Its value is the puppet's key in the film, or "" if none is chosen."""
    return _field(EffectField(FieldKind.PUPPET, label, tooltip, required=required, hidden=hidden))


def puppets(label: str, tooltip: str, required: bool = True, hidden: bool = False) -> Any:
    """Declare a field for several puppets. Its value is a tuple of their keys in the film."""
    return _field(EffectField(FieldKind.PUPPETS, label, tooltip, (), required=required, hidden=hidden))


def number(label: str, tooltip: str, default: float, low: float = 0, high: float = 1) -> Any:
    """Declare a field for a number, which is whole if the default is an int."""
    return _field(EffectField(FieldKind.NUMBER, label, tooltip, default, (low, high)))


def angle(label: str, tooltip: str, radians: float) -> Any:
    """Declare a field for an angle. Its value is in radians, and `radians` is its default."""
    return _field(EffectField(FieldKind.ANGLE, label, tooltip, radians))


def switch(label: str, tooltip: str, default: bool = False) -> Any:
    """Declare a checkbox, whose value is a bool."""
    return _field(EffectField(FieldKind.SWITCH, label, tooltip, default))


def choice(label: str, tooltip: str, **options: str) -> Any:
    """Declare a menu, whose value is an option's name. Give each as name=tooltip, the default first."""
    return _field(EffectField(FieldKind.CHOICE, label, tooltip, next(iter(options)), options=options))


def picture(label: str, tooltip: str, required: bool = True) -> Any:
    """Declare a field for a picture. Its value is the image's name."""
    return _field(EffectField(FieldKind.PICTURE, label, tooltip, required=required))


def sound(label: str, tooltip: str) -> Any:
    """Declare a field for a sound. Its value is the sound's name."""
    return _field(EffectField(FieldKind.SOUND, label, tooltip, required=True))


def text(label: str, tooltip: str, default: str = "") -> Any:
    """Declare a field for a line of text."""
    return _field(EffectField(FieldKind.TEXT, label, tooltip, default))


def color(label: str, tooltip: str, default: tuple[float, float, float]) -> Any:
    """Declare a field for a color. Its value is linear RGB."""
    return _field(EffectField(FieldKind.COLOR, label, tooltip, default))


def key(label: str, tooltip: str, latches: bool | None = False) -> Any:
    """Declare the effect's one key, which `film.pressed` follows. Its value is the key's name, or "".

    `latches` is whether it starts out latched. With None, the user is not offered that.
    """
    return _field(EffectField(FieldKind.KEY, label, tooltip, latches=latches))


def clip(label: str, tooltip: str) -> Any:
    """Declare a field for mocap on the effect's `character`. Its value is a StoredMotion's text."""
    return _field(EffectField(FieldKind.CLIP, label, tooltip, required=True))


def pose(label: str, tooltip: str) -> Any:
    """Declare a field for a pose of the effect's `character`. Its value is a StoredMotion's text."""
    return _field(EffectField(FieldKind.POSE, label, tooltip, required=True))


def font(label: str, tooltip: str) -> Any:
    """Declare a field for a font. Its value is the font's name, or "" for Blender's own."""
    return _field(EffectField(FieldKind.FONT, label, tooltip))
