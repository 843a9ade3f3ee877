"""Any text as TeX that prints that text."""

import re
import unicodedata

_SPECIAL = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", '"': r'\texttt{"}', "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    # Braced, so that they form no ligature and are no option of a \\ before them.
    "-": "{-}", "[": "{[}", "]": "{]}", "*": "{*}", ",": "{,}",
}  # fmt: skip
_MATH = {
    "×": r"\times", "−": "-", "·": r"\cdot", "∞": r"\infty", "→": r"\rightarrow", "←": r"\leftarrow", "Σ": r"\Sigma",
    "≈": r"\approx", "≤": r"\le", "≥": r"\ge", "′": "'", "⋯": r"\cdots", "∣": r"\mid", "✓": r"\surd", "⋮": r"\vdots",
    "▲": r"\triangle", "▼": r"\bigtriangledown", "●": r"\bullet", "↑": r"\uparrow", "↓": r"\downarrow", "ο": "o",
}  # fmt: skip
_SCRIPTS = re.compile("([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)|([₋₊₀₁₂₃₄₅₆₇₈₉]+)|(.)", re.DOTALL)


def tex_text(text: str) -> str:
    return _SCRIPTS.sub(_piece, text)


def has_wide_characters(text: str) -> bool:
    return any(unicodedata.east_asian_width(character) in "WF" for character in set(text))


def _piece(match: re.Match[str]) -> str:
    raised, lowered, character = match.groups()
    if character is None:
        digits = unicodedata.normalize("NFKC", match.group()).replace("−", "-")
        return f"{{${'^' if raised and not lowered else '_'}{{{digits}}}$}}"
    if character in _MATH:
        return f"{{${_MATH[character]}$}}"
    if "α" <= character <= "ω" and character != "ς":
        return "{$\\" + unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda") + "$}"
    return _SPECIAL.get(character, character if character.isprintable() else " ")
