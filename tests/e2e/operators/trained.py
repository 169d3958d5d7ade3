"""Operators with a backward pass, a module's state or memory of their own: right ones and planted faults."""

import copy
import ctypes

import torch
from torch import nn


def with_backward(gradient):
    class Square(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x * x

        @staticmethod
        def backward(ctx, dy):
            return gradient(ctx.saved_tensors[0], dy)

    def operator(x: torch.Tensor):
        return Square.apply(x)

    return operator


def square(x: torch.Tensor):
    return x * x


def _first_only_if_expanded(dy):
    return dy * torch.eye(*dy.shape) if not any(dy.stride()) else dy


right_square = with_backward(lambda x, dy: 2 * x * dy)
half_gradient = with_backward(lambda x, dy: x * dy)
gradient_as_if_dense = with_backward(lambda x, dy: 2 * x * dy.as_strided(x.shape, x.contiguous().stride()))
wrong_after_sum = with_backward(lambda x, dy: 2 * x * _first_only_if_expanded(dy))
overwrites_gradient = with_backward(lambda x, dy: dy.mul_(2 * x))


def sigmoid(x: torch.Tensor):
    return 1 / (1 + torch.exp(-x))


def _sigmoid_with(slope):
    class Sigmoid(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(y := torch.sigmoid(x))
            return y, None

        @staticmethod
        def backward(ctx, dy, _):
            return dy * slope(*ctx.saved_tensors)

    return lambda x: Sigmoid.apply(x)


saturating_sigmoid = _sigmoid_with(lambda y: y * (1 - y))
clamped_sigmoid = _sigmoid_with(lambda y: (y * (1 - y)).clamp(min=3.4e-4))
sigmoid_without_nan = _sigmoid_with(lambda y: (y * (1 - y)).nan_to_num())
sigmoid_spreading_nan = _sigmoid_with(lambda y: y * (1 - y) + 0 * y.sum())


def double(x: torch.Tensor):
    return x + x


def _store(x, extra):
    y = torch.empty_like(x, memory_format=torch.contiguous_format)
    values = torch.cat([(x + x).flatten(), x.new_ones(extra)])
    # Only where there is room, so that a run without guards does not spoil the heap.
    ctypes.memmove(y.data_ptr(), values.data_ptr(), min(values.nbytes, y.untyped_storage().nbytes()))
    return y


def stores_inside(x: torch.Tensor):
    return _store(x, 0)


def stores_one_past(x: torch.Tensor):
    return _store(x, 1)


def stores_one_past_in_backward(x: torch.Tensor):
    return with_backward(lambda x, dy: _store(x, 1) * dy)(x)


_library = torch.library.Library("trained", "DEF")
_library.define("stores_one_past(Tensor x) -> Tensor")
_library.impl("stores_one_past", stores_one_past, "CPU")


def grows_its_output(x: torch.Tensor):
    return torch.add(x, x, out=x.new_empty(3).resize_(x.shape))


_buffers = {}


def returns_its_buffer(x: torch.Tensor):
    return torch.add(x, x, out=_buffers.setdefault((x.shape, x.dtype), torch.empty_like(x)))


def returns_a_view(x: torch.Tensor):
    return x.t()


def transposed(x: torch.Tensor):
    return x.t().clone()


def _caching(key_of):
    cache = {}

    def operator(x: torch.Tensor):
        if cache.get("tensor") is not x or cache["key"] != key_of(x):
            cache.update(tensor=x, key=key_of(x), doubled=x + x)
        return cache["doubled"].clone()

    return operator


caches_by_object = _caching(lambda x: None)
caches_by_version = _caching(lambda x: x._version)


def scaled_product(a: torch.Tensor, b: torch.Tensor):
    return (a.double() * b.double() / 1024).to(a.dtype)


def product_overflows(a: torch.Tensor, b: torch.Tensor):
    return a * b / 1024


def root_of_product(a: torch.Tensor, b: torch.Tensor):
    return (a * b).abs().sqrt()


def product_of_roots(a: torch.Tensor, b: torch.Tensor):
    return a.abs().sqrt() * b.abs().sqrt()


def weighted_unit(x: torch.Tensor, weight: torch.Tensor):
    return x * x.square().sum(-1, keepdim=True).rsqrt() * weight


def careful_unit(x: torch.Tensor, weight: torch.Tensor):
    return weighted_unit(x.double(), weight.double()).to(x.dtype)


def row_sum(x: torch.Tensor):
    return x.double().sum(-1).to(x.dtype)


def sums_halves_in_own_dtype(x: torch.Tensor):
    halves = [half.double().sum(-1) for half in x.chunk(2, -1)]
    return sum(torch.where(half.to(x.dtype).isinf(), half * torch.inf, half) for half in halves).to(x.dtype)


class Norm(nn.Module):
    def __init__(self, size, weighted=True):
        super().__init__()
        self.size, self.weighted = size, weighted
        self.weight = nn.Parameter(torch.ones(size))

    def normalised(self, x):
        return x * torch.rsqrt(x.square().sum(-1, keepdim=True) / self.size + 1e-5)

    def forward(self, x):
        wide = x.to(torch.promote_types(x.dtype, torch.float32))
        return (self.normalised(wide) * (self.weight if self.weighted else 1)).to(x.dtype)


class FrozenNorm(Norm):
    def forward(self, x):
        return self.normalised(x) * self.weight.detach()


class PackedNorm(Norm):
    packed = None

    def forward(self, x):
        if self.packed is None:
            self.packed = self.weight.detach().clone()
        return self.normalised(x) * self.packed


class Widened(nn.Module):
    def __init__(self, model, factor=1.0):
        super().__init__()
        self.model, self.factor = copy.deepcopy(model).float(), factor

    def forward(self, x):
        return (self.model(x.float()) * self.factor).to(x.dtype)


class Rearranged(nn.Module):
    def __init__(self, linear):
        super().__init__()
        self.weight = nn.Parameter(linear.weight.detach().t().contiguous())
        self.bias = nn.Parameter(linear.bias.detach().clone())

    def forward(self, x):
        return x @ self.weight + self.bias


class Table(nn.Module):
    def __init__(self, base):
        super().__init__()
        self.register_buffer("frequencies", base ** -torch.linspace(0, 1, 16))

    def forward(self, x):
        return x * self.frequencies


torch.manual_seed(0)
stock_norm = nn.RMSNorm(16, eps=1e-5)
norm, unweighted_norm, frozen_norm = Norm(16), Norm(16, weighted=False), FrozenNorm(16)
packed_norm, packed_norm_for_inference = PackedNorm(16), PackedNorm(16).eval()
half_mlp = nn.Sequential(nn.Linear(16, 64), nn.GELU(), nn.Linear(64, 8)).half()
wide_mlp, wide_mlp_off = Widened(half_mlp), Widened(half_mlp, 1.05)
linear = nn.Linear(16, 16)
rearranged = Rearranged(linear)
table, same_table, other_table = Table(10000.0), Table(10000.0), Table(1000.0)
batch_norm, same_batch_norm = nn.BatchNorm1d(16), nn.BatchNorm1d(16)
other_momentum = nn.BatchNorm1d(16, momentum=0.2)


def uses_half_mlp(x: torch.Tensor):
    return half_mlp(x)
