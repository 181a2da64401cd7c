"""The installed Fortran module, in a project that has no other language."""

import os

from harness import InstalledTest, require

require(os.environ["FC"])


class FortranTest(InstalledTest):
    def test_find_package(self):
        self.assert_maps(self.build_with_cmake("fortran") / "user")
