"""A tree of operators in one command, and the cases that are guessed for those with no table."""

import shlex

import pytest
from ascend_operators import PARAMETERS, infer, row, write_operator

OVERRUN = "for (long i = 0; i <= count; ++i) out.SetValue(i, in.GetValue(i % count) * 2);"
DOUBLED = "for (long i = 0; i < 2 * count; ++i) out.SetValue(i, in.GetValue(i % count) * 2);"


@pytest.fixture(scope="module")
def tree(module_opvet):
    opvet = module_opvet
    write_operator(opvet, "ops/a/tabled")
    sizes = {"empty": 0, "large": 400, "small": 4, "medium": 40}
    opvet.table(
        "ops/a/tabled/tests/st/rows.csv", [row(name, "tabled", (size,)) for name, size in sizes.items()]
    )
    opvet.table("ops/a/tabled/tests/st/aclnn.csv", [{"testcase_name": "other", "api_name": "aclnnTabled"}])
    write_operator(opvet, "ops/a/unreferenced", golden=None)
    write_operator(opvet, "ops/a/wrong", golden="x * 3")
    write_operator(opvet, "ops/b/wrong", body="out.SetValue(0, MISSPELT);")
    write_operator(opvet, "ops/b/cubed", body="AscendC::LoadImageToLocal(out, in, in, {});")
    write_operator(opvet, "ops/b/refusing", tiling="return ge::GRAPH_FAILED;")
    write_operator(opvet, "ops/b/bare", parameters='Attr("n").Int(1);')
    return opvet


STATUSES = {
    "unreferenced": "pass",
    "wrong": "fail",
    "wrong_2": "error",
    "cubed": "skip",
    "refusing": "skip",
    "bare": "skip",
}
COUNTS = (
    "Missing most often: LoadImageToLocal (1)\n"
    "7 operators: 1 checked, 1 unchecked, 1 failed, 1 in error, 3 skipped\n"
)


def test_run_gives_each_operator_a_record_and_counts_them(tree):
    run = tree("run", "--op", "ops", "--smallest", 2)
    assert {case: run.status(case) for case in run.records} == STATUSES | {"small": "pass", "medium": "pass"}
    assert (run.code, COUNTS in run.text) == (1, True)
    again = tree(*shlex.split(run.records["wrong"]["replay"])[1:], out="opvet-out/replay")
    assert {case: again.said(case) for case in again.records} == {"wrong": run.said("wrong")}


def test_explore_does_the_same(tree):
    run = tree("explore", "--op", "ops", "--cases", 1, "--probe", "none", "--out", "explored", out="explored")
    assert {case: run.status(case) for case in run.records} == STATUSES | {"tabled": "pass"}
    assert COUNTS in run.text


def test_a_table_that_cannot_be_read_is_an_error_of_its_operator_alone(opvet):
    write_operator(opvet, "ops/broken")
    write_operator(opvet, "ops/sound")
    opvet.write("ops/broken/tests/rows.csv", "op_name,input_shapes,input_shapes\n")
    run = opvet("run", "--op", "ops")
    assert (run.status("broken_rows"), run.status("sound")) == ("error", "pass")


@pytest.mark.parametrize(
    ("body", "golden", "status", "words"),
    [
        (DOUBLED, "np.concatenate([x * 2] * 2)", "pass", ""),
        (DOUBLED, None, "skip", "opvet guessed the outputs' shapes"),
        (OVERRUN, "x * 2", "fail", "output y"),
    ],
)
def test_a_finding_that_hangs_on_a_guess_asks_for_a_row(opvet, body, golden, status, words):
    run = opvet("run", "--op", write_operator(opvet, "twice", golden=golden, body=body))
    assert (run.status("twice"), words in run.said("twice")) == (status, True)


def test_a_finding_stands_where_inference_leaves_nothing_to_guess(opvet):
    inference = '#include "infershape_elewise_util.h"\n'
    inference += "IMPL_OP_INFERSHAPE(Twice).InferShape(Ops::Base::InferShape4Elewise);"
    run = opvet("run", "--op", write_operator(opvet, "twice", None, host_includes=inference, body=OVERRUN))
    assert "out_of_bounds" in run.kinds("twice")


