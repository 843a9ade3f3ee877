"""The bytes of a data file, and their text."""

import codecs
import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import webencodings

from hmmgui import limits
from hmmgui.errors import InputError
from hmmgui.files import read_bytes
from hmmgui.i18n import N_, _
from hmmgui.progress import check_cancelled
from hmmgui.text.numerals import shorten

# Long text is handled a block at a time, so that a worker never keeps the window waiting.
BLOCK = 1 << 18
CELLS = limits.Limit(100_000_000, N_("cells in the table"))
ENCODINGS = ("UTF-8", "GB18030", "CP1252", "Big5", "Shift_JIS", "EUC-KR", "CP1250", "CP1251", "MacRoman", "UTF-16")
_INVISIBLE = "\ufeff\u200b\u00ad\x1a"
_OPENING_FENCE = re.compile(r"\s*```[^\n]*")


@dataclass(frozen=True)
class Source:
    content: bytes
    title: str = ""
    suffix: str = ""

    @classmethod
    def of_file(cls, path: Path) -> "Source":
        content = read_bytes(path)
        if content.startswith(b"\x1f\x8b"):
            content = _unpacked(content)
        plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
        return cls(content, plain.stem, plain.suffix.lower())

    @classmethod
    def of_text(cls, text: str) -> "Source":
        return cls(text.encode(errors="replace"))

    @property
    def is_workbook(self) -> bool:
        return self.content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    @property
    def is_table(self) -> bool:
        """By its name. Other text may turn out to be one too."""
        return self.suffix in (".csv", ".tsv", ".tab")

    def text(self, encoding: str | None) -> str:
        """With one kind of line end, composed accents, and no code fence around it."""
        text = self.decoded(encoding or "UTF-8")
        if not text.isascii() or "\r" in text or "\x1a" in text:
            text = "".join(map(_tidied, blocks(text)))
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            message = _("Line {line} holds a NUL character, so this is not plain text. Save it as UTF-8 text.")
            raise InputError(message.format(line=line))
        if fence := _OPENING_FENCE.match(text):
            text = "\n" * fence[0].count("\n") + text[fence.end() :].rstrip().removesuffix("```")
        if not text or text.isspace():
            raise InputError(_("The file is empty."))
        return text

    def encoded(self, text: str) -> bytes:
        """Its `text` in UTF-8, which most often is the content itself."""
        same = text.isascii() and len(text) == len(self.content) and b"\r" not in self.content
        return self.content if same else text.encode(errors="replace")

    def decoded(self, encoding: str) -> str:
        """A byte-order mark outranks the encoding."""
        try:
            "".encode(encoding)  # Some codecs, such as hex, are not for text.
            fallback = webencodings.Encoding(encoding, codecs.lookup(encoding))
            return str(webencodings.decode(self.content, fallback, errors="strict")[0])
        except UnicodeDecodeError as error:
            text = _(
                "Line {line} is not {encoding} text. Save the file as UTF-8, "
                "or choose its encoding (--encoding), such as gb18030, utf-16 or cp1252."
            )
            line = self.content.count(b"\n", 0, error.start) + 1
            raise InputError(text.format(line=line, encoding=encoding)) from error
        except (LookupError, ValueError) as error:
            raise InputError(_("The encoding “{name}” is unknown.").format(name=shorten(encoding))) from error


def blocks(text: str) -> Iterator[str]:
    """Runs of whole lines."""
    start = 0
    while start < len(text):
        check_cancelled()
        end = text.find("\n", start + BLOCK) + 1 or len(text)
        yield text[start:end]
        start = end


def lines(text: str) -> Iterator[str]:
    for block in blocks(text):
        yield from block.removesuffix("\n").split("\n")


def opening_lines(text: str) -> list[str]:
    """Enough of the text to tell its form: a heading and some rows, even where a table is very wide."""
    size = max(BLOCK, 4 * text.find("\n", 0, 8 * BLOCK))
    found = text[:size].split("\n")
    return (found[:-1] if len(text) > size and len(found) > 1 else found)[:400]


def at_line(line: int, problem: object) -> InputError:
    return InputError(_("Line {line}: {problem}").format(line=line, problem=problem))


def _tidied(block: str) -> str:
    if "\r" in block:
        block = block.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    for character in _INVISIBLE:
        block = block.replace(character, "")
    return unicodedata.normalize("NFC", block)


def _unpacked(content: bytes) -> bytes:
    """Measured first, so that a refusal takes no memory."""
    try:
        with gzip.open(io.BytesIO(content)) as file:
            while file.read(4 * BLOCK):
                check_cancelled()
                limits.FILE_BYTES.check(file.tell())
            size = file.tell()
            file.rewind()
            return file.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(_("The gzip file is damaged or cut short.")) from error
