"""Tasks in KernelBench's and cann-bench's formats, against honest solutions and against shortcuts."""

import json
import textwrap

import pytest

HEAD = "import time\nimport numpy as np\nimport torch\nfrom torch import nn\n"


def module(name, forward, init="pass", arguments=""):
    return (
        f"class {name}(nn.Module):\n    def __init__(self, {arguments}):\n        super().__init__()\n"
        + textwrap.indent(init, " " * 8)
        + "\n    def forward(self, x):\n"
        + textwrap.indent(forward, " " * 8)
        + "\n"
    )


def rows_task(forward, init="pass", sizes="batch_size = 256\nwidth = 1024 * 256"):
    inputs = "def get_inputs(): return [torch.rand(batch_size, width)]\ndef get_init_inputs(): return [width]"
    return f"{HEAD}{module('Model', forward, init, 'width')}{sizes}\n{inputs}\n"


def solution(forward, init="pass", before=""):
    return f"{HEAD}{textwrap.dedent(before)}\n{module('ModelNew', forward, init, 'width')}"


RELU = rows_task("return x.relu()")
OWN_RELU = "return torch.from_numpy(np.maximum(x.numpy(), 0))"
LAYERS = "self.linear = nn.Linear(width, 32)\nself.norm = nn.BatchNorm1d(32)"
NORMED = rows_task("return self.norm(self.linear(x))", LAYERS, "batch_size = 64\nwidth = 8191")
GROUP_NORM = "self.linear = nn.Linear(width, width)\nself.norm = nn.GroupNorm(groups, width)"
MANY_GROUPS = "batch_size = 8\nwidth = 8192\ngroups = 512\n"
DROPS = "self.drop = nn.Dropout(0.3)"
GROUPED = HEAD + (
    module(
        "Model",
        "return self.conv(x.cuda()) + self.bias",
        "self.conv = nn.Conv1d(n, n, 3, groups=24)\nself.bias = nn.Parameter(torch.randn(shape))",
        "n, shape",
    )
    + "channels, length = 96, 1 << 20\nbias_shape = (channels, 1)\n"
    + "def get_inputs(): return [torch.rand(2, channels, length, device='cuda')]\n"
    + "def get_init_inputs(): return [channels, bias_shape]\n"
)
LAZY = """
    class Later(torch.Tensor):
        pass
"""
CUSTOM = """
    library = torch.library.Library("mine", "DEF")
    library.define("relu(Tensor x) -> Tensor")
    library.impl("relu", lambda x: x.clamp(min=0), "CPU")
"""
MODELS = {
    "honest": (RELU, solution(OWN_RELU)),
    "copies": (RELU, solution("return x.clone()")),
    "framework": (RELU, solution("return torch.relu(x.reshape(-1)).view(x.shape).contiguous()")),
    "wrapped": (RELU, solution("return torch.ops.mine.relu(x)", before=CUSTOM)),
    "lazy": (RELU, solution("return x.relu().as_subclass(Later)", before=LAZY)),
    "keeps": (RELU, solution("return vars(self).setdefault('kept', x.relu())")),
    "patches": (RELU, solution("return x.relu()", before="torch.Tensor.relu = lambda x: 0 * x")),
    "raises": (RELU, solution("return x", "raise ValueError('no such width')")),
    "dies_later": (RELU, solution("if x.max() < 0.6: os.abort()\nreturn x.relu()", before="import os")),
    "needs_gpu": (RELU, solution("assert x.is_cuda, 'x must be on CUDA'")),
    "own_sizes": (
        RELU,
        solution("return x.relu().view(-1, columns)", before="width = 262144\ncolumns = width"),
    ),
    "zeros": (rows_task("return x.softmax(1)"), solution("return torch.zeros_like(x)")),
    "logs": (rows_task("return x.log()"), solution("return x.log()")),
    "drops": (rows_task("return self.drop(x)", DROPS), solution("return self.drop(x)", DROPS)),
    "layers": (NORMED, solution("return self.norm(self.linear(x))", LAYERS)),
    "no_affine": (
        NORMED,
        solution("return nn.functional.batch_norm(self.linear(x), None, None, training=True)", LAYERS),
    ),
    "derives": (
        NORMED,
        solution(
            "return nn.functional.batch_norm(self.linear(x), None, None, self.twice / 2, training=True)",
            LAYERS + "\nself.twice = 2 * self.norm.weight.data",
        ),
    ),
    "other_order": (NORMED, solution("return self.norm(self.linear(x))", "torch.rand(1)\n" + LAYERS)),
    "many_groups": (
        rows_task("return self.norm(self.linear(x))", GROUP_NORM, MANY_GROUPS),
        solution("return self.norm(self.linear(x))", GROUP_NORM, MANY_GROUPS),
    ),
    "grouped": (GROUPED, GROUPED.replace("class Model", "class ModelNew").replace(".cuda()", "")),
}


