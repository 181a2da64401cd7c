"""Mesh files, through the code of the command line."""

import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InvalidInputError, MappingWarning
from ._mesh import InputMesh, Mesh, PlaneMesh

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Fields: TypeAlias = dict[str, NDArray[Any]]

_PLACES = ("point_fields", "cell_fields", "global_fields")


@dataclass(eq=False)
class MeshFile:
    """What a mesh file holds. The cells are as in `Mesh`, and a field has a row per point or cell.

    Attributes:
        points: The shape is (points, 3), or (points, 2) if the file has no z.
        global_fields: Those of the mesh as a whole.
        time: Of a step of a series.
        parts: The names that `read` takes.
        instances: The names of an Abaqus assembly's instances, which the field `instance_id` counts from 1.
        roles: What VTK takes a field for, such as `{("point_fields", "n"): ["Normals"]}`.
    """

    points: NDArray[np.float64]
    cells: NDArray[np.int64] | None = None
    _: KW_ONLY
    cell_types: NDArray[np.uint8] | int | None = None
    cell_offsets: NDArray[np.int64] | None = None
    point_fields: Fields = field(default_factory=dict)
    cell_fields: Fields = field(default_factory=dict)
    global_fields: Fields = field(default_factory=dict)
    name: str = ""
    time: float | None = None
    parts: list[str] = field(default_factory=list)
    instances: list[str] = field(default_factory=list)
    roles: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    _old_hexahedron_order: bool = field(default=False, repr=False)

    def mesh(self, *, on_cells: bool = False) -> Mesh:
        """For a `Mapping` of the point fields, or of the cell fields."""
        is_plane = np.asarray(self.cell_fields.get("plane_kind", 0)) != 0
        has_widths = np.any(is_plane & (self.cell_fields.get("plane_thickness", 1) != 1))
        return (PlaneMesh if has_widths else Mesh)(
            self.points,
            self.cells,
            name=self.name,
            cell_types=self.cell_types,
            cell_offsets=self.cell_offsets,
            on_cells=on_cells,
        )


def _decode(name: bytes) -> str:
    return name.decode(errors="surrogateescape")


def _encode(names: str | Iterable[str]) -> list[bytes]:
    return [name.encode(errors="surrogateescape") for name in ([names] if isinstance(names, str) else names)]


def _warn(path: Path, messages: list[str], depth: int) -> None:
    for message in messages:
        warnings.warn(f"{os.fsdecode(path)}: {message}", MappingWarning, stacklevel=depth)


def _unpack(reader: _core.Reader, path: Path, step: int | None, parts: str | Iterable[str]) -> MeshFile:
    data = reader.read(os.fsencode(path), step, _encode(parts))
    _warn(path, data["warnings"], 4)
    points = data["points"].reshape(-1, 3)
    file = MeshFile(
        points if data["has_z"] else points[:, :2].copy(),
        name=os.fsencode(path).decode(errors="replace"),
        time=reader.times[step or 0] if reader.times else None,
        parts=[_decode(name) for name in data["parts"]],
        instances=[_decode(name) for name in data["instances"]],
        _old_hexahedron_order=data["old_hexahedron_order"],
    )
    if len(data["cell_types"]) > 0:
        file.cells, file.cell_types, file.cell_offsets = data["cells"], data["cell_types"], data["cell_offsets"]
    for place in _PLACES:
        for name, components, kind, roles, values in data[place]:
            # A text may have more digits than the type that it declares.
            with np.errstate(over="ignore"):
                narrow = values.astype(kind.lower(), copy=False)
            array = narrow if np.array_equal(narrow, values, equal_nan=True) else values
            getattr(file, place)[_decode(name)] = array if components == 1 else array.reshape(-1, components)
            if roles:
                file.roles[place, _decode(name)] = roles
    return file


def _pack_field(name: str, values: ArrayLike, rows: int | None, roles: list[str]) -> tuple[Any, ...]:
    array = np.asanyarray(values)
    if (
        array.dtype.kind not in "biuf"
        or array.ndim not in (1, 2)
        or rows not in (None, len(array))
        or 0 in array.shape[1:]
    ):
        raise InvalidInputError(
            f'The field "{name}" has the shape {array.shape} and the type {array.dtype}. '
            f"Give {'a list or a table' if rows is None else f'{rows} rows'} of real numbers."
        )
    if np.ma.is_masked(array):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    kind = "UInt8" if array.dtype == np.bool_ else array.dtype.name.capitalize().replace("Uint", "UInt")
    wide = np.float64 if array.dtype.kind == "f" else np.uint64 if kind == "UInt64" else np.int64
    components = array.shape[1] if array.ndim == 2 else 1
    return _encode(name)[0], components, kind, roles, np.ascontiguousarray(array, wide).reshape(-1)


