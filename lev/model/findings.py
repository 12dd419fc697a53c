"""What `lev validate` reports, and where."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from lev.model.codes import CODES, Severity

Code = Literal[
    "yaml-syntax", "duplicate-key", "too-large", "unreadable", "unknown-key", "missing-key", "invalid-value",
    "unknown-region", "unknown-stage", "unknown-tool", "tool-arguments", "path-outside", "over-budget",
    "script-missing", "lua-syntax", "hook-missing", "hook-arity", "hook-result", "hook-limit",
    "hook-misspelt", "hook-raised", "lua-undefined-global", "no-match", "tool-not-permitted",
    "required-without-seed", "secret-in-blueprint",
    "runs-command", "calls-tools", "overcommitted", "window-assumed", "breaks-cache",
]  # fmt: skip


class Location(Struct, frozen=True, order=True):
    """A span on one line of a file. Lines and columns start at 1."""

    file: str
    line: int = 1
    column: int = 1
    length: int = 1
    source: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Finding(Struct, frozen=True):
    code: Code
    location: Location
    message: str
    help: str
    related: Location | None = None

    @property
    def severity(self) -> Severity:
        return CODES[self.code].severity

    @property
    def file(self) -> str:
        return self.location.file

    @property
    def line(self) -> int:
        return self.location.line

    @property
    def column(self) -> int:
        return self.location.column

    def __str__(self) -> str:
        return f"{self.location}: {self.severity}[{self.code}]: {self.message} ({self.help})"


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is probably a misspelling of."""
    import difflib

    plain = {_plain(choice): choice for choice in choices}
    matches = difflib.get_close_matches(_plain(word[:100]), plain, n=1, cutoff=0.72)
    return plain[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """The fix for a name that is not among `choices`."""
    names = list(choices)
    if match := closest(word, names):
        return f"did you mean `{match}`?"
    return f"choose from {listing(names)}" if names else "there are none"


def listing(names: Iterable[str], most: int = 24) -> str:
    shown = [f"`{name}`" for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def _plain(word: str) -> str:
    return word.lower().replace("-", "").replace("_", "")
