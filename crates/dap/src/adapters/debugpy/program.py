"""Running the program as `python script` or `python -m module` would."""

from __future__ import annotations

import importlib.machinery
import os
import runpy
import sys
import threading

from .engine import Engine, is_ours
from .wire import Message


def run(engine: Engine, launch: Message, preloaded: set[str]) -> None:
    script, module = launch["program"], launch["module"]
    main = vars(sys.modules["__main__"])
    for name in [name for name in main if not name.startswith("__")]:
        del main[name]
    sys.argv = ["-m" if module else script, *launch["args"]]
    sys.path[0] = script if module else os.path.dirname(os.path.realpath(script))
    _forget_shadowed(sys.path[0], preloaded)
    _stop_in_threads(engine)
    try:
        if module:
            engine.trace()
            runpy._run_module_as_main(module)  # type: ignore[attr-defined]
        else:
            with open(script, "rb") as file:
                code = compile(file.read(), script, "exec", dont_inherit=True)
            loader = importlib.machinery.SourceFileLoader("__main__", script)
            main.update(__file__=script, __cached__=None, __loader__=loader)
            engine.trace()
            exec(code, main)
    except SystemExit:
        raise
    except BaseException as error:
        engine.stop_at_exception(error)
        engine.end_step()
        trace = error.__traceback__
        while trace and is_ours(trace.tb_frame.f_code.co_filename):
            trace = trace.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        raise SystemExit(130 if isinstance(error, KeyboardInterrupt) else 1) from None
    finally:
        engine.end_step()


def _forget_shadowed(folder: str, preloaded: set[str]) -> None:
    """The program's own `queue.py` must win over the module that only the debugger has loaded."""
    packages = {name.partition(".")[0] for name in sys.modules} - preloaded
    specs = [importlib.machinery.PathFinder.find_spec(name, [folder]) for name in packages]
    # A mere folder of that name has no origin, and shadows nothing.
    shadowed = {spec.name for spec in specs if spec and spec.origin}
    for name in list(sys.modules):
        if name.partition(".")[0] in shadowed:
            del sys.modules[name]


def _stop_in_threads(engine: Engine) -> None:
    report = threading.excepthook

    def stop_and_report(failure: threading.ExceptHookArgs) -> None:
        if failure.exc_value is not None and not isinstance(failure.exc_value, SystemExit):
            engine.stop_at_exception(failure.exc_value)
        report(failure)

    threading.excepthook = stop_and_report
