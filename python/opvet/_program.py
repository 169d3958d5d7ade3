"""Finds the opvet program, runs it, and reads its journal."""

import functools
import json
import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def program() -> Path:
    """$OPVET, else the wheel's, else the checkout's."""
    package = Path(__file__).resolve().parent
    installed = package / "bin" / "opvet"
    usual = installed if installed.exists() else package.parent.parent / "build" / "opvet"
    found = Path(os.environ.get("OPVET") or usual).resolve()
    if not found.is_file():
        raise FileNotFoundError(f"there is no program {found}; run `make build`, or name it in $OPVET")
    return found


@functools.cache
def _shelf() -> tuple[int, ...]:
    """Where one run leaves its imported framework for the next: see src/host/server_shelf.h."""
    return tuple(end.detach() for end in socket.socketpair(type=socket.SOCK_SEQPACKET))


def run(arguments: Sequence[str], folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    """Its workers use this interpreter."""
    return subprocess.run(
        [program(), *arguments],
        cwd=folder,
        env={**os.environ, "OPVET_PYTHON": sys.executable, "OPVET_SHELF": ",".join(map(str, _shelf()))},
        pass_fds=_shelf(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )


@dataclass
class Journal:
    header: dict[str, Any]
    records: dict[str, Record]  # By id.


def read_journal(out: Path) -> Journal:
    """Empty when the run never began. A killed run's last, partial line is left out."""
    file = out / "results.jsonl"
    lines = [json.loads(line) for line in file.read_bytes().split(b"\n")[:-1]] if file.exists() else []
    return Journal(lines[0] if lines else {}, {line["id"]: line for line in lines if "id" in line})


def explanation(record: Record) -> str:
    lines = [f"{finding['kind']}: {finding['message']}" for finding in record["findings"]]
    lines += [record["reason"]] if "reason" in record else []
    lines += [f"warning: {warning}" for warning in record["warnings"]]
    lines += [f"smallest: {record['shrunk']['summary']}"] if "shrunk" in record else []
    return "\n".join([*lines, f"replay: {record['replay']}"])
