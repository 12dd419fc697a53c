"""What `lev seed` prints on a terminal."""

import re
import sys
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.progress_bar import ProgressBar
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from lev.cli import output
from lev.cli.reporters.regions import amount, estimate_notice, rows, share, traits
from lev.model.request import RegionReport, Report
from lev.text import harmless, one_line

_FOLDED_LINES = 6
_FOLDED_FILES = 8
_NAME_COLUMN = 48
_FENCE = re.compile("```+")
_MARKS = {"included": ("✓", "green"), "truncated": ("✂", "yellow"), "omitted": ("·", "dim")}


def show_on_terminal(report: Report, summary: bool, full: bool, verbose: bool) -> None:
    console = output.console(sys.stdout)
    about = filter(
        None, [report.model, report.stage and f"stage {report.stage}", f"{report.window:,} token window"]
    )
    console.print(
        Text.assemble((one_line(report.blueprint), "bold"), (one_line(f"  {' · '.join(about)}"), "dim"))
    )
    if report.instructions.strip() and not summary:
        console.print(
            "", _rule("instructions", f"stage {report.stage}"), *_folded(report.instructions, full), sep="\n"
        )
    for region in () if summary else report.regions:
        console.print("", _rule(region.name, traits(region)))
        lists_files = region.seed in ("files", "glob") and region.kind != "custom" and bool(region.tokens)
        if lists_files or (verbose and region.sources) or (region.sources and not region.content):
            console.print(Group(*_sources(region, report, verbose)))
        if full and region.content:
            output.result(region.content)
        elif region.content and not lists_files:
            console.print(*_folded(region.content.removeprefix(f"## {region.name}\n\n"), full))
        elif not (region.sources or region.content):
            console.print("  empty", style="dim")
    console.print("", _budgets(report, console.width))
    if report.estimated:
        console.print(estimate_notice(report), style="dim")


def _rule(name: str, about: str) -> Rule:
    return Rule(Text.assemble((name, "bold cyan"), (f"  {about}", "dim")), align="left", style="dim")


def _folded(content: str, full: bool) -> Iterator[RenderableType]:
    lines = [line for line in content.strip("\n").split("\n") if full or not _FENCE.fullmatch(line)]
    most = len(lines) if full or len(lines) <= _FOLDED_LINES + 1 else _FOLDED_LINES
    # A few long lines are prose, which reads best wrapped.
    wraps = full or (len(lines) <= _FOLDED_LINES and len(content) < 800)
    text = "\n".join(harmless(line if wraps else line[:500]) for line in lines[:most])
    yield Padding.indent(Text(text, no_wrap=not wraps, overflow="fold" if wraps else "ellipsis"), 2)
    if most < len(lines):
        yield Text(f"  … {len(lines) - most:,} more lines (--full shows them)", "dim")


def _sources(region: RegionReport, report: Report, verbose: bool) -> Iterator[RenderableType]:
    """The best files first, since only a few are shown."""
    ranked = sorted(region.sources, key=lambda source: source.rank or len(region.sources))
    kept = [source for source in ranked if source.status != "omitted"]
    listed = ranked if verbose or len(ranked) <= _FOLDED_FILES else kept[:_FOLDED_FILES]
    names = [Text(one_line(source.name), "dim" if source.status == "omitted" else "") for source in listed]
    amounts = [amount(source.tokens, report) if source.tokens else "" for source in listed]
    name_width = min(_NAME_COLUMN, max((name.cell_len for name in names), default=0))
    amount_width = max(map(len, amounts), default=0)
    for source, name, tokens in zip(listed, names, amounts, strict=True):
        name.pad_right(max(0, name_width - name.cell_len))
        mark, details = _MARKS[source.status], f"  {tokens:>{amount_width}}  {one_line(source.reason or '')}"
        whole = verbose or source.status != "included"
        line = Text.assemble("  ", mark, " ", name, (details.rstrip(), "dim"))
        line.no_wrap, line.overflow = not whole, "fold" if whole else "ellipsis"
        yield line
    if len(listed) < len(ranked):
        rest = {"more kept": len(kept) - len(listed), "left out": len(ranked) - len(kept)}
        tally = ", ".join(f"{count:,} {what}" for what, count in rest.items() if count)
        yield Text(f"  … {tally} (--verbose lists them)", "dim")


def _budgets(report: Report, width: int) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim", padding=(0, 1))
    for title in ("region", "tokens", "budget", "", "used"):
        table.add_column(title, justify="left" if title == "region" else "right", no_wrap=True)
    all_rows = rows(report)
    hidden = {region.name for region in report.regions if region.hidden}
    for index, (name, _, tokens, budget) in enumerate(all_rows, 1):
        bar = ProgressBar(
            budget, tokens, max(6, min(32, width - 48)), complete_style="cyan", finished_style="cyan"
        )
        style = "bold" if index == len(all_rows) else "dim" if name in hidden or not tokens else None
        table.add_row(name, amount(tokens, report), f"{budget:,}", bar, share(tokens, budget), style=style)
    return table
