"""Ways into gdb's adapter."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any, TypeVar

Json = dict[str, Any]
_Function = TypeVar("_Function", bound=Callable[..., object])

# Untyped, since the published stubs lack their private names or have them wrong. Imported by name
# because `server`, as an attribute of gdb.dap, is the running server rather than its module.
dap_breakpoint: Any = importlib.import_module("gdb.dap.breakpoint")
frames: Any = importlib.import_module("gdb.dap.frames")
events: Any = importlib.import_module("gdb.dap.events")
scopes: Any = importlib.import_module("gdb.dap.scopes")
server: Any = importlib.import_module("gdb.dap.server")


def request(name: str, *, expect_stopped: bool = True) -> Callable[[_Function], _Function]:
    """Handles a request in place of gdb's own handler, if it has one."""

    def install(handler: _Function) -> _Function:
        # gdb would evaluate them to check each request, and it understands only a few types.
        handler.__annotations__ = {}
        server._commands.pop(name, None)
        server.request(name, expect_stopped=expect_stopped)(handler)
        return handler

    return install


def warn(text: str) -> None:
    server.send_event("output", {"category": "important", "output": text})


def around(owner: object, name: str) -> Callable[[_Function], _Function]:
    """Replaces a function by one that gets the original as its first argument."""
    original = getattr(owner, name)

    def install(wrapper: _Function) -> _Function:
        setattr(owner, name, lambda *args, **named: wrapper(original, *args, **named))
        return wrapper

    return install
