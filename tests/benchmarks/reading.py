"""Times how long rbfmap takes to read a million vertices: python3 reading.py RBFMAP. Needs NumPy and VTK."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules import vtkCommonCore, vtkCommonDataModel, vtkIOLegacy, vtkIOXML
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray

SIDE = 1000


def make_mesh() -> Any:
    random = np.random.default_rng(1)
    mesh = vtkCommonDataModel.vtkUnstructuredGrid()
    mesh.SetPoints(vtkCommonCore.vtkPoints())
    mesh.GetPoints().SetData(numpy_to_vtk(random.random((SIDE**2, 3)), deep=True))
    first = np.arange(SIDE**2).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
    cells = vtkCommonDataModel.vtkCellArray()
    cells.SetData(4, numpy_to_vtkIdTypeArray((first + np.array([0, 1, SIDE + 1, SIDE])).ravel(), deep=True))
    mesh.SetCells(9, cells)
    for name, components in (("scalar", 1), ("vector", 3)):
        array = numpy_to_vtk(random.random((SIDE**2, components)), deep=True)
        array.SetName(name)
        mesh.GetPointData().AddArray(array)
    return mesh


def writers() -> Iterator[tuple[str, Any]]:
    legacy = vtkIOLegacy.vtkUnstructuredGridWriter()
    legacy.SetFileTypeToBinary()
    yield "legacy.vtk", legacy
    for mode, compressor in (("raw", "None"), ("inline", "None"), ("raw", "LZ4"), ("base64", "ZLib")):
        writer = vtkIOXML.vtkXMLUnstructuredGridWriter()
        writer.SetDataMode(writer.Binary if mode == "inline" else writer.Appended)
        writer.SetEncodeAppendedData(mode == "base64")
        getattr(writer, f"SetCompressorTypeTo{compressor}")()
        yield f"{mode}-{compressor}.vtu", writer


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds_to_read(path: Path) -> tuple[float, float]:
    """An unknown field ends the run as soon as both meshes are read."""
    path.with_name("point.csv").write_text("x,y\n0,0\n")
    command: list[Path | str] = [
        Path(sys.argv[1]).resolve(),
        "map",
        path,
        "point.csv",
        "-o",
        "out.csv",
        "--field",
        "absent",
    ]
    start = time.perf_counter(), processor_seconds()
    run = subprocess.run(command, cwd=path.parent, capture_output=True, text=True)
    if '"scalar", "vector"' not in run.stderr:
        sys.exit(run.stderr)
    return time.perf_counter() - start[0], processor_seconds() - start[1]


if __name__ == "__main__":
    mesh = make_mesh()
    for name, writer in writers():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / name
            writer.SetInputData(mesh)
            writer.SetFileName(str(path))
            writer.Write()
            elapsed, processor = np.min([seconds_to_read(path) for _ in range(5)], axis=0)
            print(f"{name}: {path.stat().st_size / 1e6:.0f} MB, elapsed {elapsed:.2f} s, processor {processor:.2f} s")
