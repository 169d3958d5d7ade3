"""Operators are built as their authors lay them out."""

import pytest
from ascend_operators import infer, row, write_operator


def verdict(opvet, folder, *flags, env=None):
    run = opvet("run", "--op", folder, "-j", 1, *flags, env=env)
    (case,) = run.records
    return run.status(case), run.said(case)


def test_the_vendors_headers_bring_in_what_authors_lean_on(opvet):
    names = [
        "platform/soc_spec.h",
        "graph/operator.h",
        "runtime/infer_shape_context.h",
        "op_common/op_host/util/platform_util.h",
        "util/math_util.h",
    ]
    folder = write_operator(
        opvet,
        "twice",
        host_includes="".join(f'#include "{name}"\n' for name in names),
        tiling="""map<string, string> chip;
        context->GetPlatformInfo()->GetPlatformRes("version", "Short_SoC_version", chip["name"]);
        std::cout << Ops::Base::CeilDiv(count, 3L);
        if (unlikely(chip["name"] != "Ascend910B") || Ops::Base::GetUbSize(context) != 196352) count = 1;""",
        kernel_includes='#include "adv_api/math/erf.h"\n#include "lib/matmul_intf.h"\n'
        "using namespace matmul;\nconstexpr float FACTOR = 2;",
    )
    assert verdict(opvet, folder) == ("pass", "")


def test_headers_are_found_anywhere_in_the_repository_and_win_over_ours(opvet):
    opvet.write(
        "repo/common/include/util/math_util.h",
        "namespace Ops::Base { template <class T> T CeilDiv(T value, T) { return value; } }",
    )
    opvet.write("repo/common/inc/op_kernel/half_factor.h", "constexpr float HALF = 1;")
    opvet.write("repo/other/lender/op_kernel/deep/factor.h", "constexpr float FACTOR = 2 * HALF;")
    opvet.write("repo/other/lender/tests/deep/factor.h", "#error a test's stand-in")
    folder = write_operator(
        opvet,
        "repo/group/twice",
        host_includes='#include "util/math_util.h"',
        tiling="count = Ops::Base::CeilDiv(count, 4L);",
        kernel_includes='#include "../inc/half_factor.h"\n#include "../../lender/deep/factor.h"',
    )
    assert verdict(opvet, folder) == ("pass", "")


def test_a_source_may_mean_the_vendors_header_that_the_repository_hides(opvet):
    opvet.write("repo/common/inc/util/math_util.h", "inline long unrelated() { return 0; }")
    folder = write_operator(
        opvet,
        "repo/twice",
        host_includes='#include "util/math_util.h"',
        tiling="count = Ops::Base::CeilAlign(count, 1L);",
    )
    assert verdict(opvet, folder) == ("pass", "")


def test_host_code_is_linked_from_siblings_and_common_when_it_is_needed(opvet):
    opvet.write("repo/common/inc/sizes.h", "long checked(long count);")
    opvet.write("repo/common/src/anything.cpp", "long checked(long count) { return count; }")
    opvet.write("repo/common/src/unneeded.cpp", "#error nothing needs this")
    opvet.write("repo/lender/op_host/lent.h", "struct Lent { virtual long count(long all) const; };")
    opvet.write(
        "repo/lender/op_host/lent.cpp",
        '#include "lent.h"\n#include "sizes.h"\nlong Lent::count(long all) const { return checked(all); }',
    )
    folder = write_operator(
        opvet,
        "repo/twice",
        host_includes='#include "lender/op_host/lent.h"\nlong never_called();',
        tiling="count = count < 0 ? never_called() : Lent().count(count);",
    )
    assert verdict(opvet, folder) == ("pass", "")


def test_tiling_may_be_registered_by_a_sibling(opvet):
    folder = write_operator(opvet, "family/twice", tiling_file="family/shared/op_host/all_tilings.cpp")
    assert verdict(opvet, folder) == ("pass", "")