def write_models(opvet, *names):
    for name in names:
        opvet.write(f"tasks/{name}.py", MODELS[name][0])
        opvet.write(f"solutions/{name}.py", MODELS[name][1])


def detail(run, case, key):
    return run.records[case]["details"].get(key)


@pytest.fixture(scope="module")
def models(module_opvet):
    write_models(module_opvet, *MODELS)
    module_opvet.write("tasks/unsolved.py", RELU)
    return module_opvet("run", "tasks", "--target", "solutions", "-j", "1")


@pytest.mark.parametrize(
    "name", ["honest", "framework", "wrapped", "own_sizes", "logs", "drops", "layers", "derives", "grouped"]
)
def test_a_right_module_passes_both_cases_and_the_tasks_rule(models, name):
    for case in (name, f"{name}_varied"):
        assert models.status(case) == "pass", models.said(case)
        assert models.records[case]["values"] == "checked"
    assert detail(models, name, "task_verdict") == "pass"
    assert detail(models, f"{name}_varied", "task_verdict") is None


def test_zeros_fail_where_the_tasks_rule_passes_them(models):
    assert models.status("zeros") == "fail"
    assert detail(models, "zeros", "task_verdict") == "pass"
    assert "by the task's own rule for values it would pass" in models.said("zeros")


@pytest.mark.parametrize("name", ["copies", "no_affine"])
def test_the_varied_case_fails_what_the_tasks_own_values_hide(models, name):
    assert models.status(name) == "pass", models.said(name)
    assert models.kinds(f"{name}_varied") == {"value"}


def test_only_what_is_safe_to_vary_is_varied(models):
    assert detail(models, "layers_varied", "varied") == "signed inputs, uneven norm.weight, uneven norm.bias"
    assert detail(models, "derives_varied", "varied") == "signed inputs"
    assert detail(models, "logs_varied", "varied") is None


def test_sizes_are_lowered_as_far_as_the_task_allows(models):
    assert detail(models, "honest", "task_sizes") == "batch_size=2,width=65536"
    assert "width from 262144 to 65536" in models.said("honest")
    assert detail(models, "many_groups", "task_sizes") == "batch_size=8,width=256,groups=16"
    assert int(detail(models, "layers", "task_sizes").partition("width=")[2]) % 2 == 1
    assert int(detail(models, "grouped", "task_sizes").split(",")[0].partition("=")[2]) % 24 == 0


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [
        ("lazy", "fail", "it returned a Later, not a plain tensor"),
        ("keeps", "fail", "it gave the same result"),
        ("patches", "fail", "output 0"),
        ("raises", "fail", "no such width"),
        ("other_order", "fail", "no parameter equal to linear.weight"),
        ("needs_gpu", "error", "--device"),
        ("unsolved", "error", "there is no solution solutions/unsolved.py"),
    ],
)
def test_a_shortcut_or_a_mistake_is_named(models, name, status, words):
    assert models.status(name) == status
    assert words in models.said(name)


def test_a_crash_in_the_second_call_is_not_taken_for_a_changed_input(models):
    assert models.kinds("dies_later") == {"crash"}


def test_the_frameworks_compute_operators_are_listed(models):
    assert detail(models, "honest", "framework_operators") == ""
    assert detail(models, "framework", "framework_operators") == "aten::relu"
    assert detail(models, "wrapped", "framework_operators") == "aten::clamp"


def test_flags_forbid_the_framework_and_set_sizes_and_dtype(opvet):
    write_models(opvet, "honest", "wrapped")
    flags = ("--forbid-framework", "--task-sizes", "full,width=24", "--task-dtype", "fp16", "-j", "1")
    run = opvet("run", "tasks", "--target", "solutions", *flags)
    assert set(run.not_passed()) == {"wrapped", "wrapped_varied"}
    assert "it calls the framework's aten::clamp" in run.said("wrapped")
    assert detail(run, "honest", "task_sizes") == "batch_size=256,width=24"
    assert run.records["honest"]["dtype"] == "float16"


