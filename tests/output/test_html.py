"""actprec report, and the pages of reports/ that the program's figures fill."""
import base64
import sys
import xml.etree.ElementTree as ElementTree
from html.parser import HTMLParser

import harness

sys.path.insert(0, str(harness.ROOT / "reports"))
import catalogue  # noqa: E402


class Page(HTMLParser):
    """Each element as (tag, attributes, text), in the order that they open."""

    def __init__(self, markup):
        super().__init__()
        self.elements, self.open = [], []
        self.feed(markup)
        assert not self.open, f"<{self.open[-1][0]}> is never closed"

    def handle_starttag(self, tag, attributes):
        self.elements.append([tag, dict(attributes), ""])
        if tag not in ("meta", "img"):
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop()[0] == tag, f"</{tag}> closes another element"

    def handle_data(self, data):
        for element in self.open:
            element[2] += data

    def texts(self, tag, style=None):
        return [text for name, attributes, text in self.elements
                if name == tag and style in (None, attributes.get("class"))]

    def attributes(self, name):
        return [attributes[name] for _, attributes, _ in self.elements if name in attributes]


class Report(harness.Case):
    def page(self, options, *more):
        self.actprec(f"report {options} -o page.html", *more)
        return Page((self.folder / "page.html").read_text())

    def test_findings_come_first_and_squared_relu_meets_its_rivals(self):
        page = self.page("--fmt e4m3 --order value")
        self.assertEqual(page.texts("h2"), ["In short", "Overview", "sqrelu", "relu", "gelu", "gelu_tanh", "silu"])
        self.assertRegex(page.texts("div", "finding plain")[0], r"remote.*e4m3.*x >= 22")

    def test_the_overview_is_loudest_where_users_will_meet_a_fault(self):
        page = self.page("--fn sqrelu,relu,gelu_tanh --fmt e4m3,bf16 --order value --compute exact")
        # Squares below 2^-10 vanish in e4m3, which is 1.3% of a normal's inputs; its overflow needs 21 sigma.
        self.assertRegex(page.texts("td", "fault")[0], "^Underflow.*1.3%")
        self.assertRegex(page.texts("td", "plain")[0], "^Overflow, remote")
        self.assertRegex(page.texts("td", "fine")[0], "^Fine")

    def test_the_page_needs_no_other_file(self):
        page = self.page("--fn sqrelu,reglu --fmt e4m3 --order value --compute fp32")
        self.assertEqual(page.texts("script") + page.texts("link"), [])
        self.assertEqual(set(page.attributes("href")), {f"#{name}" for name in page.attributes("id")})
        kinds = []
        for source in page.attributes("src"):
            kind, _, data = source.removeprefix("data:image/").partition(";base64,")
            picture = base64.b64decode(data, validate=True)
            self.assertTrue(picture.endswith(b"IEND\xaeB`\x82") if kind == "png"
                            else ElementTree.fromstring(picture).tag.endswith("svg"))
            kinds.append(kind)
        self.assertEqual(kinds, ["svg+xml"] * 3 + ["png"])

    def test_users_text_stays_text(self):
        name = "<script>alert(\"`x`\")&amp;'.txt"
        (self.folder / name).write_text("1\n-2\n3\n")
        page = self.page("--def 'where(x<1,x,x>2)' --fmt e4m3", "--data", name)
        self.assertEqual(page.texts("script"), [])
        self.assertIn(name, page.texts("p", "note")[0])
        self.assertIn("where(x<1,x,x>2)", page.texts("code"))

    def test_sampled_rows_have_figures_but_no_plots(self):
        page = self.page("--fn reglu --fmt fp32 --order value --samples 100")
        self.assertEqual(page.attributes("src"), [])
        self.assertIn("none seen", page.texts("td"))

    def test_a_pictures_name_is_refused(self):
        self.refused("report -o page.pdf", "page.pdf", ".html")

    def test_the_reference_results_are_current(self):
        folder = harness.ROOT / "reports"
        self.assertEqual((folder / "README.md").read_text(), catalogue.page(harness.PROGRAM), "run 'make reports'")
        for name in catalogue.PLOTS:
            self.assertTrue((folder / name).exists(), name)


harness.main()