@pytest.mark.parametrize("place", ["repo/third_party/kit", "elsewhere/kit"])
def test_a_dependency_is_included_and_linked(opvet, place):
    (opvet.folder / "repo/common/inc").mkdir(parents=True)
    folder = write_operator(
        opvet,
        "repo/twice",
        host_includes='#include "kit/plan.h"',
        tiling="count = kit::plan(count);",
        kernel_includes='#include "kit/factor.h"',
    )
    status, said = verdict(opvet, folder)
    assert status == "skip"
    assert "it needs kit/plan.h" in said
    assert "--dependency" in said

    opvet.write(f"{place}/include/kit/plan.h", "namespace kit { long plan(long count); }")
    opvet.write(f"{place}/include/kit/factor.h", "constexpr float FACTOR = 2;")
    flags = ["--dependency", place] if place.startswith("elsewhere") else []
    status, said = verdict(opvet, folder, *flags)
    assert (status, "it needs kit::plan(long)" in said) == ("skip", True)

    opvet.write(f"{place}/src/plan.cpp", '#include "kit/plan.h"\nlong kit::plan(long all) { return all; }')
    assert verdict(opvet, folder, *flags) == ("pass", "")


def test_the_entry_may_be_in_any_file_and_be_named_like_a_c_function(opvet):
    folder = write_operator(
        opvet,
        "abs",
        kernel_file="abs/op_kernel/my_first_kernel.cpp",
        kernel_includes="#include <cstdlib>\nconstexpr float FACTOR = 2;",
    )
    assert verdict(opvet, folder) == ("pass", "")


KEYED = """
template <class T> void cube(T tensor) { AscendC::LoadImageToLocal(tensor, tensor, tensor, {}); }
constexpr float FACTOR = 2;
"""


@pytest.mark.parametrize(
    ("key", "status", "words"),
    [(1, "pass", ""), (2, "skip", "it needs LoadImageToLocal"), (3, "fail", "key")],
)
def test_only_the_code_of_the_chosen_key_is_built(opvet, key, status, words):
    folder = write_operator(
        opvet,
        "twice",
        tiling=f"context->SetTilingKey({key});",
        kernel_includes=KEYED,
        body="""if (TILING_KEY_IS(2)) {
          cube(in);
        } else if (TILING_KEY_IS(1) || TILING_KEY_IS(4)) {
          for (long i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) * FACTOR);
        }""",
    )
    got, said = verdict(opvet, folder)
    assert (got, words in said) == (status, True)


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ({"body": "out.SetValue(0, FACTORS);"}, "FACTORS"),
        ({"body": "Add(out, in, in, 1); LocalTensor<float> unqualified;"}, "twice.cpp"),
        ({"kernel_includes": '#include "twice_tilling.h"'}, "twice_tilling.h"),
        ({"host_includes": '#include "register/op_def_registy.h"'}, "op_def_registy.h"),
    ],
)
def test_the_authors_own_slip_is_an_error(opvet, parts, words):
    status, said = verdict(opvet, write_operator(opvet, "twice", **parts))
    assert (status, words in said) == ("error", True)


def test_the_cache_changes_no_verdict(opvet):
    env = {"OPVET_CACHE": str(opvet.folder / "cache")}
    opvet.write("repo/common/inc/factor.h", "constexpr float FACTOR = 2;")
    folder = write_operator(opvet, "repo/twice", kernel_includes='#include "factor.h"')
    assert verdict(opvet, folder, env=env) == ("pass", "")
    for pattern in ("builds/*/*/*.so", "builds/*/*/*.ii", "sources/**/*.h", "sources/*/*.cpp"):
        for file in (opvet.folder / "cache").glob(pattern):
            file.write_bytes(b"damaged")
    assert verdict(opvet, folder, env=env) == ("pass", "")
    opvet.write("repo/twice/op_kernel/factor.h", "constexpr float FACTOR = 3;")
    assert verdict(opvet, folder, env=env)[0] == "fail"


