"""PyTorch's own operators that differ honestly from their float64 selves must pass every probe."""

HONEST = [
    "conv2d_f32",  # Skips the padding, which the reference multiplies by an infinite weight.
    "interpolate_f16",
    "layer_norm_bf16",
    "scaled_dot_product_attention_f16",
    "sinc_f32",
    "softmax_f16",
    "topk_bf16",
]

KERNELS = """\
import numpy as np

def padded(x):
    return 2 * x + (0 * x).sum()

def limit(x):
    return np.where(np.isnan(x).any(), np.nan, 2 * x).astype(x.dtype)

def unsigned_limit(x):
    return np.where(np.isinf(limit(x)), np.inf, limit(x)).astype(x.dtype)
"""


def test_the_sweep_raises_no_false_alarm(opvet):
    table = opvet.root / "examples/sweep/pytorch.csv"
    run = opvet("run", table, "--probe", "all", *(word for name in HONEST for word in ("-k", name)))
    assert sorted(run.records) == HONEST
    assert run.not_passed() == {}


def test_an_infinity_for_a_reference_s_nan_must_be_the_limit(opvet):
    opvet.write("kernels.py", KERNELS)
    row = {"tensor_view_shapes": "((8,64),)", "tensor_dtypes": "('float32',)", "golden_api": "kernels.padded"}
    rows = [
        {"testcase_name": name, "api_name": f"kernels.{name}", **row} for name in ("limit", "unsigned_limit")
    ]
    run = opvet("run", opvet.table("cases.csv", rows), "--probe", "special:inf_rows")
    assert list(run.not_passed()) == ["unsigned_limit"]
    assert "got inf, expected" in run.said("unsigned_limit")


STEPS = {
    "trunc": ("div", "((128,128),(128,128))", "float16", {"rounding_mode": "trunc"}),
    "decimals": ("round", "((512,1024),)", "float32", {"decimals": 2}),
    "histogram": ("histc", "((512,1024),)", "float32", {"bins": 100, "min": -2, "max": 2}),
    "bilinear": (
        "nn.functional.interpolate",
        "((1,1,256,256),)",
        "float32",
        {"size": (224, 224), "mode": "bilinear"},
    ),
    "nearest": ("nn.functional.interpolate", "((1,1,100,100),)", "float32", {"size": (70, 230)}),
    "fill": ("full_like", "((5,),)", "float32", {"fill_value": 0.1, "dtype": "float64"}),
    "vectors": ("linalg.svd", "((8,6,6),)", "float32", {}),
    "evaluating": ("nn.functional.dropout", "((64,),)", "float32", {"training": False}),
}


def test_steps_coordinates_and_signs_raise_no_false_alarm(opvet):
    columns = ("api_name", "tensor_view_shapes", "tensor_dtypes", "attributes")
    rows = [
        {"testcase_name": case, **dict(zip(columns, (f"torch.{name}", *cells), strict=True))}
        for case, (name, *cells) in STEPS.items()
    ]
    run = opvet("run", opvet.table("cases.csv", rows))
    assert run.not_passed() == {}
    assert [record["values"] for record in run.records.values()] == ["checked"] * len(STEPS)


def test_onnx_pools_keep_nan_in_their_reference(opvet):
    row = {
        "tensor_view_shapes": "((1,2,8,8),)",
        "tensor_dtypes": "float32",
        "attributes": {"kernel_shape": [3, 3], "pads": [1] * 4},
    }
    rows = [{"testcase_name": name, "api_name": f"onnx.{name}", **row} for name in ("AveragePool", "LpPool")]
    run = opvet("run", opvet.table("cases.csv", rows), "--probe", "special:nan")
    assert (len(run.records), run.not_passed()) == (2, {})


def test_a_large_call_that_pytorch_rightly_refuses_is_an_error_of_the_row(opvet):
    rows = [
        {
            "testcase_name": str(dtypes),
            "api_name": "torch.mm",
            "tensor_view_shapes": ((1024, 512), (512, 32)),
            "tensor_dtypes": dtypes,
        }
        for dtypes in [("float32", "float32"), ("float32", "float16")]
    ]
    run = opvet("run", opvet.table("cases.csv", rows))
    assert [run.status(case["testcase_name"]) for case in rows] == ["pass", "error"]
