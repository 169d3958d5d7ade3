"""The parameters and buffers of `torch.nn.Module`s, which become inputs of the case."""

import contextlib
import functools
import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from opvet.host import pairing, torch_framework
from opvet.host.channel import Message


@dataclass(eq=False)
class Held:
    """One tensor, and each place that holds it: a layer, one of its dicts and the key there."""

    name: str
    tensor: Any
    places: list[tuple[Any, dict[str, Any], str]] = field(default_factory=list)

    @property
    def is_learned(self) -> bool:
        """Any other tensor is a constant, whose very values may be what is wrong."""
        return isinstance(self.tensor, torch.nn.Parameter) or self.places[0][2].startswith("running_")


def module_of(function: Any) -> Any:
    """The module that this callable is, or is a method of; else None."""
    owner = getattr(function, "__self__", function)
    return owner if isinstance(owner, torch.nn.Module) else None


def modules_used_by(function: Any) -> list[Any]:
    """Also those that a function names, or that `functools.partial` gives it."""
    if isinstance(function, functools.partial):
        candidates = [function.func, *function.args, *function.keywords.values()]
    elif inspect.isfunction(function):
        candidates = [function.__globals__.get(name) for name in function.__code__.co_names]
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # It is still empty.
                candidates.append(cell.cell_contents)
    else:
        candidates = [module_of(function)]
    return [candidate for candidate in candidates if isinstance(candidate, torch.nn.Module)]


def state_of(modules: Sequence[Any]) -> dict[str, Held]:
    held: dict[int, Held] = {}
    for number, module in enumerate(modules):
        for path, layer in module.named_modules(prefix=f"module{number}" if number else ""):
            for table in (layer._parameters, layer._buffers, vars(layer)):
                for key, tensor in table.items():
                    if torch_framework.is_plain(tensor):
                        name = f"{path}.{key}" if path else key
                        held.setdefault(id(tensor), Held(name, tensor)).places.append((layer, table, key))
    return {one.name: one for one in held.values()}


def _narrower(one: Any, other: Any) -> Any:
    return min(one.dtype, other.dtype, key=lambda dtype: dtype.itemsize)


def _same_values(one: Any, other: Any) -> bool:
    dtype = _narrower(one, other)
    return torch.equal(one.detach().to("cpu", dtype), other.detach().to("cpu", dtype))


def _could_be(one: Held, other: Held) -> bool:
    ours, theirs = one.tensor, other.tensor
    if ours.shape != theirs.shape or ours.is_floating_point() != theirs.is_floating_point():
        return False
    if _same_values(ours, theirs):
        return True
    # As `load_state_dict` would, a parameter takes its namesake's values, unless it is those rearranged.
    return (
        one.name == other.name
        and one.is_learned
        and other.is_learned
        and ours.is_floating_point()
        and not _same_values(ours.flatten().sort().values, theirs.flatten().sort().values)
    )


def _telling(values: Any, seed: int) -> Any:
    """A fresh norm has ones and zeros, on which a kernel that ignored them would pass."""
    first = values.flatten()[:1]
    if not values.is_floating_point() or values.numel() == 0 or not (values == first).all():
        return values
    steps = torch.randint(1, 17, values.shape, generator=torch.Generator().manual_seed(seed), device="cpu")
    shares = steps * (1 - 2 * (steps % 2)) / 32
    return (values + shares * (first.item() or 1)).to(values.dtype)


def describe(
    target: Mapping[str, Held], reference: Mapping[str, Held], example_dtype: str | None
) -> list[Message]:
    """Read by `ModuleTensor` in src/targets/python/subject.h."""
    paired = pairing.partners(
        target, reference, lambda ours, theirs: _could_be(target[ours], reference[theirs])
    )
    partners = {reference[theirs]: target[ours] for theirs, ours in paired.items()}
    # Otherwise one side has tensors of its own, such as packed weights, which a change would leave behind.
    is_shared = len(partners) == len(target) > 0 and all(
        theirs in partners or not theirs.is_learned for theirs in reference.values()
    )
    usual_dtype = example_dtype and getattr(torch, example_dtype, None)
    entries = []
    for seed, theirs in enumerate(reference.values()):
        ours = partners.get(theirs)
        dtype = _narrower(theirs.tensor, ours.tensor) if ours else theirs.tensor.dtype
        values = theirs.tensor.detach().to("cpu", dtype)
        usual_dtype = usual_dtype or (dtype if dtype.is_floating_point else None)
        is_free = is_shared and theirs.is_learned and dtype.is_floating_point
        entries.append(
            {
                "in_reference": theirs.name,
                "in_target": ours.name if ours else "",
                "values": torch_framework.export(_telling(values, seed) if is_free else values),
                "follows_dtype": is_shared and dtype == usual_dtype,
                "is_wider_in_target": bool(ours and ours.tensor.dtype != dtype),
                "is_trainable": bool(ours and ours.tensor.requires_grad and theirs.tensor.requires_grad),
                # In evaluation mode a module may rightly pack its weights once.
                "is_updatable": bool(is_free and ours and ours.places[0][0].training),
            }
        )
    return entries


@contextlib.contextmanager
def holding(state: Mapping[str, Held], request: Message, tensors: Sequence[Any]) -> Iterator[None]:
    """The modules hold the case's tensors in place of their own."""
    lent = []
    for name, (index, is_wider) in request["state"].items():
        held, staged = state[name], tensors[index]
        given = staged.to(torch.promote_types(staged.dtype, held.tensor.dtype)) if is_wider else staged
        lent += [(place, held.tensor, given, index) for place in held.places]
    attributes = {layer: dict(vars(layer)) for (layer, _, _), *_ in lent}
    for (_, table, key), _, given, _ in lent:
        table[key] = given
    try:
        yield
    finally:
        outcomes: list[Any] = [table.get(key) for (_, table, key), *_ in lent]
        for ((layer, table, key), own, given, index), now in zip(lent, outcomes, strict=True):
            table[key] = own
            # A layer that has replaced a tensor, such as a cache that grew, may have noted that too.
            if now is not given:
                vars(layer).update(attributes[layer])
            # A buffer may be updated by assignment, and a wider one was a copy.
            staged = tensors[index]
            if (
                index in request["written"]
                and now is not staged
                and getattr(now, "shape", None) == staged.shape
            ):
                staged.detach().copy_(now.detach())
