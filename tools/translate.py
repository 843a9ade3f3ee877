"""Bring the Chinese catalogue in line with the source and the examples, and compile it.

Run `python -m tools.translate`, fill in each empty msgstr of the .po file, and run it again.
"""

import io
import json
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

import hmmgui
from hmmgui.paths import RESOURCES, SCENARIOS
from hmmgui.scenario.examples import map_words

PO = RESOURCES / "locale" / "zh" / "LC_MESSAGES" / "hmmgui.po"
MO = PO.with_suffix(".mo")


def _words(scenario: Path) -> list[str]:
    words: list[str] = []

    def note(word: str) -> str:
        words.append(word)
        return word

    map_words(json.loads(scenario.read_bytes()), note)
    # Die faces and single letters are the same in every language.
    return [word for word in words if sum(map(str.isalpha, word)) > 1]


def _wanted() -> Iterator[tuple[str | tuple[str, ...], str | None]]:
    """Each message with its context, file by file, so that a translator meets related ones together."""
    for _file, _line, message, _comments, context in extract_from_dir(Path(hmmgui.__file__).parent):
        yield message, context
    for path in sorted(SCENARIOS.rglob("*.json")):
        yield from ((word, "example") for word in _words(path))


def stored() -> Catalog:
    with PO.open("rb") as file:
        return read_po(file, abort_invalid=True)


def updated(old: Catalog) -> Catalog:
    """The messages now in use, with the old catalogue's header and translations."""
    new = Catalog(header_comment=old.header_comment, fuzzy=False)
    new.mime_headers = old.mime_headers
    for message, context in _wanted():
        known = old.get(message, context) or Message(message)
        entry = new.add(message, known.string, context=context, user_comments=known.user_comments)
        # Babel guesses format flags, and takes the “25%.” of a sentence for a placeholder.
        entry.flags = known.flags & {"fuzzy"}
    return new


def forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    """The singular and any plurals of a message or its translation."""
    return [text] if isinstance(text, str) else list(text or [""])


def untranslated(catalogue: Catalog) -> list[Message]:
    return [message for message in catalogue if message.id and (message.fuzzy or not all(forms(message.string)))]


def compiled(catalogue: Catalog) -> bytes:
    write_mo(file := io.BytesIO(), catalogue)
    return file.getvalue()


def save(catalogue: Catalog) -> None:
    write_po(text := io.BytesIO(), catalogue, width=0, no_location=True)
    PO.write_bytes(text.getvalue())
    MO.write_bytes(compiled(stored()))


def main() -> None:
    save(catalogue := updated(stored()))
    missing = untranslated(catalogue)
    for message in missing:
        print(forms(message.id)[0])
    print(f"{len(missing)} of {len(catalogue)} messages have no translation.")


if __name__ == "__main__":
    main()
