"""The protocol's messages on a pair of descriptors."""

from __future__ import annotations

import json
import os
import threading
from typing import Any

Message = dict[str, Any]


class Wire:
    def __init__(self, reader: int, writer: int | None = None) -> None:
        self.reader = reader
        self._writer = reader if writer is None else writer
        self._buffer = b""
        self._writing = threading.Lock()

    def read(self) -> Message | None:
        """`None` at the end of the stream."""
        while True:
            header, found, rest = self._buffer.partition(b"\r\n\r\n")
            length = int(header.split(b":")[1]) if found else 0
            if found and len(rest) >= length:
                self._buffer = rest[length:]
                message: Message = json.loads(rest[:length])
                return message
            try:
                more = os.read(self.reader, 1 << 16)
            except OSError:
                return None
            if not more:
                return None
            self._buffer += more

    def write(self, message: Message) -> None:
        # A lone surrogate, as in the name of an undecodable file, is not valid JSON.
        body = json.dumps(message, ensure_ascii=False).encode(errors="replace")
        rest = b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
        with self._writing:
            try:
                while rest:
                    rest = rest[os.write(self._writer, rest) :]
            except OSError:
                # The reading side sees the same end, and acts on it.
                return

    def event(self, name: str, **body: object) -> None:
        self.write({"type": "event", "event": name, "body": body})

    def answer(self, request: Message, body: Message) -> None:
        self._respond(request, success=True, body=body)

    def refuse(self, request: Message, reason: str) -> None:
        self._respond(request, success=False, message=reason)

    def _respond(self, request: Message, **fields: object) -> None:
        self.write(
            {"type": "response", "request_seq": request["seq"], "command": request["command"]}
            | fields
        )
