"""Collectives that the backward pass starts, on two real ranks."""

import os
import subprocess
import sys

import pytest

TRAINING = """
import contextlib, os, sys
import torch, torch.distributed as dist
from torch.distributed import _functional_collectives
from torch.utils._python_dispatch import TorchDispatchMode
import opvet

class Summed(torch.autograd.Function):
    forward = staticmethod(lambda context, x: x.view_as(x))

    @staticmethod
    def backward(context, gradient):
        gradient = gradient.clone()
        dist.all_reduce(gradient)
        return _functional_collectives.all_reduce(gradient, "sum", dist.group.WORLD) / 2

class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = torch.nn.Linear(16, 32), torch.nn.Linear(32, 8)

    def forward(self, x):
        return self.second(Summed.apply(self.first(x).tanh())).square().mean()

class Averaging(TorchDispatchMode):
    def __init__(self, call):
        super().__init__()
        self.before = call

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        if func is torch.ops.c10d.allreduce_.default:
            self.before -= 1
            if self.before == -1:
                args[0][0].div_(2)
        return func(*args, **(kwargs or {}))

rank = int(sys.argv[1])
dist.init_process_group("gloo", init_method="file://" + os.path.abspath("meeting"), rank=rank, world_size=2)
for folder, call in (("b", -1), ("s", -1), ("t0", 0), ("t1", 1)):
    dtype = torch.float32 if folder == "b" else torch.bfloat16
    torch.manual_seed(0)
    model = torch.nn.parallel.DistributedDataParallel(Model().to(dtype))
    x = torch.randn(2, 8, 16)[rank].to(dtype)
    with Averaging(call), opvet.capture(model, folder):
        model(x).backward()
dist.destroy_process_group()
"""


@pytest.fixture(scope="module")
def trained(module_opvet):
    module_opvet.write("train.py", TRAINING)
    environment = os.environ | {"PYTHONPATH": str(module_opvet.root / "python"), "GLOO_SOCKET_IFNAME": "lo"}
    ranks = [
        subprocess.Popen([sys.executable, "train.py", rank], cwd=module_opvet.folder, env=environment)
        for rank in "01"
    ]
    try:
        assert [rank.wait(timeout=200) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    return module_opvet


def test_sound_collectives_are_recorded_and_judged(trained):
    run = trained("compare", "s", "b")
    assert run.code == 0
    for call in range(3):
        assert run.records[f"Distributed.all_reduce.{call}.backward.output.0"]["values"] == "checked"


@pytest.mark.parametrize(("dump", "call"), [("t0", 0), ("t1", 2)], ids=["a function's own", "the weights'"])
def test_a_wrong_collective_is_the_origin(trained, dump, call):
    assert f"ORIGIN Distributed.all_reduce.{call}.backward" in trained("compare", dump, "b").text
