"""Each hook gets what the case sets in the right place, or the case is an error."""

import pytest

OPERATORS = """
import torch

def affine(x, alpha=1.0, beta=0.0): return alpha * x + beta
def swapped(x, alpha=1.0, beta=0.0): return beta * x
def placed(x, alpha=1.0, beta=0.0, /): return alpha * x + beta
def deaf(x, alpha=1.0): return x.clone()
def rough(x, alpha=1.0): return (alpha * x).half().float()
def biased(x, bias, alpha): return alpha * x + bias
def chosen(x, backend="plain"): return x * 2 if backend == "double" else x.clone()
def loss(input, target): return ((input - target) ** 2).mean()
def axpy(self, other, alpha=1.0): return self + alpha * other
def xpay(self, other, alpha=1.0): return other + alpha * self
def clip(x, low, high): return x.clamp(low, high)
def typed_clip(x, low: float, high: float): return x.clamp(low, high)
def swapped_clip(x, low, high): return x.clamp(high, low)
def plain(x): return x.clone()
def open_ended(x, **options): return x.clone()
def select(self, dim, other): return torch.cat([self, other], dim)
"""

GOLDENS = """
import torch

def affine(x, alpha=1.0, beta=0.0): return alpha * x + beta
def placed(x, alpha=1.0, beta=0.0, /): return alpha * x + beta
def identity(x): return x + 0
def no_bias(x, alpha): return alpha * x
def c_order(self, other, alpha, out, **context): return self + alpha * other
def optional_out(a, b, scale=1.0, out=None, **context): return a + scale * b
def no_alpha(self, other, out): return self + other
def unwritten(self, other, out): return out
def clipped(x, low, high, out): return x.clamp(-0.5, 0.25)
def own_clip(x, a, b, out): return x.clamp(a, b)
def attribute_between(self, dim, other, out, **context): out.copy_(torch.cat([self, other], dim))

class Reversed:
    def __call__(this, /, other, self, alpha): return self + alpha * other

class Chosen:
    def __call__(self, x, backend): return x * 2 if backend == "double" else x + 0

class Static:
    @staticmethod
    def __call__(x, alpha, beta): return alpha * x + beta

class Affine(torch.nn.Module):
    def forward(self, x, alpha=1.0, beta=0.0): return alpha * x + beta
"""

CROSS_CHECK = "tolerance = {'float32': {'standard': 'cross_check', 'level': 'L1'}}"
ONE = {"tensor_view_shapes": ((67,),), "tensor_dtypes": "'float32'"}
TWO = {**ONE, "tensor_view_shapes": ((67,), (67,))}
ALPHA, BETA = {"attributes": {"alpha": 3.0}}, {"attributes": {"beta": 3.0}}
SCALAR = {"scalar_dtypes": ("float32",), "scalar_data_ranges": ((2, 3),)}

# The operator, the plugin's class, the row's cells, and what comes of it.
FRAMEWORK_ROWS = {
    "skipped_default": ("affine", "golden = placed", BETA, "pass"),
    "skipped_default_wrong": ("swapped", "golden = placed", BETA, "fail"),
    "skipped_in_operator": ("placed", "golden = affine", BETA, "pass"),
    "module": ("affine", "golden = Affine()", BETA, "pass"),
    "static": ("affine", "golden = Static", BETA, "pass"),
    "stock_module": ("loss", "golden = torch.nn.MSELoss", TWO, "pass"),
    "named_like_context": ("chosen", "golden = Chosen", {"attributes": {"backend": "double"}}, "pass"),
    "lost_tensor": ("biased", "golden = no_bias", TWO | ALPHA, "no parameter for 'bias'"),
    "lost_by_both": ("plain", "golden = identity", ALPHA, "no parameter for 'alpha'"),
    "lost_in_kwargs": ("open_ended", "golden = identity", ALPHA, "no parameter for 'alpha'"),
    "for_the_inputs": ("plain", "golden = identity; customize_inputs = lambda x, alpha: None", ALPHA, "pass"),
    "rival": ("affine", f"golden = affine; third_party = Affine(); {CROSS_CHECK}", ALPHA, "pass"),
    "rival_beaten": ("rough", f"golden = affine; third_party = affine; {CROSS_CHECK}", ALPHA, "fail"),
    "rival_lost": (
        "rough",
        f"golden = affine; third_party = identity; {CROSS_CHECK}",
        ALPHA,
        "no parameter for 'alpha'",
    ),
}
ACLNN_ROWS = {
    "scalar": ("c_order", SCALAR, "pass"),
    "attribute": ("c_order", ALPHA, "pass"),
    "other_names": ("optional_out", SCALAR, "pass"),
    "default": ("optional_out", {}, "pass"),
    "by_name": ("Reversed", SCALAR, "pass"),
    "lost_attribute": ("no_alpha", ALPHA, "no parameter for 'alpha'"),
    "lost_scalar": ("no_alpha", SCALAR, "no parameter for 'alpha'"),
    "unwritten": ("unwritten", {}, "without writing it"),
    "default_stated": ("no_alpha", {"attributes": {"alpha": 1.0}}, "pass"),
}


