"""Files that are about to be written."""

from pathlib import Path

from ..vision.records import PuppetryError


def check_writable(path: Path) -> None:
    """Fail now, and not after the long work."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        existed = path.exists()
        path.open("ab").close()
        if not existed:
            path.unlink()
    except OSError as error:
        raise PuppetryError(f"Cannot write {path}: {error.strerror}") from error


def write_whole(path: Path, data: bytes) -> None:
    """Under another name first, so that a full disk leaves the last good file."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise PuppetryError(f"Cannot write {path}: {error.strerror}") from error
