"""What `check` takes from a PyTorch reference: its defaults, and the digits that it loses itself."""

import pytest
import torch
from torch.nn import functional

from opvet import check

QUICK = {"cases": 12, "probe": "none", "vary": "attributes"}


def test_the_defaults_of_a_built_in_reference_are_varied():
    def right(bias, a, b, *, beta=1.0, alpha=1):
        return beta * bias + alpha * (a @ b)

    def without_beta(bias, a, b, *, beta=1.0, alpha=1):
        return right(bias, a, b, alpha=alpha)

    example = torch.ones(3, 4), torch.ones(3, 5), torch.ones(5, 4)
    check(right, torch.addmm, *example, **QUICK)
    with pytest.raises(AssertionError, match="beta="):
        check(without_beta, torch.addmm, *example, **QUICK)


def test_a_default_that_the_call_has_no_overload_for_is_left_alone():
    check(lambda x, keepdim=False: x.sum(), torch.sum, torch.ones(3, 4), **QUICK)


def judge(opvet, operator, reference, low, high):
    opvet.write(
        "ops.py",
        "import torch\n"
        "def naive(x): return torch.log(1 + x)\n"
        "def also_naive(x): return (x + 1).log()\n"
        "def careful(x): return torch.log1p(x)\n"
        "def zeros(x): return torch.zeros_like(x)\n"
        "def shifted(x): return (x + 64) - 64\n"
        "def also_shifted(x): return (64 + x) - 64\n",
    )
    row = {"testcase_name": "case", "api_name": f"ops.{operator}", "golden_api": f"ops.{reference}"}
    row |= {
        "tensor_view_shapes": ((67,),),
        "tensor_dtypes": ("float32",),
        "input_data_ranges": ((low, high),),
    }
    return opvet("run", opvet.table("cases.csv", [row]), "--probe", "none").status("case")


@pytest.mark.parametrize(
    ("operator", "reference", "low", "high", "status"),
    [
        ("also_naive", "naive", 1e-7, 1e-5, "pass"),
        ("also_naive", "naive", 1e-10, 1e-9, "pass"),
        ("also_naive", "careful", 1e-7, 1e-5, "fail"),
        ("zeros", "naive", 1e-7, 2e-7, "fail"),
        ("also_shifted", "shifted", 1e-6, 1e-4, "fail"),
    ],
)
def test_a_kernel_may_lose_what_its_reference_loses_beside_one(opvet, operator, reference, low, high, status):
    assert judge(opvet, operator, reference, low, high) == status


def test_a_sure_prediction_has_no_loss_in_float32():
    def loss(logits, labels):
        return functional.cross_entropy(logits * 1, labels)

    example = torch.tensor([[32.0, 0.0]]), torch.tensor([0])
    check(lambda logits, labels: loss(logits, labels), loss, *example, cases=1, probe="none", vary=())
