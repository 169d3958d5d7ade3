"""Plugins and their hooks, on NumPy callables, which start quickly."""

from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "numpy"

OPERATORS = """
import numpy as np

def twice(x): return x * 2
def off(x): return x * 2 + 1
def shuffled(x): return (x * 2)[::-1]
def root(x): return np.sqrt(x)
def shift(x, by=1.0): return x + by
def half_way(x): return (x.astype(np.float16) * 2).astype(x.dtype)
def widens(x): return (x * 2).astype(np.float32)
def bits(x): return x.view(np.int32)
def eigh_unsigned(x): return tuple(sign * part for sign, part in zip((1, -1), np.linalg.eigh(x)))
def decomposed(x): return np.linalg.eigh(x)
def eigh_known(x): return eigh_unsigned(x)
def eigh(x): return eigh_unsigned(x * np.float32(1 + 2**-23))
def eigh_off(x): return eigh_unsigned(x)[0], eigh_unsigned(x + np.float32(1e-3))[1]
def stale(x): return np.empty_like(x)

# One name for each plugin class below.
for _name in "spec legacy both as_class dotted none raises missing mutates wide judged bad_verdict".split():
    globals()[_name] = twice
described = rival = one_of_two = one_of_two_judged = twice
tolerant = judged_off = off
declared = rival_off = half_way
"""

PLUGIN = """
import numpy as np

__spec__ = {
    "ops.spec": "Twice", "ops.off": "Twice", "ops.half_way": "Twice", "ops.stale": "Twice",
    "ops.both": "Twice",
    "ops.as_class": "AsClass", "ops.dotted": "Dotted", "ops.none": "GivesNone", "ops.raises": "Raises",
    "ops.missing": "Missing", "ops.mutates": "Mutates", "ops.wide": "Wide", "ops.widens": "Wide",
    "ops.tolerant": "Tolerant", "ops.shuffled": "Sorted", "ops.judged": "Judged", "ops.judged_off": "Judged",
    "ops.bad_verdict": "BadVerdict", "ops.root": "Root", "ops.shift": "Twice", "ops.declared": "Declared",
    "ops.bits": "Bits", "ops.described": "Described", "ops.rival": "Rival", "ops.rival_off": "Rival",
    "ops.one_of_two": "TwoSorted", "ops.one_of_two_judged": "TwoJudged",
    "ops.eigh": "Signed", "ops.eigh_off": "Signed",
}

class Twice:
    def golden(x): return x + x

class AsClass:
    class golden:
        def __init__(self, testcase_name): assert testcase_name == "as_class"
        def __call__(self, x): return x + x

class Dotted:
    golden = "references.twice"

class GivesNone:
    def golden(x): pass

class Raises:
    def golden(x): raise ValueError("not today")

class Missing:
    def golden(x): import absent_package

class Mutates:
    def golden(x):
        x *= 2
        return x

class Wide:
    def golden(x): return x.astype(np.float64) * 2

class Tolerant(Twice):
    tolerance = {"float32": {"standard": "isclose", "atol": 1.5}}

class Sorted(Twice):
    def pre_compare(actual, expected):
        actual.sort()
        expected.sort()

class Judged(Twice):
    def compare(actual, expected, compare_context):
        assert np.array_equal(compare_context.input_tensors[0] * 2, expected)
        assert compare_context.csv_fields["api_name"] == compare_context.api_name
        same = np.array_equal(actual, expected)
        return {"pass": same, "precision": 100 * same, "error_info": "not my numbers", "diff_indices": [0, 1]}

class TwoSorted(Sorted):
    def golden(x): return x + x, x

class TwoJudged(Judged):
    def golden(x): return x + x, x

class Signed:
    golden = "numpy.linalg.eigh"
    def pre_compare(values, vectors, golden_values, golden_vectors):
        vectors *= np.sign((vectors * golden_vectors).sum(-2, keepdims=True))

class BadVerdict(Twice):
    def compare(actual, expected): return True

class Root:
    def customize_inputs(x, input_ranges):
        assert input_ranges == ((-2, 2),)
        np.abs(x, out=x)
    def golden(x):
        assert x.min() >= 0 and x.dtype == np.float64
        return x ** 0.5

class Declared(Twice):
    contract = "ulps=9000"

class Bits:
    promote = False
    def golden(x): return np.frombuffer(x.tobytes(), np.int32)

class Described(Twice):
    def describe(params): return {"shapes": ((params["rows"], 5),), "dtypes": ("float16",)}

class Rival(Twice):
    tolerance = {"float32": {"standard": "cross_check", "level": "L1"}}
    third_party = {"absent_package": "x.y", "numpy": lambda x, device: x + x}
"""

