"""A call whose values nothing judged keeps `compare` and `replay` from passing."""

import contextlib

import numpy as np
import pytest
import torch
from dumped_models import Fault, aten, scale
from torch.nn import functional
from written_dumps import X, chain, origins, write_dump

from opvet import capture

NO_PYTHON = {"OPVET_PYTHON": "/absent"}


def captured(opvet, folder, steps, dtype=torch.float32, fault=None, **options):
    torch.manual_seed(0)
    # So close together that rounding changes their order.
    x = (1 + torch.rand(16, 400)).to(dtype)
    with fault or contextlib.nullcontext(), capture(torch.nn.Identity(), opvet.folder / folder, **options):
        for _ in range(4):
            x.exp()
        steps(x)
    return folder


def assert_refused(opvet, *command, naming, **options):
    run = opvet(*command, **options)
    assert (run.code, run.status("coverage"), opvet("report", run.out).code) == (1, "error", 1)
    assert naming in run.said("coverage")
    assert f"1 x {naming}: " in run.text
    assert opvet(*command, "--allow-unchecked", **options).code == 0


def test_what_comparing_cannot_judge_is_replayed(opvet):
    def steps(x):
        return x.argsort(1).flip(1), (x > 1.5).cumsum(1)

    trusted = captured(opvet, "b", steps)
    run = opvet("compare", captured(opvet, "s", steps, torch.bfloat16), trusted)
    record = run.records["Tensor.cumsum.0.forward.output.0"]
    assert (run.code, record["values"]) == (0, "checked")
    assert record["metrics"][0]["numbers"]["error"] > 0
    faulty = captured(opvet, "t", steps, torch.bfloat16, Fault(aten.cumsum, lambda sums: sums[3].add_(1)))
    run = opvet("compare", faulty, trusted)
    assert (run.code, origins(run)) == (1, {"Tensor.cumsum.0.forward"})
    assert "replayed on its own inputs" in run.text
    assert run.records["Tensor.cumsum.0.forward.output.0"]["metrics"][0]["picture"]
    assert_refused(opvet, "compare", "s", "b", "-k", "*cumsum*", naming="Tensor.cumsum", env=NO_PYTHON)


def test_a_steep_call_is_no_origin_if_its_own_inputs_give_its_output(opvet):
    def steps(x):
        return torch.tan(x * 40)

    trusted, sound = captured(opvet, "b", steps), captured(opvet, "s", steps, torch.bfloat16)
    assert origins(opvet("compare", sound, trusted, env=NO_PYTHON)) == {"Torch.tan.0.forward"}
    assert opvet("compare", sound, trusted).code == 0
    faulty = captured(opvet, "t", steps, torch.bfloat16, Fault(aten.tan, scale(1.02)))
    assert origins(opvet("compare", faulty, trusted)) == {"Torch.tan.0.forward"}


def test_other_arguments_are_an_origin_though_each_run_is_right_for_its_own(opvet):
    trusted = captured(opvet, "b", lambda x: functional.softplus(x))
    for other in (lambda x: functional.softplus(x, beta=0.5), lambda x: functional.softplus(x, 0.5)):
        assert origins(opvet("compare", captured(opvet, "t", other), trusted)) == {
            "Functional.softplus.0.forward"
        }


def test_one_unjudged_call_among_many_is_no_pass(opvet):
    def dumped(folder, x, choice):
        return write_dump(
            opvet.folder / folder, chain() | {"NPU.choose.0.forward": ([x], [np.array([choice])])}
        )

    sides = dumped("t", X * np.float32(1 + 2**-22), 3), dumped("b", X, 4)
    assert_refused(opvet, "compare", *sides, naming="NPU.choose")


