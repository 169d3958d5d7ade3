"""The pace of Triton's interpreter, which takes a millisecond for each program of a grid."""

import dataclasses
import math
from typing import Any

# NumPy takes about as long for this many elements as Python does for the rest of an operation.
_ELEMENTS_PER_STEP = 2048


class TooSlow(BaseException):
    """Not an Exception, which the interpreter or the launching function might catch."""


@dataclasses.dataclass
class Meter:
    """Counts the operations of one call. Unlike its time, that is the same in every run."""

    limit: float = math.inf
    steps: int = 0
    at_launch: int = 0

    def count(self, elements: int) -> None:
        self.steps += 1 + elements // _ELEMENTS_PER_STEP
        if self.steps > self.limit:
            raise TooSlow

    def begin_program(self, done: int, total: int) -> None:
        """The programs so far tell whether the whole grid can be afforded."""
        if done == 0:
            self.at_launch = self.steps
        elif self.at_launch + (self.steps - self.at_launch) * total / done > self.limit:
            raise TooSlow


meter = Meter()


def quicken(interpreter: Any) -> None:
    """Spares the interpreter work that changes no result, and has it tell `meter` of each program."""
    builder, names = interpreter.interpreter_builder, vars(interpreter)
    # Only a debugging build asserts on these checks.
    if not builder.options.debug:
        builder.options = dataclasses.replace(builder.options, sanitize_overflow=False)

    patch_language, launch, set_index = (
        interpreter._patch_lang,
        interpreter.GridExecutor.__call__,
        builder.set_grid_idx,
    )
    find_dtype = interpreter._get_np_dtype
    patched: set[int] = set()
    dtypes: dict[str, Any] = {}

    def patch_once(function: Any) -> Any:
        """It would search all of `triton.language` at each call of `tl.sum` or of a helper."""
        if id(function.__globals__) in patched:
            return None
        patched.add(id(function.__globals__))
        return patch_language(function)

    def launch_afresh(*args: Any, **kwargs: Any) -> Any:
        patched.clear()
        try:
            return launch(*args, **kwargs)
        finally:
            patched.clear()

    def begin_program(x: int, y: int, z: int) -> None:
        _, rows, columns = builder.grid_dim
        meter.begin_program((x * rows + y) * columns + z, math.prod(builder.grid_dim))
        set_index(x, y, z)

    def numpy_dtype(dtype: Any) -> Any:
        """It would build a table of all types each time."""
        if dtype.name not in dtypes:
            dtypes[dtype.name] = find_dtype(dtype)
        return dtypes[dtype.name]

    names.update(_patch_lang=patch_once, _get_np_dtype=numpy_dtype)
    interpreter.GridExecutor.__call__ = launch_afresh
    builder.set_grid_idx = begin_program
