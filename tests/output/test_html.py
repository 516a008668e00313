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
        self.assertRegex(page.texts("p")[1], r"^sqrelu: in e4m3.*x >= 22")

    def test_the_overview_is_loudest_where_users_will_meet_a_fault(self):
        page = self.page("--fn sqrelu,relu,gelu_tanh --fmt e4m3,bf16 --order value --compute exact --dist normal:0,1")
        # Squares below 2^-10 vanish in e4m3, which is 1.3% of a normal's inputs; its overflow needs 21 sigma.
        self.assertRegex(page.texts("td", "bad")[0], "^underflow")
        self.assertRegex(page.texts("td", "faint")[0], "^overflow at 1.84e19")
        self.assertEqual(page.texts("td", "plain")[0], "0 ULP")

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
        self.assertIn(name, "".join(page.texts("p")))
        self.assertIn("where(x<1,x,x>2)", page.texts("code")[0])

    def test_sampled_rows_have_figures_but_no_plots(self):
        page = self.page("--fn reglu --fmt fp32 --order value --samples 100")
        self.assertEqual(page.attributes("src"), [])
        self.assertIn("none seen", page.texts("td"))

    def test_every_command_writes_a_page(self):
        (self.folder / "x.txt").write_text("1\n-2\n600\n")
        (self.folder / "actprec.json").write_text('{"checks": [{"fn": "relu", "fmt": "e2m1", "max-ulp": 1}]}')
        self.actprec("--fn relu --fmt e2m1 --shard 1/1 -o part.json")
        for line, pictures in [("--fn relu --fmt e2m1 --max-ulp 1", True), ("merge part.json", True), ("tensor x.txt --fmt e4m3", True),
                               ("compare relu gelu", True), ("depth --fn relu --fmt e4m3 --layers 2", True), ("check", False),
                               ("explain --fn gelu --fmt e4m3 --at 1", False), ("list", False), ("table --fn relu --fmt e2m1", False)]:
            self.actprec(f"{line} -o page.html")
            page = Page((self.folder / "page.html").read_text())
            self.assertTrue(page.texts("td") or page.texts("b"), line)
            self.assertEqual(bool(page.attributes("src")), pictures, line)

    def test_plot_is_a_name_for_a_sweeps_picture(self):
        (self.folder / "x.txt").write_text("1\n-2\n6\n")
        for options in "--kind error", "--kind function", "--kind saturation", "--kind saturation --data x.txt":
            self.actprec(f"plot --fn sqrelu --fmt e4m3 {options} -o a.gp")
            self.actprec(f"--fn sqrelu --fmt e4m3 {options} --plot b.gp")
            a, b = ([line for line in (self.folder / name).read_text().splitlines() if "actprec" not in line] for name in ("a.gp", "b.gp"))
            self.assertEqual(a, b)

    def test_an_error_plot_zooms_to_the_fault(self):
        self.actprec("plot --fn gelu --fmt bf16 --compute fp32 --order value -o a.gp")
        self.assertIn("zoomed", (self.folder / "a.gp").read_text())

    def test_a_pictures_name_is_refused(self):
        self.refused("report -o page.pdf", "page.pdf", ".html")

    def test_the_reference_results_are_current(self):
        folder = harness.ROOT / "reports"
        self.assertEqual((folder / "README.md").read_text(), catalogue.page(harness.PROGRAM), "run 'make reports'")
        for name in catalogue.PLOTS:
            self.assertTrue((folder / name).exists(), name)


harness.main()
