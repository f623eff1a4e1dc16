"""The command through which the bridge hands over requests and events."""

from __future__ import annotations

import importlib
import json
from collections.abc import Callable
from typing import Any, TypeVar

Json = dict[str, Any]
_Handler = TypeVar("_Handler", bound=Callable[..., object])

# lldb publishes no type stubs, so these names only say what is meant.
lldb: Any = importlib.import_module("lldb")
Debugger = Any
Frame = Any
Result = Any
Stoppoint = Any
Target = Any
Thread = Any
Type = Any
Value = Any


class Refusal(Exception):
    """Its text is for the user."""


class _Session:
    debugger: Debugger = None
    is_rust = False

    @property
    def target(self) -> Target:
        return self.debugger.GetSelectedTarget()


session = _Session()
_handlers: dict[str, Callable[..., object]] = {}
_events: list[Json] = []


def handles(name: str) -> Callable[[_Handler], _Handler]:
    def install(handler: _Handler) -> _Handler:
        _handlers[name] = handler
        return handler

    return install


def send_event(name: str, body: Json) -> None:
    """It goes out ahead of the next answer."""
    _events.append({"type": "event", "event": name, "body": body})


def run(command: str) -> str:
    result = lldb.SBCommandReturnObject()
    session.debugger.GetCommandInterpreter().HandleCommand(command, result)
    return result.GetOutput() or ""


def answer(_debugger: Debugger, digits: str, result: Result, _globals: object) -> None:
    name, arguments = json.loads(bytes.fromhex(digits))
    reply: Json
    try:
        reply = {"body": _handlers[name](**arguments or {})}
    except Refusal as refusal:
        reply = {"error": str(refusal)}
    except Exception as error:  # lldb would print it where nobody reads.
        reply = {"error": f"{name} failed inside lldb: {error!r}"}
    text = json.dumps({**reply, "events": _events}, ensure_ascii=False)
    result.AppendMessage("idegate-answer:" + text.encode(errors="replace").decode())
    _events.clear()
