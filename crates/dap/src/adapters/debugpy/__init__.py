"""A debug adapter that runs on the program's own interpreter, with debugpy's tracer.

debugpy's own adapter takes three interpreters, two ports and several polling loops to reach that
tracer. Here one interpreter forks: the child becomes the program and answers the requests, and the
parent passes them on and tells how the child ended.
"""

from __future__ import annotations

import importlib.util
import os
import socket
import sys

from .supervisor import supervise
from .wire import Wire


def main(preloaded: set[str], debugpy: str, input_file: str, terminal: str) -> None:
    outer, inner = socket.socketpair()
    child = os.fork()
    if child:
        inner.close()
        supervise(child, outer)
    outer.close()
    # So that a signal to the program's group spares the parent.
    os.setpgid(0, 0)
    _redirect(input_file, os.O_RDONLY, 0)
    _redirect(terminal, os.O_WRONLY | os.O_NOCTTY, 1, 2)
    # Python chose its buffering while this was still a pipe.
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.stdin = sys.__stdin__ = open(  # type: ignore[misc]  # noqa: SIM115
        0, encoding=sys.stdin.encoding, errors=sys.stdin.errors, closefd=False
    )
    wire = Wire(inner.detach())
    try:
        _load(debugpy)
        from .program import run
        from .server import Server
    except Exception as error:
        version = sys.version.split()[0]
        wire.refuse(wire.read() or {}, f"debugpy can't be loaded into Python {version}: {error!r}.")
        wire.read()
        raise SystemExit(1) from None
    server = Server(wire)
    run(server.engine, server.wait_for_launch(), preloaded)


def _redirect(path: str, flags: int, *descriptors: int) -> None:
    opened = os.open(path, flags)
    for descriptor in descriptors:
        os.dup2(opened, descriptor)
    os.close(opened)


def _load(debugpy: str) -> None:
    """Imports debugpy without showing the program anything else in its `site-packages`."""
    environment, writes_nothing = dict(os.environ), sys.dont_write_bytecode
    os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"
    # Compiling it anew would take a second at every start.
    sys.dont_write_bytecode = False
    spec = importlib.util.spec_from_file_location("debugpy", os.path.join(debugpy, "__init__.py"))
    if spec is None or spec.loader is None:
        raise ImportError(debugpy)
    sys.modules["debugpy"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["debugpy"])
    importlib.import_module("debugpy._vendored.force_pydevd")
    sys.dont_write_bytecode = writes_nothing
    for name in os.environ.keys() - environment.keys():
        del os.environ[name]