def test_an_extra_call_is_judged_where_its_output_arrives_or_not_at_all(opvet):
    trusted = write_dump(opvet.folder / "b", chain())
    first, _, third = chain().items()
    (given,), (made,) = chain()["Torch.second.0.forward"]
    fused = [("NPU.begin.0.forward", ([given], [given / 2])), ("NPU.end.0.forward", ([given / 2], [made.T]))]
    arriving = write_dump(opvet.folder / "a", dict([first, *fused, third]))
    assert opvet("compare", arriving, trusted, env=NO_PYTHON).code == 0
    unused = write_dump(opvet.folder / "u", chain() | {"NPU.last.0.forward": ([X], [X * 7])})
    assert_refused(opvet, "compare", unused, trusted, naming="NPU.last")


def test_a_fused_call_whose_output_is_used_in_part_is_held_to_the_benchs_steps(opvet):
    def dumped(folder, steps, made):
        head = {"Torch.head.0.forward": ([made[-1]], [made[-1] * 3])}
        return write_dump(opvet.folder / folder, chain() | steps | head)

    steps = {"Torch.exp.0.forward": ([X], [np.exp(X)]), "Torch.neg.0.forward": ([np.exp(X)], [-np.exp(X)])}
    trusted, made = dumped("b", steps, -np.exp(X)), -np.exp(X)
    sound = dumped("s", {"NPU.fused.0.forward": ([X], [made])}, made)
    assert opvet("compare", sound, trusted, env=NO_PYTHON).code == 0
    made[0, 0] *= 1.01
    faulty = dumped("t", {"NPU.fused.0.forward": ([X], [made])}, made)
    assert_refused(opvet, "compare", faulty, trusted, naming="NPU.fused")


def test_an_extra_call_of_pytorchs_is_replayed(opvet):
    trusted = captured(opvet, "b", lambda x: x)
    run = opvet("compare", captured(opvet, "s", torch.erf), trusted)
    assert (run.code, run.not_passed().keys()) == (0, {"Torch.erf.0.forward.input.0"})
    faulty = captured(opvet, "t", torch.erf, fault=Fault(aten.erf, scale(1.001)))
    assert origins(opvet("compare", faulty, trusted)) == {"Torch.erf.0.forward"}
    narrowed = captured(opvet, "n", torch.erf, operators="exp")
    assert opvet("compare", faulty, narrowed, env=NO_PYTHON).code == 0


def test_a_step_that_the_bench_lacks_is_no_pass(opvet):
    for folder in ("long/step0", "long/step1", "short/step0"):
        write_dump(opvet.folder / folder / "rank0", chain())
    assert_refused(opvet, "compare", "long", "short", naming="step1/rank0/dump.json")
    assert opvet("compare", "short", "long").code == 0


def test_allocations_and_random_draws_have_nothing_to_judge(opvet):
    def steps(x):
        return torch.empty_like(x), torch.zeros_like(x), functional.dropout(x, 0.5), torch.rand(4)

    sides = captured(opvet, "t", steps, torch.bfloat16), captured(opvet, "b", steps)
    for run in (opvet("compare", *sides), opvet("replay", "t")):
        assert run.code == 0
        assert "unchecked" not in run.text
        assert "Not judged" not in run.text
    assert "replayed 5 of 5 forward calls" in run.text


@pytest.mark.parametrize(
    ("name", "inputs"),
    [
        ("NPU.npu_fancy", [X]),
        ("Distributed.all_reduce", [X]),
        ("Functional.scaled_dot_product_attention", [X, X, X, None, 0.1]),
    ],
)
def test_a_call_that_cannot_be_replayed_is_no_pass(opvet, name, inputs):
    calls = {f"Torch.neg.{number}.forward": ([X], [-X]) for number in range(3)}
    write_dump(opvet.folder / "d", calls | {f"{name}.0.forward": (inputs, [X])})
    assert_refused(opvet, "replay", "d", naming=name)


@pytest.mark.parametrize(
    ("task", "words"), [("statistics", "statistics"), ("checksum", "checksums and statistics")]
)
def test_dumps_without_tensors_pass_on_what_they_hold_and_say_so(opvet, task, words):
    sides = [captured(opvet, str(dtype), torch.erf, dtype, task=task) for dtype in (torch.half, torch.float)]
    run = opvet("compare", *sides)
    assert run.code == 0
    assert f"Only {words} were judged" in run.text
