"""The .deb, unpacked into a folder."""

import os
import re

from harness import BUILD, HAS_MPI, VERSION, InstalledTest, require

require("dpkg-deb", "dpkg-shlibdeps")


class DebTest(InstalledTest):
    @classmethod
    def install(cls):
        cls.call(os.environ["CPACK"], "--config", BUILD / "CPackConfig.cmake", "-B", cls.folder / "packages")
        (cls.deb,) = (cls.folder / "packages").glob(f"rbfmap_{VERSION}_*.deb")
        cls.call("dpkg-deb", "--raw-extract", cls.deb, "root")
        return cls.folder / "root/usr"

    def test_maps(self):
        self.assert_command_maps()
        self.assert_maps(self.build_with_cmake("c") / "user")
        self.assert_cuda_module_beside_library()

    def test_depends_on_its_libraries_and_not_on_cuda(self):
        depends = self.call("dpkg-deb", "--field", self.deb, "Depends")
        for library in ["libc6", "libstdc++6", "libgomp1", "libyaml-cpp", "liblapacke"]:
            self.assertIn(library, depends)
        self.assertIsNone(re.search("cuda|libcu|mpi|nvidia|precice|rbfmap", depends), depends)

    def test_suggests_mpi_if_it_has_the_module(self):
        self.assert_mpi_module_beside_library()
        self.assertEqual("mpi" in self.call("dpkg-deb", "--field", self.deb, "Suggests"), HAS_MPI)

    def test_has_only_usr_and_refreshes_the_loader(self):
        self.assertEqual([path.name for path in (self.folder / "root").iterdir()], ["DEBIAN"])
        self.assertIn("ldconfig", (self.folder / "root/DEBIAN/triggers").read_text())
