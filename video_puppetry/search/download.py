"""Fetching and unpacking the CMU motion capture database."""

import http.client
import re
import shutil
import urllib.error
import urllib.request
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from ...common.errors import PuppetryError
from ...common.files import whole_file, write_whole
from ...common.progress import Work
from .descriptions import LARGEST_LIST

ARCHIVE = "http://mocap.cs.cmu.edu/allasfamc.zip"
DESCRIPTIONS = "https://raw.githubusercontent.com/una-dinosauria/cmu-mocap/master/cmu-mocap-index-text.txt"
CREDIT = (
    "These motions come from mocap.cs.cmu.edu, a database made with funding from NSF EIA-0196217. "
    "They are free to use, in commercial work too, but not to resell."
)
LARGEST_ARCHIVE = 5 * 10**9
LARGEST_UNPACKED = 20 * 10**9
MOST_FILES = 100_000
_KINDS = (".amc", ".asf", ".bvh", ".txt")
_PATIENCE = 30  # seconds
_BLOCK = 1 << 18
_NETWORK_ERRORS = (urllib.error.URLError, http.client.HTTPException, ConnectionError, TimeoutError)


class DamagedArchiveError(PuppetryError):
    pass


def download(address: str, path: Path) -> Work[None]:
    """It goes on from what an earlier try left beside the path, if the server's file is still the same."""
    partial = path.with_suffix(".part")
    stamp = path.with_suffix(".stamp")
    have = partial.stat().st_size if partial.exists() and stamp.exists() else 0
    version = stamp.read_text("latin-1") if have else ""
    # One byte is asked for again, so that the range is valid even if the file was whole.
    headers = {"Range": f"bytes={have - 1}-"} | ({"If-Range": version} if version else {}) if have else {}
    try:
        with urllib.request.urlopen(
            urllib.request.Request(address, headers=headers), timeout=_PATIENCE
        ) as reply:
            resumed = (
                re.match(r"bytes (\d+)-", reply.headers.get("Content-Range", ""))
                if reply.status == 206
                else None
            )
            have = min(int(resumed[1]), have) if resumed else 0
            total = have + (reply.length or 0)
            _require_room(path.parent, total - have)
            stamp.write_text(reply.headers.get("ETag") or reply.headers.get("Last-Modified") or "", "latin-1")
            with partial.open("ab") as file:
                file.truncate(have)
                while block := reply.read1(_BLOCK):
                    if (have := have + file.write(block)) > LARGEST_ARCHIVE:
                        raise PuppetryError(f"{address} is far larger than the CMU library")
                    yield have / max(total, have)
    except _NETWORK_ERRORS as error:
        if getattr(error, "code", 0) == 416:  # the server's file has shrunk
            stamp.unlink(missing_ok=True)
        reason = getattr(error, "reason", None) or error
        raise PuppetryError(
            f"Cannot download {address} ({reason}). Try again: it goes on where it stopped"
        ) from error
    if have < total:
        raise PuppetryError("The download was cut short. Try again: it goes on where it stopped")
    partial.replace(path)
    stamp.unlink()


def fetch_descriptions(address: str, folder: Path) -> bool:
    try:
        with urllib.request.urlopen(address, timeout=_PATIENCE) as reply:
            text = reply.read(LARGEST_LIST - 1)
    except (*_NETWORK_ERRORS, OSError):
        return False
    write_whole(folder / "descriptions.txt", text)
    return True


def unpack(archive: Path, folder: Path) -> Work[None]:
    """Only mocap and text, and only into the folder."""
    try:
        with zipfile.ZipFile(archive) as opened:
            members = [one for one in opened.infolist() if one.filename.lower().endswith(_KINDS)]
            if not any(one.filename.lower().endswith((".amc", ".bvh")) for one in members):
                raise PuppetryError(f"{archive.name} holds no AMC or BVH files")
            if len(members) > MOST_FILES or sum(one.file_size for one in members) > LARGEST_UNPACKED:
                raise PuppetryError(f"{archive.name} unpacks to far more than the CMU library")
            targets = {one: _target(archive, folder, one.filename) for one in members}
            wanted = [
                one for one, to in targets.items() if not to.is_file() or to.stat().st_size != one.file_size
            ]
            _require_room(folder, sum(one.file_size for one in wanted))
            write_whole(folder / "CREDIT.md", f"{CREDIT}\n".encode())
            for done, member in enumerate(wanted):
                yield done / len(wanted)
                targets[member].parent.mkdir(parents=True, exist_ok=True)
                with opened.open(member) as source, whole_file(targets[member]) as file:
                    shutil.copyfileobj(source, file)
    except FileNotFoundError as error:
        raise PuppetryError(f"There is no file {archive}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise DamagedArchiveError(f"{archive.name} is damaged, or is not a zip ({error})") from error


def _target(archive: Path, folder: Path, name: str) -> Path:
    inner = PurePosixPath(name.replace("\\", "/"))
    if ":" in name or not (target := folder / inner).resolve().is_relative_to(folder.resolve()):
        raise PuppetryError(f'{archive.name} is refused: "{name[:60]}" would land outside the library')
    return target


def _require_room(folder: Path, size: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if (free := shutil.disk_usage(folder).free) < size:
        raise PuppetryError(
            f"The library needs {size / 1e9:.1f} GB in {folder}, where {free / 1e9:.1f} GB are free"
        )
