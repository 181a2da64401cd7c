"""The installed tree, through pkg-config."""

import os
import unittest

from harness import USERS, VERSION, InstalledTest, require

require("pkg-config")


class PkgConfigTest(InstalledTest):
    def test_c(self):
        self.assertEqual(self.pkg_config("--modversion", "rbfmap"), [VERSION])
        self.assert_maps(self.build_with_pkg_config("CC", "rbfmap", USERS / "c/main.c"))

    def test_cpp(self):
        self.assert_maps(self.build_with_pkg_config("CXX", "rbfmap", "-std=c++20", USERS / "cpp/main.cpp"))

    @unittest.skipUnless(os.environ["FC"], "there is no Fortran compiler")
    def test_fortran_compiled_then_from_source(self):
        main = USERS / "fortran/main.f90"
        self.assert_maps(self.build_with_pkg_config("FC", "rbfmap-fortran", main))
        sources = self.pkg_config("--variable=fortran_sources", "rbfmap")
        self.assert_maps(self.build_with_pkg_config("FC", "rbfmap", *sources, main))
