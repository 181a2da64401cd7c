"""Runs each example of the manual that is followed by what it prints."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import rbfmap

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = re.compile(r"^```(\w+)\n((?:(?!```).)*)```\n\n```text\n(.*?)```", re.MULTILINE | re.DOTALL)
PROGRAMS = (Path(rbfmap.__file__).parent / "bin").resolve()
LIBRARIES = PROGRAMS.with_name("lib")
COMMANDS = {
    "python": f"'{sys.executable}' -W error example",
    "sh": "bash -e example",
    "cpp": f"c++ -std=c++20 -x c++ example '-I{ROOT}/include' '-L{LIBRARIES}' -lrbfmap "
    f"&& LD_LIBRARY_PATH='{LIBRARIES}' ./a.out",
}


class Examples(unittest.TestCase):
    def test_they_print_what_the_manual_says(self):
        pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
        examples = [
            (str(page.relative_to(ROOT)), *found)
            for page in pages
            for found in EXAMPLE.findall(page.read_text(encoding="utf-8"))
        ]
        self.assertEqual({language for _, language, _, _ in examples}, set(COMMANDS))
        environment = os.environ | {"PATH": f"{PROGRAMS}:{os.environ['PATH']}"}
        for page, language, code, printed in examples:
            with self.subTest(page=page, start=code[:60]), tempfile.TemporaryDirectory() as folder:
                Path(folder, "example").write_text(code, encoding="utf-8")
                run = subprocess.run(
                    COMMANDS[language], shell=True, cwd=folder, env=environment, capture_output=True, text=True
                )
                self.assertEqual((run.returncode, run.stdout), (0, printed), run.stderr)


if __name__ == "__main__":
    unittest.main()
