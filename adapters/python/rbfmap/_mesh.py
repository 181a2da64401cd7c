"""Meshes as callers give them, and as `_core` takes them."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Protocol, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Array, wrap
from ._errors import InvalidInputError
from ._foreign import ForeignMesh, cells_of, points_of


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


AnyArray: TypeAlias = ArrayLike | SupportsDLPack


@dataclass(frozen=True, eq=False)
class Mesh:
    """Coordinates with more to say. Wherever a mesh is taken, its coordinates alone will do.

    Attributes:
        coordinates: The shape is (vertices, 2) or (vertices, 3). Masked vertices take no part. A mesh of PyVista or
            meshio may stand here, and brings its cells unless others are given.
        cells: Vertex numbers from 0: a row per cell, or one list with `cell_offsets`. Without `cell_types` they are
            edges, triangles or tetrahedra, for the scaled-consistent constraints only.
        cell_types: VTK's number for all cells, or one for each.
        cell_offsets: Where each cell starts in `cells`, and where the last one ends.
        on_cells: Whether fields have a row per cell, instead of one per vertex.
        name: What messages call the mesh.
        subset: The vertices that take part, as distinct numbers or a boolean mask. Fields still have a row for every
            vertex, and a map neither reads nor writes the others.
        vertex_ids: Over MPI, a number for each vertex that only its copies on other ranks share.
    """

    coordinates: AnyArray | ForeignMesh
    cells: AnyArray | None = None
    _: KW_ONLY
    name: str = ""
    subset: AnyArray | None = None
    cell_types: AnyArray | None = None
    cell_offsets: AnyArray | None = None
    on_cells: bool = False
    vertex_ids: AnyArray | None = None

    def __post_init__(self) -> None:
        if (points := points_of(self.coordinates)) is None:
            return
        own: dict[str, object] = {"coordinates": points}
        if self.cells is None and self.cell_types is None and self.cell_offsets is None:
            types, sizes, entries = cells_of(self.coordinates)
            # PyVista gives each point of a cloud a cell, only to draw it.
            if (types > 2).any() or (self.on_cells and len(types) > 0):
                own |= {"cells": entries, "cell_types": types, "cell_offsets": np.concatenate([[0], np.cumsum(sizes)])}
        for name, value in own.items():
            object.__setattr__(self, name, value)


AnyMesh: TypeAlias = Mesh | AnyArray | ForeignMesh


class PlaneMesh(Mesh):
    """Of plane or axisymmetric elements, whose thickness or circumference a mapping does not know."""


def masked_rows(values: object) -> NDArray[np.bool_] | None:
    """Which rows of a masked array have a masked entry; None if none has."""
    if not isinstance(values, np.ma.MaskedArray) or values.ndim == 0 or not np.ma.is_masked(values):
        return None
    return np.asarray(np.ma.getmaskarray(values).reshape(len(values), -1).any(axis=1))


def leave_out(mesh: Mesh, rows: NDArray[np.bool_]) -> Mesh:
    """A mesh as a mapping has copied it, without some of its values. An empty cell takes no part."""
    if not mesh.on_cells:
        taking_part = np.arange(len(rows)) if mesh.subset is None else np.asarray(mesh.subset)
        return replace(mesh, subset=taking_part[~rows[taking_part]])
    sizes = np.diff(np.asarray(mesh.cell_offsets))
    return replace(
        mesh,
        cells=np.asarray(mesh.cells)[np.repeat(~rows, sizes)],
        cell_types=np.where(rows, 0, np.asarray(mesh.cell_types)),
        cell_offsets=np.concatenate([[0], np.cumsum(sizes * ~rows)]),
    )


def wrap_points(points: AnyArray, what: str) -> Array:
    array = wrap(points, what)
    if len(array.shape) != 2 or array.shape[1] not in (2, 3):
        raise InvalidInputError(f"The {what} has the shape {array.shape}. Give a row of 2 or 3 coordinates per point.")
    return array.packed()


def _vertex_numbers(numbers: NDArray[Any], what: str) -> NDArray[np.int64]:
    if numbers.size > 0 and numbers.dtype.kind not in "iu":
        raise InvalidInputError(f"The {what} has the type {numbers.dtype}. Give vertex numbers as integers.")
    return np.require(numbers, np.int64, ["C", "A"]).reshape(-1)


class InputMesh:
    """A caller's mesh whose arrays have been checked."""

    def __init__(self, mesh: AnyMesh, role: str) -> None:
        self._mesh = mesh if isinstance(mesh, Mesh) else Mesh(mesh)
        self._label = f'{role} mesh "{self._mesh.name}"' if self._mesh.name else f"{role} mesh"
        self._lacks_widths = role == "target" and isinstance(mesh, PlaneMesh)
        self._masked = masked_rows(self._mesh.coordinates)
        coordinates = cast(AnyArray, self._mesh.coordinates)
        self.points = wrap_points(coordinates if self._masked is None else np.asarray(coordinates), self._label)
        self.size, self.dimensions = self.points.shape
        self.has_subset = self._mesh.subset is not None or self._masked is not None or self._mesh.on_cells

    def export(self, constraint: str) -> _core.Mesh:
        if self._lacks_widths and constraint.endswith("loads"):
            raise InvalidInputError(
                f"The {self._label} has plane or axisymmetric elements, whose loads depend on their thickness or "
                'radius. Get those from "rbfmap map". For loads per unit of width, make a Mesh of its points and cells.'
            )
        cells, subset = self._cells(constraint), self._subset()
        if self._masked is not None:
            masked = np.flatnonzero(self._masked)
            subset = np.flatnonzero(~self._masked) if subset is None else subset[~np.isin(subset, masked)]
        types, offsets, connectivity = self.typed_cells()
        mesh = self._mesh
        points = self.points.export()
        what = f"list of vertex IDs of the {self._label}"
        ids = _vertex_numbers(np.empty(0) if mesh.vertex_ids is None else wrap(mesh.vertex_ids, what).on_host(), what)
        return _core.Mesh(
            points, self.dimensions, cells, mesh.name, subset, types, offsets, connectivity, bool(mesh.on_cells), ids
        )

    def typed_cells(self) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.int64]]:
        mesh = self._mesh
        if mesh.cell_types is None and mesh.cell_offsets is None:
            return np.empty(0, np.uint8), np.empty(0, np.int64), np.empty(0, np.int64)
        if mesh.cell_types is None or mesh.cells is None:
            raise InvalidInputError(f"The {self._label} lacks cells or cell_types. Give both.")
        what = f"cell array of the {self._label}"
        cells = wrap(mesh.cells, what).on_host()
        if cells.ndim != (2 if mesh.cell_offsets is None else 1):
            raise InvalidInputError(
                f"The {what} has the shape {cells.shape}. Give a row per cell, or one list and cell_offsets."
            )
        if mesh.cell_offsets is None:
            step = cells.shape[1]
            offsets = np.arange(0, cells.size + 1, step) if step > 0 else np.zeros(len(cells) + 1, np.int64)
        else:
            listed = f"list of cell offsets of the {self._label}"
            offsets = _vertex_numbers(wrap(mesh.cell_offsets, listed).on_host(), listed)
        types = wrap(mesh.cell_types, f"list of cell types of the {self._label}").on_host()
        if types.ndim > 1 or (
            types.size > 0 and (types.dtype.kind not in "iu" or types.min() < 0 or types.max() > 255)
        ):
            raise InvalidInputError(f"The cell types of the {self._label} are not VTK's. Give numbers such as 5 or 9.")
        each = np.full(max(len(offsets) - 1, 0), types, np.uint8) if types.ndim == 0 else types
        return np.require(each, np.uint8, ["C", "A"]), offsets, _vertex_numbers(cells, what)

    def _cells(self, constraint: str) -> NDArray[np.int64]:
        is_untyped = self._mesh.cells is not None and self._mesh.cell_types is None
        if is_untyped and constraint.endswith(("loads", "preserving")):
            raise InvalidInputError(
                f"The cells of the {self._label} have no type. Give cell_types, such as 5 for triangles."
            )
        if not is_untyped or not constraint.startswith("scaled"):
            return np.empty(0, np.int64)
        what = f"cell array of the {self._label}"
        cells = wrap(self._mesh.cells, what).on_host()
        # Flattened, three quadrilaterals would pass for four triangles.
        corners = self.dimensions + constraint.endswith("volume")
        if cells.size > 0 and cells.shape[1:] != (corners,):
            raise InvalidInputError(
                f"The {what} has the shape {cells.shape}, but {constraint} in {self.dimensions}D takes a row of "
                f"{corners} vertices per cell. Give simplices in that shape."
            )
        return _vertex_numbers(cells, what)

    def _subset(self) -> NDArray[np.int64] | None:
        if self._mesh.subset is None:
            return None
        what = f"subset of the {self._label}"
        subset = wrap(self._mesh.subset, what).on_host()
        is_mask = subset.dtype == np.bool_
        if subset.ndim != 1 or (is_mask and len(subset) != self.size):
            raise InvalidInputError(
                f"The {what} has the shape {subset.shape}. Give a list of vertex numbers, or {self.size} booleans."
            )
        return _vertex_numbers(np.flatnonzero(subset) if is_mask else subset, what)
