"""What surrounds each call of a mapping."""

import threading
import warnings
from collections.abc import Callable

from ._errors import InvalidInputError, InvalidOptionError, MappingWarning
from ._options import LogEvent, LogLevel

Log = Callable[[LogEvent], object]


class Guard:
    """Lets one thread at a time use a mapping, and issues the warnings that its call adds."""

    def __init__(self, log: Log | None) -> None:
        if log is not None and not callable(log):
            raise InvalidOptionError(f"log is a {type(log).__name__}. Give a function that takes a LogEvent.")
        self.log = log
        self.current_warnings: Callable[[], list[str]] = list
        # An update warns before it takes effect, so that a warning which is raised as an error cancels it.
        self.warns_at_once = False
        self._issued: list[str] = []
        self._early: list[str] = []
        self._lock = threading.RLock()
        self._busy = False

    def __call__(self, level: int, message: str, fraction: float) -> None:
        """Takes an event from `_core`."""
        if self.log is not None:
            self.log(LogEvent(LogLevel(level), message, fraction))
        if self.warns_at_once and level == LogLevel.WARNING and message not in self._issued + self._early:
            self._early.append(message)
            warnings.warn(message, MappingWarning, stacklevel=3)

    def __enter__(self) -> None:
        self._lock.acquire()
        if self._busy:
            self._lock.release()
            raise InvalidInputError("The mapping is in the middle of a call. Its log function must not use it.")
        self._busy = True

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        fresh = []
        try:
            if error is None:
                current = self.current_warnings()
                fresh = [text for text in current if text not in self._issued + self._early]
                self._issued = current
        finally:
            self._early = []
            self.warns_at_once = self._busy = False
            self._lock.release()
        for text in fresh:
            warnings.warn(text, MappingWarning, stacklevel=3)  # the caller of the method that holds the guard
