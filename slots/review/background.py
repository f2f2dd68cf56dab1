"""A job that runs behind the page whenever it is asked for, one run at a time."""

import logging
import threading
from collections.abc import Callable

from rapier.errors import RapierError


class _StoppedError(Exception):
    pass


class Background:
    """Requests that come during a run are met by one more run. `error` is the last run's."""

    def __init__(self, job: Callable[[], None]) -> None:
        self.error: str | None = None
        self._job = job
        self._wanted = self._running = self._stopped = False
        self._changed = threading.Condition()

    @property
    def busy(self) -> bool:
        return self._running

    @property
    def outdated(self) -> bool:
        """Whether another run is to follow this one."""
        return self._wanted

    def request(self) -> None:
        with self._changed:
            self._wanted = True
            if not self._running:
                self._running = True
                threading.Thread(target=self._work, name="rapier-review", daemon=True).start()

    def wait(self, timeout: float | None = None) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._running, timeout)

    def stop(self) -> None:
        """End the run at its next `checkpoint`."""
        self._stopped = True

    def checkpoint(self, *progress: object) -> None:
        if self._stopped:
            raise _StoppedError

    def _take_request(self) -> bool:
        with self._changed:
            self._running, self._wanted = self._wanted and not self._stopped, False
            self._changed.notify_all()
            return self._running

    def _work(self) -> None:
        while self._take_request():
            try:
                self._job()
                self.error = None
            except (RapierError, _StoppedError) as error:
                self.error = str(error)
            except Exception as error:  # Labelling goes on, and the next run may succeed.
                logging.getLogger(__name__).exception("Learning failed.")
                self.error = f"Learning failed: {error!r}"