def run_rows(opvet, rows, classes, *flags, aliases=""):
    """Each row has an operator's name of its own, and a class of that name."""
    spec = {key: f"Spec{i}" for i, key in enumerate(classes)}
    bodies = "".join(f"class {spec[key]}: {body}\n" for key, body in classes.items())
    opvet.write("ops.py", OPERATORS + aliases)
    opvet.write("plugin.py", f"{GOLDENS}\n__spec__ = {spec}\n{bodies}")
    return opvet("run", opvet.table("cases.csv", rows), "--plugin", "plugin.py", "--probe", "none", *flags)


def run_aclnn(opvet, target, cases, shapes=((67,), (67,), (67,))):
    usual = {**ONE, "tensor_view_shapes": shapes, "output_tensor_indexes": (2,)}
    rows = [{"testcase_name": n, "api_name": f"aclnn{n}", **usual, **case[1]} for n, case in cases.items()]
    classes = {f"aclnn{name}": f"golden = {case[0]}" for name, case in cases.items()}
    return run_rows(opvet, rows, classes, "--target", f"ops.{target}")


def assert_outcome(run, name, outcome):
    if outcome in ("pass", "fail"):
        assert run.status(name) == outcome, run.said(name)
    else:
        assert run.status(name) == "error" and outcome in run.said(name), run.said(name)


@pytest.fixture(scope="module")
def framework_run(module_opvet):
    cases = FRAMEWORK_ROWS.items()
    rows = [{"testcase_name": name, "api_name": f"ops.as_{name}", **ONE, **case[2]} for name, case in cases]
    aliases = "".join(f"as_{name} = {case[0]}\n" for name, case in cases)
    return run_rows(module_opvet, rows, {f"ops.as_{name}": case[1] for name, case in cases}, aliases=aliases)


@pytest.mark.parametrize("name", FRAMEWORK_ROWS)
def test_a_framework_row(framework_run, name):
    assert_outcome(framework_run, name, FRAMEWORK_ROWS[name][3])


def test_aclnn_rows_with_no_header(opvet):
    run = run_aclnn(opvet, "axpy", ACLNN_ROWS)
    for name, case in ACLNN_ROWS.items():
        assert_outcome(run, name, case[2])


def test_swapped_tensors_fail_whatever_order_a_class_names_them_in(opvet):
    run = run_aclnn(opvet, "xpay", {name: ACLNN_ROWS[name] for name in ("scalar", "by_name")})
    assert [run.status("scalar"), run.status("by_name")] == ["fail", "fail"]


@pytest.mark.parametrize(
    ("target", "status"), [("clip", "pass"), ("typed_clip", "pass"), ("swapped_clip", "fail")]
)
def test_scalars_are_drawn_or_given_by_attributes(opvet, target, status):
    listed = {"scalar_dtypes": ("float32", "float32"), "output_tensor_indexes": (1,)}
    given = listed | {"attributes": {"high": 0.25, "low": -0.5}}
    cases = {
        "drawn": ("own_clip", listed | {"scalar_data_ranges": ((-1, -0.5), (0.5, 1))}),
        "given": ("clipped", given),
        "passed_on": ("own_clip", given),
        "stock": ("torch.clamp", given),
    }
    run = run_aclnn(opvet, target, cases, ((67,), (67,)))
    for name in cases:
        assert_outcome(run, name, status)


def test_an_attribute_between_tensors(opvet):
    cases = {"between": ("attribute_between", {"attributes": {"dim": 1}})}
    assert_outcome(run_aclnn(opvet, "select", cases, ((2, 3), (2, 4), (2, 7))), "between", "pass")


def test_a_kernel_row_keeps_the_attribute_that_its_callable_takes(opvet):
    usual = {"op_name": "deaf", "input_shapes": ((67,),), "output_shapes": ((67,),)}
    usual |= {"input_dtypes": ("float32",), "output_dtypes": ("float32",)}
    rows = [{"testcase_name": "set", **usual, **ALPHA}, {"testcase_name": "unset", **usual}]
    run = run_rows(opvet, rows, {"deaf": "golden = identity"}, "--target", "ops.deaf")
    assert_outcome(run, "set", "no parameter for 'alpha'")
    assert_outcome(run, "unset", "pass")


@pytest.mark.parametrize(("device", "runs"), [("cpu", False), ("cpu:0", True)])
def test_the_device_hook_runs_on_any_named_device(opvet, device, runs):
    hook = "golden = affine; npu_preprocess = lambda x, **rest: open('prepared', 'w').close()"
    rows = [{"testcase_name": "one", "api_name": "ops.affine", **ONE}]
    assert_outcome(run_rows(opvet, rows, {"ops.affine": hook}, "--device", device), "one", "pass")
    assert (opvet.folder / "prepared").exists() == runs
