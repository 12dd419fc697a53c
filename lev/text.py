"""Turning bytes into text, and making text safe to encode."""

import json
import re
from typing import Any

from lev.model.errors import LevError
from lev.model.findings import Location

# Among all code pages, a few accented letters are too little to tell the right one.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
_DEPTH_LIMIT = 64
_NESTING = (dict, list, tuple)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def encoding_of(data: bytes) -> str | None:
    """The encoding of a file that could be anything. None means binary."""
    import chardet

    # chardet takes the escape characters of a coloured log for a sign of binary data.
    sample = data.replace(b"\x1b", b" ")
    return chardet.detect(
        sample,
        max_bytes=len(data) + 1,
        include_encodings=_ENCODINGS,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]


def doubt_about(text: str, encoding: str) -> str | None:
    """What to tell the user of text in a code page, which unlike Unicode is only ever a guess."""
    return None if encoding.startswith("utf") or text.isascii() else f"not valid UTF-8, so read as {encoding}"


def decode(data: bytes, encoding: str) -> str:
    """Text with Unix line ends. Mixed line ends stay, since in a diff they can be the point."""
    text = data.decode(encoding, "replace")
    if "\r" in text and text.count("\r\n") == text.count("\n"):
        return text.replace("\r\n" if "\n" in text else "\r", "\n")
    return text


def decode_unicode(data: bytes, file: str) -> str:
    """The text of a YAML, JSON or Lua file. Those are Unicode, so nothing is guessed."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        before = error.object[: error.start].split(b"\n")
        raise LevError(
            f"byte 0x{error.object[error.start]:02x} is not valid {error.encoding.upper()}",
            "save the file as UTF-8",
            Location(file, len(before), len(before[-1]) + 1),
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def well_formed(text: str) -> str:
    """Text with no lone surrogate, which neither UTF-8 nor a provider accepts."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def well_formed_data(data: Any) -> Any:
    """A private copy of JSON-like data, with every string well formed. SDK objects become their fields."""
    level = [data]
    for _ in range(_DEPTH_LIMIT):
        lists = (
            item.values() if isinstance(item, dict) else item for item in level if isinstance(item, _NESTING)
        )
        if not (level := list({id(child): child for items in lists for child in items}.values())):
            break
    else:
        raise LevError(f"the data is nested more than {_DEPTH_LIMIT} levels deep")
    try:
        return json.loads(
            well_formed(json.dumps(data, ensure_ascii=False, allow_nan=False, default=_sdk_fields))
        )
    except (TypeError, ValueError) as error:
        raise LevError(f"not JSON data: {error}") from None


def _sdk_fields(value: Any) -> Any:
    if not hasattr(value, "model_dump"):
        raise TypeError(f"it holds a {type(value).__name__}")
    return value.model_dump(mode="json", exclude_none=True, by_alias=True, warnings=False)


def harmless(text: str) -> str:
    """Text in which control characters are shown instead of obeyed. Tabs and newlines stay."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return text if text.isprintable() else harmless(text).replace("\n", "\\n")
