"""A YAML parser's error, said as the mistake that usually causes it."""

import re

from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from lev.blueprint.document import NO_BREAK_HELP, NO_BREAK_SPACE, Document
from lev.model.findings import Finding, Location


def syntax_finding(error: Exception, document: Document) -> Finding:
    if isinstance(error, ReaderError):
        message = f"the control character U+{error.character:04X} is not allowed in YAML"
        return Finding("yaml-syntax", document.at_offset(error.position), message, "remove it")
    if not isinstance(error, MarkedYAMLError) or error.problem_mark is None:
        return Finding(
            "yaml-syntax", document.at(0, 0), f"not valid YAML: {error}", "check escapes and `%` lines"
        )
    problem, context = str(error.problem), str(error.context)
    location = document.at(error.problem_mark.line, error.problem_mark.column)
    opened = (
        document.at(error.context_mark.line, error.context_mark.column) if error.context_mark else location
    )
    here = location.source[location.column - 1 :]
    line_above = document.at(location.line - 2, 0).source if location.line > 1 else ""
    help = "check the indentation and the quotes here"
    if (
        here.startswith("\t")
        or "\t" in location.source[: len(location.source) - len(location.source.lstrip())]
    ):
        problem, help = "this is a tab, and YAML allows only spaces here", "replace the tab with spaces"
    elif NO_BREAK_SPACE in line_above + location.source:
        help = NO_BREAK_HELP
    elif here.startswith("```"):
        problem, help = "this is a Markdown code fence", "remove it, and the one that closes it"
    elif "quoted scalar" in context and "escape" not in problem:
        location, problem, help = opened, "this quote is never closed", "close the quote"
    elif "escape" in problem:
        help = "use single quotes, in which a backslash is plain text"
    elif here.startswith("%") and location.source[: location.column - 1].endswith(","):
        problem, help = "a comma inside braces ends a value", "quote the value, commas included"
    elif "alias" in context or here.startswith(("@", "`", "%")):
        problem, help = "a plain value cannot start with this character", "quote the value"
    elif "mapping values" in problem and (tight := re.fullmatch(r"\s*[\w-]+(:)\S+", line_above)):
        location = document.at(location.line - 2, tight.start(1))
        problem, help = "there is no space after this `:`", "write `key: value`, with a space"
    elif "mapping values are not allowed" in problem:
        problem, help = "unexpected `:`", "quote a value that holds `: `, or check the indentation"
    elif "simple key" in context:
        location, problem, help = opened, "this line has no `: `", _keyless_line_fix(opened, document)
    elif "flow" in context and opened.line == location.line and here.startswith(("{", "[")):
        problem, help = f"a plain value inside brackets cannot hold `{here[0]}`", "quote the value"
    elif "flow" in context and opened.line < location.line and opened.source.count('"') % 2:
        location = document.at(opened.line - 1, opened.source.rindex('"'))
        problem, help = "this quote is not closed on its line", "close the quote"
    elif "flow" in context and "node" not in context:
        closer = "}" if "mapping" in context else "]"
        location, problem = opened, "this bracket is not closed"
        help = f"add the `{closer}` or a missing comma, or quote the value"
    elif "block" in context and "<block" in problem:
        problem = "this does not line up with the lines above, or follows a closed quote or bracket"
    return Finding("yaml-syntax", location, problem, help)


def _keyless_line_fix(place: Location, document: Document) -> str:
    if place.source.lstrip().startswith("-"):
        return "write `- item`, with a space"
    if place.line > 1 and re.search(r": +[|>][-+]? *$", document.at(place.line - 2, 0).source):
        return "indent the text more than the key above it"
    return "write `key: value`, with a space"
