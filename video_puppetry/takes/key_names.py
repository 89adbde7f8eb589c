"""The keys that an effect may have, and those that recording keeps for itself. Both go by Blender's names."""

import string

_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
# What the user sees of each key.
KEY_LABELS = {
    **{letter: letter for letter in string.ascii_uppercase},
    **{name: str(digit) for digit, name in enumerate(_DIGITS)},
    **{f"NUMPAD_{digit}": f"Numpad {digit}" for digit in range(10)},
    **{f"F{number}": f"F{number}" for number in range(1, 25)},
    "COMMA": ",",
    "PERIOD": ".",
    "SLASH": "/",
    "BACK_SLASH": "\\",
    "SEMI_COLON": ";",
    "QUOTE": "'",
    "MINUS": "-",
    "EQUAL": "=",
    "LEFT_BRACKET": "[",
    "RIGHT_BRACKET": "]",
}
_RECORDING_KEYS = {
    "ESC": "Esc stops a take",
    "SPACE": "Space starts a take",
    "LEFT_ARROW": "The Left arrow turns a puppet in a take",
    "RIGHT_ARROW": "The Right arrow turns a puppet in a take",
    "UP_ARROW": "The Up arrow makes a puppet larger in a take",
    "DOWN_ARROW": "The Down arrow makes a puppet smaller in a take",
    "PAGE_UP": "Page Up brings a puppet to the front in a take",
    "PAGE_DOWN": "Page Down sends a puppet to the back in a take",
    **dict.fromkeys(("LEFT_SHIFT", "RIGHT_SHIFT"), "Shift turns a puppet as it is dragged"),
    **dict.fromkeys(("LEFT_CTRL", "RIGHT_CTRL"), "Ctrl sizes a puppet as it is dragged"),
    **dict.fromkeys(("LEFT_ALT", "RIGHT_ALT"), "Alt wipes a key's earlier presses in a take"),
}


def key_refusal(key: str) -> str:
    """Return why an effect cannot have a key, or an empty string if it can."""
    if key in KEY_LABELS:
        return ""
    cause = _RECORDING_KEYS.get(key, f'"{key}" cannot be the key of an effect')
    return f"{cause}. Choose a letter, a digit or a function key"
