"""Reading and writing whole files, with errors in sentences."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hmmgui import limits
from hmmgui.errors import InputError
from hmmgui.i18n import _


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


def write_bytes(path: Path, content: bytes) -> None:
    """Through a temporary file and a rename: a full disk or a kill leaves the old file whole."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".hmmgui-{uuid.uuid4().hex}.tmp")
    try:
        if path.exists():
            if not path.is_file():  # A pipe or a device is written to, never replaced.
                path.write_bytes(content)
                return
            target.open("ab").close()  # A rename would overwrite a read-only file.
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise InputError(_("{path} cannot be written: {reason}.").format(path=path, reason=error.strerror)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
