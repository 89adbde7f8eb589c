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
