"""The mapping."""

import contextlib
import json
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import HOST, Array, stream_address, wrap, wrap_output
from ._errors import Error, InvalidInputError, InvalidOptionError
from ._guard import Guard, Log
from ._mesh import AnyArray, AnyMesh, InputMesh, Mesh, leave_out, masked_rows, wrap_points
from ._options import FilePath, LogLevel, OptionValue, read_options
from ._ranks import Collective, Comm, connect

if TYPE_CHECKING:
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import LinearOperator

Field: TypeAlias = NDArray[np.float64]
HostArray: TypeAlias = NDArray[Any] | Sequence[Any]


class Mapping:
    """Maps fields from the vertices of one mesh to those of another: set up once, map many times.

    A field has a row per vertex: its shape is (n,), (n, components) or (n, ...). A result is float64, in the library
    and on the device of the input: NumPy, CuPy or PyTorch. Calls release the GIL, and threads that share a mapping take
    turns. Ctrl-C ends a set-up. A copy or a pickle is set up again, from the meshes and options as they are now.
    The rows of a masked array that have a masked entry take no part. That takes a set-up whenever the mask changes.

    Args:
        source, target: Coordinates of the shape (n, 2) or (n, 3), a `Mesh`, or a mesh of PyVista or meshio. None is
            an empty mesh, which suits `evaluate` and `deposit`.
        config: The path of a YAML file.
        name: Picks one of that file's `mappings:`.
        log: Is called with a `LogEvent` as work proceeds. It must not use the mapping, and may raise to cancel a call.
        comm: A communicator of mpi4py, over which the meshes are distributed. Each rank gives its own vertices, and all
            ranks make each call that sets up or maps. An error on one is raised on all.
        options: The YAML keys, with _ for -. They override the file. None is as if the keyword were left out.
    """

    def __init__(
        self,
        source: AnyMesh | None,
        target: AnyMesh | None = None,
        *,
        config: FilePath | None = None,
        name: str | None = None,
        log: Log | None = None,
        comm: Comm | None = None,
        **options: OptionValue,
    ) -> None:
        self._queued: list[tuple[Callable[[], bool], Array]] = []
        self._unmasked: tuple[tuple[str, bytes], Mapping] | None = None
        ranks = None if comm is None else connect(comm)
        with Collective(ranks):
            settings = read_options(config, name, options)
            self._guard = Guard(log)  # _core holds no reference of its own
            settings.connect(self._guard, LogLevel.WARNING if log is None else LogLevel.PROGRESS, ranks)

            given = _input_meshes(source, target)
            dimensions = next((mesh.dimensions for mesh in given if mesh), settings.dimensions or 3)
            meshes = [mesh or InputMesh(np.empty((0, dimensions)), "empty") for mesh in given]
            for points in (mesh.points for mesh in meshes if mesh.points.gpu != HOST):
                if settings.gpu_device_id is None:
                    settings.gpu_device_id = points.gpu
                points.require_on(_core.choose_gpu(settings))

            self._settings = settings.settings()
            self._constraint = dict(self._settings)["constraint"].decode()
            exported = [mesh.export(self._constraint) for mesh in meshes]
            self._core = _core.Mapping(exported[0], exported[1], settings)

        self._collective = Collective(self._core.communicator())
        self._guard.current_warnings = self._core.warnings
        with self._guard:
            self._has_subsets = any(mesh.has_subset for mesh in meshes)

    @overload
    def map(self, values: HostArray, *, out: Field | None = None, stream: object = None) -> Field: ...
    @overload
    def map(self, values: AnyArray, *, out: AnyArray | None = None, stream: object = None) -> Any: ...
    def map(self, values: AnyArray, *, out: AnyArray | None = None, stream: object = None) -> Any:
        """Maps a field on the source to the target, and returns the result.

        Args:
            out: Takes the result: C-contiguous float64, on the host or the GPU. It may be `values`.
            stream: A CUDA stream of CuPy or PyTorch, or its address. The map of GPU arrays is then queued there and not
                waited for; see `wait`. The CPU executor ignores it.
        """
        mapping, values = self._unmask(values, "source")
        with mapping._guard, mapping._collective:
            return mapping._map(False, values, out, stream)

    @overload
    def map_transposed(self, values: HostArray, *, out: Field | None = None, stream: object = None) -> Field: ...
    @overload
    def map_transposed(self, values: AnyArray, *, out: AnyArray | None = None, stream: object = None) -> Any: ...
    def map_transposed(self, values: AnyArray, *, out: AnyArray | None = None, stream: object = None) -> Any:
        """Applies the exact transpose of `map`, from the target to the source."""
        mapping, values = self._unmask(values, "target")
        with mapping._guard, mapping._collective:
            return mapping._map(True, values, out, stream)

    @overload
    def evaluate(self, values: HostArray, points: AnyArray, *, out: Field | None = None) -> Field: ...
    @overload
    def evaluate(self, values: AnyArray, points: AnyArray, *, out: AnyArray | None = None) -> Any: ...
    def evaluate(self, values: AnyArray, points: AnyArray, *, out: AnyArray | None = None) -> Any:
        """For a consistent mapping: maps a field on the source to any points. The target plays no part."""
        mapping, values = self._unmask(values, "source")
        with mapping._guard, mapping._collective:
            sites = mapping._points(points)
            field = mapping._field(values, "source", self.shape[1])
            return mapping._map_at(mapping._core.evaluate, field, sites, sites.shape[0], out)

    @overload
    def deposit(self, loads: HostArray, points: AnyArray, *, out: Field | None = None) -> Field: ...
    @overload
    def deposit(self, loads: AnyArray, points: AnyArray, *, out: AnyArray | None = None) -> Any: ...
    def deposit(self, loads: AnyArray, points: AnyArray, *, out: AnyArray | None = None) -> Any:
        """For a conservative mapping: maps loads at any points to the target. The source plays no part."""
        _, loads = self._unmask(loads, "source")
        with self._guard, self._collective:
            sites = self._points(points)
            field = self._field(loads, "points", sites.shape[0])
            return self._map_at(self._core.deposit, field, sites, self.shape[0], out)

    @overload
    def gradient(self, values: HostArray) -> Field: ...
    @overload
    def gradient(self, values: AnyArray) -> Any: ...
    def gradient(self, values: AnyArray) -> Any:
        """The gradient of the mapped field, with the axes as the last index. On a surface it is the tangential one."""
        mapping, values = self._unmask(values, "source")
        with mapping._guard, mapping._collective:
            field = mapping._field(values, "source", self.shape[1])
            shape = (*mapping._shape_of_result(field, self.shape[0]), mapping._core.dimensions)
            slopes = field.new(shape, zeroed=mapping._has_subsets)
            mapping._follow(slopes)
            mapping._core.gradient(field.export(), slopes.export(), math.prod(field.shape[1:]))
            return slopes.data

    @overload
    def cross_validate(self, values: HostArray) -> Field: ...
    @overload
    def cross_validate(self, values: AnyArray) -> Any: ...
    def cross_validate(self, values: AnyArray) -> Any:
        """Estimates the error of mapping a field: at each source vertex, the error there with that vertex left out."""
        mapping, values = self._unmask(values, "source")
        with mapping._guard, mapping._collective:
            field = mapping._field(values, "source", self.shape[1])
            errors = field.new(field.shape, zeroed=mapping._has_subsets)
            mapping._core.cross_validate(field.export(), errors.export(), math.prod(field.shape[1:]))
            return errors.data

    def wait(self) -> None:
        """Waits for the maps that were given a stream, and raises if one met a value that is not finite."""
        with self._guard, self._collective:
            self._core.wait()
            self._queued.clear()

    def reserve(self, components: int, *, transposed_too: bool = False) -> None:
        """Allocates what maps of up to so many components need, now and after each update, not in the first map."""
        with self._guard, self._collective:
            self._core.reserve(components, bool(transposed_too))

    def update(self, source: AnyMesh | None = None, target: AnyMesh | None = None) -> None:
        """Sets up for new coordinates of either mesh or both. A failure leaves the previous mapping in place.

        A mesh with as many vertices as before keeps its subset, cells and IDs unless it brings new ones.
        """
        with self._guard, self._collective:
            meshes = _input_meshes(source, target)
            given = [mesh for mesh in meshes if mesh]
            if not given:
                raise InvalidInputError("There is nothing to update. Give a source, a target or both.")
            for mesh in given:
                self._follow(mesh.points)
            self._has_subsets |= any(mesh.has_subset for mesh in given)
            self._guard.warns_at_once = True
            self._unmasked = None
            self._core.update(*(mesh.export(self._constraint) if mesh else None for mesh in meshes))

    def matrix(self) -> "csr_array":
        """The matrix of `map` with `bounds: none`, for SciPy. Where components mix, it applies to the flattened field.

        Across a gap, `map` adds the product of `matrix_factors`. This then warns, unless they were asked for before.
        With a communicator, it has this rank's rows, and columns for all ranks' sources, one rank after the other.
        """
        with self._guard, self._collective:
            from scipy.sparse import csr_array

            return csr_array(*self._core.matrix())

    def matrix_factors(self) -> "tuple[csr_array, csr_array]":
        """`left` and `right`, with a few columns and rows: `map(f)` is `matrix() @ f + left @ (right @ f)`."""
        with self._guard, self._collective:
            from scipy.sparse import csr_array

            left, right = self._core.matrix_factors()
            return csr_array(*left), csr_array(*right)

    def as_linear_operator(self) -> "LinearOperator":
        """A SciPy view that applies `map` as with `bounds: none`, and `map_transposed`. It forms no matrix."""
        from scipy.sparse.linalg import LinearOperator

        settings = dict(self._settings)
        if self._constraint.startswith("scaled") or settings["bounds"] not in (b"auto", b"none"):
            raise InvalidOptionError("With bounds or a scaled constraint, a mapping is not linear. Call map itself.")
        if settings["offsets"] != b"constant" or self._constraint == "pressure-loads":
            raise InvalidOptionError("With offsets or pressure-loads, a mapping mixes components. Take its matrix.")
        forward, back = self._map_unlimited, self.map_transposed
        return LinearOperator(self.shape, forward, rmatvec=back, matmat=forward, dtype=np.float64, rmatmat=back)

    @property
    def report(self) -> dict[str, Any]:
        """What the mapping chose, what it cost and what deserves attention, as of now."""
        with self._guard:
            return dict(json.loads(self._core.report()))

    @property
    def shape(self) -> tuple[int, int]:
        """The vertices of the target and of the source, as for a matrix."""
        return self._core.shape

    @property
    def gpu_device_id(self) -> int | None:
        """The GPU that the mapping runs on, or None on the CPU."""
        return None if self._gpu == HOST else self._gpu

    def __repr__(self) -> str:
        place = "the CPU" if self._gpu == HOST else f"GPU {self._gpu}"
        return f"<rbfmap.Mapping: {self._constraint}, {self.shape[1]} to {self.shape[0]} vertices, on {place}>"

    def __getstate__(self) -> dict[str, Any]:
        if self._collective.ranks is not None:
            raise TypeError("A distributed mapping cannot be copied or pickled. Set up another on all ranks.")
        return self._arguments()

    def __setstate__(self, state: dict[str, Any]) -> None:
        Mapping.__init__(self, **state)

    def __del__(self) -> None:
        if getattr(self, "_queued", None):
            with contextlib.suppress(Error):
                self._core.wait()

    @property
    def _gpu(self) -> int:
        return self._core.gpu_device_id()

    def _arguments(self) -> dict[str, Any]:
        """Those that set up an equal mapping, but for the communicator."""
        with self._guard:
            meshes = {role: self._copy_mesh(role == "source") for role in ("source", "target")}
        return meshes | {key: os.fsdecode(value) for key, value in self._settings} | {"log": self._guard.log}

    def _copy_mesh(self, is_source: bool) -> Mesh:
        coordinates, name, subset, types, offsets, connectivity, on_cells, ids = self._core.copy_mesh(is_source)
        mesh = Mesh(
            coordinates.reshape(-1, self._core.dimensions),
            name=name,
            subset=subset,
            vertex_ids=ids if len(ids) > 0 else None,
        )
        if len(offsets) == 0:
            return mesh
        return replace(mesh, cells=connectivity, cell_types=types, cell_offsets=offsets, on_cells=on_cells)

    def _unmask(self, values: AnyArray, role: str) -> tuple["Mapping", AnyArray]:
        """The mapping that leaves a field's masked rows out, and the field without a mask."""
        rows = masked_rows(values)
        if rows is not None:
            plain = np.array(values)
            plain[rows] = 0
            values = plain
        are_loads = (role == "source") == (self._constraint == "conservative")
        ranks = self._collective.ranks
        if are_loads or (rows is None and ranks is None):
            return self, values
        rows = rows if rows is not None and len(rows) == self.shape[role == "source"] else None
        key = role, b"" if rows is None else rows.tobytes()
        cached = self._unmasked
        has_mask, is_new = rows is not None, cached is None or cached[0] != key
        if ranks is not None:
            with self._guard:
                has_mask, is_new = ranks.any(has_mask, is_new)
        if not has_mask:
            return self, values
        if cached is None or is_new:
            arguments: dict[str, Any] = self._arguments() | {"comm": ranks}
            arguments[role] = arguments[role] if rows is None else leave_out(arguments[role], rows)
            cached = self._unmasked = key, Mapping(**arguments)
        return cached[1], values

    def _follow(self, array: Array) -> None:
        if array.gpu != HOST:
            self._core.prefer_gpu()
        array.require_on(self._gpu)

    def _field(self, values: AnyArray, place: str, rows: int) -> Array:
        field = wrap(values, f"field on the {place}")
        if field.shape[:1] != (rows,):
            raise InvalidInputError(
                f"The {field.what} has the shape {field.shape}, but there are {rows} vertices. "
                f"Give it the shape ({rows},) or ({rows}, components)."
            )
        self._follow(field)
        return field.packed()

    def _points(self, points: AnyArray) -> Array:
        sites = wrap_points(points, "array of points")
        if sites.shape[1] != (dimensions := self._core.dimensions):
            raise InvalidInputError(
                f"The points are {sites.shape[1]}D. Give them {dimensions} coordinates each, as the meshes have."
            )
        self._follow(sites)
        return sites

    def _shape_of_result(self, field: Array, rows: int, transposed: bool = False) -> tuple[int, ...]:
        components = math.prod(field.shape[1:])
        results = self._core.result_components(components, transposed)
        return (rows, *field.shape[1:]) if results == components else (rows, results) if results > 1 else (rows,)

    def _result(self, field: Array, rows: int, out: AnyArray | None, transposed: bool = False) -> Array:
        shape = self._shape_of_result(field, rows, transposed)
        result = field.new(shape, zeroed=self._has_subsets) if out is None else wrap_output(out, shape)
        self._follow(result)
        if out is not None:
            result.announce_change()
        return result

    def _map(self, transposed: bool, values: AnyArray, out: AnyArray | None, stream: object) -> Any:
        rows, columns = self.shape[::-1] if transposed else self.shape
        field = self._field(values, "target" if transposed else "source", columns)
        result = self._result(field, rows, out, transposed)
        address = None if stream is None else stream_address(stream)
        if self._gpu == HOST:
            address = None
        elif address is not None and HOST in (field.gpu, result.gpu):
            raise InvalidInputError("A map on a stream takes arrays on the GPU. Move them there, or give no stream.")
        # While a graph is captured, CUDA forbids asking about events, and the arrays are the graph's owner's to keep.
        is_captured = address is not None and field.is_capturing(address)
        if not is_captured:
            self._queued = [(is_done, array) for is_done, array in self._queued if not is_done()]
        self._core.map(transposed, field.export(address), result.export(address), math.prod(field.shape[1:]), address)
        if address is not None and not is_captured and self._collective.ranks is None:  # a distributed map has waited
            self._queued += [(is_done, array) for array in (field, result) if (is_done := array.mark(address))]
        return result.data if out is None else out

    def _map_unlimited(self, values: AnyArray) -> Any:
        with self._guard, self._collective:
            field = self._field(values, "source", self.shape[1])
            result = self._result(field, self.shape[0], None)
            self._core.map_unlimited(field.export(), result.export(), math.prod(field.shape[1:]))
            return result.data

    def _map_at(self, call: Callable[..., None], field: Array, sites: Array, rows: int, out: AnyArray | None) -> Any:
        result = self._result(field, rows, out)
        call(field.export(), sites.export(), result.export(), math.prod(field.shape[1:]))
        return result.data if out is None else out


def _input_meshes(source: AnyMesh | None, target: AnyMesh | None) -> list[InputMesh | None]:
    return [None if mesh is None else InputMesh(mesh, role) for mesh, role in ((source, "source"), (target, "target"))]
