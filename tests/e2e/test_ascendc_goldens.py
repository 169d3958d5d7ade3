"""Kernels are judged by goldens that were written for the case's own dtypes."""

import pytest
from ascend_operators import PARAMETERS, infer, row, write_operator

OWN_DTYPES = "in the case's own dtypes"


def verdict(opvet, folder, **cells):
    table = opvet.table("cases.csv", [row("case", folder.name, (64,), **cells)])
    run = opvet("run", table, "--op", folder, "-j", 1)
    return run.status("case"), run.said("case")


def write_with_spare_output(opvet, golden, further_code):
    return write_operator(
        opvet,
        "twice",
        golden,
        parameters=PARAMETERS + 'Output("spare").DataType({ge::DT_FLOAT});',
        arguments="GM_ADDR x, GM_ADDR y, GM_ADDR spare",
        body="for (long i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) * 2);" + further_code,
    )


def test_a_golden_may_branch_on_the_dtype_or_ask_for_its_limits(opvet):
    def stated(folder):
        return verdict(opvet, folder, precision_tolerances=((1e-3, 0),))

    branching = write_operator(opvet, "twice", "x * (2 if x.dtype == np.float32 else 5)")
    status, said = stated(branching)
    assert status == "pass" and OWN_DTYPES in said
    status, said = verdict(opvet, branching)
    assert status == "fail" and "promote = False" in said
    assert stated(write_operator(opvet, "twice", "x * (3 if x.dtype == np.float32 else 5)"))[0] == "fail"
    status, said = verdict(opvet, write_operator(opvet, "twice", "x * 3"))
    assert status == "fail" and "promote" not in said

    body = "for (long i = 0; i < count; ++i) out.SetValue(i, i == 0 ? 3.40282347e38F : in.GetValue(i) * %s);"
    golden = "np.concatenate([[np.finfo(x.dtype).max], x[1:]]).astype(x.dtype)"
    assert stated(write_operator(opvet, "top", golden, body=body % "1"))[0] == "pass"
    assert verdict(opvet, write_operator(opvet, "top", golden, body=body % "1"))[0] == "pass"
    assert stated(write_operator(opvet, "top", golden, body=body % "2"))[0] == "fail"
    lowered = body.replace("3.40282347e38F", "3e38F") % "1"
    assert verdict(opvet, write_operator(opvet, "top", golden, body=lowered))[0] == "fail"


@pytest.mark.parametrize(
    ("golden", "wanted"),
    [("x * factor, x", "pass"), ("x * 2, x * factor / 2", "fail")],
    ids=["stated", "auto"],
)
def test_only_an_output_with_a_tolerance_may_pass_in_its_own_dtype(opvet, golden, wanted):
    folder = write_operator(
        opvet,
        "twice",
        golden.replace("factor", "(2 if x.dtype == np.float32 else 5)"),
        parameters=PARAMETERS + 'Output("copy").DataType({ge::DT_FLOAT});',
        arguments="GM_ADDR x, GM_ADDR y, GM_ADDR copy",
        body="for (long i = 0; i < count; ++i) out.SetValue(i, 2 * (((float*)copy)[i] = in.GetValue(i)));",
    )
    outputs = {"output_shapes": ((64,), (64,)), "output_dtypes": ("float32", "float32")}
    status, said = verdict(opvet, folder, precision_tolerances=((0.001, 0.001), None), **outputs)
    assert status == wanted, said


def test_a_goldens_own_rounding_counts_only_when_it_is_small_and_a_tolerance_is_stated(opvet):
    def rounding_at(offset):
        body = f"for (long i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) + {offset}.F - {offset}.F);"
        return write_operator(opvet, "rounds", f"x + {offset} - {offset}", body=body)

    cells = {"input_data_ranges": ((-1, 1),)}
    stated = cells | {"precision_tolerances": ((1e-5, 0),)}
    status, said = verdict(opvet, rounding_at(30000), **stated)
    assert status == "pass" and OWN_DTYPES in said
    assert verdict(opvet, rounding_at(30000), **cells)[0] == "fail"
    assert verdict(opvet, rounding_at(2000000), **stated)[0] == "fail"


def test_an_output_is_unused_only_when_kernel_and_golden_both_leave_it_out(opvet):
    def with_spare(golden, spare=""):
        folder = write_with_spare_output(opvet, golden, spare)
        return verdict(opvet, folder, output_shapes=((64,), (64,)), output_dtypes=("float32", "float32"))

    for golden in ("x * 2, None", "x * 2"):
        status, said = with_spare(golden)
        assert status == "pass" and "output spare is unused" in said
    assert with_spare("x * 3, None")[0] == "fail"
    assert with_spare("x * 2, x")[0] == "fail"
    assert (
        with_spare("x * 2, None", "out.SetGlobalBuffer((__gm__ float*)spare); out.SetValue(0, 1);")[0]
        == "fail"
    )


