"""A matrix as other programs print it, cut into rows of cells. Which cells are headings is decided elsewhere."""

import csv
import io
import re

from hmmgui.errors import InputError
from hmmgui.i18n import _
from hmmgui.text.numerals import parse_number

Rows = list[list[str]]

_PLAIN = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]{0,30})?(?:[eE][-+]?[0-9]{1,2})?")
_PUNCTUATION = str.maketrans("，；［］（）\u00a0\u3000\ufeff", ",;[]()   ")
_CONSOLE_LABEL = re.compile(r"^(?:In |Out)\[\d+\]:|\[(?:,\d+|\d+,)\]|^ *\[\d+\](?= +\d)", re.MULTILINE)
_OPENS = re.compile(r"^[^\t\n\[({]{0,80}[\[({][\s\[({'\"]*+(?:array\(\[)?[-+−.\d]", re.MULTILINE)
_INNERMOST = re.compile(r"[\[({]([^\[\](){}]*+)[\])}]")
_LATEX_ROW = re.compile(r"[\d}$%] *+& *+[\d.$\\]|\\[dt]?frac")
_COMMENT = re.compile(r"#[^\n]*+|(?<!\d)% *+[^\W\d][^\n]*+")
_FACTOR = re.compile(r"^ *(1\.0e[-+]\d+) \*\s*$", re.MULTILINE)
_LATEX_RULES = [
    (r"\\[dtcs]?(?:nice)?frac\s*(?:\{([^{}]*+)\}|(\d))\s*(?:\{([^{}]*+)\}|(\d))", r"\1\2/\3\4"),
    (r"\\(?:times|cdot)\s*10\s*\^\s*\{?\s*([-+]?\d+)\s*\}?", r"§e\1"),
    (r"(?<=\d)\s*+§", ""),
    (r"\\(?:hline|toprule|midrule|bottomrule|(?:cline|cmidrule)\{[^{}]*+\}|q?quad|[,;:! ])", " "),
    (r"\\(?:text\w*|math\w*|emph|num|bm)(?=\{)", ""),
    (r"(?<!\\)[${}]", ""),
    (r"\\([%&_#${}])", r"\1"),
]


def number_in(cell: str) -> float | None:
    if _PLAIN.fullmatch(cell):
        return float(cell) + 0.0
    try:
        return parse_number(cell)
    except InputError:
        return None


def split_matrix(text: str) -> Rows:
    """From a spreadsheet, CSV, Markdown, NumPy, MATLAB, R or LaTeX. Empty rows are dropped."""
    text = _CONSOLE_LABEL.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    plain = text.translate(_PUNCTUATION)
    if "\\begin" in text or ("\\\\" in text and "&" in text) or ("\t" not in text and _LATEX_ROW.search(text)):
        rows = _latex(text)
    elif (opening := _OPENS.search(plain)) and _is_bracketed(plain[opening.start() :]):
        rows = _bracketed(plain[opening.start() :])
    else:
        rows = _delimited(text if "\t" in text else plain)
    rows = [cells for row in rows if any(cells := [cell.strip() for cell in row])]
    if any(cell in ("...", "…", "\\dots", "\\cdots", "\\ldots", "\\vdots") for row in rows for cell in row):
        raise InputError(_("The matrix is printed with “…” in place of some numbers. Copy it in full."))
    return rows


def _is_bracketed(text: str) -> bool:
    """As against a table that has a bracket in its title or in a name."""
    outside = _INNERMOST.sub("", _COMMENT.sub(" ", text))
    unclosed = sum(map(text.count, "[({")) > sum(map(text.count, "])}"))
    return unclosed or not re.search(r"(?<![\w.])\.?\d", outside)


def _bracketed(text: str) -> Rows:
    text = re.sub(r"(?<!,)(?<!, )(?<=[\d ])\.\.\. *\n(?= *[-\d.])", " ", _COMMENT.sub(" ", text))
    text = re.sub(r"(?:np\.float\d+|Fraction)\(([^()]*+)\)", lambda call: re.sub(r", *", "/", call[1]), text)
    if re.search(r"[\])}],?\s*+\.\.\.", text):
        return [["..."]]
    if sum(map(text.count, "[({")) != sum(map(text.count, "])}")):
        raise InputError(_("The matrix's brackets do not pair up. Part of it may be missing."))
    if re.search(r"[\])}]\s*+(?:['’]|\.T\b|\.?[*/])|[*/]\s*+(?:np\.array\()?\[", text):
        raise InputError(_("The matrix is part of a calculation. Copy its result."))
    groups = [group[1] for group in _INNERMOST.finditer(text)]
    if len(groups) == 1:
        rows = [_split_line(line) for line in re.split(r"[;\n]", groups[0])]
        rows = list(filter(None, rows))
        # NumPy wraps a long vector over lines.
        wrapped = ";" not in groups[0] and len(rows) > 1 and len(rows[-1]) < len(rows[0]) and len(rows[0]) > 5
        return [[cell for row in rows for cell in row]] if wrapped else rows
    return [_split_line(group) for group in groups]


