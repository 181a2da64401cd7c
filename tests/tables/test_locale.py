"""All of the CSV tests again, in a process whose locale has a decimal comma and groups thousands."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import test_csv

# Only the numbers matter, so the test needs no locale to be installed.
DEFINITION = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
CHARACTERS = "<code_set_name> ASCII\nCHARMAP\n{}END CHARMAP\n".format(
    "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
)


def make_locale(folder):
    (folder / "definition").write_text(DEFINITION)
    (folder / "characters").write_text(CHARACTERS)
    try:  # it warns of the other categories, and fails for that
        command = ["localedef", "-c", "-i", "./definition", "-f", "./characters", "./comma"]
        subprocess.run(command, cwd=folder, capture_output=True, timeout=60)
    except FileNotFoundError:
        return False
    return (folder / "comma/LC_NUMERIC").exists()


class LocaleTest(test_csv.CsvTest):
    def test_the_locale_is_in_force(self):
        self.assertEqual(self.run_converter(test_csv.CLEAN, "a.csv", "b.csv", 0).stdout, ",")

    def test_npy_counts_are_not_grouped(self):
        text = "x,y\n" + "0.5,12345\n" * 1234
        array = self.convert(text, "a.csv", "b.npy")
        self.assertIn(b"(1234, 2)", array)
        self.assertEqual(self.convert(array, "b.npy", "c.csv").decode(), text)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as locales:
        if not make_locale(Path(locales)):
            print("Skipped: localedef cannot make a locale.")
            sys.exit(77)
        LocaleTest.environment = {"LOCPATH": locales, "LC_ALL": "", "LANG": "C", "LC_NUMERIC": "comma"}
        unittest.main()
