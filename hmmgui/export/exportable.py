"""Each kind of thing that can be exported, and how it becomes a file of each format."""

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TypeVar

from hmmgui.errors import InputError, missing_library
from hmmgui.export import scripts, tables
from hmmgui.export.article import Article
from hmmgui.export.latex import latex_document, latex_fragment
from hmmgui.export.slides import make_slides
from hmmgui.export.svg import to_svg
from hmmgui.export.tikz import to_tikz
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.plot import Chart, Plot, PlotGrid
from hmmgui.i18n import N_, _
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.steps.profile.scoring import AlignmentTable
from hmmgui.steps.trace import Trace
from hmmgui.table import Table

T = TypeVar("T")
_STEPPING_PAGE = {".html": N_("Web page that steps")}

# Qt paints on the main thread only, so making a file has two parts. The first may run anywhere, and returns either
# the bytes, whole or in pieces, or the second part, which reports its share done and may be stopped by an exception
# from that call.
Tick = Callable[[float], object]
Made = bytes | Iterator[bytes] | Callable[[Tick], bytes]


@dataclass(frozen=True)
class Exportable:
    name: str
    formats: dict[str, str]  # Untranslated names, by extension.
    maker: Callable[[str, Progress], Made]

    def make(self, suffix: str, progress: Progress) -> Made:
        if suffix.lower() not in self.formats:
            text = _("{thing} can be written as {known}, but not as “{suffix}”.")
            raise InputError(text.format(thing=self.name, known=", ".join(self.formats), suffix=suffix))
        return self.maker(suffix.lower(), progress)


def whole(content: bytes | Iterable[bytes]) -> bytes:
    return content if isinstance(content, bytes) else b"".join(content)


def figure(name: str, shown: Drawing | Chart) -> Exportable:
    def make(suffix: str, _progress: Progress) -> Made:
        if isinstance(shown, Drawing) and suffix in (".svg", ".tex"):
            return _utf8((to_svg if suffix == ".svg" else to_tikz)(shown))
        if suffix == ".svg":
            return lambda _tick: _utf8(_svg(shown))
        return lambda _tick: (_pictures().to_png if suffix == ".png" else _pictures().to_pdf)(shown)

    formats = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
    return Exportable(name, formats | ({".tex": "TikZ"} if isinstance(shown, Drawing) else {}), make)


def table(shown: Table, digits: int) -> Exportable:
    def make(suffix: str, progress: Progress) -> Made:
        if isinstance(shown, AlignmentTable) and suffix == ".fa":
            return _utf8(shown.fasta())
        reporting = shown.reporting(progress)
        if suffix in (".csv", ".tsv"):
            return tables.csv_pieces(reporting, "," if suffix == ".csv" else "\t")
        return _utf8((tables.to_markdown if suffix == ".md" else tables.to_latex)(reporting, digits))

    formats = {".fa": "FASTA"} if isinstance(shown, AlignmentTable) else {}
    formats |= {".csv": "CSV", ".tsv": "TSV", ".md": "Markdown", ".tex": "LaTeX"}
    return Exportable(_("Table: {name}").format(name=shown.title), formats, make)


def steps(trace: Trace, chosen: range) -> Exportable:
    def make(suffix: str, progress: Progress) -> Made:
        if suffix == ".html":
            from hmmgui.export.web import trace_page

            return trace_page(trace, chosen, progress)
        slides = make_slides(trace, chosen, progress)
        return lambda tick: (_pages().slides_gif if suffix == ".gif" else _pages().slides_pdf)(
            _with_progress(slides, tick)
        )

    formats = {**_STEPPING_PAGE, ".gif": N_("Animated GIF"), ".pdf": N_("PDF, a page a step")}
    return Exportable(_("A run of steps"), formats, make)


def recorded(name: str, record: Callable[[Tick], bytes]) -> Exportable:
    """A web page that is made by playing a lesson, which needs Qt."""

    def paint(tick: Tick) -> bytes:
        _pictures()
        return record(tick)

    return Exportable(name, _STEPPING_PAGE, lambda _suffix, _progress: paint)


def article(name: str, write: Callable[[], Article]) -> Exportable:
    def make(suffix: str, _progress: Progress) -> Made:
        written = write()
        if suffix == ".pdf":
            return lambda tick: _pages().article_pdf(written, tick)
        if suffix == ".tex":
            return _utf8(latex_document(written))
        if any(isinstance(block, Plot | PlotGrid) for block in written.blocks):
            return lambda _tick: _utf8(written.html(_inline))
        return _utf8(written.html(_inline))

    return Exportable(name, {".pdf": "PDF", ".html": N_("Web page"), ".tex": "LaTeX"}, make)


def latex(write: Callable[[], Article]) -> Exportable:
    """For the clipboard: a piece of a document."""
    return Exportable("LaTeX", {".tex": "LaTeX"}, lambda _suffix, _progress: _utf8(latex_fragment(write())))


def script(scenario: Scenario) -> Exportable:
    def make(suffix: str, _progress: Progress) -> Made:
        return _utf8((scripts.hmmlearn_script if suffix == ".py" else scripts.matlab_script)(scenario))

    return Exportable(_("Script"), {".py": N_("Python, for hmmlearn"), ".m": N_("MATLAB or Octave")}, make)


def _pictures() -> ModuleType:
    """Qt is loaded only by the formats that need it."""
    try:
        module = import_module("hmmgui.export.painting.pictures")
    except ImportError as error:
        raise missing_library(error) from error
    module.ensure_application()
    return module


def _pages() -> ModuleType:
    _pictures()
    return import_module("hmmgui.export.painting.pages")


def _svg(shown: Drawing | Chart) -> str:
    return to_svg(shown) if isinstance(shown, Drawing) else str(_pictures().plot_svg(shown))


def _inline(shown: Drawing | Chart) -> str:
    if isinstance(shown, Drawing):
        return _svg(shown)
    # Qt's SVG is a whole document with ids of its own, so it goes in as an image.
    return f'<img alt="" src="data:image/svg+xml;base64,{base64.b64encode(_utf8(_svg(shown))).decode()}">'


def _with_progress(items: Sequence[T], tick: Tick) -> Iterable[T]:
    for index, item in enumerate(items):
        tick(index / len(items))
        yield item


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")
