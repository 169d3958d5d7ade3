"""Kernels and tilings that go below, or beside, the calls on tensors."""

import pytest
from ascend_operators import PARAMETERS, row, write_operator


def run_row(opvet, golden="x * 2", **parts):
    folder = write_operator(opvet, "twice", golden=golden, **parts)
    return opvet("run", opvet.table("cases.csv", [row("one", "twice", (64,))]), "--op", folder)


INSTRUCTIONS = """
  __ubuf__ float a[64], b[64], c[64];
  __ubuf__ half narrow[128];
  __ubuf__ uint32_t offsets[64];
  __ubuf__ uint8_t bits[32];
  for (int i = 0; i < 64; ++i) offsets[i] = 4 * (63 - i);
  copy_gm_to_ubuf_align_b32(a, x, 0, 1, 256, 0, 0, 0, 0);
  BARRIER;
  set_mask_norm();
  set_vector_mask(0, ~0ULL);
  vgather(b, offsets, (uint32_t)(uint64_t)a, 8, 1);
  vcmp_gt(a, b, 1, 1, 1, 1, 8, 8, 8);
  vsel(c, a, b, 1, 1, 1, 1, 8, 8, 8);
  vconv_f322f32f(c, c, 1, 1, 1, 8, 8);
  vmuls(b, b, 2, 1, 1, 1, 8, 8);
  vsub(c, c, b, 1, 1, 1, 1, 8, 8, 8);
  vcmax(b, a, 1, 1, 1, 8, ONLY_VALUE);
  set_mask_count();
  set_vector_mask(0, 16);
  vreducev2(c, a, a, 1, 1, 2, 8, 0);
  set_mask_norm();
  pipe_barrier(PIPE_ALL);
  c[8] = b[0];
  c[9] = get_rsvd_cnt();
  pipe_barrier(PIPE_ALL);
  copy_ubuf_to_gm(y, c, 0, 1, 8, 0, 0);
"""
PICKED = "np.concatenate([x[1:16:2], [x.max(), 8], (np.floor(np.maximum(x, x[::-1])) - 2 * x[::-1])[10:]])"

C_API = """
  __ubuf__ float a[64], b[64];
  asc_init();
  asc_copy_gm2ub(a, x, 256);
  BARRIER;
  asc_abs(b, a, 64);
  asc_mul_scalar(b, b, 3, 64);
  asc_add_sync(b, b, a, 64);
  asc_copy_ub2gm_sync(y, b, 256);
"""


@pytest.mark.parametrize(
    ("body", "golden"), [(INSTRUCTIONS, PICKED), (C_API, "abs(x) * 3 + x")], ids=["instructions", "c_api"]
)
@pytest.mark.parametrize("barrier", ["asc_sync()", ""], ids=["ordered", "racing"])
def test_calls_on_pointers_compute_and_are_checked(opvet, body, golden, barrier):
    includes = f'#include "c_api/asc_simd.h"\n#define BARRIER {barrier}'
    run = run_row(opvet, golden, body=body, kernel_includes=includes)
    assert run.kinds("one") == (set() if barrier else {"race"}), run.said("one")
    assert run.status("one") == ("pass" if barrier else "fail")


def test_a_kernel_may_read_the_clock_and_the_tiling_data_behind_its_arguments(opvet):
    body = """ENABLE_PRINTF();
    for (auto start = clock(); AscendC::GetSystemCycle() - start < 5000;) {}
    for (long i = 0; i < ((long*)get_para_base())[4]; ++i) out.SetValue(i, in.GetValue(i) * 2);"""
    assert run_row(opvet, body=body).status("one") == "pass"


def test_a_choice_may_be_between_a_half_and_another_number(opvet):
    body = """for (long i = 0; i < count; ++i) {
      const half two = 2;
      const half factor = in.GetValue(i) < 0 ? 0 : two, one = i < 0 ? ::half(0) : i < 64 ? 1 : 0;
      const float other = i % 2 == 0
                              ? two : 3.0f;
      out.SetValue(i, float(factor * one) + other);
    }"""
    run = run_row(opvet, "np.where(x < 0, 0, 2) + 2.0 + np.arange(64) % 2", body=body)
    assert run.status("one") == "pass", run.said("one")
    run = run_row(opvet, body=body + "misspelt();")
    assert run.status("one") == "error" and "misspelt" in run.said("one")


