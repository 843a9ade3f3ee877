"""A stop's words as HTML that both Qt's rich text and a browser show. Only tags that are written here reach either."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape, unescape
from typing import TYPE_CHECKING

from hmmgui.figures.drawing import SERIF
from hmmgui.scenario import Stop

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_RELATIONS, _OPERATORS = set("=<>≤≥≠≈≡∼∝∈∉⊂⊆→←↔⇒⇔∣"), set("+−×·⋅±÷∗")
_ACCENTS = {"^": "\u0302", "¯": "\u0304", "―": "\u0305", "~": "\u0303", "˙": "\u0307", "→": "\u20d7"}
_SCRIPTS = {
    "msub": ["sub"],
    "munder": ["sub"],
    "msup": ["sup"],
    "mover": ["sup"],
    "msubsup": ["sub", "sup"],
    "munderover": ["sub", "sup"],
}
_SERIF = ", ".join(f"'{name}'" for name in SERIF) + ", serif"
_THIN = "\u202f"


def stop_html(stop: Stop) -> str:
    return prose_html(stop.text, markdown=stop.settings.get("markdown") is True)


def title_html(stop: Stop) -> str:
    return line_html(stop.title, markdown=stop.settings.get("markdown") is True)


def line_html(text: str, *, markdown: bool) -> str:
    return str(_parser().renderInline(text)) if markdown else escape(text)


def without_tags(html: str) -> str:
    return unescape(re.sub("<[^>]*>", "", html))


@lru_cache(16)
def prose_html(text: str, *, markdown: bool) -> str:
    """Markdown here has emphasis, code, lists and $…$, and no links, pictures or HTML."""
    if not markdown:
        return f'<p style="margin:0; white-space:pre-wrap">{escape(text)}</p>'
    return str(_parser().render(text)).replace("<p>", '<p style="margin:0">').strip()


def has_markup(text: str, title: str = "") -> bool:
    """Whether either reads differently as Markdown."""
    shown = re.sub(r"</?p>|<br />", " ", _parser().render(text))
    return unescape(shown).split() != text.split() or unescape(line_html(title, markdown=True)) != title


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    def formula(_renderer: object, tokens: Sequence["Token"], index: int, *_rest: object) -> str:
        token = tokens[index]
        html = _formula_html(token.content.strip()) or escape(token.markup + token.content + token.markup)
        return f'<p align="center" style="margin:0">{html}</p>' if token.block else html

    parser = MarkdownIt("zero", {"breaks": True, "xhtmlOut": True})
    parser.enable(["emphasis", "backticks", "escape", "list", "newline"])
    # As in Pandoc, so that “$5 and $6” is money.
    parser.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
    for name in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(name, formula)
    return parser


def _formula_html(tex: str) -> str:
    """Empty if it cannot be read."""
    from latex2mathml.converter import convert_to_element

    if re.search(r"\\(def|(re)?new(command|environment))\b", tex):  # A few macros can expand without bound.
        return ""
    try:
        return f'<span style="font-family:{_SERIF}">{_html(convert_to_element(tex))}</span>'
    except Exception:  # The library's errors have no common base.
        return ""


def _html(node: "Element", *, tight: bool = False) -> str:
    """MathML on one line, since Qt has none. Scripts are `tight`: their operators get no space."""
    text = _text(node)
    if scripts := _SCRIPTS.get(node.tag):
        base, *others = node
        if node.tag == "mover" and (accent := _ACCENTS.get(unescape(others[0].text or ""))):
            return re.sub(r"(</\w+>)*$", lambda end: accent + end[0], _html(base, tight=tight), count=1)
        raised = (f"<{tag}>{_html(part, tight=True)}</{tag}>" for tag, part in zip(scripts, others, strict=True))
        return _html(base, tight=tight) + "".join(raised)
    match node.tag:
        case "mi" if len(text) == 1 and text.isalpha() and text < "\u0400" and node.get("mathvariant") != "normal":
            return f"<i>{text}</i>"
        case "mi" | "mn" | "mo" | "mtext":
            return escape(text)
        case "mspace":
            return "" if node.get("width", "").startswith(("-", "negative")) else " "
        case "mfrac" if node.get("linethickness") == "0":
            return "; ".join(map(_html, node))
        case "mfrac":
            return "/".join(_grouped(part, tight) for part in node)
        case "msqrt":
            return "√" + _grouped(node, tight)
        case "mroot":
            return f"<sup>{_html(node[1], tight=True)}</sup>√{_grouped(node[0], tight)}"
        case "mtable":
            return "; ".join(" &nbsp;".join(map(_html, line)) for line in node)
    return _row(list(node), tight)


def _row(parts: "list[Element]", tight: bool) -> str:
    html, signs = "", [_sign(part) for part in parts]
    for place, (part, sign) in enumerate(zip(parts, signs, strict=True)):
        piece = _html(part, tight=tight)
        before, after = signs[place - 1] if place else "(", signs[place + 1] if place + 1 < len(parts) else ")"
        begins = before in {*"([{,", *_RELATIONS, *_OPERATORS}
        if part.tag == "mfrac" and not part.attrib and not (begins and after in {*")]},.+−", *_RELATIONS}):
            piece = f"({piece})"  # Or 1/2 x would read as 1/(2x).
        elif not tight and (sign in _RELATIONS or (sign in _OPERATORS and not begins)):
            piece = f"&nbsp;{piece} "
        elif not tight and sign in (",", ";"):
            piece += " "
        elif not tight and (sign in ("∑", "∏") or (len(sign) > 1 and sign.isalpha())):
            piece = _THIN * (not begins) + piece + _THIN * (after != "(")
        html += piece
    return html


def _sign(node: "Element") -> str:
    """The text of a symbol, without its scripts."""
    return _sign(node[0]) if node.tag in _SCRIPTS else _text(node)


def _text(node: "Element") -> str:
    return "arg" if node.text == r"\arg" else unescape(node.text or "")  # The library lacks this operator.


def _grouped(node: "Element", tight: bool) -> str:
    while node.tag in ("mrow", "msqrt") and len(node) == 1:
        node = node[0]
    if node.tag in ("mrow", "msqrt"):
        signs = [_sign(part) for part in node]
        call = signs[1:2] == ["("] and ")" in signs and signs.index(")") == len(signs) - 1
        return _row(list(node), tight) if call else f"({_row(list(node), tight)})"
    return f"({_html(node, tight=tight)})" if node.tag == "mfrac" else _html(node, tight=tight)