def test_a_guess_keeps_defaults_and_has_indices_in_range(opvet):
    folder = write_operator(
        opvet,
        "take",
        golden="np.take_along_axis(x, others[0], 0) + kwargs['shape_bias']",
        parameters=PARAMETERS + 'Input("indices").DataType({ge::DT_INT32}); Attr("shape_bias").Int(7);',
        arguments="GM_ADDR x, GM_ADDR indices, GM_ADDR y",
        body="""for (long i = 0; i < count; ++i)
          out.SetValue(i, in.GetValue(((__gm__ int*)indices)[i] * 32 + i % 32) + 7);""",
    )
    run = opvet("run", "--op", folder)
    assert (run.status("take"), run.records["take"]["values"]) == ("pass", "checked")


@pytest.mark.parametrize(("name", "status"), [("row_offsets", "skip"), ("other", "fail")])
def test_integers_beside_integers_are_doubted_only_if_named_as_places(opvet, name, status):
    tensors = [("Input", "x"), ("Input", name), ("Output", "y")]
    folder = write_operator(
        opvet,
        "spread",
        golden=None,
        parameters="".join(f'{side}("{tensor}").DataType({{ge::DT_INT32}});' for side, tensor in tensors),
        arguments="GM_ADDR x, GM_ADDR second, GM_ADDR y",
        body="for (long i = 0; i <= count; ++i) out.SetValue(i, 0);",
    )
    infer(opvet, folder, "shape = *context->GetInputShape(0);")
    assert opvet("run", "--op", folder).status("spread") == status


@pytest.mark.parametrize(("slot", "status"), [("0", "fail"), ("*indices + 8", "skip")])
def test_a_missing_event_stands_beside_guessed_indices_unless_they_overrun(opvet, slot, status):
    folder = write_operator(
        opvet,
        "take",
        golden=None,
        parameters=PARAMETERS + 'Input("indices").DataType({ge::DT_INT32});',
        arguments="GM_ADDR x, GM_ADDR indices, GM_ADDR y",
        body=f"""AscendC::TPipe pipe;
        AscendC::TBuf<> buffer;
        pipe.InitBuffer(buffer, 32);
        auto block = buffer.Get<float>();
        AscendC::DataCopy(block, in, 8);
        AscendC::DataCopy(out, block, 8);
        block.GetValue({slot});""",
    )
    run = opvet("run", "--op", folder)
    assert run.status("take") == status and "no MTE2_MTE3 event" in run.said("take")


UNIT_TESTS = [
    """TEST_F(Suite, refused) { gert::TilingContextPara p("Twice", {{{{5, 7}, {5, 7}}, ge::DT_FLOAT}}, {{}});
      ExecuteTestCase(p, ge::GRAPH_FAILED); }
    TEST_F(Suite, taken) {
      gert::StorageShape shape = {{3 * 2, 7}, {3 * 2, 7}};
      gert::TilingContextPara p("Twice", {{shape, ge::DT_FLOAT, ge::FORMAT_ND}}, {{shape, ge::DT_FLOAT}},
                                {OpAttr("code", AnyValue::CreateFrom<int64_t>(41L))}, &info);
    }""",
    """TEST_F(Suite, scalars) {
      gert::TilingContextPara p("Twice", {{{{}, {}}, ge::DT_FLOAT}}, {{{{}, {}}}}); }
    static void Run(gert::StorageShape in, ge::DataType type, int64_t code) {
      auto holder = gert::TilingContextFaker().InputShapes({&in}).OutputShapes({&in})
          .NodeInputTd(0, type, ge::FORMAT_ND, ge::FORMAT_ND)
          .NodeAttrs({{"any", AnyValue::CreateFrom<int64_t>(code)}}).Build();
    }
    TEST_F(Suite, taken) { Run({{6, 7}, {6, 7}}, ge::DT_FLOAT, 41); }""",
]


