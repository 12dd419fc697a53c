"""Orders files by how likely a task is to need them, for their size."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from lev.host.history import Commit

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\x00-\x7f]")
TEST_PATH = re.compile(r"(^|/)(tests?|specs?|__tests__)/|(^|/)test_[^/]*$|[._](test|spec)\.\w+$")


class Ranked(NamedTuple):
    path: str
    reason: str


class Ranker:
    def __init__(self, task: str) -> None:
        self._task = task.replace("\\", "/")
        self._terms = list(dict.fromkeys(map(str.lower, WORD.findall(task))))[:40]
        self._files: dict[str, tuple[int, dict[str, int]]] = {}

    def observe(self, path: str, text: str) -> None:
        lowered = (f"{path}\n" * 5 + text).lower()
        counts = {term: count for term in self._terms if (count := lowered.count(term))}
        self._files[path] = (len(text), counts)

    def ranked(self, history: Sequence[Commit]) -> list[Ranked]:
        """Every observed file, best first."""
        spread = Counter(term for _, counts in self._files.values() for term in counts)
        rarity = {term: math.log((len(self._files) + 1) / files) for term, files in spread.items()}
        scored = []
        for path, (size, counts) in self._files.items():
            score = sum(
                rarity[term] * count / (count + 0.5 + size / 10_000) for term, count in counts.items()
            )
            words = ", ".join(sorted(counts, key=lambda term: -rarity[term])[:3])
            reason = f"mentions {words}" if words else "nothing in common with the task"
            if path in self._task:
                score, reason = math.inf, "named in the task"
            scored.append((-score / (2 if TEST_PATH.search(path) else 1), Ranked(path, reason)))
        return [file for _, file in sorted(scored)]