def test_wrong_values_after_an_overrun_of_ub_are_not_findings_of_their_own(opvet):
    body = """AscendC::TPipe pipe;
    AscendC::TBuf<> buffer;
    pipe.InitBuffer(buffer, 32);
    auto scratch = buffer.Get<float>();
    for (long i = 0; i < count; ++i) { scratch.SetValue(i %% %d, 1); out.SetValue(i, 1); }"""
    for elements, kinds in ((64, {"out_of_bounds"}), (8, {"value"})):
        folder = write_operator(opvet, "twice", body=body % elements)
        run = opvet("run", opvet.table("cases.csv", [row("case", "twice", (64,))]), "--op", folder)
        assert {finding["kind"] for finding in run.records["case"]["findings"]} == kinds


def test_a_guessed_coefficient_is_positive_and_templates_are_left_out(opvet):
    write_operator(opvet, "tree/template/scaffold", body="")
    write_operator(
        opvet,
        "tree/rooted",
        "x * np.abs(others[0])",
        parameters=PARAMETERS + 'Input("lr").DataType({ge::DT_FLOAT});',
        arguments="GM_ADDR x, GM_ADDR lr, GM_ADDR y",
        tiling="if (context->GetInputShape(1)->GetShape().GetShapeSize() != 1) return ge::GRAPH_FAILED;",
        body="for (long i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) * *(__gm__ float*)lr);",
    )
    for seed in range(4):
        run = opvet("run", "--op", "tree", "--seed", seed)
        assert {case: run.status(case) for case in run.records} == {"rooted": "pass"}


def test_a_guess_that_tiling_refuses_is_no_failure(opvet):
    folder = write_operator(
        opvet,
        "scaled",
        "x * 2",
        parameters=PARAMETERS + 'Input("lr").ValueDepend(OPTIONAL).DataType({ge::DT_FLOAT});',
        arguments="GM_ADDR x, GM_ADDR lr, GM_ADDR y",
        tiling="if (context->GetInputShape(1)->GetShape() != gert::Shape({1})) return ge::GRAPH_FAILED;",
        body="AscendC::LoadImageToLocal();",
    )
    infer(opvet, folder, "shape = *context->GetInputShape(0);")
    run = opvet("run", "--op", folder)
    assert run.status("scaled") == "skip" and "LoadImageToLocal" in run.said("scaled"), run.said("scaled")


def test_a_placeholder_excuses_only_an_optional_output(opvet):
    def with_spare(kind, placeholder):
        folder = write_operator(
            opvet,
            "twice",
            f"x * 2, np.float32([{placeholder}])",
            parameters=PARAMETERS + f'Output("spare").ParamType({kind}).DataType({{ge::DT_FLOAT}});',
            arguments="GM_ADDR x, GM_ADDR y, GM_ADDR spare",
        )
        return verdict(opvet, folder, output_shapes=((64,), (1,)), output_dtypes=("float32", "float32"))

    status, said = with_spare("OPTIONAL", 1)
    assert status == "pass" and "the golden gives a placeholder" in said
    assert with_spare("OPTIONAL", 0)[0] == "fail"
    assert with_spare("REQUIRED", 1)[0] == "fail"


def test_a_guess_may_have_switched_an_output_off_unless_nothing_can_or_the_golden_fills_it(opvet):
    def guessed(name, golden, switch):
        parameters = PARAMETERS + 'Output("spare").DataType({ge::DT_FLOAT});' + switch
        arguments = "GM_ADDR x, GM_ADDR y, GM_ADDR spare"
        folder = write_operator(opvet, name, golden, parameters=parameters, arguments=arguments)
        infer(opvet, folder, "*context->GetOutputShape(1) = shape = *context->GetInputShape(0);")
        run = opvet("run", "--op", folder)
        return run.status(name), run.said(name)

    switch = 'Attr("both").AttrType(OPTIONAL).Bool(false);'
    status, said = guessed("switched", None, switch)
    assert status == "skip" and "that every output is in use" in said
    assert guessed("switched", "x * 2, x", switch)[0] == "fail"
    assert guessed("forgetful", None, "")[0] == "fail"


