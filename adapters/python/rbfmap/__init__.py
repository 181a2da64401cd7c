"""Maps fields between non-matching meshes with radial basis functions, on a GPU or a CPU.

>>> mapping = rbfmap.Mapping(source_points, target_points)
>>> on_target = mapping.map(on_source)
"""

from . import _core
from ._errors import Error as Error
from ._errors import ExecutorUnavailableError as ExecutorUnavailableError
from ._errors import FileError as FileError
from ._errors import InternalError as InternalError
from ._errors import InvalidInputError as InvalidInputError
from ._errors import InvalidOptionError as InvalidOptionError
from ._errors import MappingWarning as MappingWarning
from ._errors import NotConvergedError as NotConvergedError
from ._errors import OutOfMemoryError as OutOfMemoryError
from ._errors import SingularSystemError as SingularSystemError
from ._files import MeshFile as MeshFile
from ._files import read as read
from ._files import read_series as read_series
from ._files import write as write
from ._files import write_cards as write_cards
from ._files import write_series as write_series
from ._mapping import Mapping as Mapping
from ._mesh import Mesh as Mesh
from ._options import ExecutorStatus as ExecutorStatus
from ._options import LogEvent as LogEvent
from ._options import LogLevel as LogLevel
from ._options import executor_status as executor_status

__version__: str = _core.version()

# Tracebacks and pickles then show the public names.
for _name in dir():
    if not _name.startswith("_"):
        globals()[_name].__module__ = __name__
