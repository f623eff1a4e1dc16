"""The program's parent, which alone can know how it ended."""

from __future__ import annotations

import os
import signal
import socket
import threading
from typing import NoReturn

from .wire import Wire


def supervise(child: int, link: socket.socket) -> NoReturn:
    client, program = Wire(0, 1), Wire(link.fileno())

    def pass_requests() -> None:
        while request := client.read():
            # The client ends the processes, even one that is too busy to answer.
            if request["command"] == "disconnect":
                client.answer(request, {})
            else:
                program.write(request)

    def pass_answers() -> None:
        while message := program.read():
            client.write(message)

    requests = threading.Thread(target=pass_requests)
    answers = threading.Thread(target=pass_answers)
    requests.start()
    answers.start()
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    # A child of the program may still hold the other end.
    link.shutdown(socket.SHUT_RD)
    answers.join()
    if code >= 0:
        client.event("exited", exitCode=code)
    else:
        names = {known.value: known.name for known in signal.Signals}
        client.event("exited", exitCode=128 - code, signal=names.get(-code, f"signal {-code}"))
    client.event("terminated")
    os._exit(0)
