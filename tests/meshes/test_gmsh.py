"""Gmsh writes one mesh in all its formats, and each must read as its VTK file does."""

import numpy as np
from harness import main, require, skip
from mesh_case import MeshCase, areas, cells_of, shapes

import rbfmap

try:
    gmsh = require("gmsh")
except OSError as error:
    skip(error)


WEDGE = 13


def solids(path, points):
    """The solid cells, with each node named by the nearest of these points. Nastran's small fields keep 6 digits."""
    file = rbfmap.read(path)
    distances = np.linalg.norm(file.points[:, None] - points, axis=2)
    names = np.where(distances.min(axis=1) < 1e-5, distances.argmin(axis=1), -1)
    cells = zip(file.cell_types.tolist(), cells_of(file), strict=True)
    # In these formats Gmsh mirrors linear wedges, as VTK described them before its version 9.7.
    orders = {WEDGE: [0, 2, 1, 3, 5, 4]} if path.suffix in (".vtk", ".su2") else {}
    return sorted(
        (kind, names[cell[orders.get(kind, ...)]].tolist()) for kind, cell in cells if kind not in (5, 9, 22, 23)
    )


def make_mesh(kind, order):
    """The unit cube, with its top as a group."""
    gmsh.clear()
    geometry = gmsh.model.occ
    geometry.addRectangle(0, 0, 0, 1, 1)
    layers = {} if kind == "tetrahedra" else {"numElements": [2], "recombine": True}
    top, body, *_ = geometry.extrude([(2, 1)], 0, 0, 1, **layers)
    geometry.synchronize()
    gmsh.model.addPhysicalGroup(3, [body[1]], 1, "body")
    gmsh.model.addPhysicalGroup(2, [top[1]], 2, "top")
    options = {"MeshSizeMin": 0.5, "RecombineAll": kind == "bricks", "ElementOrder": order, "SecondOrderIncomplete": 1}
    for name, value in options.items():
        gmsh.option.setNumber(f"Mesh.{name}", value)
    gmsh.model.mesh.generate(3)


class Formats(MeshCase):
    def write(self, name, **options):
        for key, value in ({"Binary": 0, "MshFileVersion": 4.1, "SaveAll": 0} | options).items():
            gmsh.option.setNumber(f"Mesh.{key}", value)
        gmsh.write(str(self.folder / name))
        return self.folder / name

    def assert_same(self, path, expected):
        self.assertEqual(solids(path, expected[0]), expected[1])

    def each_mesh(self):
        for kind in "tetrahedra", "wedges", "bricks":
            for order in 1, 2:
                make_mesh(kind, order)
                path = self.write("a.vtk")
                points = rbfmap.read(path).points
                yield f"{kind} {order}", (points, solids(path, points))

    def test_cells_and_groups(self):
        for label, expected in self.each_mesh():
            files = [("a.msh", {"MshFileVersion": v, "Binary": b}) for v in (2.2, 4.1) for b in (0, 1)]
            files += [("a.bdf", {"BdfFieldFormat": f}) for f in (0, 1, 2)] + [("a.inp", {})]
            files += [("a.su2", {})] * label.endswith("1")
            for name, options in files:
                with self.subTest((label, name, options)):
                    path = self.write(name, **options)
                    self.assert_same(path, expected)
                    if name != "a.bdf":
                        self.assert_close(areas(rbfmap.read(path, parts="top")).sum(axis=0), [0, 0, 1])

    def each_version(self):
        for version in 2.2, 4.1:
            for binary in 0, 1:
                yield self.write("a.msh", MshFileVersion=version, Binary=binary)

    def test_a_negative_tag_turns_a_surface_or_a_curve(self):
        for recombine, order in (0, 1), (0, 2), (1, 1), (1, 2):
            gmsh.clear()
            gmsh.model.occ.addRectangle(0, 0, 0, 1, 1)
            wire = gmsh.model.occ.addLine(gmsh.model.occ.addPoint(0, 2, 0), gmsh.model.occ.addPoint(1, 2, 0))
            gmsh.model.occ.synchronize()
            for dimension, tag, name in (2, -1, "back"), (2, 1, "front"), (1, wire, "right"), (1, -wire, "left"):
                gmsh.model.addPhysicalGroup(dimension, [tag], name=name)
            for name, value in {"RecombineAll": recombine, "ElementOrder": order}.items():
                gmsh.option.setNumber(f"Mesh.{name}", value)
            gmsh.model.mesh.generate(2)
            expected = shapes(rbfmap.read(self.write("a.msh", MshFileVersion=2.2)))
            for path in self.each_version():
                self.assertEqual(shapes(rbfmap.read(path)), expected)
                for name, sign in ("back", -1), ("front", 1):
                    self.assert_close(areas(rbfmap.read(path, parts=name)).sum(axis=0), [0, 0, sign])
                for name, sign in ("left", -1), ("right", 1):
                    edge = rbfmap.read(path, parts=name)
                    self.assert_close(sum(np.diff(edge.points[cell[:2], 0]) for cell in cells_of(edge)), [sign])

    def test_a_solids_boundary_faces_outward_whatever_the_sign(self):
        make_mesh("tetrahedra", 1)
        top = gmsh.model.getEntitiesForPhysicalGroup(2, 2)[0]
        gmsh.model.addPhysicalGroup(2, [-top], name="lid")
        for path in self.each_version():
            for name in "top", "lid":
                self.assert_close(areas(rbfmap.read(path, parts=name)).sum(axis=0), [0, 0, 1])

    def test_stl(self):
        make_mesh("tetrahedra", 1)
        for binary in 0, 1:
            skin = rbfmap.read(self.write("a.stl", Binary=binary, SaveAll=1))
            self.assertEqual(len(skin.points), len(skin.cell_types) / 2 + 2)  # Euler's formula
            self.assert_close(abs(areas(skin)).sum(), 6, 1e-6)

    def test_cgns(self):
        for label, expected in self.each_mesh():
            try:
                self.assert_same(self.write("a.cgns"), expected)
            except rbfmap.FileError as error:
                if "libcgns-dev" not in str(error):
                    raise
                self.skipTest(f"{label}: {error}")
            self.assert_close(areas(rbfmap.read(self.folder / "a.cgns", parts="top")).sum(axis=0), [0, 0, 1])

    def test_refuses_cubic_elements(self):
        make_mesh("tetrahedra", 3)
        with self.assertRaisesRegex(rbfmap.FileError, "not supported"):
            rbfmap.read(self.write("a.msh"))


if __name__ == "__main__":
    gmsh.initialize(readConfigFiles=False)
    gmsh.option.setNumber("General.Terminal", 0)
    main()
