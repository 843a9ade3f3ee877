"""Every kind of TeX export compiles, with no glyph missing."""

import re
import subprocess
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, product

import pytest

from hmmgui import InputError
from hmmgui.cli.export import _Exportables
from hmmgui.cli.stepping import Stepping
from hmmgui.export.article import Article
from hmmgui.export.hand_in import Page, hand_in, hand_in_sections
from hmmgui.export.latex import formula_tex, latex_document, latex_fragment
from hmmgui.export.tables import to_latex
from hmmgui.export.tikz import to_tikz
from hmmgui.figures.drawing import Drawing, Text
from hmmgui.figures.palette import LIGHT
from hmmgui.gui.pages import PAGES
from hmmgui.i18n import LANGUAGES, set_language
from hmmgui.progress import Progress
from hmmgui.scenario.examples import course, example, examples
from hmmgui.steps.formula.books import BOOKS
from hmmgui.steps.formula.notation import NUMBER_MODES, Notation
from hmmgui.steps.formula.tree import Span, symbolic
from hmmgui.steps.trace import Options
from hmmgui.steps.traces import TRACES, build_trace
from hmmgui.table import Table

NOTATIONS = [Notation(numbers, book=book) for numbers, book in product(NUMBER_MODES, BOOKS)]
KINDS = [
    *product(["trellis", "table"], TRACES),
    *product(["graph", "network", "start", "transitions", "emissions", "segments", "states"], ["forward"]),
]
NAMES = {
    "special": ["<script>", "a_b & 50%", "\"x'", "[1]*", "\\end{x}", "$#~^|", "!`--,,", "a;b"],
    "Greek letters": ["Ω", "Δt", "ΑΒ", "ς", "μ̂", "x̄²"],
    "Western": ["été", "Straße", "Ørsted", "20 °C", "½"],
    "Polish": ["śnieżką", "«Þór»"],
    "Greek": ["ήλιος", "Βροχή"],
    "Cyrillic": ["Дождь", "ёж", "ґанок", "Әке"],
    "Chinese": ["外滩", "（晴）"],
    "traditional": ["颱風", "曇り", "맑음"],
    "mixed": ["晴", "Дождь", "ήλιος", "nắng", "☀"],
}


@pytest.fixture
def compiled(require, tmp_path):
    """The text of the PDF. A table goes into an article, as its comment says."""
    require("TeX")

    def compile_(tex):
        program = "xelatex" if "xelatex" in tex.splitlines()[0].lower() else "pdflatex"
        if r"\documentclass" not in tex:
            preamble = "".join(re.findall(r"^% (\\.*\n)", tex, re.MULTILINE))
            tex = f"\\documentclass{{article}}\n{preamble}\\begin{{document}}\n{tex}\\end{{document}}\n"
        (tmp_path / "out.tex").write_text(tex, encoding="utf-8")
        done = subprocess.run([program, "-interaction=batchmode", "out"], cwd=tmp_path, capture_output=True)
        log = (tmp_path / "out.log").read_text(encoding="utf-8", errors="replace")
        assert re.findall("^(?:!|Missing character).*", log, re.MULTILINE) == [] and done.returncode == 0
        return subprocess.check_output(["pdftotext", "-raw", "out.pdf", "-"], cwd=tmp_path, encoding="utf-8")

    return compile_


def exported(scenario, notation, what, algorithm, last_step=None):
    stepping = Stepping(0, notation, Options(), slice(last_step), None)
    return getattr(_Exportables(scenario, algorithm, stepping, ()), what)().make(".tex", Progress()).decode()


def exports(scenario, notations):
    """Of every kind that the scenario has; a trellis both finished and under way."""
    for kind, notation in zip(KINDS, notations, strict=False):
        with suppress(InputError):
            yield exported(scenario, notation, *kind)
            if kind[0] == "trellis":
                yield exported(scenario, notation, *kind, 5)


def batched(files):
    """One document for each preamble, without the shapes and rows that differ from an earlier one only in digits."""
    bodies, seen = defaultdict(list), set()
    for tex in files:
        head, body, tail = re.fullmatch(
            r"(.*?)(\\begin\{(?:tikz|tab).*\\end\{(?:tikz|tab)\w+\}\n)(.*)", tex, re.S
        ).groups()
        lines, fresh = [], False
        for line in body.splitlines():
            if line.startswith((r"\begin", r"\end", r"\definecolor", r"\clip", r"\hline")):
                lines.append(line)
            elif (key := (head, re.sub(r"[-\d.]+", "", line))) not in seen:
                seen.add(key)
                lines.append(line)
                fresh = True
        if fresh:
            bodies[head, tail] += [*lines, ""]
    return [head + "\n".join(lines) + tail for (head, tail), lines in bodies.items()]


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_export_of_every_example_compiles(compiled, language):
    set_language(language)
    notations = cycle(NOTATIONS)
    files = [tex for each in [*examples(), *course()] for tex in exports(each.load(), notations)]
    assert len(files) > 500
    assert all(compiled(tex).strip() for tex in batched(files))


