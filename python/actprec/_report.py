"""What a command found, in each of the forms that the program wrote."""

from __future__ import annotations

import base64
import html
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ._errors import InputError, ProgramError
from ._picture import Picture

if TYPE_CHECKING:
    import pandas as pd

NON_FINITE = "inf", "-inf", "nan"
# A tensor may be called "inf", and a formula may be.
TEXT_FIELDS = frozenset({"tensor", "file", "module", "function", "formula", "impl", "text", "check"})


def _numbers(value: Any) -> Any:
    """JSON spells the non-finite numbers as strings."""
    if isinstance(value, dict):
        return {key: item if key in TEXT_FIELDS else _numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_numbers(item) for item in value]
    return float(value) if value in NON_FINITE else value


def _fragment(page: str) -> str:
    """A page as a part of another. Its style is nested in its own element, so that the notebook's is left alone."""
    style = page.partition("<style>")[2].partition("</style>")[0].replace("body{", "&{")
    body = page.partition("<body>")[2].rpartition("</body>")[0]
    return f'<style>.actprec{{{style}}}</style><div class="actprec">{body}</div>'


class Report:
    """It prints as the text report, and shows as HTML in a notebook."""

    rows: list[dict[str, Any]]
    """The JSON's `results`."""
    summary: str
    """The paragraph that the report opens with."""
    findings: list[dict[str, Any]]
    """Each has a `kind`, its `text`, and the indices of its `rows`."""
    passed: bool
    """False if a gate failed."""
    gate_message: str | None
    """The gate's verdict in words, if there was a gate."""
    document: dict[str, Any]
    """All that `--json` writes."""
    kept: Sequence[str] = ()
    """Of a trial with `fix=True`: the names of the modules that stay in fp32."""
    module: Any = None
    """Of a trial with `fix=True`: the converted model."""

    def __init__(self, command: str, document: dict[str, Any], passed: bool) -> None:
        self._command = command
        self._views: dict[str, Any] = document.pop("views")
        self.document = document
        self.rows = document["results"]
        self.summary = document["summary"]
        self.findings = document["findings"]
        self.passed = passed
        self.gate_message = self._views["gate"]

    @property
    def first_overflow(self) -> str | None:
        """Of a report on tensors: the first whose values overflow a format without scaling, or are not finite."""
        first = [finding["rows"][0] for finding in self.findings if finding["kind"] == "first_overflow"]
        return str(self.rows[min(first)]["tensor"]) if first else None

    @property
    def fix(self) -> dict[str, Any] | None:
        """Of `model(..., fix=DIR)`: the `residual_scale`, the tensors that were `changed`, and the `weight_error`."""
        return self.document.get("fix")

    @property
    def code(self) -> str | None:
        """Of a `fix` with `emit=`: the repaired formulas as code."""
        return self.document.get("code")

    def to_pandas(self) -> pd.DataFrame:
        """A line for each row. Nested fields become columns such as `ulp.max`, and "inf" and "nan" become numbers."""
        import pandas as pd

        return pd.json_normalize(_numbers(self.rows))

    def plot(self, path: str | os.PathLike[str] | None = None, kind: str | None = None) -> Picture:
        """The report's plot, which is also saved if there is a `path`. A sweep has several kinds."""
        charts = self._charts()
        if not charts:
            raise InputError("this report has no plot")
        if kind and kind not in charts:
            raise InputError(f"this report has no plot of the kind '{kind}'; it has {', '.join(charts)}")
        picture = Picture(charts[kind or next(iter(charts))])
        if path is not None:
            picture.save(path)
        return picture

    def _charts(self) -> dict[str, str]:
        charts = self._views.get("charts") or {self._command: self._views["chart"]}
        return {kind: script for kind, script in charts.items() if script}

    def __bool__(self) -> bool:
        """So that `assert report` is a gate."""
        return self.passed

    def __str__(self) -> str:
        return str(self._views["text"]).rstrip("\n")

    __repr__ = __str__

    def _repr_html_(self) -> str:
        page = self._views["html"]
        return (_fragment(page) if page else f"<pre>{html.escape(str(self))}</pre>") + self._images()

    def _images(self) -> str:
        try:
            drawn = {kind: Picture(script).draw("svg") for kind, script in self._charts().items()}
        except ProgramError as error:
            return f"<p>{html.escape(str(error))}</p>"
        return "".join(
            f'<p><img alt="{kind} plot" style="max-width:100%" '
            f'src="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"></p>'
            for kind, svg in drawn.items()
        )
