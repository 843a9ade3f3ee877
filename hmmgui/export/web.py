"""Steps, or a lesson's stops, as one HTML file that steps by itself and loads nothing."""

import base64
import gzip
import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any, NamedTuple

from hmmgui import limits
from hmmgui.export.prose import without_tags
from hmmgui.export.report import model_tables
from hmmgui.export.slides import check_count, graph_of_step
from hmmgui.export.svg import to_svg
from hmmgui.export.tables import to_html
from hmmgui.figures.drawing import Drawing, text_width
from hmmgui.figures.palette import LIGHT
from hmmgui.figures.plot import Chart, PlotGrid
from hmmgui.figures.trellis import Layout, Scene, Viewport, draw, natural_size
from hmmgui.i18n import _, language
from hmmgui.paths import RESOURCES
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.steps.rendering import JOINER, step_html
from hmmgui.steps.step import Step
from hmmgui.steps.trace import Trace
from hmmgui.table import Table

GRAPH_SIZE = 380, 310
PHONE_WIDTH = 370
_WIDTH, _WIDTH_BESIDE_TABLE, _HEIGHT, _MOST_HEIGHT = 880, 560, 280, 420
_ROWS, _COLUMNS, _MODEL_TABLES = 30, 24, 6
_TITLE = 18  # A plot is made wide enough for its title, in a font as wide as this size of ours.
_REM = 16  # The size in which a step is written, which then follows the screen.


class Figure(NamedTuple):
    wide: Drawing | Chart
    narrow: Drawing | None = None  # For a phone. Without it, a drawing scrolls sideways there.


class Listed(NamedTuple):
    table: Table
    row: int | None = None  # The chosen one.
    top: int = 0
    digits: int | None = None  # If not the frame's.


@dataclass(frozen=True)
class Frame:
    """What is on screen at one step."""

    scenario: Scenario  # Whose tables stand under the graph.
    graph: Drawing | None
    digits: int
    figures: Sequence[Figure] = ()
    tables: Sequence[Listed] = ()
    step: Step | None = None
    sentences: Sequence[str] = ()
    caption: str = ""


def trellis_figure(scene: Scene, *, beside_table: bool, zoom: Viewport | None = None, follow: bool = True) -> Figure:
    natural_width, natural_height = natural_size(scene.board)

    def drawn(width: float) -> Drawing:
        layout = Layout(scene.board, zoom or Viewport(), width, min(natural_height, _MOST_HEIGHT))
        if follow:
            whole = scene.marks.whole and not layout.complete
            layout = layout.whole() if whole else layout.through(layout.following(scene))
        return draw(scene, layout, LIGHT)

    most = _WIDTH_BESIDE_TABLE if beside_table else _WIDTH
    return Figure(drawn(min(max(natural_width, _WIDTH_BESIDE_TABLE), most)), drawn(PHONE_WIDTH))


def trace_frames(trace: Trace, steps: range, progress: Progress) -> Iterator[Frame]:
    check_count(len(steps))
    graph = graph_of_step(trace, *GRAPH_SIZE)
    for done, index in enumerate(steps):
        progress.check()
        progress.fraction = done / len(steps)
        step, side = trace[index], trace.side_table(index)
        shown = trace.phase(index).preview or trace.solution.scenario
        figure = trellis_figure(Scene(trace.board(index), step.marks), beside_table=side is not None)
        tables = [Listed(side, trace.side_row(index))] if side else []
        place = _("Step {step:,} of {count:,}").format(step=index + 1, count=len(trace))
        caption = f"{place} · {step.phase}"
        yield Frame(shown, graph(shown, step), trace.notation.digits, [figure], tables, step, caption=caption)


