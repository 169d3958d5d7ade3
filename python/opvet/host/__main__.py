"""Starts a host: `serve FRAMEWORK` answers requests, and `fork FRAMEWORK` forks hosts that do."""

import contextlib
import ctypes
import faulthandler
import gc
import importlib.util
import os
import signal
import socket
import struct
import sys


def _import_own_package() -> None:
    """By path, since what lies beside an installed opvet may belong to another interpreter."""
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.realpath(folder) != os.path.realpath(here)]
    spec = importlib.util.spec_from_file_location("opvet", os.path.join(os.path.dirname(here), "__init__.py"))
    assert spec is not None and spec.loader is not None
    sys.modules["opvet"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["opvet"])


_import_own_package()

from opvet.host import channel, memory, pristine  # noqa: E402

_PR_SET_PDEATHSIG = 1
_NUMBER = struct.Struct("i")


def _serve() -> None:
    faulthandler.enable(all_threads=False)
    channel.serve(memory.begin_request)
    os._exit(0)


def _become_host(descriptors: list[int], server: int) -> None:
    os.setpgid(0, 0)
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != server:
        os._exit(0)
    messages, arena, output = descriptors
    for source, number in ((output, 1), (output, 2), (messages, channel.MESSAGES), (arena, memory.ARENA)):
        os.dup2(source, number)
    for source in descriptors:
        os.close(source)
    _serve()


def _fork_hosts(control: socket.socket) -> None:
    """Runs no operator itself: a child forked after an OpenMP region hangs in its next one."""
    server = os.getpid()
    while True:
        request, descriptors, _, _ = socket.recv_fds(control, _NUMBER.size, 3)
        if not request:
            os._exit(0)
        (pid,) = _NUMBER.unpack(request)
        if pid:
            answer = os.waitpid(pid, 0)[1]
        elif (answer := os.fork()) == 0:
            control.detach()
            _become_host(descriptors, server)
        for descriptor in descriptors:
            os.close(descriptor)
        control.send(_NUMBER.pack(answer))


def main(mode: str, framework: str) -> None:
    if mode == "fork":
        # Holds the arena's number, which an import might otherwise take for a file of its own.
        os.dup2(0, memory.ARENA)
    # Collecting during a large import only costs time, and after a fork it would copy every page.
    gc.disable()
    # A package that is missing is named by the cases that need it.
    with contextlib.suppress(Exception):
        importlib.import_module(framework)
        # Every host needs these, so each fork is spared importing them.
        for module in ("opvet.host.references", "numpy.random") if mode == "fork" else ():
            importlib.import_module(module)
        importlib.import_module("opvet.host.frameworks").framework(framework)
    pristine.remember()
    gc.freeze()
    gc.enable()
    # As under `python -m`, packages in the working folder can be imported.
    sys.path.append(os.getcwd())
    if mode == "fork":
        _fork_hosts(socket.socket(fileno=channel.MESSAGES))
    _serve()


if __name__ == "__main__":
    main(*sys.argv[1:])
