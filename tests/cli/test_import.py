"""rbfmap import, and through it the XML reader."""

from harness import SITES, CommandTest, linear

ENDS = 'direction="read" from="A" to="B" constraint="consistent"'
C6 = '<basis-function:compact-polynomial-c6 support-radius="2."/>'


def mapping(kind, attributes="", children="", ends=ENDS):
    return f"<mapping:{kind} {ends} {attributes}>{children}</mapping:{kind}>"


def configuration(*mappings, dimensions=3):
    """The first mapping is on line 5."""
    meshes = f'<mesh name="A" dimensions="{dimensions}"/><mesh name="B" dimensions="{dimensions}"/>'
    head = ['<?xml version="1.0"?>', "<precice-configuration>", meshes, '<participant name="Fluid">']
    return "\n".join([*head, *mappings, "</participant>", "</precice-configuration>"])


class Import(CommandTest):
    def convert(self, *mappings, dimensions=3):
        """Returns the settings by mapping, once `rbfmap check` has passed them, and the warnings."""
        self.write("precice-config.xml", configuration(*mappings, dimensions=dimensions))
        run = self.rbfmap("import", "precice-config.xml")
        self.write("imported.yaml", run.stdout)
        self.rbfmap("check", "imported.yaml")
        settings = {}
        for line in run.stdout.splitlines()[1:]:
            key, _, value = line.strip().partition(":")
            if line.startswith("    "):
                settings[next(reversed(settings))][key] = value.strip()
            elif not key.startswith("#"):
                settings[key] = {}
        for warning in run.stderr.splitlines():
            self.assertIn("# " + warning.split(": ", 3)[3], run.stdout)
        return settings, run.stderr

    def convert_one(self, *arguments, dimensions=3, warning=None):
        settings, warnings = self.convert(mapping(*arguments), dimensions=dimensions)
        if warning is None:
            self.assertEqual(warnings, "")
        else:
            self.assertRegex(warnings, "precice-config.xml:5: .*" + warning)
        return settings["A-to-B"]

    def assert_has(self, settings, expected):
        self.assertEqual({key: settings.get(key) for key in expected}, expected)

    def assert_refused(self, text, message):
        self.write("bad.xml", text)
        run = self.rbfmap("import", "bad.xml", status=1)
        self.assertRegex(run.stderr, message)
        self.assertEqual(run.stdout, "")

    def test_the_defaults_are_those_of_precice(self):
        expected = {
            "method": "rbf-pum-direct",
            "constraint": "consistent",
            "dimensions": "3",
            "basis-function": "compact-polynomial-c6",
            "support-radius": "2.",
            "polynomial": "separate",
            "vertices-per-cluster": "50",
            "relative-overlap": "0.15",
        }
        self.assertEqual(self.convert_one("rbf-pum-direct", "", C6), expected)
        expected |= {"vertices-per-cluster": "100", "relative-overlap": "0.3"}
        self.assertEqual(self.convert_one("rbf", "", C6), expected)

    def test_the_execution_mode_is_carried_over(self):
        for mode in ("minimal-memory", "minimal-compute"):
            settings = self.convert_one("rbf-pum-direct", "", C6 + f'<executor:cuda execution-mode="{mode}"/>')
            self.assert_has(settings, {"executor": "cuda", "execution-mode": mode})

    def test_attributes_replace_the_defaults(self):
        given = 'polynomial="off" vertices-per-cluster="80" relative-overlap="1/4" project-to-input="no"'
        self.assert_has(
            self.convert_one("rbf-pum-direct", given, C6),
            {"polynomial": "'off'", "vertices-per-cluster": "80", "relative-overlap": "0.25", "project-to-input": "no"},
        )
        settings = self.convert_one("rbf-global-iterative", 'polynomial="on" solver-rtol="1e-6" y-dead="1"', C6)
        self.assert_has(settings, {"polynomial": "'on'", "solver-rtol": "1e-6", "y-dead": "true"})

    def test_every_basis_function(self):
        compact = [f"compact-polynomial-c{k}" for k in range(0, 9, 2)] + ["compact-tps-c2", "gaussian"]
        cases = [(name, "support-radius") for name in compact]
        cases += [(name, "shape-parameter") for name in ["gaussian", "multiquadrics", "inverse-multiquadrics"]]
        for name, key in [*cases, ("thin-plate-splines", None), ("volume-splines", None)]:
            function = f'<basis-function:{name} {key}=" 0.5"/>' if key else f"<basis-function:{name}/>"
            settings = self.convert_one("rbf-global-direct", "", function)
            self.assert_has(settings, {"basis-function": name, key: key and "0.5"})
        unset = '<basis-function:gaussian shape-parameter="3" support-radius="nan"/>'
        self.assertNotIn("support-radius", self.convert_one("rbf", "", unset))

    def test_executors(self):
        for tag, expected in [
            ("cpu", {"executor": "cpu"}),
            ('openmp n-threads="4"', {"executor": "cpu", "n-threads": "4"}),
            ('openmp n-threads="0"', {"executor": "cpu", "n-threads": None}),
            ("cuda", {"executor": "cuda", "gpu-device-id": "0"}),
            ('cuda gpu-device-id="2"', {"executor": "cuda", "gpu-device-id": "2"}),
        ]:
            self.assert_has(self.convert_one("rbf-global-direct", "", f"<executor:{tag}/>{C6}"), expected)

    def test_what_cannot_be_carried_over_is_named(self):
        for arguments, warning, expected in [
            (("rbf-global-direct", "", "<executor:hip/>" + C6), "executor:hip", {"executor": None}),
            (("rbf", 'x-dead="true"', C6), "x-dead is left out", {"x-dead": None}),
            (("rbf-pum-direct", 'relative-overlap="0"', C6), "between 0.01 and 1", {"relative-overlap": "0.15"}),
            (("rbf", 'novelty="1&#10;2"', C6), "novelty", {"novelty": None}),
            (("rbf", "", '<basis-function:new support-radius="1"/>'), '"new" is left out', {"support-radius": None}),
            (("rbf-global-iterative", "", C6), "rescales", {"polynomial": "separate"}),
            (("nearest-projection",), "no nearest-projection", {"method": "rbf", "constraint": "consistent"}),
        ]:
            with self.subTest(warning):
                self.assert_has(self.convert_one(*arguments, warning=warning), expected)

    def test_a_mapping_without_a_counterpart_is_left_out(self):
        multiscale = mapping("axial-geometric-multiscale", 'multiscale-type="spread"')
        settings, warnings = self.convert(mapping("nearest-neighbor"), multiscale)
        self.assertEqual(list(settings), ["A-to-B"])
        self.assertRegex(warnings, ":6: .*axial-geometric-multiscale.*left out")
        self.assert_refused(configuration(multiscale), "no participant has a mapping")

    def test_names_are_plain_and_distinct(self):
        ends = ['from="A" to="B"', 'from="A" to="B"', 'from="A"', 'from="#a: b" to="B"']
        settings, _ = self.convert(*(mapping("nearest-neighbor", ends=f'{e} constraint="conservative"') for e in ends))
        self.assertEqual(list(settings), ["A-to-B", "A-to-B-2", "A-to-points", "_a__b-to-B"])
        for one in settings.values():
            self.assertEqual(one, {"method": "nearest-neighbor", "constraint": "conservative", "dimensions": "3"})

    def test_the_result_maps(self):
        settings = self.convert_one("rbf-global-direct", 'z-dead="true" x-dead="false"', C6, dimensions=2)
        self.assert_has(settings, {"dimensions": "2", "z-dead": None, "x-dead": None})
        self.map("--config", "imported.yaml", "--mapping", "A-to-B")
        self.assert_close(self.read_table("out.csv")["f"], [linear(*site)[0] for site in SITES])

    def test_other_files_are_refused(self):
        self.assert_refused("<VTKFile/>", "bad.xml:1: the root is <VTKFile>")
        old = "<precice-configuration>\n<solver-interface/></precice-configuration>"
        self.assert_refused(old, "bad.xml:2: .*preCICE 2")
        self.assert_refused(configuration(), "no participant has a mapping")
        self.assert_refused(configuration(mapping("rbf", ends="")), "bad.xml:5: .*has no constraint")
        self.assert_refused(configuration(mapping("rbf", ends='constraint="x"')), "bad.xml:5: .*constraint")
        self.assertIn("missing.xml", self.rbfmap("import", "missing.xml", status=1).stderr)
        self.rbfmap("import", status=2)

    def test_bad_xml_is_refused(self):
        self.assert_refused("", "bad.xml:1: this is not valid XML")
        self.assert_refused("<a>\n<b>\n</a>", "bad.xml:3: .*mismatched tag")
        self.assert_refused("<a>&b;</a>", "undefined entity")
        self.assert_refused('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "DOCTYPE is not accepted")
        self.assert_refused("<a>" * 100 + "</a>" * 100, "the root is <a>")
        self.assert_refused("<a>" * 100 + "<a/>" + "</a>" * 100, "more than 100 deep")
