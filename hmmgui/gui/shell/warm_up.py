"""Having the compiled kernels in memory before the first large job asks for them."""

import subprocess
from contextlib import suppress

from PySide6.QtCore import QTimer

from hmmgui.core.kernels.waiting import NotCompiled, from_cache
from hmmgui.gui.state.jobs import Jobs
from hmmgui.interpreter import start_module
from hmmgui.progress import Progress

_LOW_PRIORITY = getattr(subprocess, "IDLE_PRIORITY_CLASS", 0)


class WarmUp(QTimer):
    """Whenever no other job is running, a worker loads the next kind of kernels from Numba's cache.

    What the cache lacks is compiled by another process, which neither holds the interpreter nor has to be waited for.
    """

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs, interval=500)
        self._jobs, self._done = jobs, 0
        self._compiler: subprocess.Popen[bytes] | None = None
        self.timeout.connect(self._go_on)

    def stop(self) -> None:
        super().stop()
        if self._compiler:
            self._compiler.kill()
            self._compiler.wait()

    def _go_on(self) -> None:
        from hmmgui.core.warm_up import KINDS, run_jobs

        def load(_progress: Progress) -> str:
            """Returns the kind, if it must be compiled first."""
            try:
                with from_cache():
                    run_jobs(KINDS[self._done])
            except NotCompiled:
                return KINDS[self._done]
            return ""

        if self._done == len(KINDS):
            self.stop()
        elif not self._jobs.busy() and not (self._compiler and self._compiler.poll() is None):
            self._jobs.run("warm-up", load, self._loaded, follows_document=False)

    def _loaded(self, missing: str) -> None:
        if not missing:
            self._done, self._compiler = self._done + 1, None
            return
        if self._compiler is None:
            with suppress(OSError):
                self._compiler = start_module("hmmgui.core.warm_up", missing, creationflags=_LOW_PRIORITY)
                return
        self.stop()  # No cache can be written, so each job compiles for itself.
