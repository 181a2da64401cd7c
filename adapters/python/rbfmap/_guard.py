"""What surrounds each call of a mapping."""

import threading
import warnings
from collections.abc import Callable

from ._errors import InvalidInputError, MappingWarning


class Guard:
    """Lets one thread at a time use a mapping, and then issues the warnings that its call added."""

    def __init__(self, current_warnings: Callable[[], list[str]]) -> None:
        self._current_warnings = current_warnings
        self._issued: list[str] = []
        self._lock = threading.RLock()
        self._busy = False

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
                current = self._current_warnings()
                fresh = [text for text in current if text not in self._issued]
                self._issued = current
        finally:
            self._busy = False
            self._lock.release()
        for text in fresh:
            warnings.warn(text, MappingWarning, stacklevel=3)  # the caller of the method that holds the guard