def test_the_operators_input_hook_is_used_beside_its_golden(opvet):
    folder = write_operator(opvet, "twice", golden="np.abs(x) * 2")
    assert verdict(opvet, folder)[0] == "fail"
    opvet.write(
        "twice/tests/assets/input.py",
        "from ttk.utilities import numpy_bfloat16\n__input__ = {'kernel': {'twice': 'make'}}\n"
        "def make(x, **kwargs):\n    return [abs(x).astype(numpy_bfloat16()).astype('float32')]\n",
    )
    assert verdict(opvet, folder) == ("pass", "")


def test_a_refused_row_is_not_held_to_inference(opvet):
    stub = "IMPL_OP_INFERSHAPE(Twice).InferShape([](gert::InferShapeContext*) { return ge::GRAPH_SUCCESS; });"
    folder = write_operator(
        opvet, "twice", host_includes=stub, tiling="if (count > 8) return ge::GRAPH_FAILED;"
    )
    rows = [row("refused", "twice", (9,), expect="refused"), row("taken", "twice", (8,), expect="refused")]
    run = opvet("run", opvet.table("cases.csv", rows), "--op", folder)
    assert (run.status("refused"), run.kinds("taken")) == ("pass", {"status"})


def test_a_golden_may_take_an_input_of_one_element_as_a_number(opvet):
    folder = write_operator(opvet, "twice", golden="np.full(x.shape, float(x * 2) + 0 * int(x))")
    run = opvet("run", opvet.table("cases.csv", [row("one", "twice", (1,))]), "--op", folder)
    assert run.status("one") == "pass"


def test_tiling_data_may_be_written_straight_into_the_buffer(opvet):
    folder = write_operator(
        opvet,
        "twice",
        host_includes="""BEGIN_TILING_DATA_DEF(Inner) TILING_DATA_FIELD_DEF(long, count); END_TILING_DATA_DEF;
        BEGIN_TILING_DATA_DEF(Outer)
        TILING_DATA_FIELD_DEF(int, first);
        TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
        END_TILING_DATA_DEF;""",
        tiling="""Outer data;
        long words[2] = {};
        data.SetDataPtr(words);
        data.inner.set_count(count);
        count = words[1];""",
    )
    assert verdict(opvet, folder) == ("pass", "")


def test_a_row_may_combine_dtypes_that_the_definition_has_apart(opvet):
    parameters = 'Input("x").DataType({ge::DT_FLOAT, ge::DT_INT32});'
    parameters += 'Output("y").DataType({ge::DT_INT32, ge::DT_FLOAT});'
    folder = write_operator(opvet, "twice", parameters=parameters)
    rows = [row("combined", "twice", (8,)), row("unknown", "twice", (8,), input_dtypes=("float16",))]
    run = opvet("run", opvet.table("cases.csv", rows), "--op", folder)
    assert (run.status("combined"), run.status("unknown")) == ("pass", "error")
    assert "a framework would refuse the row" in run.said("combined")


def test_an_older_golden_may_index_a_scalar(opvet):
    folder = write_operator(opvet, "twice", golden="x[0] * 2")
    run = opvet("run", opvet.table("cases.csv", [row("scalar", "twice", ())]), "--op", folder)
    assert run.status("scalar") == "pass"


def test_a_kernel_file_may_hold_a_launcher_and_name_types_by_their_codes(opvet):
    folder = write_operator(
        opvet,
        "twice",
        kernel_includes='#include "ascendc/host_api/tiling/template_argument.h"\n'
        "constexpr TypeFromId<C_DT_FLOAT>::type FACTOR = sizeof(TypeFromId<C_DT_BF16>::type);",
    )
    with open(folder / "op_kernel/twice.cpp", "a") as kernel:
        kernel.write("void launch(void* stream, GM_ADDR a) { twice<<<8, nullptr,\n stream>>>(a, a, a, a); }")
    assert verdict(opvet, folder) == ("pass", "")


