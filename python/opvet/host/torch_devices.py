"""Runs PyTorch operators on an accelerator, with views and guard bytes as they are on the host."""

import contextlib
import functools
import importlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from opvet.host import DeviceLost, failures, memory, names, pristine
from opvet.host.frameworks import COLD_CACHE_BYTES
from opvet.host.memory import Wire

# As in src/tensor/guarded.h.
_GUARD_BYTES = 4096
# Device allocations start on a multiple of this, so a copy that does keeps the tensor's alignment.
_DEVICE_ALIGNMENT = 256
# The caching allocator serves requests of up to 1 MiB from a pool of their own, in segments of 2 MiB.
_SMALL_BLOCK = 1 << 20
_LEAST_POISONED = 32 << 20
# torch_npu adds this to a request, and then rounds up to 512 bytes.
_NPU_PADDING = 32


class _Determinism:
    level = 0


@functools.cache
def backend(device: str) -> Any:
    """torch.cuda, torch.npu or the like."""
    kind = device.partition(":")[0]
    try:
        if not hasattr(torch, kind) and names.is_installed(f"torch_{kind}"):
            importlib.import_module(f"torch_{kind}")
        torch.zeros(1, device=device).cpu()
        module = getattr(torch, kind)
    except Exception as error:
        hint = "" if hasattr(torch, kind) else f"; it needs the Python package 'torch_{kind}'"
        first_line = str(error).strip().partition("\n")[0]
        raise failures.DeviceUnavailable(f"PyTorch cannot open {device}: {first_line}{hint}") from error
    if kind == "cuda":
        # By default, float32 convolutions get a 10-bit significand, and 16-bit products add their parts
        # in 16 bits.
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
        torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
    if kind == "npu":
        # HF32 is the NPU's TF32, and is on by default for convolutions.
        module.conv.allow_hf32 = module.matmul.allow_hf32 = False
    return module


def set_deterministic_level(level: int, device: str) -> None:
    if level == _Determinism.level:
        return
    if device.startswith("npu") and hasattr(backend(device), "set_deterministic_level"):
        backend(device).set_deterministic_level(level)
    else:
        torch.use_deterministic_algorithms(level > 0, warn_only=True)
    # That would overwrite the poison with a fill of its own.
    torch.utils.deterministic.fill_uninitialized_memory = False
    _Determinism.level = level


class _Region:
    """A storage and the guards around it, on the device."""

    def __init__(self, wire: Wire, device: str) -> None:
        first, size = wire["storage"]
        self.begin = max(0, first - _GUARD_BYTES) // _DEVICE_ALIGNMENT * _DEVICE_ALIGNMENT
        end = min(wire["slot"][1], first + size + _GUARD_BYTES)
        self.host = torch.frombuffer(memory.slot(wire), dtype=torch.uint8)[self.begin : end]
        self.copy = self.host.to(device, copy=True)

    def view(self, wire: Wire, dtype: Any) -> Any:
        first, size = wire["storage"]
        storage = self.copy.untyped_storage()[first - self.begin : first - self.begin + size]
        tensor = torch.empty(0, dtype=dtype, device=self.copy.device)
        return tensor.set_(storage, (wire["data"] - first) // dtype.itemsize, wire["shape"], wire["strides"])


@contextlib.contextmanager
def _watched(device: str) -> Iterator[None]:
    """Makes the device current. A failure after which it cannot be waited for is a DeviceLost."""
    module = backend(device)
    # opvet looks for this in what the process prints, whatever the user's code has silenced.
    warnings.filterwarnings("always", ".*fall back to run on the CPU")
    try:
        # A third party may have used another one since.
        if hasattr(module, "set_device"):
            module.set_device(torch.device(device).index or 0)
        yield
    except Exception as error:
        try:
            module.synchronize()
        except RuntimeError:
            raise DeviceLost(f"{device} is lost: {failures.describe(error)}") from error
        raise


@contextlib.contextmanager
def moved(wires: Sequence[Wire | None], device: str, dtype_of: Callable[[str], Any]) -> Iterator[list[Any]]:
    with _watched(device):
        regions: dict[tuple[int, int], _Region] = {}
        tensors: list[Any] = []
        for wire in wires:
            if wire is None:
                tensors.append(None)
                continue
            key = (wire["slot"][0], wire["storage"][0])
            if key not in regions:
                regions[key] = _Region(wire, device)
            tensors.append(regions[key].view(wire, dtype_of(wire["dtype"])))
        # A factory has no tensor to follow there.
        with contextlib.nullcontext() if regions else torch.device(device):
            yield tensors
        # A copy waits for the current stream only.
        backend(device).synchronize()
        for region in regions.values():
            region.host.copy_(region.copy)


def _free_pieces(module: Any) -> list[int]:
    """Requests that take up the caching allocator's free blocks, when they are made in this order."""
    sizes = []
    for segment in module.memory_snapshot():
        for block in segment["blocks"]:
            if block["state"] != "inactive" or segment["device"] != module.current_device():
                continue
            split = segment["segment_type"] == "small" and block["size"] > _SMALL_BLOCK
            sizes += [_SMALL_BLOCK, block["size"] - _SMALL_BLOCK] if split else [block["size"]]
    return sorted(sizes, reverse=True)


def poison_free_memory(device: str, fill: int) -> None:
    """Leaves the caching allocator only filled blocks, with room for twice what the arguments take."""
    module = backend(device)
    if not hasattr(module, "memory_allocated"):
        return
    wanted = max(_LEAST_POISONED, 2 * module.memory_allocated())
    if module.memory_reserved() > 4 * wanted:
        module.empty_cache()
    padding = _NPU_PADDING if device.startswith("npu") else 0
    with contextlib.suppress(torch.cuda.OutOfMemoryError):
        [
            torch.empty(size - padding, dtype=torch.uint8, device=device)
            for size in [_SMALL_BLOCK] * 4 + [wanted]
        ]
    with contextlib.suppress(torch.cuda.OutOfMemoryError):
        [
            torch.full((size - padding,), fill, dtype=torch.uint8, device=device)
            for size in _free_pieces(module)
        ]
    # The operator may use a stream of its own.
    module.synchronize()


def microseconds(call: Callable[[], Any], device: str, cold_cache: bool) -> float:
    module = backend(device)
    if cold_cache:
        torch.zeros(COLD_CACHE_BYTES, dtype=torch.uint8, device=device)
    # The code under test may have replaced any of these.
    event = pristine.original(module, "Event")
    record, elapsed_time = (pristine.original(event, name) for name in ("record", "elapsed_time"))
    start, end = event(enable_timing=True), event(enable_timing=True)
    record(start)
    call()
    record(end)
    pristine.original(module, "synchronize")()
    return 1000 * elapsed_time(start, end)
