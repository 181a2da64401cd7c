"""Abaqus and CalculiX decks, and the cards that are written for them."""

import numpy as np
from harness import main
from mesh_case import HEXAHEDRON, QUAD, SAMPLES, TETRAHEDRON, MeshCase, areas, by_label, cells_of, shapes

import rbfmap

BLOCK = (SAMPLES / "block.inp").read_text()


def with_lines(lines):
    return BLOCK.replace("*STEP\n", f"{lines}\n*STEP\n")


class Decks(MeshCase):
    def test_keeps_labels_and_order(self):
        deck = rbfmap.read(SAMPLES / "block.inp")
        labels = deck.point_fields["node_id"]
        self.assertEqual(labels.tolist(), [18, 11, 12, 13, 14, 15, 16, 17, 90])
        self.assertEqual(deck.cell_fields["element_id"].tolist(), [7, 3])
        self.assertEqual(deck.cell_types.tolist(), [HEXAHEDRON, TETRAHEDRON])
        self.assertEqual([labels[cell].tolist() for cell in cells_of(deck)], [[*range(11, 19)], [15, 16, 18, 90]])

    def test_parts(self):
        self.assertEqual(set(by_label(self.read("a.inp", BLOCK, parts="TIP"))), {15, 16, 18, 90})
        for part, normal in ("Right", [1, 0, 0]), ("base", [0, 0, -1]):
            face = self.read("a.inp", BLOCK, parts=part)
            self.assertEqual(face.cell_types.tolist(), [QUAD])
            self.assert_close(areas(face), [normal])
        self.refuse("has no part.*Right", "a.inp", BLOCK, parts="left")

    def test_each_face_of_a_brick(self):
        for face, normal in enumerate([[0, 0, -1], [0, 0, 1], [0, -1, 0], [1, 0, 0], [0, 1, 0], [-1, 0, 0]], 1):
            self.assert_close(areas(self.read("a.inp", BLOCK.replace("S4", f"S{face}"), parts="Right")), [normal])

    def test_includes(self):
        start, end = BLOCK.index("18, 0."), BLOCK.index("*Element")
        self.save("mesh/nodes 1.msh", BLOCK[start:end])
        deck = self.read("a.inp", f'{BLOCK[:start]}*INCLUDE, INPUT="mesh/nodes 1.msh"\n{BLOCK[end:]}')
        self.assertEqual(shapes(deck), shapes(self.read("b.inp", BLOCK)))
        self.refuse("a.inp", "a.inp", "*INCLUDE, INPUT=a.inp\n")
        self.refuse("absent.inp", "a.inp", "*INCLUDE, INPUT=absent.inp\n")

    def test_instances_are_moved_and_then_turned(self):
        high = rbfmap.read(SAMPLES / "assembly.inp", parts="Under")
        self.assert_close(high.points, [[0, 1, 5], [0, 3, 5], [-1, 1, 5]])
        self.assert_close(areas(high), [[0, 0, -1]])

    def test_refuses_by_name(self):
        self.refuse("SYSTEM.*not supported", "a.inp", "*SYSTEM\n1,0,0,1,1,0\n" + BLOCK)
        self.refuse("NGEN.*not supported", "a.inp", with_lines("*NGEN\n11,14,1"))
        self.refuse("not supported", "a.inp", BLOCK.replace("nset=all", "system=C"))
        self.refuse("U77.*not supported", "a.inp", BLOCK.replace("C3D4", "U77"))
        self.refuse("defined twice", "a.inp", with_lines("*NODE\n90, 5, 5, 5"))
        self.refuse("not defined", "a.inp", BLOCK.replace("18, 90", "18, 91"))
        self.refuse("is no number", "a.inp", BLOCK.replace("1.0D0", "<width>"))


class Cards(MeshCase):
    def cards(self, deck, **loads):
        rbfmap.write_cards(self.folder / "loads.inp", deck, **loads)
        lines = (self.folder / "loads.inp").read_text().splitlines()
        return [[word.strip() for word in line.split(",")] for line in lines if not line.startswith("**")]

    def test_numbers_fit_calculix_and_keep_their_digits(self):
        deck = rbfmap.read(SAMPLES / "block.inp", parts="Right")
        forces = -np.pi * np.logspace(-120, 120, 12).reshape(4, 3)
        (keyword,), *rows = self.cards(deck, forces=forces)
        self.assertEqual(keyword, "*CLOAD")
        self.assertEqual([row[:2] for row in rows], [[str(n), d] for n in deck.point_fields["node_id"] for d in "123"])
        self.assertLessEqual(max(len(row[2]) for row in rows), 20)
        np.testing.assert_allclose([float(row[2]) for row in rows], forces.ravel(), rtol=1e-12)

    def test_names_the_instance(self):
        deck = rbfmap.read(SAMPLES / "assembly.inp", parts="Under")
        rows = self.cards(deck, temperatures=[0, np.nan, 5])[1:]
        self.assertEqual([(name.upper(), float(value)) for name, value in rows], [("HIGH.1", 0), ("HIGH.3", 5)])

    def test_refuses_nodes_with_axes_of_their_own(self):
        deck = self.read("a.inp", with_lines("*TRANSFORM, NSET=Base\n0,1,0,-1,0,0"))
        with self.assertRaisesRegex(rbfmap.FileError, "TRANSFORM"):
            self.cards(deck, forces=np.ones((9, 3)))
        self.assertFalse((self.folder / "loads.inp").exists())


if __name__ == "__main__":
    main()
