"""An exception for each `rbfmap::ErrorCode`."""


class Error(Exception):
    """The base of rbfmap's exceptions. The message names the cause and a remedy, and the mapping stays usable."""


class InvalidInputError(Error, ValueError):
    """Coordinates, cells, values or shapes are wrong."""


class InvalidOptionError(Error, ValueError):
    """The configuration is wrong."""


class SingularSystemError(Error, ArithmeticError):
    """A matrix cannot be factorised."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the GPU has too little memory."""


class ExecutorUnavailableError(Error, RuntimeError):
    """The executor that was asked for cannot run here."""


class InternalError(Error, RuntimeError):
    """The device failed, or a library that rbfmap calls."""


class NotConvergedError(Error, ArithmeticError):
    """The iterative method did not reach its tolerance."""


class FileError(Error, OSError):
    """A mesh file cannot be read, understood or written."""


class MappingWarning(UserWarning):
    """A result is in doubt. The same text is in the report's `warnings`."""


_BY_CODE: dict[int, type[Error]] = {
    1: InvalidInputError,
    2: InvalidOptionError,
    3: SingularSystemError,
    4: OutOfMemoryError,
    5: ExecutorUnavailableError,
    6: InternalError,
    7: NotConvergedError,
}


def error_type(code: int) -> type[Error]:
    """What `_core` raises for an error code."""
    return _BY_CODE.get(code, Error)


def error_code(error: BaseException) -> int:
    """The code by which other ranks learn of an exception. Python's own come from arguments, or a lack of memory."""
    kind = OutOfMemoryError if isinstance(error, MemoryError) else type(error)
    return next((code for code, known in _BY_CODE.items() if issubclass(kind, known)), 1)
