"""The text of a scenario file as lists and dictionaries, and sentences for the slips made in typing it."""

import json
import re
from collections import Counter
from typing import Any

from hmmgui import limits
from hmmgui.errors import InputError
from hmmgui.i18n import N_, _
from hmmgui.text.numerals import shorten

# Each is matched against the last character that could be read, followed by the text that could not.
_SLIPS = {
    r".$": N_("the file ends before its brackets are closed"),
    r",[\]}]|.,\s*[\]}]": N_("a comma stands after the last item; delete it"),
    r".(//|/\*|#)": N_("JSON has no comments; put notes in “description”"),
    r".```": N_("the ``` lines around it are no part of JSON; delete them"),
    r".[，、：；【】［］｛｝（）。\u3000]": N_("Chinese punctuation stands here; type , : [ ] { } in English mode"),
    r".['“”‘’＂「]": N_('names need straight double quotes, like "this"'),
    r"\d[/%]": N_('a fraction or a percentage needs quotes, like "1/3"'),
    r"[\[,:]-?\.\d|\d\.": N_("a number needs a digit on each side of its point, like 0.5"),
    r"[\[,:{][^\W\d]": N_("text needs double quotes, and true, false and null are in lower case"),
    r'[\]}"\w][\[{"\d-]': N_("a comma, a colon or a quote is missing before this place"),
}


def check_size(pieces: list[bytes]) -> None:
    """Before parsing, which takes up to 100 bytes for each entry."""
    limits.FILE_BYTES.check(size := sum(map(len, pieces)))
    if size > limits.SCENARIO_ENTRIES.most:
        limits.SCENARIO_ENTRIES.check(sum(piece.count(sign) for piece in pieces for sign in b",[{"))


def parse_json(content: bytes | str) -> dict[str, Any]:
    content = content if isinstance(content, bytes) else content.encode("utf-8", "surrogatepass")
    if not content or content.isspace():
        raise InputError(_("The file is empty."))
    check_size([content])
    try:
        # With a Python function for numbers, other threads get their turn during a long parse.
        tree = json.loads(content, object_pairs_hook=_without_repeats, parse_float=_float_or_text)
    except json.JSONDecodeError as error:
        raise InputError(_syntax_problem(error)) from error
    except UnicodeDecodeError as error:
        text = _("This is not UTF-8 text (see byte {position}). Save it as UTF-8.")
        raise InputError(text.format(position=error.start + 1)) from error
    except InputError:
        raise
    except (RecursionError, ValueError) as error:
        raise InputError(_("The JSON is nested too deeply, or holds a number with too many digits.")) from error
    if not isinstance(tree, dict):
        raise InputError(_("A scenario is a set of keys and values in curly brackets."))
    return tree


def repeated(names: list[str]) -> str | None:
    return next((shorten(name) for name, count in Counter(names).items() if count > 1), None)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    tree = dict(pairs)
    if len(tree) < len(pairs):
        raise InputError(_("The key “{key}” is given twice.").format(key=repeated([key for key, _value in pairs])))
    return tree


def _float_or_text(text: str) -> float | str:
    """1e-400 stays text, to be refused with its place rather than become an impossibility."""
    value = float(text)
    return value if value or not text.lower().partition("e")[0].strip("-0.") else text


def _syntax_problem(error: json.JSONDecodeError) -> str:
    if not re.match(r"\s*([{｛#`]|//|/\*)", error.doc):
        return _(
            "This is not a scenario, which is JSON in curly brackets. "
            "For a data file, use “hmmgui fit”, or --data after a scenario."
        )
    before = error.doc[max(0, error.pos - 1000) : error.pos].rstrip()[-1:] or " "
    around = before + error.doc[error.pos : error.pos + 1000]
    if error.msg.startswith(("Unterminated string", "Invalid control")):
        reason = _("a text has no closing quote on its line, or holds a tab")
    else:
        reason = next((_(slip) for pattern, slip in _SLIPS.items() if re.match(pattern, around)), error.msg)
    text = _("This is not valid JSON at line {line}, column {column}: {reason}.")
    return text.format(line=error.lineno, column=error.colno, reason=reason)
