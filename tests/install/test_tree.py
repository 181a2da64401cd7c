"""The installed tree, through the command and find_package."""

from harness import BUILD, CHECKOUT, LIBDIR, InstalledTest


class TreeTest(InstalledTest):
    def test_command(self):
        self.assert_command_maps()

    def test_contents(self):
        self.assert_cuda_module_beside_library()
        self.assert_mpi_module_beside_library()
        for folder, pattern, installed in [
            ("include", "*.*", "include"),
            ("config", "*.yaml", "share/rbfmap"),
            ("config", "*.json", "share/rbfmap"),
            ("adapters/fortran", "*.f90", "share/rbfmap/fortran"),
            ("docs", "*.md", "share/doc/rbfmap/docs"),
        ]:
            files = [path.relative_to(CHECKOUT / folder) for path in (CHECKOUT / folder).rglob(pattern)]
            self.assertTrue(files)
            self.assertEqual([file for file in files if not (self.prefix / installed / file).is_file()], [])

    def test_no_path_leads_back(self):
        texts = [path.read_text() for pattern in ["*.cmake", "*.pc"] for path in self.prefix.rglob(pattern)]
        binaries = [self.prefix / "bin/rbfmap", *(self.prefix / LIBDIR).glob("*.so")]
        texts += [self.call("readelf", "--dynamic", binary) for binary in binaries]
        for path in [CHECKOUT, BUILD, self.folder / "first"]:
            self.assertFalse([line for text in texts for line in text.splitlines() if f"{path}/" in line])

    def test_cpp_project_gets_cpp20_openmp_and_its_own_basis(self):
        build = self.build_with_cmake("cpp")
        self.assert_maps(build / "user")
        self.assertEqual(self.call(build / "loop"), "499500\n")
        (build / "own.yaml").write_text("{method: rbf-global-direct, basis-library: libown_basis.so}")
        self.assert_command_maps("--config", build / "own.yaml")

    def test_c_project(self):
        self.assert_maps(self.build_with_cmake("c") / "user")
        for component, cause in [("parallel", "OpenMP"), ("fortran", "language"), ("nothing", "rbfmap::nothing")]:
            self.assertIn(cause, self.configure("c", f"-DWANTED=COMPONENTS;{component}", status=1))
        self.assertIn("version", self.configure("c", "-DWANTED=99", status=1))
        self.configure("c", "-DWANTED=0.2;OPTIONAL_COMPONENTS;fortran")
