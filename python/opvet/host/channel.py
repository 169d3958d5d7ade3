"""Messages to and from opvet: a 4-byte length, then a JSON object."""

import functools
import importlib
import json
import os
import traceback
from collections.abc import Callable
from typing import Any

from opvet.host import CaseError, CaseSkip, DeviceLost, loaded

MESSAGES = 3

Message = dict[str, Any]

_encode = json.JSONEncoder(allow_nan=False, check_circular=False, ensure_ascii=False).encode
_decode = json.JSONDecoder().raw_decode


def _send(message: Message) -> None:
    body = _encode(message).encode(errors="replace")
    pending = len(body).to_bytes(4, "little") + body
    while pending:
        pending = pending[os.write(MESSAGES, pending) :]


def _receive() -> Message:
    received = bytearray()
    while len(received) < 4 or len(received) < 4 + int.from_bytes(received[:4], "little"):
        chunk = os.read(MESSAGES, 65536)
        if not chunk:
            os._exit(0)
        received += chunk
    return _decode(received[4:].decode())[0]


def ask(message: Message) -> Message:
    """A question to opvet in the middle of a request."""
    _send(message)
    return _receive()


def _reply(message: Message) -> None:
    if files := loaded.new_files():
        message["loaded"] = files
    _send(message)


@functools.cache
def _handler(call: str) -> Callable[[Message], Message | None]:
    module, function = call.split(":")
    return getattr(importlib.import_module(f"opvet.host.{module}"), function)


def serve(begin_request: Callable[[Message], None]) -> None:
    os.set_inheritable(MESSAGES, False)
    _send({})
    while True:
        request = _receive()
        try:
            begin_request(request)
            _reply(_handler(request["call"])(request) or {})
        except CaseError as error:
            _reply({"error": str(error), "retire": isinstance(error, DeviceLost)})
        except CaseSkip as skip:
            _reply({"skip": str(skip)})
        except ModuleNotFoundError as missing:
            _reply({"error": f"the Python package '{missing.name}' is not installed"})
        except SystemExit as request_to_exit:
            # At once, since threads that a framework left behind could hold the interpreter up.
            code = request_to_exit.code
            if not isinstance(code, int | None):
                print(code)
            os._exit(code if isinstance(code, int) else int(code is not None))
        except Exception:
            _reply({"error": traceback.format_exc().rstrip()})
