"""The call syntax, `check` and `info`."""

from harness import CommandTest


class Calls(CommandTest):
    def test_version_and_help_go_to_standard_output(self):
        self.assertRegex(self.rbfmap("--version").stdout, r"^rbfmap \d+\.\d+\.\d+\n$")
        self.assertRegex(self.rbfmap("--help").stdout, r"(?s)map .*check .*info ")
        self.assertIn("--field", self.rbfmap("map", "--help").stdout)

    def test_wrong_calls_exit_with_2_and_name_the_fault(self):
        complete = "map source.csv target.csv -o out.csv"
        for call, fault in {
            "": "map",
            "mop": "mop",
            "check": "CONFIG",
            "map source.csv target.csv": "--output",
            f"{complete} --feild f": "--feild",
            f"{complete} --executor abacus": "abacus",
            f"{complete} --mapping forces": "--config",
            f"{complete} --report ./out.csv": "overwrite out.csv",
            f"{complete} --report source.csv": "overwrite source.csv",
        }.items():
            with self.subTest(call):
                run = self.rbfmap(*call.split(), status=2)
                self.assertIn(fault, run.stderr)
                self.assertEqual(run.stdout, "")

    def test_field_takes_one_name_so_that_meshes_may_follow(self):
        self.rbfmap("map", "--field", "f", "source.csv", "target.csv", "-o", "out.csv")
        self.assertEqual(list(self.read_table("out.csv")), ["x", "y", "f"])


class Check(CommandTest):
    def test_lists_every_mapping(self):
        self.write("config.yaml", "mappings:\n  displacement: {}\n  forces:\n    constraint: conservative\n")
        self.assertRegex(self.rbfmap("check", "config.yaml").stdout, r'"displacement".*\n.*"forces".*conservative')

    def test_names_the_line_and_spelling_of_a_wrong_key(self):
        self.write("config.yaml", "method: rbf\nconstrant: conservative\n")
        self.assertRegex(self.rbfmap("check", "config.yaml", status=1).stderr, r"config\.yaml\D+2\b.*constraint")

    def test_names_a_missing_file(self):
        self.assertIn("absent.yaml", self.rbfmap("check", "absent.yaml", status=1).stderr)


class Info(CommandTest):
    def test_describes_both_executors(self):
        self.assertRegex(self.rbfmap("info").stdout, r"^rbfmap .*\ncpu: available: .+\ncuda: (not )?available: .+")

    def test_agrees_with_map_about_cuda(self):
        available = "cuda: available" in self.rbfmap("info").stdout
        self.map("--executor", "cuda", status=0 if available else 1)
        self.assertEqual((self.folder / "out.csv").exists(), available)