def _split_line(line: str) -> list[str]:
    line = re.sub(r"(?<=\d) *+/ *+(?=\d)", "/", re.sub(r"(?<=\d) ++%", "%", line))
    cells = line.replace("'", " ").replace('"', " ").split()
    decimal_commas = "." not in line and all(re.fullmatch(r"[^,]+(?:,\d+%?)?", cell) for cell in cells)
    if decimal_commas and (len(cells) > 1 or re.fullmatch(r"\s*+0,\d\d+|\s*+0,[2-9]", line)):
        return cells
    return " ".join(cells).replace(",", " ").split()


def _latex(text: str) -> Rows:
    bodies = re.findall(r"\\begin\{(\w+\*?)\}((?:(?!\\begin).)*?)\\end\{\1\}", text, re.DOTALL)
    if len(bodies) > 1:
        raise InputError(_("There are several matrices here. Paste one at a time."))
    if bodies:
        kind, text = bodies[0]
        if kind.startswith(("array", "tabular")):
            text = re.sub(r"^\s*+(?:\[\w\])?\{(?:[^{}]|\{[^{}]*+\})*+\}", "", text)
    rows = [re.split(r"(?<!\\)&", line) for line in re.split(r"\\\\(?:\[[^\]]{0,20}\])?|\\cr\b", _uncommented(text))]
    return [[_latex_cell(cell) for cell in row] for row in rows]


def _uncommented(text: str) -> str:
    return re.sub(r"(?<![\\\d])%[^\n]*+", "", text)


def _latex_cell(cell: str) -> str:
    for pattern, replacement in _LATEX_RULES if cell.strip() and not _PLAIN.fullmatch(cell.strip()) else ():
        cell = re.sub(pattern, replacement, cell)
    return cell


def _delimited(text: str) -> Rows:
    if _FACTOR.search(text) or re.search(r"^ *Columns? \d+", text, re.MULTILINE):
        raise InputError(_("MATLAB printed this in parts, or with a common factor. Copy the output of mat2str."))
    lines = [line for line in text.split("\n") if line.strip()]
    if "\t" in text:
        rows = _csv(text, "\t")
        # Tabs that only indent or align are no grid.
        if not any(re.search(r"\d[ ,;]+[\d.]+[.]\d|\d\.\d+[ ,;]+[\d.]", cell) for row in rows for cell in row):
            return rows
    if "|" in text:
        ruled = (line.strip() for line in lines if not re.fullmatch(r"[-+|:=\s]*", line))
        return [line.removeprefix("|").removesuffix("|").split("|") for line in ruled]
    if len(lines) == 1 and re.search(r"\d(?: +|, *)[\d.]+ *;", text) and not re.fullmatch(r"[\d,;\s]*", "".join(lines)):
        return [_split_line(line) for line in text.split(";")]
    if any(";" in line.rstrip("; ") for line in lines):
        if len(lines) == 1 and re.search(r"\d +\d", text):
            return [_split_line(line) for line in text.split(";")]
        return _csv(text, ";")
    lines = [line.rstrip("; ") for line in lines]
    if all(re.fullmatch(r"\s*+(?:[01],\d+|[01])\s*+", line) for line in lines) and re.search(r"0,(?:\d\d|[2-9])", text):
        return [[line] for line in lines]
    if any("," in line and not any("," in cell for cell in _split_line(line)) for line in lines[-2:]):
        return _csv("\n".join(lines), ",")
    return [_spaced(line) for line in lines]


def _spaced(line: str) -> list[str]:
    """Words before the numbers are one name. A line of words is cut at its wide gaps, if it has any."""
    cells = _split_line(line)
    words = next((index for index, cell in enumerate(cells) if number_in(cell) is not None), None)
    if words is None:
        return re.split(r" {2,}", line.strip()) if "  " in line.strip() else line.split()
    return [" ".join(cells[:words]), *cells[words:]] if words else cells


def _csv(text: str, delimiter: str) -> Rows:
    try:
        return list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(_("The pasted text is not a table: {reason}.").format(reason=error)) from error
