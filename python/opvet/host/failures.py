"""Exceptions from users' code, in the words that a record shows."""

import contextlib
import dis
import os
import re
import sys
import traceback
from collections.abc import Iterator

from opvet.host import CaseError, CaseSkip

_HOST_FOLDER = os.path.dirname(__file__)
_LONGEST_MESSAGE = 1000
_LIBRARIES = frozenset({"opvet", "torch", "triton", "numpy", "scipy", "tensorflow", *sys.stdlib_module_names})
# How a launcher passes on the status of a device or a library.
_PASSED_ON = re.compile(r"error|fail|invalid configuration|out of (memory|resources)", re.IGNORECASE)
_BLOCK_TOO_LARGE = "exceeds triton maximum tensor numel"


class DeviceUnavailable(Exception):
    """The worker's device cannot be opened."""


def describe(error: BaseException) -> str:
    """The exception, and the last line of the user's code that it passed through."""
    if isinstance(error, ModuleNotFoundError) and error.name:
        text = f"the Python package '{error.name}' is not installed"
    else:
        text = f"{type(error).__name__}: {str(error).strip()[:_LONGEST_MESSAGE]}"
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith((_HOST_FOLDER, "<", os.path.dirname(os.__file__)))
        and "-packages" not in frame.f_code.co_filename
    ]
    return f"{text} ({places[-1][0]}:{places[-1][1]})" if places else text


def is_deliberate(error: BaseException) -> bool:
    """Whether an `assert` or `raise` in the operator's own code declined the arguments.

    So does Triton for a kernel that holds a whole axis in one block, which is as much its author's choice.
    """
    steps = [error.__traceback__]
    while steps[-1] is not None:
        steps.append(steps[-1].tb_next)
    modules = [step.tb_frame.f_globals.get("__name__", "") for step in steps if step]
    last = steps[-2] if modules else None
    # No caller chooses what a backward pass is given.
    if last is None or "torch.autograd.graph" in modules:
        return False
    if _BLOCK_TOO_LARGE in f"{error} {error.__cause__}":
        return True
    return (
        not error.__context__
        and last.tb_frame.f_code.co_code[last.tb_lasti] == dis.opmap["RAISE_VARARGS"]
        and modules[-1].partition(".")[0] not in _LIBRARIES
        and not _PASSED_ON.search(str(error))
    )


@contextlib.contextmanager
def blamed_on(culprit: str) -> Iterator[None]:
    """An exception here makes the case an error."""
    try:
        yield
    except (CaseError, CaseSkip, DeviceUnavailable):
        raise
    except Exception as error:
        raise CaseError(f"{culprit} failed: {describe(error)}") from error
