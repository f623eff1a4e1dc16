"""Ways into gdb's adapter."""

import importlib

# As an attribute of gdb.dap, this name is the running server rather than its module.
server = importlib.import_module("gdb.dap.server")


def request(name, **options):
    """Handles a request in place of gdb's own handler, if it has one."""
    server._commands.pop(name, None)
    return server.request(name, **options)


def around(owner, name):
    """Replaces a function by one that gets the original as its first argument."""
    original = getattr(owner, name)

    def install(wrapper):
        setattr(owner, name, lambda *args, **named: wrapper(original, *args, **named))

    return install