@pytest.mark.parametrize("chip", ["", 'AICore().AddConfig("ascend950");'], ids=["910B", "950"])
def test_a_kernel_may_declare_a_short_vector_again(opvet, chip):
    own = "namespace own { typedef float float4 __attribute__((ext_vector_type(4))); }\nusing namespace own;"
    body = "for (long i = 0; i < count / 4; ++i) ((__gm__ float4*)y)[i] = ((__gm__ float4*)x)[i];"
    run = run_row(opvet, "x", body=body, kernel_includes=own, parameters=PARAMETERS + chip)
    assert run.status("one") == "pass", run.said("one")


def test_each_core_reads_its_own_block_index_outside_threads(opvet):
    body = """const unsigned before = blockIdx.x;
    AscendC::SyncAll();
    for (long i = 0; i < 16; ++i)
      out.SetValue(16 * AscendC::GetBlockIdx() + i, before + blockIdx.x + gridDim.x);"""
    run = run_row(
        opvet,
        "np.arange(64) // 16 * 2.0 + 4",
        body=body,
        parameters=PARAMETERS + 'AICore().AddConfig("ascend950");',
        tiling="*context->GetTilingData<long>() = count; return context->SetBlockDim(4);",
    )
    assert run.status("one") == "pass", run.said("one")


@pytest.mark.parametrize(("shape", "factor"), [(None, 2), ((64,), 3)])
def test_a_kernel_may_ask_whether_an_optional_input_has_a_dtype(opvet, shape, factor):
    folder = write_operator(
        opvet,
        "twice",
        f"x * {factor}",
        parameters=PARAMETERS + 'Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});',
        arguments="GM_ADDR x, GM_ADDR bias, GM_ADDR y",
        kernel_includes="#if !defined(ORIG_DTYPE_BIAS)\n#define FACTOR 2\n#else\n#define FACTOR 3\n#endif",
        body="for (long i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) * DTYPE_BIAS(FACTOR));",
    )
    table = opvet.table("cases.csv", [row("one", "twice", (64,), input_shapes=((64,), shape))])
    run = opvet("run", table, "--op", folder)
    assert run.status("one") == "pass", run.said("one")


def test_host_classes_behave_as_the_vendors(opvet):
    run = run_row(
        opvet,
        host_includes="BEGIN_TILING_DATA_DEF(Part) TILING_DATA_FIELD_DEF(long, size); END_TILING_DATA_DEF;",
        tiling="""Part own, lent;
        { Part gone; gone.set_size(5); lent = gone; }
        lent.set_size(lent.get_size() + 1);
        if (lent.get_size() != 6) return ge::GRAPH_FAILED;
        lent = own;
        lent.set_size(count);
        gert::Shape dims = {1, 2};
        dims.SetDim(2, 7);
        std::unordered_map<ge::AscendString, uint64_t> rates;
        platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
            .GetCoreMemBw(platform_ascendc::CoreMemType::HBM, rates["memory"]);
        context->GetComputeNodeInfo()->MutableOutputTdInfo(0)->SetDataType(ge::DT_FLOAT);
        count = dims.GetDimNum() == 2 && rates["memory"] > 0 ? own.get_size() : 0;""",
    )
    assert run.status("one") == "pass", run.said("one")


def test_host_code_may_declare_a_limit_of_its_own(opvet):
    run = run_row(opvet, host_includes="constexpr long INT_MAX = 64;", tiling="count = INT_MAX;")
    assert run.status("one") == "pass", run.said("one")