@pytest.mark.parametrize(("written", "wanted"), [("count", "skip"), ("1", "fail")])
def test_a_guess_may_have_made_one_input_and_its_gradient_too_large(opvet, written, wanted):
    more = 'Input("scale").DataType({ge::DT_FLOAT}); Output("scale_grad").DataType({ge::DT_FLOAT});'
    folder = write_operator(
        opvet,
        "scaled",
        None,
        parameters=PARAMETERS + more,
        arguments="GM_ADDR x, GM_ADDR scale, GM_ADDR y, GM_ADDR scale_grad",
        tiling="if (context->GetInputShape(1)->GetShape().GetShapeSize() != count) return ge::GRAPH_FAILED;",
        body=f"for (long i = 0; i < {written}; ++i) out.SetValue(i, 1); *(__gm__ float*)scale_grad = 1;",
    )
    infer(opvet, folder, "*context->GetOutputShape(1) = shape = *context->GetInputShape(0);")
    run = opvet("run", "--op", folder)
    assert run.status("scaled") == wanted and "never written" in run.said("scaled"), run.said("scaled")


@pytest.mark.parametrize(
    ("golden", "switch", "size", "written", "wanted"),
    [
        (None, False, 64, "count", "skip"),
        (None, True, 1, "count", "skip"),
        (None, True, 64, "count", "fail"),
        (None, False, 64, "count - 1", "fail"),
        ("x * 2, x", False, 64, "count", "fail"),
    ],
)
def test_only_a_golden_tells_whether_a_row_switches_an_output_off(
    opvet, golden, switch, size, written, wanted
):
    folder = write_operator(
        opvet,
        "twice",
        golden,
        parameters=PARAMETERS + 'Output("spare").DataType({ge::DT_FLOAT}); Attr("wanted").Bool(true);',
        arguments="GM_ADDR x, GM_ADDR y, GM_ADDR spare",
        body=f"for (long i = 0; i < {written}; ++i) out.SetValue(i, in.GetValue(i) * 2);",
    )
    outputs = {"output_shapes": ((64,), (size,)), "output_dtypes": ("float32", "float32")}
    status, said = verdict(opvet, folder, attributes={"wanted": switch}, **outputs)
    assert status == wanted and f"output spare ({4 * size} bytes) are never written" in said


SPARE_FROM_UB = """AscendC::TPipe pipe;
    AscendC::TBuf<> buffer;
    pipe.InitBuffer(buffer, 32);
    buffer.Get<float>().SetValue(%d, 1);
    out.SetGlobalBuffer((__gm__ float*)spare);
    AscendC::DataCopyPad(out, buffer.Get<float>(), {1, 8, 0, 0});"""


@pytest.mark.parametrize(
    ("golden", "spare", "wanted"),
    [
        ("x * 2, None", "", "pass"),
        ("x * 2, None", SPARE_FROM_UB % 7, "pass"),
        ("x * 2, None", SPARE_FROM_UB % 1, "fail"),
        ("x * 2, x[:2]", "", "fail"),
        ("x * 2, x[:2]", SPARE_FROM_UB % 7, "fail"),
    ],
    ids=["unwritten", "undefined", "half defined", "wanted", "wanted and undefined"],
)
def test_an_unused_output_may_have_any_shape_and_hold_nothing_defined(opvet, golden, spare, wanted):
    folder = write_with_spare_output(opvet, golden, spare)
    infer(opvet, folder, "*context->GetOutputShape(1) = shape = *context->GetInputShape(0);")
    status, said = verdict(opvet, folder, output_shapes=((64,), (2,)), output_dtypes=("float32", "float32"))
    assert status == wanted and "output spare: shape inference gives [64], not [2]" in said, said


def test_a_rows_output_shape_gives_way_only_when_golden_and_inference_agree_on_another(opvet):
    def with_long_row(golden):
        folder = write_operator(opvet, "twice", golden)
        infer(opvet, folder, "shape = *context->GetInputShape(0);")
        return verdict(opvet, folder, output_shapes=((128,),))

    status, said = with_long_row("x * 2")
    assert status == "pass" and "output_shapes are wrong" in said
    status, said = with_long_row("x * 3")
    assert status == "fail" and "output_shapes are wrong" in said
    for golden in ("x[:32] * 2", "np.tile(x * 2, 2)"):
        status, said = with_long_row(golden)
        assert status == "fail" and "shape inference gives [64], not [128]" in said


@pytest.mark.parametrize(("golden", "wanted"), [("x * 2", "pass"), ("x.reshape(8, 8) * 2", "fail")])
def test_a_row_of_the_right_size_gives_way_only_to_the_goldens_own_shape(opvet, golden, wanted):
    folder = write_operator(opvet, "twice", golden)
    infer(opvet, folder, "shape = *context->GetInputShape(0);")
    status, said = verdict(opvet, folder, output_shapes=((8, 8),))
    assert status == wanted and ("output_shapes are wrong" in said) == (status == "pass"), said


