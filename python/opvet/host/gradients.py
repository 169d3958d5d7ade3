"""`.backward` cases: a call's outputs, then its inputs' gradients."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from opvet.host.channel import Message
from opvet.host.frameworks import flatten


class _Writable(torch.autograd.Function):
    """Makes a tensor the result of an operation on `leaf`, since autograd lets no call write a leaf."""

    @staticmethod
    def forward(ctx: Any, leaf: Any, holder: list[Any]) -> Any:
        return holder[0]

    @staticmethod
    def backward(ctx: Any, *gradients: Any) -> Any:
        return gradients[0], None


def _tracked(tensor: Any, is_written: bool) -> Any:
    """The leaf whose gradient is this tensor's."""
    if not is_written:
        return tensor.requires_grad_()
    leaf = tensor.detach_().new_zeros(()).expand(tensor.shape).requires_grad_()
    _Writable.apply(leaf, [tensor])
    return leaf


def _usual_gradient(output: Any, number: int) -> Any:
    """Non-zero multiples of 1/16, which every dtype holds, so that both sides get the same ones."""
    generator = torch.Generator().manual_seed(number)
    steps = torch.randint(-16, 16, output.shape, generator=generator, dtype=torch.int8, device="cpu")
    return (steps + (steps >= 0)).to(output.device, output.dtype) / 16


def _incoming_gradient(output: Any, number: int, given: Any) -> Any:
    # An output's shape may depend on the inputs' values.
    if given is None or given.shape != output.shape:
        return _usual_gradient(output, number)
    if given.dtype == output.dtype:
        return given
    # A plain cast would make the strides of 0 dense.
    distinct = given[tuple(slice(None if stride else 1) for stride in given.stride())]
    return distinct.to(output.dtype).expand(given.shape)


def with_gradients(
    call: Callable[[], Any], request: Message, tensors: Sequence[Any], holding: Callable[..., Any]
) -> list[Any]:
    written = request["written"]
    leaves = [_tracked(tensors[index], index in written) for index in request["gradients"]]
    # A checkpointed layer runs again in the backward pass, and needs the same parameters.
    with holding(request, tensors):
        result = call()
        outputs = flatten([tensors[index] for index in written] if result is None else result)
        return _backward(outputs, leaves, request, tensors)


def _backward(outputs: list[Any], leaves: list[Any], request: Message, tensors: Sequence[Any]) -> list[Any]:
    tracked = {number: one for number, one in enumerate(outputs) if getattr(one, "requires_grad", False)}
    if "incoming_only" in request:
        return [
            _usual_gradient(one, number) if number in tracked else None for number, one in enumerate(outputs)
        ]
    given = {number: tensors[index] for number, index in request["incoming"]}
    # What the reference does not differentiate, such as a saved statistic, gets no gradient on either side.
    tracked = {number: one for number, one in tracked.items() if number in given or not given}
    if not tracked:
        raise RuntimeError(
            "no output depends on an input through autograd; to check the forward call alone, leave out "
            "`.backward`, or detach() the example's tensors"
        )
    gradients = torch.autograd.grad(
        list(tracked.values()),
        leaves,
        [_incoming_gradient(output, number, given.get(number)) for number, output in tracked.items()],
        allow_unused=True,
    )
    return outputs + [
        leaf.new_zeros(leaf.shape) if gradient is None else gradient
        for leaf, gradient in zip(leaves, gradients, strict=True)
    ]
