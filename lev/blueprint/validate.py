"""Every finding for a blueprint. Nothing runs but sandboxed Lua."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lev.blueprint.load import examine, in_order
from lev.blueprint.rules import advice, scripts, sizes, tools
from lev.blueprint.rules.workdir import PathRules
from lev.host.paths import Root, Roots, workdir_root
from lev.model.findings import Finding, silences

_RULES = (
    sizes.over_budget,
    advice.window_notes,
    advice.region_notes,
    advice.secrets,
    advice.comments_in_text,
    tools.permissions,
)


def validate(*paths: str | os.PathLike[str], workdir: str | os.PathLike[str] = ".") -> list[Finding]:
    """All findings of all files, in order of place."""
    root, path_rules = workdir_root(workdir), PathRules(look_for_matches=True)
    findings = (finding for path in paths for finding in _findings(Path(path), root, path_rules))
    return in_order(finding for finding in findings if not _is_ignored(finding))


def _findings(path: Path, root: Root, path_rules: PathRules) -> Iterator[Finding]:
    subject, findings = examine(path)
    yield from findings
    if subject is None:
        return
    roots = Roots(root, subject.folder)
    seed_scripts: dict[str, Any] = {}
    yield from scripts.seed_scripts(subject, roots, seed_scripts)
    yield from path_rules.findings(subject, roots)
    yield from tools.paths(subject, root)
    for rule in _RULES:
        yield from rule(subject)
    if subject.hooks or subject.tool_scripts or seed_scripts:
        from lev.blueprint.rules.trials import script_trials

        yield from script_trials(subject, seed_scripts.values())


def _is_ignored(finding: Finding) -> bool:
    return finding.severity != "error" and silences(finding.location.source, finding.code)
