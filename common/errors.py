"""The error that the user is shown."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from .names import readable


class PuppetryError(Exception):
    """Something the user can put right. The message names the cause and is shown as it is."""

    def __str__(self) -> str:
        return readable(super().__str__())  # it may name a file


def check_format(what: str, found: int, newest: int) -> None:
    """Raise PuppetryError if the format `found` in `what` is past the newest that this version reads."""
    if found > newest:
        raise PuppetryError(f"{what} was saved by a newer Video Puppetry. Update the add-on to use it")


@contextmanager
def explained_failures() -> Iterator[None]:
    """Turn the failures that are the machine's doing into errors that the user is shown."""
    try:
        yield
    except ImportError as error:
        raise PuppetryError(
            f"A library did not load ({error}). Install the zip that is made for this system"
        ) from error
    except MemoryError as error:
        raise PuppetryError(
            "There is not enough memory for that. Try a shorter clip or a smaller picture"
        ) from error
    except OSError as error:
        cause = "The disk is full" if error.errno == errno.ENOSPC else error.strerror or str(error)
        raise PuppetryError(f"{cause}: {error.filename}" if error.filename else cause) from error
