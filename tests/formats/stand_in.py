"""A loopback server that answers as the providers do, and refuses what they refuse."""

import base64
import json
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.formats import rules

ANSWER = "The app prints a greeting."
PATHS = ("README.md", "src/app.py")
_ROUTES = {
    "/messages": "anthropic",
    "/completions": "openai",
    "/responses": "responses",
    ":generateContent": "gemini",
}


def _anthropic(body, number, paths):
    thinking = {"type": "thinking", "thinking": "Hmm.", "signature": rules.signature_of(body, None)}
    content = [thinking, {"type": "text", "text": "Reading." if paths else ANSWER, "citations": None}]
    for index, path in enumerate(paths):
        content += [{"type": "redacted_thinking", "data": "opaque"}] * index
        content.append(
            {
                "type": "tool_use",
                "id": f"toolu_{number}_{index}",
                "name": "read_file",
                "input": {"path": path},
            }
        )
    stop = {"stop_reason": "tool_use" if paths else "end_turn", "stop_sequence": None}
    return {"id": "msg_1", "type": "message", "role": "assistant", "content": content, **stop}


def _function(path):
    return {"name": "read_file", "arguments": json.dumps({"path": path}, separators=(",", ":"))}


def _openai(body, number, paths):
    calls = [
        {"id": f"call_{number}_{index}", "type": "function", "function": _function(path)}
        for index, path in enumerate(paths)
    ]
    message = {
        "role": "assistant",
        "content": None if paths else ANSWER,
        "refusal": None,
        "tool_calls": calls or None,
    }
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
    }


def _responses(body, number, paths):
    def reasoning(index):
        return {
            "type": "reasoning",
            "id": f"rs_{number}_{index}",
            "summary": [],
            "encrypted_content": "opaque",
        }

    def message(phase, text):
        content = [{"type": "output_text", "text": text, "annotations": []}]
        fields = {"role": "assistant", "status": "completed", "phase": phase, "content": content}
        return {"type": "message", "id": f"msg_{number}_{phase}", **fields}

    output = [reasoning("first"), message("commentary", "Reading.")]
    for index, path in enumerate(paths):
        ids = {"id": f"fc_{number}_{index}", "call_id": f"call_{number}_{index}"}
        output += [reasoning(index), {"type": "function_call", **ids, **_function(path)}]
    output += [] if paths else [reasoning("last"), message("final_answer", ANSWER)]
    return {"id": "resp_1", "object": "response", "output": output}


def _gemini(body, number, paths):
    parts = [{"functionCall": {"name": "read_file", "args": {"path": path}}} for path in paths] or [
        {"text": ANSWER}
    ]
    parts[0]["thoughtSignature"] = base64.urlsafe_b64encode(b"signed\xfb\xff%d" % number).decode()
    return {
        "candidates": [{"content": {"role": "model", "parts": [{"text": "Hmm.", "thought": True}, *parts]}}]
    }


REPLIES = {"anthropic": _anthropic, "openai": _openai, "responses": _responses, "gemini": _gemini}


class StandIn(HTTPServer):
    """Given tools, two replies in three think and make parallel calls. The others answer."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.bodies = []
        self.replies = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, path, body):
        provider = next(name for ending, name in _ROUTES.items() if path.endswith(ending))
        self.bodies.append(rules.check(provider, body))
        number = len(self.bodies)
        self.replies.append(REPLIES[provider](body, number, PATHS if number % 3 and "tools" in body else ()))
        return self.replies[-1]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            status, reply = 200, self.server.answer(self.path, body)
        except Exception:
            status, reply = 400, {"error": {"code": 400, "message": traceback.format_exc()}}
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
