"""Any text as TeX that prints that text, and the preamble that it needs.

Our own notation and plain Greek letters become math commands, which work in any document. Other scripts stay as they
are, and need XeLaTeX and a font.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby

_SPECIAL = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", '"': r'\texttt{"}', "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}", "␣": r"\textvisiblespace{}",
    # Braced, so that they form no ligature and are no option of a \\ before them.
    "-": "{-}", "[": "{[}", "]": "{]}", "*": "{*}", ",": "{,}",
}  # fmt: skip
_SYMBOLS = {
    "×": r"\times", "−": "-", "·": r"\cdot", "∞": r"\infty", "→": r"\rightarrow", "←": r"\leftarrow", "ℓ": r"\ell",
    "≈": r"\approx", "≤": r"\le", "≥": r"\ge", "′": "'", "⋯": r"\cdots", "∣": r"\mid", "✓": r"\surd", "⋮": r"\vdots",
    "▲": r"\triangle", "▼": r"\bigtriangledown", "●": r"\bullet", "↑": r"\uparrow", "↓": r"\downarrow",
    "∏": r"\prod", "∑": r"\sum", "⇒": r"\Rightarrow", "⟨": r"\langle", "⟩": r"\rangle", "≠": r"\ne", "∝": r"\propto",
    "√": r"\surd", "∈": r"\in", "∅": r"\emptyset", "↔": r"\leftrightarrow", "♯": r"\sharp", "♭": r"\flat",
}  # fmt: skip
_GREEK = (
    {
        letter: "\\" + (str.title if letter.isupper() else str.lower)(unicodedata.name(letter).split()[-1])
        for letter in "αβγδεζηθικμνξπρστυφχψωΓΔΘΞΠΣΥΦΨΩ"
    }
    | {"λ": r"\lambda", "Λ": r"\Lambda", "ο": "o", "ς": r"\varsigma"}
    | {letter: rf"\mathrm{{{latin}}}" for letter, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)}
)
MATH = _SYMBOLS | _GREEK  # For math mode.
_GREEK_WORD = re.compile("([\u0370-\u03ff\u1f00-\u1fff]+)")
_MARK_ON_LETTER = re.compile("(.[\u0302\u0303\u0304])")
_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar"}
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f]")

# What pdfLaTeX prints with no package, and with the T1 encoding.
_T1_ONLY = set("«»ÐÞðþĄąĐđĘęĮįŊŋŲų‹›„‚")
_LATIN = {*map(chr, range(0x180)), *"ȘșȚț–—‘’“”…€‰†‡•"} - set("ĦħĸĿŀŉŦŧſ") - _T1_ONLY

_FONT = r"\set{}font{{DejaVuSans}}[Extension=.ttf, BoldFont=*-Bold, Scale=0.9]"
# TeX's own Chinese fonts have only the characters of GB 2312. These come with macOS, Windows and Linux.
_FULL_CJK_FONTS = ("Songti SC", "Microsoft YaHei", "Noto Sans CJK SC")


@lru_cache(4096)
def tex_text(text: str) -> str:
    words = _GREEK_WORD.split(unicodedata.normalize("NFC", _VARIATION_SELECTOR.sub("", text)))
    # A Greek word with an accent stays whole, in one font.
    accented = {word for word in words[1::2] if not set(word) <= _GREEK.keys()}
    pieces, rest = [], ""
    for word in words:
        if word in accented:
            pieces += [_with_math_accents(rest), _if_in_font(word)]
            rest = ""
        else:
            rest += word
    return "".join([*pieces, _with_math_accents(rest)])


def needs_xelatex(tex: str) -> bool:
    return not set(tex) <= _LATIN | _T1_ONLY


def font_preamble(tex: str) -> list[str]:
    """The lines that a document needs in order to print `tex`. Most need none."""
    characters = set(tex)
    if not needs_xelatex(tex):
        return [r"\usepackage[T1]{fontenc}"] if characters & _T1_ONLY else []
    cjk = set(filter(_is_cjk, characters))
    lines = [r"\usepackage{xeCJK}" if cjk else r"\usepackage{fontspec}"]
    if characters - cjk - _LATIN:
        lines += [_FONT.format("main"), _FONT.format("sans")]
    if not all(character.encode("gb2312", "ignore") for character in cjk):
        lines += [
            rf"\IfFontExistsTF{{{font}}}{{\setCJKmainfont{{{font}}}\setCJKsansfont{{{font}}}}}{{}}"
            for font in _FULL_CJK_FONTS
        ]
    return lines


def _with_math_accents(text: str) -> str:
    pieces = _MARK_ON_LETTER.split(text)
    for index, piece in enumerate(pieces):
        if index % 2:
            letter = _GREEK.get(piece[0]) or rf"\mbox{{{tex_text(piece[0])}}}"
            pieces[index] = f"{{${_ACCENTS[piece[1]]}{{{letter}}}$}}"
        else:
            pieces[index] = "".join(_run(kind, "".join(run)) for kind, run in groupby(piece, _kind))
    return "".join(pieces)


def _kind(character: str) -> str:
    for script in ("super", "sub"):
        if unicodedata.decomposition(character).startswith(f"<{script}>"):
            return script
    if any(character in known for known in (_SPECIAL, _SYMBOLS, _GREEK, _LATIN, _T1_ONLY)):
        return "known"
    if _is_cjk(character) or "\u0400" <= character <= "\u045f" or not character.isprintable():
        return "known"
    return "letter" if unicodedata.category(character)[0] in "LM" else "symbol"


def _run(kind: str, text: str) -> str:
    match kind:
        case "super" | "sub":
            return rf"\text{kind}script{{{tex_text(unicodedata.normalize('NFKC', text))}}}"
        case "letter":
            return _if_in_font(text)
        case _:
            return "".join(map(_if_in_font if kind == "symbol" else _character, text))


def _character(character: str) -> str:
    if math := _SYMBOLS.get(character) or _GREEK.get(character):
        return f"{{${math}$}}"
    return _SPECIAL.get(character, character if character.isprintable() else " ")


def _if_in_font(text: str) -> str:
    """TeX leaves a gap for what its font lacks, such as most emoji. The code points at least tell names apart."""
    codes = " ".join(f"U+{ord(character):04X}" for character in text)
    return rf'{{\iffontchar\font"{ord(max(text)):X} {text}\else[{codes}]\fi}}'


def _is_cjk(character: str) -> bool:
    emoji = "\U0001f000" <= character < "\U00020000"
    return character >= "\u2e80" and not emoji and unicodedata.east_asian_width(character) in "WFH"
