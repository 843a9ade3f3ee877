"""Reading and writing whole files, with errors that users can read."""

import os
import stat
import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from hmmgui import limits
from hmmgui.errors import InputError
from hmmgui.i18n import _

_LONGEST_SAVE_SECONDS = 300


def read_bytes(path: Path) -> bytes:
    try:
        limits.FILE_BYTES.check(path.stat().st_size)
        with path.open("rb") as file:
            # A pipe or a device has no size to check beforehand.
            content = file.read() if path.is_file() else file.read(limits.FILE_BYTES.most + 1)
    except OSError as error:
        raise InputError(_("The file cannot be read: {reason}.").format(reason=error.strerror)) from error
    limits.FILE_BYTES.check(len(content))
    return content


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put a place, such as a file or a sequence, in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(_("{place}: {problem}").format(place=place, problem=error)) from error


def write_bytes(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Through a temporary file and a rename: a full disk or a kill leaves the old file whole."""
    target, pieces = Path(os.path.realpath(path)), [content] if isinstance(content, bytes) else content
    temporary = target.with_name(f".hmmgui-{uuid.uuid4().hex}.tmp")
    try:
        mode = None
        if path.exists():
            if not path.is_file():  # A pipe or a device is written to, never replaced.
                with path.open("wb") as stream:
                    stream.writelines(pieces)
                return
            target.open("ab").close()  # A rename would overwrite a read-only file.
            mode = stat.S_IMODE(target.stat().st_mode)
        _remove_leftovers(target.parent)
        with _new_file(temporary, 0o666 if mode is None else mode) as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            temporary.chmod(mode)  # The umask has narrowed it.
        temporary.replace(target)
    except OSError as error:
        raise InputError(_("{path} cannot be written: {reason}.").format(path=path, reason=error.strerror)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def _new_file(path: Path, mode: int) -> Iterator[BinaryIO]:
    """Where the system can, the file gets its name only once it is written, so that a kill leaves nothing."""
    unnamed = None
    if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
        with suppress(OSError):  # Not every file system can.
            unnamed = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    with open(
        path, "xb", opener=lambda name, flags: os.open(name, flags, mode) if unnamed is None else unnamed
    ) as file:
        yield file
        if unnamed is not None:
            os.link(f"/proc/self/fd/{unnamed}", path, src_dir_fd=unnamed)  # Only with src_dir_fd is the link followed.


@cache
def _remove_leftovers(folder: Path) -> None:
    """Delete the temporary files of killed programs, once for each folder. A recent one may be a save in progress."""
    for leftover in folder.glob(f".hmmgui-{'[0-9a-f]' * 32}.tmp"):
        with suppress(OSError):
            if time.time() - leftover.stat().st_mtime > _LONGEST_SAVE_SECONDS:
                leftover.unlink()
