"""A user's text reaches a picture unchanged, under whichever gnuplot is first on the PATH."""
import xml.etree.ElementTree as ElementTree

import harness

NAMES = ["it's1", "a'#'2", 'q"3#"', "`4`@5", "[[x]]>0", "&#xZ;&#x41;&amp;", "<b>", "b\\6\\n\\", "_^{%s$"]


class Text(harness.Case):
    def draw(self, name, picture):
        (self.folder / name).write_text("1\n-2\n3\n")
        return self.actprec(f"plot --fn relu --fmt e4m3 --order value -o {picture} --data", name).stdout

    def words_of_svg(self, name):
        self.draw(name, "plot.svg")
        texts = ElementTree.parse(self.folder / "plot.svg").iter("{http://www.w3.org/2000/svg}text")
        return "".join("".join(text.itertext()).strip() for text in texts)

    def test_svg_is_well_formed_and_holds_the_text(self):
        for name in [*NAMES, "\\U+221E"]:
            with self.subTest(name):
                # The picture shows the command, with the name quoted for a shell.
                self.assertIn(name.replace("'", "'\\''"), self.words_of_svg(name))
        self.assertIn("a b", self.words_of_svg("a\uffffb"))

    def test_other_pictures_get_no_xml(self):
        for name in NAMES:
            with self.subTest(name):
                self.assertIn(name.replace("'", "'\\''"), self.draw(name, "-"))


harness.main()
