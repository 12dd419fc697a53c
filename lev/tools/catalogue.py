"""The built-in tools' names and parameters. Validation needs these without the code that runs them."""

from typing import Any, NamedTuple


class BuiltIn(NamedTuple):
    description: str
    parameters: dict[str, Any]
    reads_files: bool = True


def _takes(*required: str, **properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


_TEXT = {"type": "string", "minLength": 1}
BUILT_INS = {
    "read_file": BuiltIn("The text of a file in the workdir.", _takes("path", path=_TEXT)),
    "list_dir": BuiltIn("The names in a folder of the workdir.", _takes(path=_TEXT)),
    "current_time": BuiltIn("The date, time and time zone.", _takes(), reads_files=False),
    "system_info": BuiltIn("The operating system and processor.", _takes(), reads_files=False),
    "locale_info": BuiltIn("The user's language, encoding and time zone.", _takes(), reads_files=False),
    "which_command": BuiltIn(
        "Whether a program is on PATH.", _takes("command", command=_TEXT), reads_files=False
    ),
    "git_status": BuiltIn("The branch and the changed files.", _takes()),
    "git_log": BuiltIn(
        "The latest commits (20).", _takes(count={"type": "integer", "minimum": 1, "maximum": 100_000})
    ),
    "git_diff": BuiltIn("Changes in the workdir since a revision (HEAD).", _takes(base=_TEXT)),
    "git_files": BuiltIn("The files that git does not ignore.", _takes()),
}
