"""Runs every sh block of the manual, a page at a time, and checks the output that a page quotes."""
import re
import shutil

from harness import ROOT, Case, main

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


class Manual(Case):
    def test_commands_run(self):
        for page in PAGES:
            with self.subTest(page.name):
                shutil.rmtree(self.folder)
                self.folder.mkdir()
                self.shell("\n".join(blocks(page, "sh")), env={"REPO": str(ROOT), "HOME": str(self.folder)})

    def test_quoted_output_is_what_the_program_prints(self):
        """A console block is a command and lines of its output, in order; "..." stands for lines left out."""
        for page in PAGES:
            for block in blocks(page, "console"):
                command, *lines = block.splitlines()
                printed = iter(self.shell(command.removeprefix("$ ").removeprefix("build/")).stdout.splitlines())
                for line in lines:
                    self.assertTrue(line == "..." or line in printed, f"{page.name}: {command} no longer prints\n{line}")

    def test_links_lead_somewhere(self):
        for page in [*PAGES, *ROOT.glob("reports/*.md")]:
            prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
            for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose):
                path = page.parent / (target or page.name)
                self.assertTrue(path.exists(), f"{page.name} links to {target}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], page.name)

    def test_every_page_has_an_example_that_is_run(self):
        """python/tests/torch runs the Python blocks, and tests/api those in C."""
        for page in ROOT.glob("docs/*.md"):
            self.assertTrue(any(blocks(page, language) for language in ("sh", "console", "python", "c")), page.name)

    def test_the_reference_has_every_option(self):
        reference = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
        for command in "", "explain", "list", "check", "tensor", "compare", "depth", "model", "fix":
            for option in re.findall(r"^  (?:-\w, )?(--[a-z-]+)", self.actprec(f"{command} --help").stdout, re.M):
                self.assertTrue(option == "--version" or re.search(f"`{option}[ `]", reference), option)

    def test_the_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text(encoding="utf-8")
        self.assertEqual([page.name for page in ROOT.glob("docs/**/*.md") if str(page.relative_to(ROOT)) not in readme], [])


main()