def test_the_kernel_still_runs_after_inference_crashes(opvet):
    inference = "IMPL_OP_INFERSHAPE(Twice).InferShape([](gert::InferShapeContext* context) {"
    inference += "return *context->GetInputTensor(0)->GetData<ge::graphStatus>(); });"
    assert run_row(opvet, "x * 3", host_includes=inference).kinds("one") == {"crash", "value"}


def test_a_kernel_may_index_by_a_layout_and_spell_its_own_qualifier(opvet):
    folder = write_operator(
        opvet,
        "twice",
        kernel_includes="#undef __aicore__\n#define __aicore__ [aicore]\nusing namespace AscendC;\n"
        "inline __aicore__ long one() { return 1; }",
        body="""const auto layout = MakeLayout(MakeShape(MakeShape(2, 4), MakeShape(3, 5)),
                                               MakeStride(MakeStride(3, 6), MakeStride(Std::Int<1>(), 24)));
        const long factor = layout(MakeCoord(11, 12)) - 128 + one();
        for (long i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) * factor);""",
    )
    assert opvet("run", "--op", folder).status("twice") == "pass"


def test_a_tensor_with_a_trait_is_a_skip(opvet):
    folder = write_operator(opvet, "twice", body="AscendC::LocalTensor<AscendC::TensorTrait<float>> tile;")
    run = opvet("run", "--op", folder)
    assert (run.status("twice"), "a tensor of a TensorTrait" in run.said("twice")) == ("skip", True)


TUNED = """#include <memory>
namespace tuningtiling { class TuningTilingDef; }
namespace RuntimeKb {
uint32_t QueryBank(const void*, size_t, const std::string&, const std::string&, uint32_t,
                   std::shared_ptr<tuningtiling::TuningTilingDef>&);
}
namespace optiling { bool TilingPrepareForOpCache(gert::TilingContext*), GenTiling(); }"""


@pytest.mark.parametrize("fallback, status", [("", "pass"), ("optiling::GenTiling();", "skip")])
def test_the_bank_of_tuned_tilings_is_empty_and_closed_tiling_is_missing(opvet, fallback, status):
    folder = write_operator(
        opvet,
        "twice",
        host_includes=TUNED,
        tiling="""std::shared_ptr<tuningtiling::TuningTilingDef> tuned;
        if (!optiling::TilingPrepareForOpCache(context)) return ge::GRAPH_FAILED;
        if (RuntimeKb::QueryBank(&count, 8, "Twice", "", 1, tuned) == 0) count = 0;"""
        + fallback,
    )
    opvet.write(
        "twice/op_host/fallback_twice.cpp", '#include "runtime/base.h"\nIMPL_OP(Twice).OpExecuteFunc(call);'
    )
    assert opvet("run", "--op", folder).status("twice") == status


@pytest.mark.parametrize("bits, status", [(0x40, "pass"), (0x48, "fail")])
def test_a_golden_may_give_the_bits_of_small_floats(opvet, bits, status):
    folder = write_operator(
        opvet,
        "twice",
        golden="np.full(x.shape, 0x40, np.uint8)",
        parameters='Input("x").DataType({ge::DT_FLOAT}); Output("y").DataType({ge::DT_FLOAT8_E4M3FN});',
        body=f"for (long i = 0; i < count; ++i) y[i] = {bits};",
    )
    table = opvet.table("cases.csv", [row("two", "twice", (4,), output_dtypes=("float8_e4m3fn",))])
    assert opvet("run", table, "--op", folder, "--probe", "none").status("two") == status


def test_tiling_data_may_be_filled_through_a_copy(opvet):
    folder = write_operator(
        opvet,
        "twice",
        host_includes="""#include "tiling/tiling_api.h"
        static void fill(optiling::TCubeTiling copy) {
          matmul_tiling::MatmulApiTiling tiler;
          tiler.SetShape(16, 32, 48);
          tiler.GetTiling(copy);
        }""",
        tiling="optiling::TCubeTiling tiling; fill(tiling); if (tiling.get_singleCoreN() != 32) count = 0;",
    )
    assert opvet("run", "--op", folder).status("twice") == "pass"
