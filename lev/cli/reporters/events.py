"""Warnings and notes, on stderr."""

import sys

import typer

from lev.cli import output
from lev.model.entry import Entry, WriteResult
from lev.model.events import EVENTS, Event

_MOST_WARNINGS_OF_A_KIND = 8
_MOST_NOTES_OF_A_KIND = 2


def show(events: list[Event], verbose: bool) -> None:
    """A few events of one kind are listed, and more are counted."""
    kinds: dict[tuple[str, str, str | None], list[Event]] = {}
    for event in events:
        kinds.setdefault((event.severity, event.code, event.region), []).append(event)
    lines: list[output.Line] = []
    for (severity, code, region), alike in sorted(kinds.items(), key=lambda kind: kind[0][0] == "note"):
        most = _MOST_WARNINGS_OF_A_KIND if severity == "warning" else _MOST_NOTES_OF_A_KIND
        messages = [event.message for event in alike]
        if not verbose and (len(alike) > most or code == "glob-omitted"):
            listed = messages[:most] if severity == "warning" else []
            count = f"{len(alike) - len(listed):,}{' more' * bool(listed)}"
            messages = [*listed, f"{count} {EVENTS[code].tally} (--verbose lists them)"]
        label = (f"{severity}:", output.SEVERITY_STYLES[severity])
        lines += ([label, (f" {region}: " if region else " ", "bold"), (message, "")] for message in messages)
    output.show(lines, sys.stderr)


def enforce(events: list[Event], strict: bool) -> None:
    if strict and (warnings := sum(event.severity == "warning" for event in events)):
        output.tell("error", f"{output.counted(warnings, 'warning')} under --strict")
        raise typer.Exit(1)


def describe_write(result: WriteResult) -> str:
    def describe(entry: Entry) -> str:
        start = entry.content.strip().partition("\n")[0]
        return f'{entry.label} ({entry.tokens:,} tokens) "{start[:40]}{"..." * (len(start) > 40)}"'

    outcomes = {
        "stored": result.stored,
        "replaced": result.replaced,
        "dropped": result.dropped,
        "evicted": result.evicted,
    }
    done = (f"{verb} {', '.join(map(describe, entries))}" for verb, entries in outcomes.items() if entries)
    return "; ".join(done) or "skipped"