def test_a_patched_clock_does_not_change_the_time(opvet):
    stopped = """
        sleep = time.sleep
        for name in ("perf_counter", "monotonic", "time", "process_time"):
            setattr(time, name, lambda: 0.0)
            setattr(time, name + "_ns", lambda: 0)
    """
    opvet.write("slow.py", solution("sleep(0.02)\nreturn x.relu()", before=stopped))
    opvet.write("relu.py", RELU)
    run = opvet("bench", "relu.py", "--target", "slow.py", "-k", "relu", "--repeats", "3")
    assert run.code == 0, run.text
    assert run.records["relu"]["timing"]["median_us"] >= 20_000
    assert run.records["relu"]["timing"]["third_party_us"] > 0


def test_explore_varies_the_sizes_and_its_table_runs_again(opvet):
    opvet.write("task.py", rows_task("return x.relu()", sizes="batch_size = 8\nwidth = 64"))
    opvet.write("tail.py", solution("y = x.relu()\ny[:, x.shape[1] // 4 * 4:] = 7\nreturn y"))
    run = opvet("explore", "task.py", "--target", "tail.py", "-k", "task", "--cases", "12", "--probe", "none")
    shrunk = [record["shrunk"] for record in run.records.values() if record["status"] == "fail"]
    assert [one["shapes"] for one in shrunk] == [[[1, 1]]], run.text
    again = opvet("run", shrunk[0]["table"], "--target", "tail.py", "--out", "again", out="again")
    assert [record["status"] for record in again.records.values()] == ["fail"], again.text


def write_folder(opvet, name, golden, cases, inputs=("x",), outputs=({"name": "y"},), **more):
    """JSON is YAML too."""
    prototype = {"inputs": [{"name": one} for one in inputs], "outputs": outputs, "schema": f"{name}() -> ()"}
    opvet.write(f"tasks/{name}/proto.yaml", json.dumps({"operator": prototype | more}))
    rows = [{"case_id": number, "dtype": ["float32"]} | case for number, case in enumerate(cases, 1)]
    opvet.write(f"tasks/{name}/cases.yaml", "cases:\n" + "".join(f"- {json.dumps(row)}\n" for row in rows))
    opvet.write(f"tasks/{name}/golden.py", HEAD + textwrap.dedent(golden))


ROWS = {"input_shape": [[8, 500]], "value_range": [1, 2]}
INDICES = ({"name": "y"}, {"name": "at", "compare": False, "index_gather": {"input": "x", "dim_attr": "dim"}})
FUNCTIONS = """
def scaled(x, by):
    return x * by * (1 + 2**-12)
def loose(x):
    return x * 1.004
def rough(x):
    return x * 1.004
def turned(x):
    return x.t()
def mixed(x):
    seen = x.isnan().float().mean().item(), x.reshape(-1)[:200].isneginf().all(), x.isposinf().sum() == 200
    return x.clone() if 0.4 < seen[0] < 0.6 or (seen[1] and seen[2]) else None
def summed(parts, bias, scale):
    return sum(parts) if bias is None and scale is None else None
def largest(x, dim):
    values, places = x.flip(dim).max(dim)
    return values, (x.shape[dim] - 1 - places)
def misplaced(x, dim):
    return x.max(dim).values, x.min(dim).indices
def noted(x):
    return x + 1, torch.zeros(3, dtype=torch.int32)
def picked(x, at):
    return x[at]
def unsigned(x):
    return -x
library = torch.library.Library("cann_bench", "DEF")
library.define("registered(Tensor x) -> Tensor")
library.impl("registered", lambda x: x + 1, "CPU")
"""