@pytest.mark.parametrize("script", UNIT_TESTS)
def test_a_case_is_taken_from_the_operators_unit_tests(opvet, script):
    folder = write_operator(
        opvet,
        "twice",
        parameters=PARAMETERS + 'Attr("code").Int();',
        tiling="if (count % 7 != 0 || *context->GetAttrs()->GetInt(0) != 41) return ge::GRAPH_FAILED;",
    )
    assert opvet("run", "--op", folder).status("twice") == "skip"
    opvet.write("twice/tests/ut/op_host/test_twice_tiling.cpp", script)
    record = opvet("run", "--op", folder).records["twice"]
    assert (record["status"], record["details"]["guessed"]) == ("pass", "float32 [6, 7], code=41")


def test_an_input_may_be_updated_only_where_the_contract_says_so(opvet):
    body = "for (long i = 0; i < count; ++i) { out.SetValue(i, in.GetValue(i) * 2); in.SetValue(i, 0); }"
    folder = write_operator(opvet, "twice", body=body)
    rows = [row("declared", "twice", (8,), contract="updates=x"), row("undeclared", "twice", (8,))]
    run = opvet("run", opvet.table("cases.csv", rows), "--op", folder)
    assert (run.status("declared"), run.kinds("undeclared")) == ("pass", {"input_changed"})


@pytest.mark.parametrize(
    ("words", "status"), [("A mutable Tensor.", "pass"), ("An immutable Tensor.", "fail")]
)
def test_a_prototype_can_declare_an_input_mutable(opvet, words, status):
    body = "for (long i = 0; i < count; ++i) { out.SetValue(i, in.GetValue(i) * 2); in.SetValue(i, 0); }"
    folder = write_operator(opvet, "twice", body=body)
    opvet.write("twice/op_graph/twice_proto.h", f"/** @li x: {words}\n * @li y: A mutable Tensor. */")
    run = opvet("run", opvet.table("cases.csv", [row("one", "twice", (8,))]), "--op", folder)
    assert run.status("one") == status


def test_a_prototype_that_calls_every_input_mutable_leaves_the_values_checked(opvet):
    parameters = PARAMETERS + 'Input("mask").DataType({ge::DT_FLOAT});'
    folder = write_operator(
        opvet, "twice", parameters=parameters, arguments="GM_ADDR x, GM_ADDR mask, GM_ADDR y", golden=None
    )
    opvet.write(
        "twice/op_graph/twice_proto.h", "/** @li x: A mutable Tensor.\n * @li mask: A mutable Tensor. */"
    )
    # Its name is also written with its underscores elsewhere.
    opvet.write(
        "twice/tests/assets/golden.py",
        '__golden__ = {"kernel": {"t_wice": "golden"}}\ndef golden(x, mask, **kwargs): return x * 2\n',
    )
    two = {"input_shapes": "((8,), (8,))", "input_dtypes": "('float32', 'float32')"}
    record = opvet(
        "run", opvet.table("cases.csv", [row("one", "twice", (8,)) | two]), "--op", folder
    ).records["one"]
    assert (record["status"], record["values"]) == ("pass", "checked"), record


@pytest.mark.parametrize(("attributes", "status"), [("", "pass"), ("{'N': 1}", "fail")])
def test_n_is_the_length_of_the_list_unless_the_row_gives_it(opvet, attributes, status):
    folder = write_operator(
        opvet,
        "twice",
        parameters=PARAMETERS
        + 'Input("more").ParamType(DYNAMIC).DataType({ge::DT_FLOAT}); Attr("N").AttrType(OPTIONAL).Int(1);',
        arguments="GM_ADDR x, GM_ADDR more, GM_ADDR y",
        tiling="count = count * *context->GetAttrs()->GetInt(0) / 3;",
        golden=None,
    )
    cells = {
        "input_shapes": "((8,), ((2,), (2,), (2,)))",
        "input_dtypes": "('float32', 'float32')",
        "attributes": attributes,
    }
    table = opvet.table("cases.csv", [row("one", "twice", (8,)) | cells])
    run = opvet("run", table, "--op", folder, "--allow-unchecked")
    assert run.status("one") == status, run.said("one")


@pytest.mark.parametrize(("golden", "status"), [("x * 2", "pass"), ("x * 3", "fail")])
def test_an_operator_with_no_outputs_is_judged_by_the_input_that_it_updates(opvet, golden, status):
    folder = write_operator(
        opvet,
        "twice",
        golden=golden,
        parameters='Input("x").DataType({ge::DT_FLOAT});',
        arguments="GM_ADDR x",
        kernel_includes="#define y x\nconstexpr float FACTOR = 2;",
    )
    assert opvet("run", "--op", folder).status("twice") == status
    opvet.table("twice/tests/rows.csv", [row("stated", "twice", (8,), output_inplace_indexes=(0,))])
    assert opvet("run", "--op", folder).status("stated") == status


