"""Writing a film under another name, so that the earlier one stays until the new one is whole."""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...common.errors import PuppetryError
from ...common.files import check_writable
from .formats import FilmFormat, frame_name


class PartialFilm:
    """The hidden file or folder that a film is written to."""

    def __init__(self, target: Path, film_format: FilmFormat) -> None:
        self._is_folder = film_format == FilmFormat.PNG
        self.target = target.resolve() if target.is_symlink() else target
        folder = self.target if self._is_folder else self.target.parent
        self.path = folder / f".{secrets.token_hex(4)}.partial"
        self.has_earlier = bool(self._numbered_pictures()) if self._is_folder else self.target.is_file()

    def keep(self) -> str:
        """Put the whole film in the earlier one's place. Return a warning, or ""."""
        if not self._is_folder:
            self._replace_file()
            return ""
        written = {picture.name for picture in self.path.iterdir()}
        for name in written:
            (self.path / name).replace(self.target / name)
        if others := len(self._numbered_pictures() - written):
            return f"{self.target.name} also holds {others} frames of an earlier export"
        return ""

    def discard(self) -> None:
        """Delete what has been written and not kept."""
        if self._is_folder:
            shutil.rmtree(self.path, ignore_errors=True)
        else:
            self.path.unlink(missing_ok=True)

    def _replace_file(self) -> None:
        try:
            self.path.replace(self.target)
        except PermissionError as error:  # on Windows, while a player has the earlier film open
            spare = self.target.with_stem(f"{self.target.stem} {self.path.stem[1:5]}")
            self.path.replace(spare)
            raise PuppetryError(
                f"Another program has {self.target.name} open, so the new film is {spare.name}"
            ) from error

    def _numbered_pictures(self) -> set[str]:
        return {path.name for path in self.target.glob("*.png") if re.fullmatch(r"-?\d{3,}", path.stem)}


@contextmanager
def partial_film(target: Path, film_format: FilmFormat) -> Iterator[PartialFilm]:
    """Check that a film can be written, and yield where to write it. Unless it is kept, nothing is left."""
    check_writable(target / frame_name(0) if film_format == FilmFormat.PNG else target)
    partial = PartialFilm(target, film_format)
    try:
        yield partial
    finally:
        partial.discard()