LEGACY = """
import numpy as np
try:
    __golden__ = {"e2e": {"ops.legacy": "golden"}, "kernel": {"ops.twice": "golden"}}
    __input__ = {"e2e": {"ops.both": "ones"}}
finally:
    pass

def golden(x, **context):
    assert context["tensor_dtypes"] == ("float64",) or x.dtype == np.float32
    return x + x

def ones(x, **context):
    open("input_hook_ran", "w").close()
    x[...] = 1
"""

CASES = {
    "spec": ("pass", ""),
    "legacy": ("pass", ""),
    "both": ("pass", ""),
    "as_class": ("pass", ""),
    "dotted": ("pass", ""),
    "mutates": ("pass", ""),
    "wide": ("pass", ""),
    "tolerant": ("pass", ""),
    "shuffled": ("pass", ""),
    "judged": ("pass", ""),
    "root": ("pass", ""),
    "declared": ("pass", ""),
    "bits": ("pass", ""),
    "described": ("pass", ""),
    "rival": ("pass", ""),
    "eigh": ("pass", ""),
    "eigh_off": ("fail", "output 1"),
    "eigh_known": ("pass", ""),
    "eigh_unsigned": ("fail", "their signs are free"),
    "one_of_two": ("fail", "the reference gave 2 outputs"),
    "one_of_two_judged": ("fail", "the reference gave 2 outputs"),
    "off": ("fail", "output 0"),
    "half_way": ("fail", "output 0"),
    "widens": ("fail", "its dtype is float32"),
    "stale": ("fail", "output 0"),
    "judged_off": ("fail", "not my numbers; at [0, 1]"),
    "rival_off": ("fail", "output 0"),
    "twice": ("error", "has no reference"),
    "none": ("error", "the reference gave 0 outputs"),
    "raises": ("error", "plugins/specs.py:"),
    "missing": ("error", "the Python package 'absent_package' is not installed"),
    "bad_verdict": ("error", "must return dicts"),
    "shift": ("error", "no parameter for 'by'"),
}
CELLS = {
    "widens": {"tensor_dtypes": ("float16",)},
    "stale": {"tensor_dtypes": ("int32",)},
    "eigh": {"tensor_view_shapes": ((4, 32, 32),)},
    "eigh_off": {"tensor_view_shapes": ((4, 32, 32),)},
    "eigh_known": {"tensor_view_shapes": ((8, 8),), "golden_api": "numpy.linalg.eigh"},
    "eigh_unsigned": {"tensor_view_shapes": ((8, 8),), "golden_api": "ops.decomposed"},
    "shift": {"attributes": {"by": 2.0}},
    "described": {"tensor_view_shapes": "", "tensor_dtypes": "", "rows": 3},
}


def forbid_torch(opvet):
    """An import of torch leaves a mark."""
    opvet.write("forbidden/torch.py", f"open({str(opvet.folder / 'torch_imported')!r}, 'w').close()")
    return {"PYTHONPATH": str(opvet.folder / "forbidden")}


@pytest.fixture(scope="module")
def run(module_opvet):
    module_opvet.write("ops.py", OPERATORS)
    module_opvet.write("references.py", "def twice(values): return values + values")
    module_opvet.write("plugins/specs.py", PLUGIN)
    module_opvet.write("plugins/old/golden.py", LEGACY)
    module_opvet.write("plugins/unrelated.py", "open('unrelated_ran', 'w').close()  # ops.spec __spec__")
    module_opvet.write("plugins/broken.py", "def (")
    usual = {"tensor_view_shapes": ((67,),), "tensor_dtypes": ("float32",)}
    rows = [
        {"testcase_name": name, "api_name": f"ops.{name}", **usual, **CELLS.get(name, {})} for name in CASES
    ]
    table = module_opvet.table("cases.csv", rows)
    return module_opvet("run", table, "--plugin", "plugins", env=forbid_torch(module_opvet))


