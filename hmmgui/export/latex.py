"""An article as LaTeX, with its formulas in math mode."""

import re
from collections.abc import Iterator
from itertools import groupby

from hmmgui.export.article import Article, Block, Heading
from hmmgui.export.tables import tabulars, with_preamble_note
from hmmgui.export.tex import MATH, font_preamble, needs_xelatex, tex_text
from hmmgui.export.tikz import SCALABLE_FONTS, tikz_picture
from hmmgui.figures.drawing import Drawing
from hmmgui.i18n import _
from hmmgui.steps.formula.tree import Formula, Span, spans, with_exponents
from hmmgui.steps.step import Line, Step
from hmmgui.table import Table

_OPERATORS = {name: "\\" + name for name in ("max", "min", "ln", "log", "exp")} | {"argmax": r"\arg\max"}
_MARKS = MATH | {"|": r"\mid", "*": "^{*}", "′": "^{\\prime}", "…": r"\ldots", "%": r"\%", ":": "{:}"}
_SPACED = set("=+−×·|→←,")
_AS_THEY_ARE = re.compile(r"[0-9.]+|[A-Za-z+=/()\[\],!<>]")
_WORD = r"[^\W\d_α-ωΑ-Ω]"
_PIECE = re.compile(rf" {{2,}}|{_WORD}{{2,}}(?: {_WORD}{{2,}})*|[0-9.]+|.[\u0300-\u036f]*", re.DOTALL)
# Shrinks what is wider than the page.
_FIT = r"\newcommand\fit[1]{\sbox0{#1}\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi}"


def latex_document(article: Article) -> str:
    body = "\n\n".join([rf"{{\Large\bfseries {tex_text(article.title)}\par}}", *_parts(article, whole=True)])
    return "\n".join(
        [
            *(["% !TEX program = xelatex"] if needs_xelatex(body) else []),
            r"\documentclass[a4paper]{article}",
            r"\usepackage[margin=2cm]{geometry}",
            r"\usepackage{amsmath,tikz}",
            *([] if needs_xelatex(body) else [SCALABLE_FONTS]),
            *font_preamble(body),
            _FIT,
            r"\setlength\parindent{0pt}\setlength\parskip{6pt}",
            r"\begin{document}",
            body,
            "\\end{document}\n",
        ]
    )


def latex_fragment(article: Article) -> str:
    """To paste into a document. It has no pictures, so it needs no package."""
    return with_preamble_note("\n\n".join(_parts(article, whole=False)) + "\n")


def formula_tex(formula: Formula) -> str:
    """For math mode."""
    tex = ""
    for script, run in groupby(spans(formula), lambda span: span.script):
        content = "".join(_span_tex(span) for span in run)
        if script:
            # TeX refuses a second script on one letter.
            tex += "{}" * tex.endswith("}") + f"{'_' if script == 'sub' else '^'}{{{content}}}"
        else:
            tex += content
    tex = re.sub(r"\\Sigma (?=_)", r"\\sum ", tex)
    tex = re.sub(r"(?<=\})\^\{(\*|\\prime)\}", r"{}^{\1}", tex)
    return re.sub(r"(?<!\\) +(?=[ _^])", "", tex)


def _span_tex(span: Span) -> str:
    if span.state is not None and not span.tip:  # A state's name.
        return _words(span.text)
    return "".join(f"^{{{_math(text)}}}" if script else _math(text) for text, script in with_exponents(span.text))


def _math(text: str) -> str:
    tex, pieces = "", ["", *_PIECE.findall(text), ""]
    for before, piece, after in zip(pieces, pieces[1:], pieces[2:], strict=False):
        if piece.isspace():
            wide = r"\allowbreak\quad " if len(piece) > 2 else r"\allowbreak\ "
            tex += wide if len(piece) > 1 or _needs_space(before, after) else " "
        elif mark := _OPERATORS.get(piece) or _MARKS.get(piece):
            tex += mark + " " * mark[-1].isalpha()
        elif _AS_THEY_ARE.fullmatch(piece):
            tex += piece
        else:
            tex += _words(piece)
    return tex


def _needs_space(before: str, after: str) -> bool:
    """Math mode spaces its own operators, but not words."""
    if before in _OPERATORS or _SPACED & {before, after}:
        return False
    return before == ":" or (before.isalnum() and after.isalnum()) or bool(re.search(_WORD * 2, f"{before} {after}"))


def _words(text: str) -> str:
    return rf"\textrm{{{tex_text(text)}}}"


def _parts(article: Article, *, whole: bool) -> Iterator[str]:
    return filter(None, (_block(block, article, whole) for block in article.blocks))


def _block(block: Block, article: Article, whole: bool) -> str:
    def fitted(tex: str) -> str:
        return rf"\fit{{{tex}}}" if whole else rf"\noindent {tex}"

    match block:
        case Heading():
            return rf"\subsection*{{{tex_text(block.text)}}}"
        case str():
            return tex_text(block)
        case Step():
            title = [rf"\noindent\textbf{{{tex_text(block.title)}}}\par\nopagebreak"] if block.title else []
            lines = [r"{\raggedright", *map(_line, block.lines), r"}\smallskip", ""] if block.lines else []
            return "\n".join([*title, *lines, tex_text(block.prose)]).strip()
        case Table():
            title = [rf"\noindent\textbf{{{tex_text(block.title)}}}\par\nopagebreak"] if block.title else []
            corner, note = article.corner(block)
            pages = (fitted(each) + r"\par" for each in tabulars(corner, article.digits))
            return "\n".join([*title, *pages, tex_text(note)]).strip()
        case Drawing():
            return fitted(tikz_picture(block) + "%\n") if whole else ""
        case _:
            return tex_text(_("A chart is left out here. Export it as a picture.")) if whole else ""


def _line(line: Line) -> str:
    """Inline math, which TeX breaks at an operator where a display would run off the page."""
    sides = (formula_tex(side) for side in (line.left, line.right) if side)
    return rf"\hangindent=3em ${' '.join(sides) or '{}'}$\par"