def _pack(file: MeshFile) -> dict[str, Any]:
    mesh = InputMesh(file.mesh(), "written")
    if file.cells is not None and file.cell_types is None:
        raise InvalidInputError("The cells of the written mesh have no type. Give cell_types, such as 5 for triangles.")
    types, offsets, cells = mesh.typed_cells()
    offsets = offsets if len(offsets) > 0 else np.zeros(1, np.int64)
    if len(offsets) != len(types) + 1 or offsets[0] != 0 or offsets[-1] != len(cells) or (np.diff(offsets) < 0).any():
        raise InvalidInputError(
            "The cell offsets do not rise from 0 to the end of cells. Give one more than there are types."
        )
    points = np.zeros((mesh.size, 3))
    points[:, : mesh.dimensions] = mesh.points.on_host()
    fields = {
        place: [
            _pack_field(name, values, rows, file.roles.get((place, name), []))
            for name, values in getattr(file, place).items()
        ]
        for place, rows in zip(_PLACES, (mesh.size, len(types), None), strict=True)
    }
    return {
        "points": points.reshape(-1),
        "has_z": mesh.dimensions == 3,
        "cell_types": types,
        "cell_offsets": offsets,
        "cells": cells,
        "instances": _encode(file.instances),
        "old_hexahedron_order": file._old_hexahedron_order,
        **fields,
    }


def read(path: Path, *, parts: str | Iterable[str] = (), step: int | None = None) -> MeshFile:
    """Reads a mesh file, or only the named parts of it. A series needs a step, from 0, or from the end if negative."""
    reader = _core.open_mesh(os.fsencode(path))
    if step is not None and step < 0:
        count = max(len(reader.times), 1)
        step = step + count if step >= -count else count
    return _unpack(reader, path, step, parts)


def read_series(path: Path, *, parts: str | Iterable[str] = ()) -> Iterator[MeshFile]:
    """Reads a file's steps, one at a time."""
    reader = _core.open_mesh(os.fsencode(path))
    names = parts if isinstance(parts, str) else list(parts)
    return (_unpack(reader, path, step, names) for step in range(max(len(reader.times), 1)))


def write(path: Path, file: MeshFile) -> None:
    """Writes a .vtu, .vtk, .csv or .npy file. An old one stays as it was if that fails."""
    _warn(path, _core.write_mesh(os.fsencode(path), _pack(file)), 3)


def write_series(path: Path, files: Iterable[MeshFile]) -> None:
    """Writes a .pvd file, and a .vtu file beside it for each step. A step without a time gets its number."""
    steps = ((float(step if file.time is None else file.time), _pack(file)) for step, file in enumerate(files))
    _core.write_series(os.fsencode(path), steps)


def write_cards(
    path: Path,
    file: MeshFile,
    *,
    forces: ArrayLike | None = None,
    moments: ArrayLike | None = None,
    fluxes: ArrayLike | None = None,
    temperatures: ArrayLike | None = None,
    load_set: int = 1,
) -> None:
    """Writes values at the file's nodes as cards for its deck, to an .inp or .bdf file. NaN leaves a node out.

    Args:
        forces: Along the global axes: 2 or 3 columns, or 6 with the moments.
        moments: About z, for forces of 2 columns.
    """
    plane_loads = None
    if moments is not None:
        if forces is None or np.shape(forces) != (len(file.points), 2) or np.shape(moments) != (len(file.points),):
            raise InvalidInputError(
                "moments takes a value for each node, and forces of 2 columns. In 3D, give 6 columns."
            )
        plane_loads, forces = np.ma.column_stack([np.asanyarray(forces), np.asanyarray(moments)]), None
    given = {"forces": forces, "plane_loads": plane_loads, "fluxes": fluxes, "temperatures": temperatures}
    labels = {name: values for name, values in file.point_fields.items() if name.endswith("_id")}
    loads = {name: np.asanyarray(values) for name, values in given.items() if values is not None}
    if not loads:
        raise InvalidInputError("There is nothing to write. Give forces, fluxes or temperatures.")
    nodes = MeshFile(
        file.points, point_fields=labels | loads, global_fields=file.global_fields, instances=file.instances
    )
    force, plane, flux, temperature = (_encode(name) if name in loads else [] for name in given)
    _core.write_cards(os.fsencode(path), _pack(nodes), force, plane, flux, temperature, load_set)