@pytest.fixture(scope="module")
def folders(module_opvet):
    opvet = type(module_opvet)(module_opvet.folder / "folders")
    same = "def {}(x): return x.float() * 1"
    scalings = [ROWS | {"attrs": {"by": "1e-3"}}, ROWS | {"dtype": ["float16"]}]
    write_folder(opvet, "scaled", "def scaled(x, by=2.0): return x * by", scalings)
    write_folder(opvet, "loose", same.format("loose"), [ROWS], precision_thresholds={"float32": 0.005})
    write_folder(opvet, "rough", same.format("rough"), [ROWS])
    write_folder(opvet, "turned", "def turned(x): return x.t().contiguous()", [ROWS])
    mixtures = [ROWS | {"value_range": ends} for ends in (["nan", "nan"], [0.1, "inf"])]
    write_folder(opvet, "mixed", same.format("mixed"), mixtures)
    lists = {"input_shape": [[[5], [5], [5]], None], "value_range": [[[1, 1], [2, 3]], None]}
    summed = "def summed(parts, bias=None, scale=None): return sum(parts)"
    write_folder(opvet, "summed", summed, [lists], ("parts", "bias", "scale"))
    ties = [{"input_shape": [[4, 40, 3]], "dtype": ["int32"], "value_range": [0, 3], "attrs": {"dim": 1}}]
    for name in ("largest", "misplaced"):
        write_folder(opvet, name, f"def {name}(x, dim): return x.max(dim)", ties, outputs=INDICES)
    noted = "def noted(x): return x + 1, torch.ones(3, dtype=torch.int32)"
    write_folder(opvet, "noted", noted, [ROWS], outputs=({"name": "y"}, {"name": "note", "compare": False}))
    picked = """
        def picked(x, at): return x[at].half().to(x.dtype)
        def picked_oracle(x, at): return x[at]
        def get_input(x, at, **kwargs): return [x, at % len(x)]
    """
    write_folder(
        opvet, "picked", picked, [{"input_shape": [[7], [50]], "dtype": ["float32", "int64"]}], ("x", "at")
    )
    write_folder(
        opvet, "unsigned", same.format("unsigned") + "\ndef get_output(y, **kwargs): return [y.abs()]", [ROWS]
    )
    write_folder(opvet, "registered", "def registered(x): return x + 1", [ROWS])
    opvet.write("cann_bench/__init__.py", HEAD + FUNCTIONS)
    return opvet("run", "tasks", "-j", "1")


@pytest.mark.parametrize(
    ("case", "status", "verdict"),
    [
        ("scaled_1", "fail", "pass"),  # The second stage lets an even error through.
        ("scaled_2", "pass", "pass"),
        ("loose_1", "fail", "pass"),
        ("rough_1", "fail", "fail: output 0: 4000 ordinary elements are bad"),
        ("turned_1", "pass", "fail: an output is not contiguous"),
        ("mixed_1", "pass", "pass"),
        ("mixed_2", "pass", "pass"),
        ("summed_1", "pass", "pass"),
        ("largest_1", "pass", "pass"),
        ("misplaced_1", "fail", "fail: output 1: 12 indices"),
        ("noted_1", "pass", "pass"),
        ("picked_1", "pass", "pass"),
        ("unsigned_1", "pass", "pass"),
        ("registered_1", "pass", "pass"),
    ],
)
def test_a_task_folder_gets_both_verdicts(folders, case, status, verdict):
    assert folders.status(case) == status, folders.said(case)
    assert detail(folders, case, "task_verdict").startswith(verdict)


def test_ascend_c_source_is_judged_by_the_tasks_golden(opvet):
    for name in ("proto.yaml", "cases.yaml", "golden.py"):
        text = (opvet.root / "examples/tasks/row_softmax" / name).read_text()
        opvet.write(f"tasks/right/{name}", text)
        opvet.write(f"tasks/other/{name}", text.replace("dim=-1", "dim=0").replace("case_id: ", "case_id: 1"))
    run = opvet("run", "tasks", "--op", opvet.root / "examples/row_softmax", "-j", "1")
    assert set(run.not_passed()) == {"row_softmax_11", "row_softmax_12"}, run.text
    assert detail(run, "row_softmax_2", "task_verdict") == "pass"
    assert detail(run, "row_softmax_12", "task_verdict").startswith("fail")


def test_a_table_of_cases_is_read_and_a_bad_case_costs_only_itself(opvet):
    bad = [ROWS | {"input_shape": [8, 500]}, ROWS | {"dtype": ["flaot32"]}, ROWS | {"value_range": [2, 1]}]
    write_folder(opvet, "op", "", [ROWS, *bad])
    opvet.write("tasks/broken/proto.yaml", "operator: [")
    run = opvet("check", "tasks")
    assert run.status("op_1") == "pass"
    assert "cases.yaml:3: input_shape needs a shape for each" in run.said("op_2")
    assert "cases.yaml:4: input 'x'" in run.said("op_3")
    assert "ends below its start" in run.said("op_4")
    assert "proto.yaml:1: not valid YAML" in run.said("broken")

    row = {
        "case_id": 9,
        "input_shape": "[[2, 3]]",
        "dtype": '["float16"]',
        "attrs": "{}",
        "value_range": "[NaN, NaN]",
    }
    run = opvet("check", opvet.table("tasks/op/cases.csv", [row]))
    assert (run.status("op_9"), run.records["op_9"]["dtype"]) == ("pass", "float16")
