"""Meshes as callers give them, and as `_core` takes them."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Array, wrap
from ._errors import InvalidInputError


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


AnyArray: TypeAlias = ArrayLike | SupportsDLPack


@dataclass(frozen=True, eq=False)
class Mesh:
    """Coordinates with more to say. Wherever a mesh is taken, its coordinates alone will do.

    Attributes:
        coordinates: The shape is (vertices, 2) or (vertices, 3).
        cells: Vertex numbers from 0, a row per edge, triangle or tetrahedron, for the scaled-consistent constraints.
        name: What messages call the mesh.
        subset: The vertices that take part, as distinct numbers or a boolean mask. Fields still have a row for every
            vertex, and a map neither reads nor writes the others.
    """

    coordinates: AnyArray
    cells: AnyArray | None = None
    _: KW_ONLY
    name: str = ""
    subset: AnyArray | None = None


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

    def __init__(self, mesh: Mesh | AnyArray, role: str) -> None:
        self._mesh = mesh if isinstance(mesh, Mesh) else Mesh(mesh)
        self._label = f'{role} mesh "{self._mesh.name}"' if self._mesh.name else f"{role} mesh"
        self.points = wrap_points(self._mesh.coordinates, self._label)
        self.size, self.dimensions = self.points.shape
        self.has_subset = self._mesh.subset is not None

    def export(self, constraint: str) -> _core.Mesh:
        cells, subset = self._cells(constraint), self._subset()
        return _core.Mesh(self.points.export(), self.dimensions, cells, self._mesh.name, subset)

    def _cells(self, constraint: str) -> NDArray[np.int64]:
        if self._mesh.cells is None or not constraint.startswith("scaled"):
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
