"""Work that is too long for the main thread."""

import gc
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from hmmgui.core import cancellable
from hmmgui.core.kernels.waiting import without_waiting
from hmmgui.errors import InputError
from hmmgui.gui.state.interpreter import SharedInterpreter
from hmmgui.i18n import _
from hmmgui.progress import Cancelled, Progress

T = TypeVar("T")
_interpreter = SharedInterpreter()


class _GivingWay(Progress):
    def check(self) -> None:
        _interpreter.give_way()
        super().check()


@dataclass(eq=False)
class Job:
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[str], object]
    message: str  # Best untranslated, where the job may outlive a change of language.
    follows_document: bool
    watch: Callable[[Progress], object] | None
    writes: bool
    progress: Progress = field(default_factory=_GivingWay)
    abandoned: Progress = field(default_factory=_GivingWay)  # Cancelled once nobody wants even a partial result.

    @property
    def label(self) -> str:
        return self.message and _(self.message)

    def __call__(self) -> Any:
        with cancellable(self.abandoned):
            return self.work(self.progress)

    def deliver(self, result: Callable[[], Any]) -> bool:
        """False if the job was refused."""
        try:
            value = result()
        except Cancelled:
            self.failed("")
        except InputError as error:
            self.failed(str(error))
            return False
        else:
            self.done(value)
        return True


class Jobs(QObject):
    """Each lane runs one job at a time, and a newer job replaces the older. Callbacks come on the main thread."""

    progressed = Signal()
    refused = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.holds_large = False  # Whether any view may have results that are too large to keep while it is hidden.
        self._pool = ThreadPoolExecutor(4, "hmmgui")
        self._wanted: dict[str, Job] = {}
        self._running: dict[str, tuple[Job, Future[Any]]] = {}
        self._after_writes: Callable[[], object] | None = None
        self._timer = QTimer(self, interval=10)
        self._timer.timeout.connect(self._poll)

    def run(
        self,
        lane: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        *,
        small: bool = False,
        failed: Callable[[str], object] | None = None,
        label: str = "",
        follows_document: bool = True,
        watch: Callable[[Progress], object] | None = None,
        writes: bool = False,
    ) -> None:
        """`work` must touch no Qt object, and import nothing that uses Qt.

        A small job runs at once, and waits for no compilation.
        `failed` gets an InputError's message, or "" after a cancel with no result. A job with a label shows in the
        status bar with a Cancel button. One that follows the document is dropped, with no callback, when that changes.
        One that `writes` a file is finished before the window closes or opens another document.
        """
        self.drop(lane)
        job = Job(work, done, failed or self.refused.emit, label, follows_document and not writes, watch, writes)
        if small:
            job.deliver(lambda: _at_once(job))
        else:
            self._wanted[lane] = job
            # It starts at the next poll, so that the window can lay out and paint with the interpreter to itself.
            if not self._timer.isActive():
                self._timer.start()
            self.progressed.emit()

    def busy(self, lane: str | None = None) -> bool:
        return bool(self._wanted) if lane is None else lane in self._wanted

    @property
    def writing(self) -> bool:
        return any(job.writes for job in self._wanted.values())

    def after_writes(self, then: Callable[[], object]) -> None:
        """Call `then` once the files being written are done, unless one is refused. A later call replaces this one."""
        self._after_writes = then

    def labelled(self) -> Job | None:
        return next((job for job in self._wanted.values() if job.label), None)

    def cancel(self, lane: str) -> None:
        """Ask a job to stop. What it has so far is still delivered."""
        if lane in self._wanted:
            self._wanted[lane].progress.cancelled = True

    def drop(self, lane: str) -> None:
        if job := self._wanted.pop(lane, None):
            job.progress.cancelled = job.abandoned.cancelled = True

    def drop_outdated(self) -> None:
        for lane in [lane for lane, job in self._wanted.items() if job.follows_document]:
            self.drop(lane)

    def drop_all(self) -> None:
        for lane in list(self._wanted):
            self.drop(lane)

    def collect_garbage(self) -> None:
        """Free discarded results now. They hold reference cycles, and the collector counts objects, not bytes."""
        gc.collect()
        self._freeze_imports()

    def shut_down(self) -> None:
        self.drop_all()
        self._pool.shutdown(cancel_futures=True)
        self._running.clear()
        self._rest()

    def _start_waiting(self) -> None:
        for lane, job in self._wanted.items():
            if lane not in self._running:
                _interpreter.share(self)
                self._running[lane] = job, self._pool.submit(job)

    def _poll(self) -> None:
        _interpreter.poll()
        self._start_waiting()
        for lane, (job, future) in list(self._running.items()):
            wanted = self._wanted.get(lane) is job
            if future.done():
                self._running.pop(lane, None)
                if wanted:
                    del self._wanted[lane]
                    if not job.deliver(future.result) and job.writes:
                        self._after_writes = None
            elif wanted and job.watch:
                job.watch(job.progress)
        if not (self._running or self._wanted):
            self._rest()
        self.progressed.emit()
        if (then := self._after_writes) and not self.writing:
            self._after_writes = None
            then()

    def _rest(self) -> None:
        self._timer.stop()
        _interpreter.release(self)
        self._freeze_imports()

    def _freeze_imports(self) -> None:
        if not (self.holds_large or self._running):
            _interpreter.freeze_imports()


def _at_once(job: Job) -> Any:
    with without_waiting():
        return job.work(job.progress)
