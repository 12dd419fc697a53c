"""The process in which Lua runs. Nothing can interrupt a slow pattern, so a limit ends the whole process.

It is started as a script with lupa's folder as its argument, and imports nothing of lev's.
"""

import faulthandler
import marshal
import os
import sys
import time
from typing import IO, Any, NoReturn

INSTRUCTIONS = 10_000_000
MEMORY = 64 << 20
SECONDS = 5
_DEPTH = 100
_CELL_BYTES = 32


def send(pipe: IO[bytes], message: tuple[Any, ...]) -> None:
    data = marshal.dumps(message)
    pipe.write(len(data).to_bytes(8, "big") + data)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[Any, ...]:
    """The next message. Raises EOFError when the other side is gone."""
    message: tuple[Any, ...] = marshal.loads(pipe.read(int.from_bytes(pipe.read(8), "big")))
    return message


def _runtime() -> Any:
    from lupa.lua55 import LuaRuntime

    def no_attributes(*_: object) -> NoReturn:
        raise AttributeError("Python is not available")

    return LuaRuntime(
        encoding=None,
        register_eval=False,
        register_builtins=False,
        attribute_filter=no_attributes,
        unpack_returned_tuples=True,
        overflow_handler=float,
        max_memory=0,
        string_hash_seed=1,
    )


def _compile(source: bytes, name: bytes = b"=script") -> tuple[bytes | None, str]:
    lua = _runtime().globals()
    chunk = lua[b"load"](source, name, b"t")
    if isinstance(chunk, tuple):
        return None, chunk[1].decode(errors="replace")
    return lua[b"string"][b"dump"](chunk), ""


class _Call:
    """One run of a script, in a fresh state."""

    def __init__(self, prelude: bytes | None, services: list[str]) -> None:
        self._lua = _runtime()
        self._services = services
        self._api = self._lua.globals()[b"load"](prelude)(self._host, INSTRUCTIONS, "call" in services)
        self._ceiling = self._room = 0
        self._deadline = time.monotonic() + SECONDS

    def run(self, bytecode: bytes, name: str | None, argument: Any, variables: Any) -> tuple[Any, ...]:
        for variable, value in variables.items():
            self._api[b"env"][variable.encode()] = self._to_lua(value)
        argument = self._to_lua(argument)
        # Input that passes a memory cap aborts the process, so the cap starts above it.
        self._ceiling = self._lua.get_memory_used() + MEMORY
        ok, result, line = self._api[b"run"](bytecode, name and name.encode(), argument)
        if not ok:
            return "raised", line, result.decode(errors="replace") if isinstance(result, bytes) else "error"
        try:
            return "ok", self._export(result)
        except ValueError as error:
            return "result", 0, str(error)

    def inspect(self, bytecode: bytes) -> tuple[Any, ...]:
        outcome = self.run(bytecode, None, None, {})
        if outcome[0] == "raised":
            return outcome
        names = ((name, value) for name, value in self._api[b"env"].items() if isinstance(name, bytes))
        signatures = {name.decode(errors="replace"): self._api[b"signature"](value) for name, value in names}
        return "ok", {name: self._export(signature) for name, signature in signatures.items()}

    def close(self) -> None:
        """Free the state now: it refers back to this object, and Python cannot see that cycle."""
        del self._api, self._lua

    def _host(self, request: bytes, *args: Any) -> tuple[bool, Any]:
        self._lua.set_max_memory(self._ceiling if request == b"cap" else 0, total=False)
        if request in (b"cap", b"uncap"):
            return True, None
        if request in (b"instructions", b"memory"):
            send(sys.stdout.buffer, ("limit", args[0], request.decode()))
            os._exit(0)
        try:
            return True, self._to_lua(self._serve(request.decode(), *map(self._export, args)))
        except (ValueError, OverflowError, RecursionError) as error:
            return False, str(error).encode(errors="replace")

    def _serve(self, service: str, *args: Any) -> Any:
        if service in ("encode", "decode"):
            import json

            if service == "decode":
                try:
                    return json.loads(args[0])
                except ValueError as error:
                    raise ValueError(f"lev.json.decode was not given JSON: {error}") from None
            return json.dumps(args[0], ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        if service not in self._services:
            return None
        # Waiting for a tool counts against the tool's time, not the script's.
        left = self._deadline - time.monotonic()
        if service == "call":
            faulthandler.cancel_dump_traceback_later()
        send(sys.stdout.buffer, ("request", service, args))
        ok, value = receive(sys.stdin.buffer)
        if service == "call":
            self._deadline = time.monotonic() + left
            _exit_after(left)
        if not ok:
            raise ValueError(value)
        return value

    def _to_lua(self, value: Any) -> Any:
        if isinstance(value, str):
            return value.encode(errors="replace")
        if isinstance(value, dict):
            fields = {key.encode(errors="replace"): self._to_lua(item) for key, item in value.items()}
            return (
                self._lua.table_from(fields)
                if any(item is not None for item in fields.values())
                else self._api[b"empty_map"]()
            )
        if isinstance(value, list | tuple):
            return self._lua.table_from([self._to_lua(item) for item in value])
        return value

    def _export(self, value: Any) -> Any:
        self._room = MEMORY
        return self._from_lua(value, 0)

    def _from_lua(self, value: Any, depth: int) -> Any:
        # One table or string can stand in many places, so the copy is bounded too.
        self._room -= len(value) + _CELL_BYTES if isinstance(value, bytes) else _CELL_BYTES
        if self._room < 0:
            raise ValueError(f"a value of more than {MEMORY >> 20} MiB")
        if isinstance(value, bytes):
            return value.decode(errors="replace")
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
            return int(value)
        if value is None or isinstance(value, int | float):
            return value
        if not hasattr(type(value), "items"):
            raise ValueError("a function is not data")
        if depth > _DEPTH:
            raise ValueError(f"a table that contains itself, or is nested more than {_DEPTH} deep")
        items = dict(value.items())
        if not items:
            return {} if self._api[b"maps"][value] else []
        # A list may have gaps, as where JSON had nulls.
        if all(type(index) is int and 1 <= index <= 2 * len(items) + 16 for index in items):
            return [self._from_lua(items.get(index), depth + 1) for index in range(1, max(items) + 1)]
        fields = {str(self._from_lua(key, depth + 1)): item for key, item in items.items()}
        return {key: self._from_lua(fields[key], depth + 1) for key in sorted(fields)}


def _exit_after(seconds: float) -> None:
    # This watchdog is a C thread, so it fires even while Lua holds the interpreter.
    faulthandler.dump_traceback_later(max(seconds, 0.001), exit=True)


def _serve_forever() -> None:
    with open(os.path.join(os.path.dirname(__file__), "prelude.lua"), "rb") as file:
        prelude, _ = _compile(file.read(), b"=lev")
    while True:
        action, services, *args = receive(sys.stdin.buffer)
        _exit_after(SECONDS)
        if action == "compile":
            reply: tuple[Any, ...] = ("ok", _compile(args[0].encode(errors="replace")))
        else:
            call = _Call(prelude, services)
            reply = call.run(*args) if action == "run" else call.inspect(*args)
            call.close()
        faulthandler.cancel_dump_traceback_later()
        send(sys.stdout.buffer, reply)


if __name__ == "__main__":
    sys.path.append(sys.argv[1])
    _serve_forever()
