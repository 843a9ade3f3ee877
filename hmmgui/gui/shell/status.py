"""The bottom line: what is open, its probability, the last message, and any long job."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from hmmgui import core
from hmmgui.gui.state.session import Session
from hmmgui.gui.widgets.controls import button, label, row, set_role
from hmmgui.i18n import _, ngettext
from hmmgui.steps.rendering import raised_exponents
from hmmgui.text.numerals import exact_text, format_log_probability

_SPACING, _BAR_WIDTH = 20, 120


class Status(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.counts = label(role="muted")
        self.score = label(role="muted")
        self.score.setTextFormat(Qt.TextFormat.RichText)  # For exponents; it never holds a name.
        self.score.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.message = label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._fade = QTimer(self, singleShot=True, interval=15_000)
        self._fade.timeout.connect(self._clear)
        self._job = label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setMaximumWidth(_BAR_WIDTH)
        self.cancel = button(_("Cancel"), self._cancel, role="quiet")
        layout = row(self.counts, self.score, self.message, self._job, self._bar, self.cancel, spacing=_SPACING)
        layout.setStretchFactor(self.message, 1)
        layout.setContentsMargins(6, 0, 6, 0)
        self.setLayout(layout)
        self.setMinimumHeight(24)
        session.changed.connect(self._clear)
        for signal in (session.revised, session.blocked, session.restyled, session.previewed):
            signal.connect(self._summarise)
        session.notified.connect(self._say)
        session.jobs.progressed.connect(self._show_job)
        self._summarise()
        self._show_job()

    def _summarise(self) -> None:
        session = self._session
        scenario, series = session.shown, session.series
        states, symbols, length = len(scenario.states), len(scenario.symbols), len(series or ())
        parts = [ngettext("{count:,} state", "{count:,} states", states).format(count=states)]
        if scenario.symbolic:
            parts.append(ngettext("{count:,} symbol", "{count:,} symbols", symbols).format(count=symbols))
        elif (width := scenario.form.width) > 1 and not scenario.form.family.by_state:
            parts.append(ngettext("{count:,} variable", "{count:,} variables", width).format(count=width))
        parts.append(ngettext("{count:,} observation", "{count:,} observations", length).format(count=length))
        self.counts.setText("  ·  ".join(parts))
        self.score.clear()
        self.score.setToolTip("")
        session.jobs.drop("score")
        if session.preview:
            self.score.setText(_("Preview: your model has not changed"))
        # In practice the total is one of the answers.
        elif series and not (scenario.review.problems or session.typing_problem or session.settings.practising):
            session.jobs.run(
                "score",
                lambda _progress: core.log_likelihood(scenario.model, series.observations),
                self._show_score,
                small=core.is_small(states, series.observations.size),
                failed=self.score.setToolTip,
            )

    def _show_score(self, log_likelihood: float) -> None:
        session, notation = self._session, self._session.settings.notation
        logs, count = notation.logs, len(session.scenario.sequences)
        text = f"P(O) = {format_log_probability(log_likelihood, notation.digits)}"
        if log_likelihood > 0 and not all(support.whole for support in session.scenario.form.supports):
            text = _("{score}, a density").format(score=text)  # No probability is above 1.
        text += f" &nbsp; &nbsp; {logs.base} P(O) = {logs.text(log_likelihood)}"
        if count > 1:
            text = _("Sequence {number:,} of {count:,}: {score}").format(
                number=session.sequence_index + 1, count=count, score=text
            )
        self.score.setText(raised_exponents(text))
        self.score.setToolTip(f"{logs.base} P(O) = {exact_text(logs.logarithm(log_likelihood))}")
        self._make_room()

    def _say(self, text: str, error: bool) -> None:
        if text == self._session.typing_problem and not self._session.scenario.review.problems:
            text = ""  # The stage already shows it.
        set_role(self.message, "error" if error else "")
        self.message.setText(text)
        self._fade.start()
        self._make_room()

    def _make_room(self) -> None:
        """The counts give way to a job, or to a message that would wrap; and the score to both together."""
        text, job = self.message.text(), 0
        if not self._job.isHidden():
            job = self._job.sizeHint().width() + _BAR_WIDTH + self.cancel.sizeHint().width() + 3 * _SPACING
        wanted = self.message.fontMetrics().horizontalAdvance(text) + job
        room = self.width() - self.score.sizeHint().width() - 2 * _SPACING
        self.counts.setVisible(not wanted or wanted <= room - self.counts.sizeHint().width() - _SPACING)
        self.score.setVisible(not (job and text) or wanted <= room)

    def _clear(self) -> None:
        self.message.clear()
        self._make_room()

    def _show_job(self) -> None:
        job = self._session.jobs.labelled()
        for widget in (self._job, self._bar, self.cancel):
            widget.setVisible(job is not None)
        if job:
            self._job.setText(job.label)
            # The bar would paint the window at once, when some panels have yet to hear of an edit.
            self._bar.setUpdatesEnabled(False)
            self._bar.setMaximum(100 if job.progress.fraction else 0)
            self._bar.setValue(round(100 * job.progress.fraction))
            self._bar.setUpdatesEnabled(True)
        self._make_room()

    def _cancel(self) -> None:
        if job := self._session.jobs.labelled():
            job.progress.cancelled = True