def test_an_operator_may_be_defined_by_a_macro_and_tiled_in_common_code(opvet):
    folder = write_operator(opvet, "repo/times_two", tiling_file="repo/common/src/shared_tiling.cpp")
    definition = folder / "op_host/times_two_def.cpp"
    opvet.write("repo/common/inc/define.h", definition.read_text())
    definition.unlink()
    opvet.write("repo/times_two/op_host/times_two.cpp", '#include "define.h"')
    assert verdict(opvet, folder) == ("pass", "")


def test_a_chips_configuration_may_declare_all_the_tensors(opvet):
    folder = write_operator(
        opvet,
        "twice",
        parameters='OpAICoreConfig own; own.Input("x").DataType({ge::DT_FLOAT});'
        'own.Output("y").DataType({ge::DT_FLOAT}); AICore().AddConfig("ascend950", own);',
        kernel_includes="#define FACTOR float(bcnt1(5) * clz(1UL << 62) * sff0(1) * sff1(2) * bcnt0(~1UL))",
    )
    assert verdict(opvet, folder) == ("pass", "")


def test_errors_that_tiling_records_with_alog_are_shown(opvet):
    tiling = """char words[12] = "too ";
    strcat_s(words, sizeof(words), "long");
    strcat_s(words, sizeof(words), " by far");
    AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_INFO, "chatter");
    if (AlogCheckDebugLevel(OP, DLOG_ERROR) == 1) AlogRecord(OP, DLOG_TYPE_DEBUG, DLOG_ERROR, "%s!", words);
    return ge::GRAPH_FAILED;"""
    _, said = verdict(opvet, write_operator(opvet, "twice", tiling=tiling))
    assert "too long!" in said and "chatter" not in said


def test_a_spec_may_name_its_class_without_quotes(opvet):
    folder = write_operator(opvet, "twice", golden=None)
    plugin = "class Doubling:\n    golden = staticmethod(lambda x, **kwargs: x * %d)\n"
    plugin += "__spec__ = {'twice': Doubling}\n"
    for factor, status in ((2, "pass"), (3, "fail")):
        opvet.write("twice/tests/assets/golden.py", plugin % factor)
        assert verdict(opvet, folder)[0] == status


@pytest.mark.parametrize(
    ("setting", "status"), [("", "pass"), ("shape.AppendDim(3);", "fail"), ("shape.SetDimNum(0);", "fail")]
)
def test_inference_that_sets_nothing_is_only_a_warning_beside_a_kernel(opvet, setting, status):
    folder = write_operator(opvet, "twice")
    infer(opvet, folder, setting)
    run = opvet("run", opvet.table("cases.csv", [row("case", "twice", (8,))]), "--op", folder)
    assert run.status("case") == status and "shape inference gives" in run.said("case")


def test_a_name_that_is_left_over_in_a_list_of_selected_keys_is_passed_over(opvet):
    keys = """#include "ascendc/host_api/tiling/template_argument.h"
    ASCENDC_TPL_ARGS_DECL(Twice, ASCENDC_TPL_UINT_DECL(kMode, 8, ASCENDC_TPL_UI_LIST, 0, 1));
    ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(kMode, ASCENDC_TPL_UI_LIST, 0, GONE)));
    constexpr float FACTOR = 2;"""
    folder = write_operator(opvet, "twice", kernel_includes=keys)
    kernel = folder / "op_kernel/twice.cpp"
    kernel.write_text(kernel.read_text().replace('extern "C"', "template <int kMode>"))
    assert verdict(opvet, folder) == ("pass", "")


def test_a_kernel_may_use_the_compilers_own_calls_and_a_constant_tiling_pointer(opvet):
    body = """GET_TILING_DATA_PTR_WITH_STRUCT(long, size, (const __gm__ long*)tiling);
    for (int i = 0; i < get_repeat_ceiling(*size * 3 - 2, 3); ++i) out.SetValue(i, in.GetValue(i) * 2);
    asc_dcci_entire_out();"""
    run = opvet("run", "--op", write_operator(opvet, "twice", body=body))
    assert (run.status("twice"), run.records["twice"]["values"]) == ("pass", "checked")
