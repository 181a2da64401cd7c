"""Checks what the manual points to: files, headings, and the messages that it quotes."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
TUTORIALS = sorted(ROOT.glob("tutorials/*/README.md"))


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ +(.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link into the project."""
    targets = re.findall(r"\]\(([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in targets if ":" not in name]


class ManualTest(unittest.TestCase):
    maxDiff = None

    def test_links_lead_to_files_and_headings(self):
        broken = [
            f"{page.relative_to(ROOT)}: {target}#{anchor}"
            for page in [ROOT / "README.md", *MANUAL, *TUTORIALS]
            for target, anchor in links(page)
            if not target.exists()
            or (anchor and anchor not in anchors(target / "README.md" if target.is_dir() else target))
        ]
        self.assertEqual(broken, [])

    def test_the_readme_lists_every_page_and_tutorial(self):
        listed = {target for target, _ in links(ROOT / "README.md")}
        self.assertEqual({*MANUAL, *(page.parent for page in TUTORIALS)} - listed, set())

    def test_the_code_names_pages_that_exist(self):
        files = [path for folder in ("adapters", "config", "include", "lib") for path in (ROOT / folder).rglob("*")]
        missing = [
            f"{path.relative_to(ROOT)}: {page}"
            for path in files
            if path.is_file()
            for page in re.findall(r"docs/[\w/-]+\.md", path.read_text(encoding="utf-8", errors="replace"))
            if not (ROOT / page).exists()
        ]
        self.assertEqual(missing, [])

    def test_troubleshooting_quotes_real_messages(self):
        patterns = ("lib/**/*", "adapters/mpi/*", "adapters/cli/*", "adapters/precice/**/*")
        files = [path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file()]
        text = "".join(path.read_text(encoding="utf-8", errors="replace") for path in files)
        text = re.sub(r'"\s*\n\s*"', "", text).replace('\\"', '"')  # as the compiler joins string literals
        quotes = re.findall(r"“(.*?)”", prose(ROOT / "docs/guide/troubleshooting.md"))
        self.assertTrue(quotes)
        self.assertEqual([part for quote in quotes for part in quote.split("…") if part.strip() not in text], [])


if __name__ == "__main__":
    unittest.main(verbosity=2)
