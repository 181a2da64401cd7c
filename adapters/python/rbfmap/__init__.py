"""Maps fields between non-matching meshes with radial basis functions, on a GPU or a CPU.

>>> mapping = rbfmap.Mapping(source_points, target_points)
>>> on_target = mapping.map(on_source)
"""

from . import _core
from ._errors import (
    Error,
    ExecutorUnavailableError,
    FileError,
    InternalError,
    InvalidInputError,
    InvalidOptionError,
    MappingWarning,
    NotConvergedError,
    OutOfMemoryError,
    SingularSystemError,
)
from ._files import MeshFile, read, read_series, write, write_cards, write_series
from ._mapping import Mapping
from ._mesh import Mesh
from ._options import ExecutorStatus, LogEvent, LogLevel, executor_status

__version__: str = _core.version()

__all__ = [
    "Error",
    "ExecutorStatus",
    "ExecutorUnavailableError",
    "FileError",
    "InternalError",
    "InvalidInputError",
    "InvalidOptionError",
    "LogEvent",
    "LogLevel",
    "Mapping",
    "MappingWarning",
    "Mesh",
    "MeshFile",
    "NotConvergedError",
    "OutOfMemoryError",
    "SingularSystemError",
    "executor_status",
    "read",
    "read_series",
    "write",
    "write_cards",
    "write_series",
]

# Tracebacks and pickles then show the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
