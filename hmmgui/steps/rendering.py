"""A step as plain text, and as HTML that both Qt's rich text and a browser show alike."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from itertools import groupby
from typing import NamedTuple, Protocol

from hmmgui.steps.formula.tree import Binding, Formula, Span, mapped, spans, with_exponents
from hmmgui.steps.step import Line, Step
from hmmgui.table import text_width

_SCRIPTS = {
    "sub": dict(zip("0123456789+−-=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)),
    "sup": dict(zip("0123456789+−-=()inT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁱⁿᵀ", strict=True)),
}
_LONGEST_PRODUCT, _LONGEST_NOTE = 38, 45  # Characters. A longer product may wrap; a longer note has its own line.
# A line breaks before an operator, and never just inside a bracket.
_UNBROKEN_SPACE = re.compile(r"(?<=[(\[+−=:]) (?! )| (?=[)\]])")
_POWER_OF_TEN = re.compile(" × (?=10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])")
# Chinese may break between any two characters. A run short enough to be a name or a word is kept whole.
_CHINESE_NAME = re.compile(r"(?<!\w)(?=\w*[\u3400-\u9fff])\w{2,10}(?!\w)")
JOINER = "\u2060"  # For Qt, which lacks `word-break`. It must not reach text that can be copied.
_SERIF = "Cambria, 'STIX Two Text', 'DejaVu Serif', 'Noto Serif', 'Noto Sans CJK SC', serif"


class Colours(Protocol):
    """A figures.palette.Palette is one."""

    @property
    def ink(self) -> str: ...
    @property
    def muted(self) -> str: ...
    @property
    def accent(self) -> str: ...
    def state(self, index: int) -> str: ...


def formula_text(formula: Formula) -> str:
    """With Unicode's subscripts where it has them all, else as x_{ab}."""
    pieces = []
    for script, run in groupby(spans(formula), lambda span: span.script):
        text = "".join(span.text for span in run)
        if script and set(text) <= _SCRIPTS[script].keys():
            text = "".join(_SCRIPTS[script][character] for character in text)
        elif script:
            text = ("_" if script == "sub" else "^") + (text if len(text) == 1 else f"{{{text}}}")
        pieces.append(text)
    return "".join(pieces)


def step_text(step: Step) -> str:
    """The formula and the sentence, without the title."""
    rows, indent = [], ""
    for line in step.lines:
        left = indent if line.left is None else formula_text(line.left)
        indent = " " * text_width(left)
        rows.append(f"{left} {formula_text(line.right)}".rstrip())
    return "\n".join([*rows, step.prose]).strip("\n")


def formula_html(formula: Formula, colours: Colours, links: list[Span] | None = None) -> str:
    """Given `links`, each number becomes a link to `#n`, and its span is appended there as item n."""
    if isinstance(formula, Span):
        return _span_html(formula, colours, links)
    wraps = formula.binding is Binding.PRODUCT and _length(formula) > _LONGEST_PRODUCT
    signs = [place for place, part in enumerate(formula.parts) if wraps and part == Span(" × ")]
    breaks = set(signs[:-1])  # The last factor is never left alone on a line.
    return "".join(
        " ×&nbsp;" if place in breaks else formula_html(part, colours, links)
        for place, part in enumerate(formula.parts)
    )


def _length(formula: Formula) -> int:
    return sum(len(span.text) for span in spans(formula))


def step_html(
    step: Step, colours: Colours, size: float = 14, links: list[Span] | None = None, *, compact: bool = False
) -> str:
    """Title, formula and sentence as a fragment with inline styles; `size` is that of the sentence, in pixels.

    `compact` is for little room: the lines are closer, and indented where they would be aligned at the equals sign.
    """
    gap = round(size * (0.25 if compact else 0.45))
    title = f'<p style="margin:0; font-size:{round(size * 1.1)}px; font-weight:bold; color:{colours.ink}">'
    prose = f'<p style="margin:{gap}px 0 0 0; font-size:{round(size)}px; color:{colours.muted}">'
    return "".join(
        [
            f"{title}{_sentence_html(step.title)}</p>" if step.title else "",
            (_indented_html if compact else _aligned_html)(_rows(step.lines), colours, size, links),
            *(f"{prose}{_sentence_html(paragraph)}</p>" for paragraph in step.prose.splitlines()),
        ]
    )


