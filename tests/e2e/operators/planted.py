"""PyTorch operators with planted faults, under torch.ops.planted. The file is their plugin too."""

import random

import torch

library = torch.library.Library("planted", "DEF")


def operator(schema):
    def register(kernel):
        library.define(kernel.__name__ + schema)
        library.impl(kernel.__name__, kernel, "CompositeImplicitAutograd")
        return kernel

    return register


UNARY = "(Tensor x) -> Tensor"
WITH_OUT = "(Tensor x, Tensor(a!) y) -> ()"


@operator(UNARY)
def right(x):
    return x * 2


@operator(UNARY)
def one_wrong(x):
    y = x * 2
    y.view(-1)[-1] += 0.01
    return y


@operator(UNARY)
def unwritten_tail(x):
    y = torch.empty_like(x)
    y[:-3] = x[:-3] * 2
    return y


@operator(UNARY)
def right_if_new_memory_is_poisoned(x):
    """Churns the heap, so that new blocks come from each of the allocator's caches."""
    draw, unpoisoned = random.Random(0).randrange, 0
    for _ in range(5000):
        [torch.zeros(draw(1, 200)) for _ in range(draw(12))]
        unpoisoned += not torch.empty(draw(1, 200)).isnan().all()
    return x * 2 + unpoisoned


@operator(UNARY)
def reads_own_memory(x):
    return torch.empty_like(x).mul_(0).add_(x * 2)


@operator(UNARY)
def wrong_dtype(x):
    return (x * 2).double()


@operator(UNARY)
def wrong_shape(x):
    return (x * 2)[None]


@operator(UNARY)
def clobbers_input(x):
    return x.mul_(2).clone()


@operator(UNARY)
def ignores_strides(x):
    return x.as_strided(x.shape, torch.empty(x.shape).stride()) * 2


@operator(UNARY)
def raises(x):
    raise RuntimeError("no kernel today")


@operator(UNARY)
def finds_the_device_full(x):
    raise torch.cuda.OutOfMemoryError("CUDA out of memory")


@operator(UNARY)
def crashes(x):
    import ctypes

    return ctypes.string_at(0)


@operator(UNARY)
def faults_later(x):
    """As on a GPU: the launch succeeds, and every wait for the device fails from then on."""

    def synchronize():
        raise RuntimeError("an illegal memory access was encountered")

    torch.cpu.synchronize = synchronize
    return x * 2


@operator(UNARY)
def no_reference(x):
    return x * 2


@operator(WITH_OUT)
def right_out(x, y):
    y.copy_(x * 2)


@operator(WITH_OUT)
def overruns(x, y):
    import ctypes

    y.copy_(x * 2)
    # Only what opvet allocated is behind this tensor.
    ctypes.memset(y.data_ptr() + y.numel() * y.element_size(), 0, y.element_size())


@operator("(Tensor x, *, Tensor(a!) out) -> Tensor(a!)")
def ignores_out(x, *, out):
    return x * 2


@operator("(Tensor(a!) x) -> Tensor(a!)")
def not_in_place_(x):
    return x * 2


@operator("(Tensor x) -> (Tensor, Tensor)")
def two_outputs(x):
    return x * 2, x * 3


@operator("(Tensor x, Scalar limit) -> Tensor")
def above(x, limit):
    return x > limit


class WrongGradient(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        return x * 2

    @staticmethod
    def backward(context, incoming):
        return torch.full_like(incoming, 2)


@operator(UNARY)
def wrong_gradient(x):
    return WrongGradient.apply(x)


def last_tie_first(input, stable=False):
    values, indices = torch.sort(input.flip(-1), stable=True)
    return values, input.shape[-1] - 1 - indices


def wrong_when_compiled(x):
    return x * 2.5 if torch.compiler.is_compiling() else x * 2


def without_schema(*args, **kwargs):
    return args[0] * kwargs["factor"]


torch.ops.planted.without_schema = without_schema
torch.ops.planted.registered = lambda *args: args[1] * args[0]

__spec__ = {
    "torch.ops.planted.right": "Twice",
    "torch.ops.planted.one_wrong": "Twice",
    "torch.ops.planted.unwritten_tail": "Twice",
    "torch.ops.planted.right_if_new_memory_is_poisoned": "Twice",
    "torch.ops.planted.reads_own_memory": "Twice",
    "torch.ops.planted.wrong_dtype": "Twice",
    "torch.ops.planted.wrong_shape": "Twice",
    "torch.ops.planted.clobbers_input": "Twice",
    "torch.ops.planted.ignores_strides": "Twice",
    "torch.ops.planted.raises": "Twice",
    "torch.ops.planted.finds_the_device_full": "Twice",
    "torch.ops.planted.crashes": "Twice",
    "torch.ops.planted.faults_later": "Twice",
    "torch.ops.planted.right_out": "Twice",
    "torch.ops.planted.overruns": "Twice",
    "torch.ops.planted.ignores_out": "Twice",
    "torch.ops.planted.not_in_place_": "Twice",
    "torch.ops.planted.two_outputs": "Twice",
    "torch.ops.planted.wrong_gradient": "Twice",
    "torch.ops.planted.above": "Above",
    "torch.ops.planted.without_schema": "Scaled",
    "torch.ops.planted.registered": "Registered",
    "planted.wrong_when_compiled": "Twice",
    "torch.tanh": "Traced",
    "torch.softmax": "AsModule",
}


class Twice:
    compile_backend = "aot_eager"

    def golden(x):
        return x + x


class Above:
    def golden(x, limit):
        return x - limit > 0


class Scaled:
    def golden(x, *, factor=1.0, **context):
        return factor * x


class Registered:
    signature = "(float factor, Tensor x) -> Tensor"

    def golden(factor, x):
        return factor * x


class Traced:
    compile_backend = "aot_eager"


class AsModule(Traced):
    class torch_graph(torch.nn.Module):
        def __init__(self, dim):
            super().__init__()
            self.dim = dim

        def forward(self, x):
            # Right only for the last axis.
            return torch.softmax(x, -1) if self.dim == 0 else torch.softmax(x, self.dim)
