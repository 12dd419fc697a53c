"""Requests out and messages in, in each provider's terms."""

from collections.abc import Callable
from typing import Any

from lev.formats import anthropic, gemini, openai, plain, responses
from lev.model.events import Event
from lev.model.request import Request

# A writer adds to the events whatever it has to leave out.
WRITERS: dict[str, Callable[[Request, list[Event]], Any]] = {
    "text": plain.paragraphs,
    "json": plain.data,
    "anthropic": anthropic.body,
    "openai": openai.body,
    "responses": responses.body,
    "gemini": gemini.body,
}
