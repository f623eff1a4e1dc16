"""Runs inside gdb, and mends the places where its debug adapter would mislead a client.

Each module says what it changes. They reach into gdb.dap, which is no stable interface, so the
client goes on only if it sees the capability that is declared once they have all loaded.
"""

import os

import gdb

from . import breakpoints, execution, variables  # noqa: F401
from .hooks import server

server._capabilities["idegateSupport"] = True

try:
    execution.load(os.environ["IDEGATE_GDB_PROGRAM"])
except gdb.error as error:
    _reason = str(error)

    def _refuse(**_):
        raise RuntimeError(_reason)

    server._commands["initialize"] = _refuse
