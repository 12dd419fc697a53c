"""Whether a tool may be called."""

import re
from fnmatch import fnmatchcase

from lev.model.blueprint import Blueprint
from lev.model.rights import SERVER_SEPARATOR, Config, Permission

_STRICTNESS: dict[Permission, int] = {"allow": 0, "ask": 1, "deny": 2}


def permission_for(tool: str, config: Config, blueprint: Blueprint, stage: str | None) -> Permission:
    """Within one map the most specific name wins, and across maps the strictest."""
    maps = (config.tool_permissions, blueprint.tool_permissions, blueprint.stage(stage).tool_permissions)
    spoken = [permission for names in maps if (permission := _most_specific(tool, names))]
    default: Permission = "ask" if SERVER_SEPARATOR in tool else "allow"
    return max(spoken, key=_STRICTNESS.__getitem__, default=default)


def _most_specific(tool: str, names: dict[str, Permission]) -> Permission | None:
    def specificity(pattern: str) -> tuple[bool, int, int]:
        spelled_out = re.sub(r"[*?]|\[[^\[\]]*\]", "", pattern)
        return pattern == tool, len(spelled_out), _STRICTNESS[names[pattern]]

    matching = [pattern for pattern in names if fnmatchcase(tool, pattern)]
    return names[max(matching, key=specificity)] if matching else None
