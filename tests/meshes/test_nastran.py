"""Nastran's bulk data, and the cards that are written for it."""

import numpy as np
from harness import main
from mesh_case import QUAD, SAMPLES, TRIANGLE, MeshCase, by_label

import rbfmap

PANEL = (SAMPLES / "panel.bdf").read_text()


class BulkData(MeshCase):
    def test_all_three_field_formats(self):
        panel = rbfmap.read(SAMPLES / "panel.bdf")
        self.assertEqual(list(by_label(panel)), [10, 20, 30, 40, 50])
        self.assert_close(panel.points, [[0, 0, 0], [2, 0, 0], [2, 1, 0], [0, 1, 0], [1, 2, 0]])
        self.assertEqual(panel.cell_types.tolist(), [QUAD, TRIANGLE])

    def test_parts(self):
        self.assertEqual(list(by_label(self.read("a.bdf", PANEL, parts="8"))), [30, 40, 50])
        self.assertEqual(list(by_label(self.read("a.bdf", PANEL, parts="SET1-3"))), [10, 20])

    def test_a_spherical_system_within_a_shifted_one(self):
        cards = "CORD2R,1,,10.,0.,0.,10.,0.,1.\n,10.,1.,0.\nCORD2S,2,1,1.,0.,0.,1.,0.,1.\n,2.,0.,0.\n"
        self.assert_close(self.read("a.bdf", cards + "GRID,1,2,2.,90.,90.\n").points, [[8, 1, 0]])

    def test_includes(self):
        self.save("more.blk", "GRID,60,,3.,4.,5.\n")
        panel = self.read("a.bdf", PANEL.replace("ENDDATA", "INCLUDE 'more.blk'\nENDDATA"))
        self.assertEqual(by_label(panel)[60], [3, 4, 5])

    def test_refuses_by_name(self):
        self.refuse("coordinate system 6", "a.bdf", PANEL.replace("GRID,40,5", "GRID,40,6"))
        self.refuse("continuation", "a.bdf", PANEL.replace("+A,1.", "+B,1."))
        self.refuse("CQUADX", "a.bdf", PANEL.replace("CTRIA3,", "CQUADX,"))
        self.refuse("not defined", "a.bdf", PANEL.replace("40,30,50", "40,30,51"))

    def test_a_deck_that_is_cut_anywhere_is_refused(self):
        for size in range(len(PANEL.rstrip())):
            self.refuse("a.bdf", "a.bdf", PANEL[:size])
        self.refuse("ENDDATA", "a.bdf", PANEL.replace("ENDDATA", ""))
        self.refuse("ENDDATA", "a.bdf", "SOL 101\nCEND\nGRID,1,,0.,0.,0.\n")

    def test_bulk_data_alone_needs_no_end_but_whole_cards(self):
        self.save("more.blk", "GRID,60,,3.,4.,5.\nENDDATA\n")
        self.assertEqual(len(self.read("a.bdf", PANEL.replace("ENDDATA", "INCLUDE 'more.blk'")).points), 6)
        self.assertEqual(len(self.read("a.bdf", PANEL.split("BULK")[1].replace("ENDDATA", "")).points), 5)
        for cut in (
            "GRID*                 60                              1.              1.",
            "GRID*,60,,1.,1.",
            "CORD2R,9,,1.,0.,0.,1.,0.,1.",
            "SET1,4,10,20,30,40,50,10,20,+",
        ):
            self.refuse("file is whole", "a.bdf", f"GRID,1,,0.,0.,0.\n{cut}\n")
            self.save("more.blk", cut)
            self.refuse("file is whole", "a.bdf", PANEL.replace("ENDDATA", "INCLUDE 'more.blk'\nENDDATA"))

    def test_forces_in_large_fields(self):
        panel = rbfmap.read(SAMPLES / "panel.bdf")
        forces = -np.pi * np.logspace(-7, 7, 15).reshape(5, 3)
        rbfmap.write_cards(self.folder / "loads.bdf", panel, forces=forces, load_set=12)
        lines = [line for line in (self.folder / "loads.bdf").read_text().splitlines() if not line.startswith("$")]
        fields = [[line[at : at + 16].strip() for at in range(8, 72, 16)] for line in lines]
        self.assertEqual([line[:8].strip() for line in lines], ["FORCE*", "*"] * 5)
        self.assertEqual([row[:3] for row in fields[::2]], [["12", str(label), "0"] for label in by_label(panel)])
        scales = np.array([row[3:] for row in fields[::2]], float)
        np.testing.assert_allclose(scales * np.array([row[:3] for row in fields[1::2]], float), forces, rtol=1e-8)


if __name__ == "__main__":
    main()