class WebPage:
    """Each distinct line of markup is stored once, so a step costs little more than what it changes."""

    def __init__(self, title: str, plot_svg: Callable[[Chart, tuple[int, int]], str] | None = None) -> None:
        self._title, self._plot_svg = title, plot_svg
        self._lines: dict[str, int] = {}
        self._stops: list[dict[str, Any]] = []
        self._size = 0
        self._model: tuple[Scenario, int, str] | None = None  # The last tables, with what they were made for.

    def begin_stop(self, heading: str, text: str) -> None:
        """Both are HTML."""
        stored = {"heading": self._stored(heading), "text": self._stored(text)}
        self._stops.append({"title": without_tags(heading), **stored, "frames": []})

    def add(self, frame: Frame) -> None:
        width = _WIDTH // 2 if len(frame.figures) > 1 else _WIDTH_BESIDE_TABLE if frame.step else _WIDTH
        figures = "\n".join(self._figure(figure, width) for figure in frame.figures)
        tables = "\n".join(_table(each, frame.digits) for each in frame.tables)
        above = "".join(f"<p>{escape(text)}</p>\n" for text in frame.sentences)
        if frame.step and len(frame.sentences) > len(frame.figures) == 1:  # There is more room beside than above.
            above, tables = "", above + tables
        parts = _within(
            "parts" if frame.step else "parts stacked", _within("figures", figures) + _within("tables", tables)
        )
        graph = _within("figure", to_svg(frame.graph)) if frame.graph else ""
        note = _note(_("A recording from hmmgui. Nothing can be typed or dragged here."))
        markup = {
            "model": graph + note + self._model_tables(frame.scenario, frame.digits),
            "page": above + parts,
            "working": _scalable(step_html(frame.step, LIGHT, _REM).replace(JOINER, "")) if frame.step else "",
        }
        stored = {key: self._stored(html) for key, html in markup.items()}
        self._stops[-1]["frames"].append({**stored, "caption": frame.caption})

    def content(self) -> bytes:
        data = json.dumps({"lines": list(self._lines), "stops": self._stops}, ensure_ascii=False, separators=(",", ":"))
        packed = base64.b64encode(gzip.compress(data.encode("utf-8", "replace"), mtime=0)).decode()
        style, script = ((RESOURCES / "web" / name).read_text("utf-8") for name in ("page.css", "page.js"))
        colours = "".join(f"--{key}:{value};" for key, value in vars(LIGHT).items() if isinstance(value, str))
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
        title = escape(self._title)
        fallback = _("To step through this page, open it in a browser from 2023 or later, with JavaScript on.")
        return f"""<!DOCTYPE html>
<html lang="{language()}"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><link rel="icon" href="data:,">
<style>:root {{{colours}}}
{style}</style></head>
<body><header><h1 id="title">{title}</h1><div id="text">{fallback}</div></header>
<main hidden><div id="page"></div><div id="working" aria-live="polite"></div><div id="model"></div></main>
<nav hidden><button id="back">{_("Back (←)")}</button><button id="next">{_("Next (→)")}</button>
<select id="stops" aria-label="{_("Stops of the lesson")}"></select>
<input id="slider" type="range" min="0" aria-label="{_("Step")}"><span id="caption"></span></nav>
<script id="data" type="application/gzip">{packed}</script>
<script>{script}</script></body></html>
""".encode("utf-8", "replace")

    def _stored(self, html: str) -> list[int]:
        lines = html.split("\n") if html else []
        self._size += sum(len(line) for line in set(lines) if line not in self._lines) + 4 * len(lines)
        limits.WEB_PAGE.check(self._size)
        return [self._lines.setdefault(line, len(self._lines)) for line in lines]

    def _figure(self, figure: Figure, width: int) -> str:
        wide, narrow = figure
        if not isinstance(wide, Drawing):
            assert self._plot_svg
            titles = [each.title for each in (wide, *(wide.plots if isinstance(wide, PlotGrid) else ()))]
            least = round(max(text_width(title, _TITLE, bold=True) for title in titles)) + 80
            plots = (escape(self._plot_svg(wide, (max(each, least), _HEIGHT))) for each in (width, PHONE_WIDTH))
            both = [f'<img alt="{escape(wide.title)}" data-svg="{svg}">' for svg in plots]
        elif narrow:
            both = [to_svg(wide), to_svg(narrow)]
        else:
            return f'<div class="figure drawn" style="--least:{0.85 * wide.width:.0f}px">\n{to_svg(wide)}</div>'
        return _within("figure wide", both[0]) + _within("figure narrow", both[1])

    def _model_tables(self, scenario: Scenario, digits: int) -> str:
        if not self._model or self._model[0] is not scenario or self._model[1] != digits:
            blocks = list(model_tables(scenario))[:_MODEL_TABLES] if scenario.states else []
            parts = (_table(Listed(b), digits) if isinstance(b, Table) else _note(str(b)) for b in blocks)
            self._model = scenario, digits, "".join(parts)
        return self._model[2]


def _within(kind: str, html: str) -> str:
    return f'<div class="{kind}">\n{html}\n</div>' if html else ""


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def _table(listed: Listed, digits: int) -> str:
    """The rows around the chosen one."""
    table, chosen, top, own_digits = listed
    first = max(0, min(top if chosen is None else chosen - _ROWS // 2, table.length - _ROWS))
    count, width = min(table.length, _ROWS), min(len(table.header), _COLUMNS)
    part = replace(table, header=table.header[:width], length=count, row=lambda k: table.row(first + k)[:width])
    head, *rows = to_html(part, own_digits or digits).split("<tr>")
    marked = (
        f'<tr class="chosen">{row}' if line == chosen and line >= first else f"<tr>{row}"
        for line, row in enumerate(rows, first - 1)
    )
    html = f'<p class="caption">{escape(table.title)}</p>' + _within("numbers", head + "".join(marked))
    if (count, width) == (table.length, len(table.header)):
        return html
    text = _("Rows {first:,} to {last:,} of {rows:,}, and {columns} of {all_columns:,} columns.")
    sizes = {"rows": table.length, "columns": width, "all_columns": len(table.header)}
    return html + _note(text.format(first=first + 1, last=first + count, **sizes))


def _scalable(html: str) -> str:
    """Qt needs sizes in pixels. Here they follow the size of the screen."""

    def in_rem(style: re.Match[str]) -> str:
        return re.sub(r"([\d.]+)px", lambda size: f"{float(size[1]) / _REM:g}rem", style[0])

    return re.sub(r'style="[^"]*"', in_rem, html)


def trace_page(trace: Trace, steps: range, progress: Progress) -> bytes:
    title = " · ".join(filter(None, (trace.solution.scenario.title, _(trace.title))))
    page = WebPage(title)
    page.begin_stop(escape(title), "")
    for frame in trace_frames(trace, steps, progress):
        page.add(frame)
    return page.content()