def test_a_golden_is_told_the_simulated_chip_and_may_lie_anywhere_in_tests(opvet):
    folder = write_operator(opvet, "twice", "x * (2 if kwargs['short_soc_version'] == 'Ascend910B' else 3)")
    (folder / "tests/ut").mkdir()
    (folder / "tests/assets").rename(folder / "tests/ut/data")
    assert verdict(opvet, folder) == ("pass", "")


def test_a_golden_gets_block_scales_in_ttks_own_type(opvet):
    folder = write_operator(
        opvet,
        "scaled",
        "x * 2.0 ** (others[0].view(np.uint8) - 127.0) * (others[0].dtype.name == 'float8_e8m0')",
        parameters=PARAMETERS + 'Input("scale").DataType({ge::DT_FLOAT8_E8M0});',
        arguments="GM_ADDR x, GM_ADDR scale, GM_ADDR y",
        body="for (long i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) * (1 << (*scale - 127)));",
    )
    cells = {"input_shapes": ((64,), (1,)), "input_dtypes": ("float32", "float8_e8m0")}
    assert verdict(opvet, folder, input_data_ranges=((-1, 1), (4, 4)), **cells) == ("pass", "")


def test_an_input_hook_may_leave_out_only_absent_last_inputs(opvet):
    folder = write_operator(
        opvet,
        "twice",
        "np.abs(x) * 2",
        parameters=PARAMETERS + 'Input("mask").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});',
        arguments="GM_ADDR x, GM_ADDR mask, GM_ADDR y",
    )
    hook = "__input__ = {'kernel': {'twice': 'make'}}\ndef make(x, mask, **kwargs):\n    return [abs(x)]\n"
    opvet.write("twice/tests/assets/input.py", hook)
    assert verdict(opvet, folder) == ("pass", "")
    status, said = verdict(opvet, folder, input_shapes=((64,), (64,)))
    assert status == "error" and "returned 1 values for 2 inputs" in said


def test_a_guess_cannot_make_a_forward_result_that_agrees_with_its_input(opvet):
    for second, status in (("orig_y", "skip"), ("grad_y", "fail")):
        folder = write_operator(
            opvet,
            "twice_grad",
            "others[0]",
            parameters=PARAMETERS + f'Input("{second}").DataType({{ge::DT_FLOAT}});',
            arguments="GM_ADDR x, GM_ADDR second, GM_ADDR y",
        )
        assert opvet("run", "--op", folder).status("twice_grad") == status


def test_an_input_that_a_kernel_updates_is_judged_or_the_case_is_unchecked(opvet):
    def record_of(golden, added, **cells):
        step = f"out.SetValue(i, in.GetValue(i) * 2); in.SetValue(i, in.GetValue(i) + {added});"
        folder = write_operator(opvet, "twice", golden, body=f"for (long i = 0; i < count; ++i) {{ {step} }}")
        opvet.write("twice/README.md", "| x | input and output |")
        table = opvet.table("cases.csv", [row("case", "twice", (64,), **cells)])
        record = opvet("run", table, "--op", folder).records["case"]
        return record["status"], record["values"]

    assert record_of("x * 2, x + 1", 1) == ("pass", "checked")
    assert record_of("x * 2, x + 1", 0)[0] == "fail"
    assert record_of("x * 2", 0) == ("pass", "unchecked")
    assert record_of("x * 2", 0, contract="updates=x") == ("pass", "checked")


@pytest.mark.parametrize(("offers", "code"), [("false", 0), ("true", 1)])
def test_a_golden_that_broadcasts_binds_only_an_operator_that_sometimes_does(opvet, offers, code):
    folder = write_operator(
        opvet,
        "plus",
        golden="x + others[0]",
        parameters='Input("x").DataType({ge::DT_FLOAT}); Input("b").DataType({ge::DT_FLOAT});'
        'Output("y").DataType({ge::DT_FLOAT});',
        arguments="GM_ADDR x, GM_ADDR b, GM_ADDR y",
        tiling=f"if ({offers} && context->GetInputShape(1)->GetStorageShape().GetShapeSize() == 1)"
        "count = -count;",
        body="for (long i = 0; i < count || i < -count; ++i)"
        "out.SetValue(i, in.GetValue(i) + ((__gm__ float*)b)[count < 0 ? 0 : i]);",
    )
    cells = {"input_shapes": ((24, 40),) * 2, "input_dtypes": ("float32",) * 2}
    table = opvet.table("cases.csv", [row("a", "plus", (24, 40), **cells)])
    run = opvet("explore", table, "--op", folder, "--cases", "8", "--vary", "broadcasts", "--probe", "none")
    assert run.code == code and "broadcast" in run.text, run.text