def _sentence_html(text: str) -> str:
    """“t = 3” stays on one line."""
    return raised_exponents(re.sub(r"(?<=\b\w) = (?=\d)", "&nbsp;=&nbsp;", escape(text)))


class _Row(NamedTuple):
    left: Formula | None
    right: Formula
    aligned: bool = True
    restates: bool = False
    is_note: bool = False


def _rows(lines: Sequence[Line]) -> list[_Row]:
    rows: list[_Row] = []
    notes: list[_Row] = []  # They wait for their equation's end, or its next line would seem to continue them.
    for line in lines:
        note = line.note
        if line.left is not None and not line.restates:
            rows, notes = rows + notes, []
        if note and _length(note) <= _LONGEST_NOTE:
            note = mapped(note, lambda span: replace(span, text=span.text.replace(" ", "\xa0")))
        elif note and line.sides:
            notes, note = [*notes, _Row(None, note, is_note=True)], None
        rows.append(_Row(line.left, replace(line, note=note).right, bool(line.sides), line.restates))
    return rows + notes


def _indented_html(rows: list[_Row], colours: Colours, size: float, links: list[Span] | None) -> str:
    font = f"font-family:{_SERIF}; font-size:{round(size * 1.16)}px; color:{colours.ink}; word-break:keep-all"
    line = f"margin:0 0 0 {round(2 * size)}px; line-height:{round(size * 1.7)}px; -qt-line-height-type:fixed"
    paragraphs = []
    for row in rows:
        left = "" if row.left is None or row.restates else formula_html(row.left, colours, links) + " " * row.aligned
        hanging = f"text-indent:{-round(2 * size) if left or row.is_note else 0}px"
        paragraphs.append(f'<p style="{font}; {line}; {hanging}">{left}{formula_html(row.right, colours, links)}</p>')
    return "".join(paragraphs)


def _aligned_html(rows: list[_Row], colours: Colours, size: float, links: list[Span] | None) -> str:
    def cell(content: str, attributes: str = "", style: str = "") -> str:
        # A fixed height keeps one baseline in Qt, though Chinese on one side is set in a taller font.
        line = f"margin:0; line-height:{round(size * 2.1)}px; -qt-line-height-type:fixed"
        box = f"padding:0; border:none; vertical-align:top; {style}"
        return f'<td {attributes} style="{box}"><p style="{line}">{content}</p></td>'

    def cells(row: _Row) -> str:
        left = "" if row.left is None else formula_html(row.left, colours, links)
        right = formula_html(row.right, colours, links)
        if not row.aligned:
            return cell(left + right, 'colspan="2" align="left"')
        return cell(f"{left}&nbsp;", 'align="right"', "white-space:nowrap") + cell(right, 'align="left"')

    font = f"font-family:{_SERIF}; font-size:{round(size * 1.25)}px; color:{colours.ink}; word-break:keep-all"
    body = "".join(f"<tr>{cells(row)}</tr>" for row in rows)
    return f'<table cellspacing="0" style="{font}">{body}</table>' if rows else ""


def raised_exponents(html: str) -> str:
    """A number such as 3.1 × 10⁻⁴⁵⁶ is also kept on one line."""
    whole = _POWER_OF_TEN.sub("&nbsp;×&nbsp;", html)
    return "".join(f"<sup>{piece}</sup>" if script else piece for piece, script in with_exponents(whole))


def _span_html(span: Span, colours: Colours, links: list[Span] | None) -> str:
    # Neither a product nor a number may break across lines, and a wide gap must not collapse.
    whole = span.tip or span.script or span.text == " × " or " | " in span.text
    text = escape(_CHINESE_NAME.sub(lambda name: JOINER.join(name[0]), span.text))
    text = text.replace(" ", "&nbsp;") if whole else _UNBROKEN_SPACE.sub("&nbsp;", text).replace("  ", "&nbsp; ")
    text = f"<{span.script}>{text}</{span.script}>" if span.script else raised_exponents(text)
    colour = colours.accent if span.accent else colours.ink if span.state is None else colours.state(span.state)
    style = f"color:{colour}; font-weight:{'bold' if span.bold else 'normal'}"
    if links is not None and (span.tip or span.source):
        links.append(span)
        return f'<a href="#{len(links) - 1}" style="{style}; text-decoration:none">{text}</a>'
    if span.tip:
        return f'<span style="{style}" title="{escape(span.tip)}">{text}</span>'
    return f'<span style="{style}">{text}</span>' if span.bold or colour != colours.ink else text
