"""What the report writers share: running actprec, and setting its figures in Markdown."""
import json
import shlex
import subprocess
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Result:
    """A command's JSON rows."""
    command: str
    rows: list[Row]

    def where(self, **fields: object) -> list[Row]:
        return [row for row in self.rows if all(row[key] == value for key, value in fields.items())]

    def one(self, **fields: object) -> Row:
        (row,) = self.where(**fields)
        return row


@dataclass
class Page:
    program: Path
    folder: Path  # in which commands run
    blocks: list[str] = field(default_factory=list)

    def run(self, options: str) -> str:
        return subprocess.run([self.program.resolve(), *shlex.split(options)], cwd=self.folder, check=True,
                              stdout=subprocess.PIPE, text=True).stdout

    def measure(self, options: str) -> Result:
        return Result(f"actprec {options} --json", json.loads(self.run(f"{options} --json"))["results"])

    def heading(self, title: str, level: int = 2) -> None:
        self.blocks.append(f"{'#' * level} {title}")

    def text(self, paragraph: str) -> None:
        self.blocks.append(wrap(paragraph))

    def bullets(self, *items: str) -> None:
        self.blocks.append("\n".join(wrap(f"- {item}", indent="  ") for item in items))

    def table(self, heads: Sequence[str], lines: Iterable[Sequence[object]], labels: int = 1) -> None:
        """The columns after the first `labels` are figures."""
        rule = ["---" if i < labels else "--:" for i in range(len(heads))]
        self.blocks.append("\n".join(f"| {' | '.join(map(str, line))} |" for line in (heads, rule, *lines)))

    def commands(self, *lines: str) -> None:
        self.blocks.append("\n".join(["```sh", *lines, "```"]))

    def figure(self, caption: str, path: str) -> None:
        self.blocks.append(f"![{caption}]({path})")

    def save(self, path: Path) -> None:
        draft = path.with_suffix(".draft")
        draft.write_text("\n\n".join(self.blocks) + "\n")
        draft.replace(path)


def wrap(paragraph: str, indent: str = "") -> str:
    return textwrap.fill(" ".join(paragraph.split()), 120, subsequent_indent=indent, break_long_words=False,
                         break_on_hyphens=False)


def number(value: float | None, digits: int = 3) -> str:
    if value is None:
        return "none"
    rounded = float(f"{value:.{digits}g}")
    if 1000 <= abs(rounded) < 1e7:
        return f"{rounded:,.0f}"
    mantissa, _, exponent = f"{rounded:g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def share(value: float) -> str:
    return f"{number(100 * value, 2 if value < 0.1 else 3)}%" if value >= 1e-4 else number(value, 2)