@pytest.mark.parametrize("name", CASES)
def test_hook(run, name):
    status, words = CASES[name]
    assert run.status(name) == status, run.said(name)
    assert words in run.said(name)
    assert status != "pass" or run.records[name]["values"] == "checked"


def test_only_the_registering_files_run(run, module_opvet):
    assert (module_opvet.folder / "input_hook_ran").exists()
    assert not (module_opvet.folder / "unrelated_ran").exists()
    assert not (module_opvet.folder / "torch_imported").exists()


def test_the_demo_finds_its_fault_without_pytorch(opvet):
    run = opvet("run", EXAMPLE / "cases.csv", "--plugin", EXAMPLE / "plugin.py", env=forbid_torch(opvet))
    assert list(run.not_passed()) == ["scale_f16_4099"], run.text
    assert run.kinds("scale_f16_4099") == {"unwritten"}
    assert "last 3" in run.said("scale_f16_4099")
    assert not (opvet.folder / "torch_imported").exists()


KERNEL_PLUGIN = """
import numpy as np

__golden__ = {"kernel": {"weighted": "weighted"}}
__input__ = {"kernel": {"weighted": "prepare"}}

def prepare(x, weight, **context):
    return [np.abs(x), weight]

def weighted(x, weight, bias=0.0, **context):
    assert context["input_dtypes"] == context["output_dtypes"] * 2 == ("float64", "float64")
    assert context["input_formats"] == ("ND", "ND") and "#internal" not in context
    assert x.min() >= 0 and weight.tolist() == [3]
    return (x * weight + bias).ravel()

class ScaledSumTestSpec:
    def golden(x, y, **context): return [x + y + 1]
"""


def test_kernel_rows_reach_goldens_in_ttks_way(opvet):
    opvet.write("golden.py", KERNEL_PLUGIN)
    opvet.write("ops.py", "import numpy\ndef product(x, weight, bias=0.0): return x * weight + bias")
    usual = {
        "input_shapes": ((4, 9), (1,)),
        "input_dtypes": ("float32",),
        "output_shapes": ((4, 9),),
        "output_dtypes": ("float32",),
    }
    rows = [
        {
            "testcase_name": "legacy",
            "op_name": "weighted",
            "attributes": {"weight": 3, "bias": 1.5, "#internal": 1},
        },
        {"testcase_name": "built_in", "op_name": "multiply"},
        {"testcase_name": "by_convention", "op_name": "scaled_sum"},
        {"testcase_name": "built_in_differs", "op_name": "floor_div"},
        {"testcase_name": "none", "op_name": "unheard_of"},
    ]
    table = opvet.table("cases.csv", [row | usual for row in rows])
    run = opvet("run", table, "--plugin", "golden.py", "--target", "ops.product")
    statuses = [run.status(row["testcase_name"]) for row in rows]
    assert statuses == ["pass", "pass", "fail", "fail", "error"], run.text


def test_a_signature_file_describes_a_callable_that_does_not(opvet):
    opvet.write("ops.py", "import numpy\ndef scale(*args): return args[1] * args[0]")
    opvet.write("ops.pyi", "def scale(factor: float, x: Tensor, /) -> Tensor: ...")
    opvet.write(
        "golden.py", "__golden__ = {'e2e': {'ops.scale': 'f'}}\ndef f(*args): return args[0] * args[1]"
    )
    row = {"api_name": "ops.scale", "tensor_view_shapes": ((9,),), "tensor_dtypes": ("float32",)}
    opvet.table("cases.csv", [{"testcase_name": "scale", **row, "attributes": {"factor": 3}}])
    command = ("e2e", "-i", "cases.csv", "--plugin", "golden.py", "--backend", "cpu")
    assert opvet(*command, "--sig", "ops.pyi").status("scale") == "pass"
    assert opvet(*command).status("scale") != "pass"
