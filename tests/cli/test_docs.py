"""Runs every sh block of the manual, a page at a time, and checks the output that a page quotes."""
import re
import shutil

from harness import ROOT, Case, main

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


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
            for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", prose):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")

    def test_the_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text(encoding="utf-8")
        self.assertEqual([page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme], [])


main()