def test_an_operator_with_no_outputs_may_refuse_a_made_case_and_not_a_row(opvet):
    folder = write_operator(
        opvet,
        "twice",
        parameters='Input("x").DataType({ge::DT_FLOAT});',
        arguments="GM_ADDR x",
        kernel_includes="#define y x\nconstexpr float FACTOR = 2;",
        tiling="if (count % 2 == 1 || count > 4096) return ge::GRAPH_FAILED;",
    )
    rows = [row(f"of_{size}", "twice", (size,), output_inplace_indexes=(0,)) for size in (8, 9)]
    run = opvet("explore", opvet.table("cases.csv", rows), "--op", folder, "--cases", "20", "--probe", "none")
    assert [name for name, record in run.records.items() if record["status"] != "pass"] == ["of_9"], run.text


def test_a_guess_that_the_reference_rejects_still_gets_the_other_checks(opvet):
    run = opvet("run", "--op", write_operator(opvet, "twice", golden="x.reshape(7, -1)"))
    assert (run.code, run.status("twice"), run.records["twice"]["values"]) == (1, "pass", "unchecked")
    assert "cannot reshape" in run.said("twice")


@pytest.mark.parametrize(
    ("name", "verdict"), [("square", ("fail", "checked")), ("sort", ("pass", "unchecked"))]
)
def test_a_table_with_no_golden_falls_back_only_on_an_elementwise_namesake(opvet, name, verdict):
    folder = write_operator(opvet, name, golden=None)
    record = opvet("run", opvet.table("cases.csv", [row("one", name, (8,))]), "--op", folder).records["one"]
    assert (record["status"], record["values"]) == verdict


@pytest.mark.parametrize(("declared", "values"), [("", "checked"), ('Attr("note").Int(0);', "unchecked")])
def test_a_namesake_serves_a_row_with_attributes_only_if_the_operator_takes_none(opvet, declared, values):
    folder = write_operator(opvet, "square", golden=None, parameters=PARAMETERS + declared)
    table = opvet.table("cases.csv", [row("one", "square", (8,), attributes={"note": 1})])
    assert opvet("run", table, "--op", folder).records["one"]["values"] == values


@pytest.mark.parametrize(("bits", "status"), [(16, "pass"), (32, "fail")])
def test_tiling_may_shift_a_negative_number_but_not_past_its_width(opvet, bits, status):
    folder = write_operator(opvet, "twice", tiling=f"volatile int bits = {bits}, wide = -int(count) << bits;")
    assert opvet("run", "--op", folder).status("twice") == status


def test_a_guess_is_mended_where_tiling_complains(opvet):
    folder = write_operator(
        opvet,
        "twice",
        parameters=PARAMETERS
        + "".join(f'Input("{name}").DataType({{ge::DT_FLOAT}});' for name in ("bins", "gain")),
        arguments="GM_ADDR x, GM_ADDR bins, GM_ADDR gain, GM_ADDR y",
        tiling="""auto size = [&](int i) { return context->GetInputShape(i)->GetShape().GetShapeSize(); };
        OP_CHECK_IF(size(1) != 77, OP_LOGE(context, "bins must have 77 elements"), return ge::GRAPH_FAILED);
        OP_CHECK_IF(size(2) != 1, OP_LOGE(context, "gain is not a scalar"), return ge::GRAPH_FAILED);""",
    )
    record = opvet("run", "--op", folder).records["twice"]
    assert (record["status"], "float32 [77], float32 [1]" in record["details"]["guessed"]) == ("pass", True)


def test_one_operators_golden_does_not_reach_the_next(opvet):
    write_operator(opvet, "ops/a_spoiler", golden="[setattr(np, 'multiply', np.add), x * 2][1]")
    write_operator(opvet, "ops/b_victim", golden="np.multiply(x, 2)")
    assert opvet("run", "--op", "ops", "-j", 1).not_passed() == {}
