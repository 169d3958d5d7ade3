"""Two calls on the same tensor objects, for the probe `order:reuse`."""

from collections.abc import Callable, Sequence
from typing import Any

from opvet.host import CaseSkip, frameworks
from opvet.host.channel import Message
from opvet.host.frameworks import Framework


class EarlierCall:
    """Calls on the request's `earlier` values, and leaves the tensors with their own values again."""

    def __init__(
        self, call: Callable[[], Any], owner: Framework, request: Message, tensors: Sequence[Any]
    ) -> None:
        present = [tensor for tensor in tensors if tensor is not None]
        own_values = [owner.tensor(frameworks.export(tensor)) for tensor in present]
        for tensor, earlier in zip(tensors, owner.tensors(request["earlier"]), strict=True):
            if earlier is not None:
                owner.assign(tensor, earlier)
        results = frameworks.flatten(call())
        # A view of an argument rightly follows it.
        self._held = [
            (number, result, frameworks.export(result))
            for number, result in enumerate(results)
            if hasattr(result, "shape") and not any(owner.shares_memory(result, one) for one in present)
        ]
        for tensor, values in zip(present, own_values, strict=True):
            if tensor.shape != values.shape:
                raise CaseSkip("the call changes the shape of an argument")
            owner.assign(tensor, values)

    def results_then_and_now(self) -> list[Message]:
        return [
            {"output": number, "before": before, "after": frameworks.export(result)}
            for number, result, before in self._held
        ]
