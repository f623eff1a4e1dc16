"""A pytest plugin that keeps the wanted tests, and writes a line of JSON for each event."""

from __future__ import annotations

import json
import os
from typing import Protocol

# With xdist, the first process hears of all that its workers do.
IS_WORKER = "PYTEST_XDIST_WORKER" in os.environ
RESULTS = os.environ["IDEGATE_TEST_RESULTS"]
FILTER = os.environ.get("IDEGATE_TEST_FILTER", "")
# Tests replace what they like, this included.
OPEN = open
root = ""


class Config(Protocol):
    rootpath: object


class Item(Protocol):
    nodeid: str


class Report(Item, Protocol):
    when: str
    outcome: str
    location: tuple[str, int | None, str] | None
    longreprtext: str


def write(
    name: str, outcome: str, location: tuple[str, int | None, str] | None, text: str = ""
) -> None:
    if IS_WORKER:
        return
    file, line = location[:2] if location else ("", None)
    event = {
        "name": name,
        "outcome": outcome,
        "file": root + os.sep + file,
        "line": max(line or 0, 0) + 1,
        "text": text.encode(errors="replace").decode(),
    }
    with OPEN(RESULTS, "a", encoding="utf-8") as results:
        results.write(json.dumps(event) + "\n")


def is_wanted(name: str) -> bool:
    for piece in filter(None, FILTER.split("*")):
        _, found, name = name.partition(piece)
        if not found:
            return False
    return True


def pytest_configure(config: Config) -> None:
    global root
    root = str(config.rootpath)


def pytest_collection_modifyitems(items: list[Item]) -> None:
    items[:] = [item for item in items if is_wanted(item.nodeid)]


def pytest_collectreport(report: Report) -> None:
    if report.outcome == "failed" or (report.outcome == "skipped" and is_wanted(report.nodeid)):
        write(report.nodeid, report.outcome, report.location, report.longreprtext)


def pytest_runtest_logstart(nodeid: str, location: tuple[str, int | None, str] | None) -> None:
    write(nodeid, "started", location)


def pytest_runtest_logreport(report: Report) -> None:
    if report.when == "call" or report.outcome != "passed":
        write(report.nodeid, report.outcome, report.location, report.longreprtext)