def test_every_export_compiles_in_every_notation(compiled):
    files = [tex for notation in NOTATIONS for tex in exports(example("ice-cream").load(), cycle([notation]))]
    assert len(files) > 600
    assert all(compiled(tex).strip() for tex in batched(files))


@pytest.mark.parametrize("script", NAMES)
def test_names_are_printed(compiled, script):
    names = NAMES[script]
    styles = [{"bold": bold, "serif": serif} for bold in (False, True) for serif in (False, True)]
    shapes = [
        Text(100 + 200 * column, 20 + 30 * row, name, "#000000", **style)
        for (row, name), (column, style) in product(enumerate(names), enumerate(styles))
    ]
    figure = compiled(to_tikz(Drawing(800, 400, "#ffffff", shapes)))
    table = compiled(to_latex(Table.of("", ["name"], [[name] for name in names])))
    if script in ("Greek", "Cyrillic", "Chinese", "traditional", "mixed"):  # pdfLaTeX builds letters from parts.
        assert [name for name in names if figure.count(name) != len(styles) or name not in table] == []
    elif script == "special":
        assert all(text in figure and text in table for text in ("<script>", "& 50%", "[1]*", "\\end{x}", "a;b"))


def test_every_export_compiles_with_names_in_other_scripts(compiled):
    scenario = replace(example("weather-and-mood").load(), states=("晴 50%", "Дождь_1", "ήλιος"), positions={})
    text = "".join(map(compiled, batched(exports(scenario, cycle(NOTATIONS)))))
    assert "Дождь" in text and "ήλιος" in text and "晴" in text


def test_a_character_that_the_font_lacks_is_printed_as_its_code(compiled):
    assert compiled(to_latex(Table.of("", ["☀️"], [["🌧"]]))).split()[:2] == ["☀", "[U+1F327]"]


def test_a_long_table_has_every_row_on_some_page(compiled):
    text = compiled(to_latex(Table("", ["t", *"abcdefg"], 4000, lambda row: [f"row{row}", *[1.5e-30] * 7])))
    assert re.findall(r"row(\d+)", text) == [str(row) for row in range(4000)]


@pytest.mark.parametrize("language", LANGUAGES)
def test_what_only_the_window_exports_compiles(compiled, open_window, qtbot, language):
    window, files = open_window(example("weather-and-mood").load()), []
    window.session.configure(language=language)
    for page, numbers in product(sorted(PAGES.keys() - TRACES.keys()), ["probability", "log2"]):
        window.session.configure(numbers=numbers)
        window.session.page_requested.emit(page)
        qtbot.waitUntil(lambda: not window.session.jobs.busy(), timeout=60_000)
        view = window.stage.view
        view.player.jump(view.player.count)
        figures = [figure(LIGHT) for figure in view.figures().values()]
        files += [to_tikz(figure) for figure in figures if isinstance(figure, Drawing)]
        files += map(to_latex, view.tables())
    assert len(files) > 20 and any("xeCJK" in tex for tex in files) == (language == "zh")
    assert all(compiled(tex).strip() for tex in batched(files))


def working(scenario, notation, algorithm):
    trace = build_trace(algorithm, scenario, 0, notation)
    page = Page(trace.title, trace)
    chosen = [each for each in hand_in_sections(scenario, 0, notation, page) if each.chosen]
    return hand_in(scenario, chosen, "A & B", notation)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_working_of_every_algorithm_compiles_in_every_notation(compiled, language):
    set_language(language)
    articles = [
        working(scenario, notation, algorithm)
        for scenario, notations in ((example().load(), NOTATIONS), (example("nile").load(), NOTATIONS[::-1]))
        for algorithm, notation in zip(TRACES, notations[::2], strict=False)
    ]
    assert "A & B" in compiled(latex_fragment(Article("", [block for each in articles for block in each.blocks])))


@pytest.mark.parametrize("kind", ["special", "Greek letters", "mixed"])
def test_a_hand_in_compiles_with_its_subscripts_and_its_names_as_text(compiled, kind):
    names = NAMES[kind][:3]
    scenario = replace(example().load(), states=tuple(names), title=names[0], positions={})
    tex = latex_document(working(scenario, Notation(), "forward"))
    assert r"\sum_{i} [ \alpha_{1}(i) \cdot a_{ij} ]" in tex
    printed = compiled(tex)
    assert "0.09944" in printed and (kind == "Greek letters" or names[0] in printed)


def test_words_in_a_formula_keep_their_spaces():
    formula = symbolic("ln P(O) before = x (was $old)", old=Span("0.2"))
    assert formula_tex(formula).replace(r"\allowbreak", "") == r"\ln P(O)\ \textrm{before} = x (\textrm{was}\ 0.2)"
