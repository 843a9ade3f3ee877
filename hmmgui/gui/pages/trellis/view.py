"""One view for every algorithm that is stepped through on the trellis."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt

from hmmgui.core import is_small
from hmmgui.core.inference.forecast import emits_numbers
from hmmgui.errors import InputError
from hmmgui.figures.drawing import Drawing
from hmmgui.figures.palette import Palette
from hmmgui.figures.plot import PlotGrid
from hmmgui.figures.trellis import Scene, Viewport, trellis_drawing
from hmmgui.figures.trellis.summary import Summary
from hmmgui.gui.pages.trellis.options import OptionsBar
from hmmgui.gui.pages.trellis.particle_bar import ParticleBar
from hmmgui.gui.pages.trellis.path_bar import RANKED, PathBar
from hmmgui.gui.pages.view import Figure, View
from hmmgui.gui.state.kept import Kept, attribute, scrolled
from hmmgui.gui.state.kept import field as kept_field
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, column, label, row, set_role
from hmmgui.gui.widgets.table_view import TableView
from hmmgui.gui.widgets.trellis.panel import TrellisPanel
from hmmgui.i18n import _
from hmmgui.progress import Progress
from hmmgui.scenario import Scenario
from hmmgui.steps.algorithms.impossible import ImpossibleTrace
from hmmgui.steps.algorithms.named_path import PathSolution
from hmmgui.steps.formula.notation import Notation
from hmmgui.steps.formula.tree import Place
from hmmgui.steps.solution import Impossible, Solution
from hmmgui.steps.step import Step
from hmmgui.steps.trace import Options, Trace
from hmmgui.steps.traces import build_trace, has_last_move, trace_class
from hmmgui.table import Table

if TYPE_CHECKING:
    from hmmgui.figures.series.fan import Fan
    from hmmgui.gui.widgets.grid_canvas import GridCanvas

_LONGEST_EXERCISE = 30  # A longer sequence is data, and its forecast opens as a chart.
_WIDEST_LIST = 280  # Pixels that the list of paths may claim from the trellis.
# Where to go for a number that the page in view only uses.
_HOME_PAGES = {"start": "forward", "alpha": "forward", "total": "forward", "beta": "backward", "filtered": "filtering"}


@dataclass
class _Bookmark:
    step: int = 0
    viewport: Viewport = field(default_factory=Viewport)


class TrellisView(View):
    """Practice sets `conceal`, to `Step.concealed` or the like, and calls `show_step`; `trace` has the answers."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.trace: Trace | None = None
        self.conceal: Callable[[Step], Step] | None = None
        self._made_for: tuple[str, int, Options] | None = None
        self._shown_page = ""
        self._bookmarks: dict[str, _Bookmark] = {}
        self._sought: Place | None = None
        self._listed: object = None  # What the table on show was made for.
        self._fan: tuple[object, Fan] | None = None  # With what it was made for.
        self._chart_chosen: bool | None = None
        self.chart: GridCanvas | None = None
        self._build()
        self.player.neighbour = self._neighbour
        self.player.moved.connect(self.show_step)
        self.panel.canvas.clicked.connect(self._click)
        self.path_bar.changed.connect(self._rename_path)
        self.controls.changed.connect(self.renew)
        self.controls.keep_requested.connect(self._keep_model)
        self.particle_bar.changed.connect(self.renew)
        session.place_followed.connect(self.go_to)
        session.opened.connect(self._start_afresh)

    def _build(self) -> None:
        self.panel = TrellisPanel(self.session)
        self.controls = OptionsBar(self.session)
        self.path_bar = PathBar(self.session)
        self.particle_bar = ParticleBar()
        self.problem = label(role="error", wrap=True)
        self.problem.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.table = TableView(self.session, _("Trellis table"))
        self.path_list = TableView(self.session, _("Paths"))
        self.path_list.clicked.connect(self._choose_row)
        self.table.clicked.connect(self._choose_row)
        self.as_table = button(_("Table"), self.refresh, _("The same numbers as a table"), "quiet")
        self.as_table.setCheckable(True)
        self.as_chart = button(_("Chart"), self._choose_chart, _("The forecast as a fan, after the data"), "quiet")
        self.as_chart.setCheckable(True)
        self.copy = button(_("Copy"), self.table.copy, _("Copy the table, to paste into a spreadsheet"), "quiet")
        for cover in (self.problem, self.table, None):  # From now on the panel owns them.
            self.panel.cover(cover)
        self.panel.tools.insertWidget(0, self.controls)
        self.panel.tools.insertWidget(0, self.particle_bar.method)
        self.panel.tools.addWidget(self.copy)
        self.panel.tools.addWidget(self.as_chart)
        self.panel.tools.addWidget(self.as_table)
        self._body = layout = row(self.panel, self.path_list)
        layout.setStretch(0, 14)
        self.setLayout(column(self.path_bar, self.particle_bar, self.controls.counting, layout, spacing=4))

    def refresh(self) -> None:
        session, page = self.session, self.page
        if page != self._shown_page:
            self._turn_page()
        scenario, index, notation = session.scenario, session.sequence_index, session.settings.notation
        wanted = page, session.revision, self.options
        kind = trace_class(page, wanted[2], has_last_move(scenario, notation))
        if self.trace and wanted == self._made_for and type(self.trace) is kind:
            session.jobs.drop(self.lane)
            self.set_overlay()
            self._arrived(wanted, self.trace.restyled(notation))
            return
        self._made_for = None
        if page == "paths" and not session.series and not wanted[2].path.strip():
            self._refuse(_("Type some observations above, or a path."))
            return
        try:
            size = kind.size(scenario, index, wanted[2])
        except InputError as error:
            self._refuse(str(error))
            return
        small = is_small(len(scenario.states), size * scenario.form.width)
        if not small:
            self.player.reset(0)  # A step asked for meanwhile must not be cut to the old trace's length.
        self.compute(
            partial(_solve, page, scenario, index, notation, wanted[2]),
            partial(self._arrived, wanted),
            small=small,
        )

    @property
    def options(self) -> Options:
        if self.page == "filtering":
            return self.particle_bar.options
        if self.page != "paths":
            return self.controls.options
        return Options(path=self.path_bar.field.text(), best=RANKED[self.path_bar.listed.currentIndex()])

    def kept(self) -> dict[str, Kept]:
        own = {"paths": self.path_bar.kept(), "filtering": self.particle_bar.kept()}
        return {
            **own.get(self.page, self.controls.kept(self.page)),
            "table": kept_field(self.as_table),
            "chart": attribute(self, "_chart_chosen", None, (False, True)),
            "trellis": self.panel.canvas.kept(),
            **scrolled("table", self.table),
            **scrolled("paths", self.path_list),
        }

    def _keep_model(self) -> None:
        if self.trace and self._made_for and (after := self.trace.phase(-1).preview):
            self.session.edit(_("Keep this model"), lambda scenario: scenario.with_model(after.model))

    def _click(self, place: Place) -> None:
        if self.page != "paths" or place.layer or place.state < 0:
            self.go_to(place)
        elif self.trace and self._made_for:
            self.path_bar.reroute(self.trace.board(self.player.index), place)

    def _rename_path(self) -> None:
        """A named path opens at its result, and a list at its first."""
        self.player.pause()
        self.player.reset(self.player.count, 0)
        self._sought = Place(0, 0, "posterior") if self.options.path.strip() else None
        self.renew()

    def release(self) -> None:
        self.session.jobs.drop(self.lane)
        self._turn_page()

    def show_step(self) -> None:
        if self.trace is None or self._made_for is None or not self.page or self.refusal:
            return
        index = self.player.index
        step = self.conceal(self.trace[index]) if self.conceal else self.trace[index]
        preview = None if self.conceal else self.trace.phase(index).preview
        self.session.show_preview(preview, preview and self.session.scenario)
        self.panel.show_scene(Scene(self.trace.board(index), step.marks))
        self._show_in_tables(self.trace, step)
        if self.chart and (fan := self._shown_fan) and step.highlight.variable in fan.outlook.variables:
            self.chart.bring_into_view(fan.outlook.variables.index(step.highlight.variable))
        self.explain(replace(step, series=self.trace.solution.series))

    def go_to(self, place: Place) -> None:
        """To the step that works out a cell, on another page if need be."""
        if self.trace is None or self._made_for is None or not self.page:
            return
        index = self.trace.step_of(place, self.player.index)
        if index is not None:
            self.player.jump(index)
        elif _HOME_PAGES.get(place.layer, self.page) != self.page:
            self._sought = place
            self.session.page_requested.emit(_HOME_PAGES[place.layer])

    def figures(self) -> dict[str, Figure]:
        trace, index, layout = self.trace, self.player.index, self.panel.canvas.arrangement()
        if fan := self._shown_fan:
            return {_("Forecast"): fan.chart}
        if trace is None or layout is None or self._made_for is None:
            return {}

        def figure(palette: Palette) -> Drawing:
            if layout.mode == "numbers":
                return trellis_drawing(trace, index, palette)
            return trellis_drawing(trace, index, palette, layout.width, layout.height, viewport=layout.viewport)

        return {_("Trellis"): figure}

    def tables(self) -> list[Table]:
        if fan := self._shown_fan:
            return [fan.outlook.table()]
        return self.trace.tables() if self.trace and self._made_for else []

    @property
    def _shown_fan(self) -> "Fan | None":
        return self._fan[1] if self._fan and self._made_for and self.as_chart.isChecked() else None

    def _turn_page(self) -> None:
        canvas = self.panel.canvas
        if self._shown_page and self.player.count:
            self._bookmarks[self._shown_page] = _Bookmark(self.player.index, canvas.viewport)
        bookmark = self._bookmarks.get(self.page, _Bookmark())
        self._shown_page, self.trace, canvas.viewport = self.page, None, bookmark.viewport
        self.player.reset(0, bookmark.step)
        self.panel.show_scene(None)
        self.table.clear()
        self.path_list.clear()
        self._arrange()

    def _start_afresh(self) -> None:
        self._bookmarks.clear()
        self._fan = self._chart_chosen = None
        self._shown_page, self._made_for, self._sought, self.trace = "", None, None, None
        self.controls.continuation.clear()
        self.controls.labelled.setChecked(False)
        for each in (self.particle_bar.kept() | self.path_bar.kept()).values():
            each.put(None)

    def _arrived(self, made_for: tuple[str, int, Options], trace: Trace | InputError) -> None:
        if made_for[0] != self._shown_page:
            return
        if isinstance(trace, InputError):
            self._refuse(str(trace))
            return
        self.trace, self._made_for, self._listed = trace, made_for, None
        sought, self._sought = self._sought, None
        self.player.reset(len(trace), None if sought is None else trace.step_of(sought))
        self._arrange()

    def _refuse(self, problem: str) -> None:
        """Not by the overlay, which would cover the controls that can put it right."""
        self.session.jobs.drop(self.lane)
        self.set_overlay()
        self.trace = self._sought = None
        self.player.reset(0)
        self.problem.setText(problem)
        self.path_list.hide()
        self.session.show_preview(None)
        self.panel.cover(self.problem)
        set_role(self.controls.continuation, "error")
        self.path_bar.show_state(None, refused=True)
        self.explain(None)

    def _arrange(self) -> None:
        practising = self.session.settings.practising
        tabular = self.as_table.isChecked() and not practising
        self.as_table.setVisible(tabular or not (practising or self.session.settings.presenting))
        self.copy.setVisible(tabular)
        listed = self._shown_page == "paths" or bool(self.options.particles)
        self.path_list.setVisible(listed and not practising and not tabular)
        self.path_list.horizontalHeader().setMinimumSectionSize(80 if self._shown_page == "paths" else 40)
        self.controls.show_for(self._shown_page)
        self.path_bar.setVisible(self._shown_page == "paths")
        filtering = self._shown_page == "filtering" and not self.session.settings.presenting
        self.particle_bar.method.setVisible(filtering)
        self.particle_bar.setVisible(filtering and bool(self.options.particles))
        solution = self.trace and self.trace.solution
        self._body.setStretch(1, 7 if self._shown_page == "paths" else 8)
        self.path_list.setMinimumWidth(0)
        self.path_bar.show_state(
            solution.named.emitting if isinstance(solution, PathSolution) and solution.matched else None
        )
        set_role(self.controls.continuation, "")
        series = self.session.series
        chartable = self._shown_page == "forecast" and emits_numbers(self.session.scenario.form) and not practising
        is_data = series is not None and (series.times is not None or len(series) > _LONGEST_EXERCISE)
        charted = chartable and not tabular and (is_data if self._chart_chosen is None else self._chart_chosen)
        self.as_chart.setVisible(chartable)
        self.as_chart.setChecked(charted)
        self.panel.cover(self.table if tabular else self._charted() if charted else None)
        self._listed = None
        self.show_step()

    def _choose_chart(self) -> None:
        self._chart_chosen = self.as_chart.isChecked()
        self.as_table.setChecked(False)
        self.refresh()

    def _charted(self) -> "GridCanvas":
        """The chart, which is empty until its fan has been worked out."""
        # These load the readers and pyqtgraph, which launching does without.
        from hmmgui.data.outlook import Outlook
        from hmmgui.figures.series.fan import Fan
        from hmmgui.gui.widgets.grid_canvas import GridCanvas

        session, made_for = self.session, self._made_for
        chart = self.chart = self.chart or GridCanvas(session, _("Forecast"))
        wanted = made_for, session.settings.notation.first_time

        def show(fan: Fan) -> None:
            self._fan = wanted, fan
            chart.show_grid(fan.chart(session.palette))

        if self._fan and self._fan[0] == wanted:
            show(self._fan[1])
        elif made_for:
            self._fan = None
            chart.show_grid(PlotGrid("", []))
            outlook = partial(Outlook.of, session.scenario, session.sequence_index, made_for[2].ahead, wanted[1])
            session.jobs.run("fan", lambda _progress: Fan(outlook()), show)
        return chart

    def _show_in_tables(self, trace: Trace, step: Step) -> None:
        listing = not self.path_list.isHidden()
        if not listing and self.copy.isHidden():
            return
        view, index = self.path_list if listing else self.table, self.player.index
        phase = trace.phase(index)
        if (wanted := (phase, index if listing and self._shown_page == "filtering" else None)) != self._listed:
            self._listed, table = wanted, trace.side_table(index) if listing else None
            view.show_table(table or trace.table(index), trace.notation.digits)
            if listing and self._shown_page == "paths":
                self._fit_paths()
        line = trace.side_row(index) if listing else None if phase.table else step.marks.time
        if not listing and self._shown_page == "paths":
            line = None if self.options.path.strip() else index
        view.clearSelection()
        if line is not None and 0 <= line < view.table.length:
            view.selectRow(line)
            view.scrollTo(view.model().index(line, 0))

    def _fit_paths(self) -> None:
        """Paths differ in their last states, so the numbers beside them are the ones to scroll out of view."""
        view, table = self.path_list, self.path_list.table
        sample = (str(table.row(line)[0]) for line in range(0, table.length, table.length // 30 + 1))
        view.setColumnWidth(0, max(map(view.fontMetrics().horizontalAdvance, sample), default=0) + 20)
        needed = view.columnWidth(0) + view.columnWidth(1) + view.verticalScrollBar().sizeHint().width() + 4
        view.setMinimumWidth(min(needed, _WIDEST_LIST))

    def _choose_row(self, index: QModelIndex) -> None:
        listed = not self.path_list.isHidden() or (self._shown_page == "paths" and not self.options.path.strip())
        if self.trace and listed and (step := self.trace.side_step(index.row())) is not None:
            self.player.jump(step)

    def _neighbour(self, index: int, direction: int) -> int:
        return self.trace.neighbour(index, direction, self.session.settings.stride) if self.trace else index


def _solve(
    page: str, scenario: Scenario, index: int, notation: Notation, options: Options, _progress: Progress
) -> Trace | InputError:
    try:
        trace = build_trace(page, scenario, index, notation, options)
    except Impossible:
        trace = ImpossibleTrace(Solution(scenario, index), notation)
    except InputError as error:
        return error
    if not is_small(trace.solution.n_states, trace.solution.observations.size):
        trace.solution.cached(Summary)
    return trace
