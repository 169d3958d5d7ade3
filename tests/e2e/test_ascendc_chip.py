"""What tiling and kernels see of the simulated chip."""

import pytest
from ascend_operators import PARAMETERS, row, write_operator

REVERSED = """
__simt_vf__ __aicore__ LAUNCH_BOUND(%d) inline void reverse(__gm__ float* from, __gm__ float* to) {
  __ubuf__ float shared[8];
  shared[threadIdx.x] = from[threadIdx.x];
  asc_syncthreads();
  to[threadIdx.x] = shared[7 - threadIdx.x];
}
"""


def run_row(opvet, folder, *flags):
    table = opvet.table("cases.csv", [row("eight", folder.name, (8,))])
    run = opvet("run", table, "--op", folder, "--plugin", folder / "tests/assets/golden.py", "-j", 1, *flags)
    return run.status("eight"), run.said("eight")


@pytest.mark.parametrize(("start", "status"), [(" = 0", "pass"), ("", "fail")])
def test_a_variable_that_is_never_set_is_not_zero(opvet, start, status):
    body = f"float zero{start}; for (long i = 0; i < count; ++i) out(i) = 2 * in(i) + zero;"
    assert run_row(opvet, write_operator(opvet, "twice", body=body))[0] == status


@pytest.mark.parametrize(("setting", "status"), [("data->zero = 0;", "pass"), ("", "fail")])
def test_a_tiling_field_that_is_never_set_is_not_zero(opvet, setting, status):
    data = "struct Data { long count; float zero; };"
    folder = write_operator(
        opvet,
        "twice",
        host_includes=data,
        tiling=f"auto* data = context->GetTilingData<Data>(); {setting} return context->SetBlockDim(1);",
        kernel_includes=data,
        body="GET_TILING_DATA_MEMBER(Data, zero, zero, tiling);"
        "for (long i = 0; i < 8; ++i) out(i) = 2 * in(i) + zero;",
    )
    assert run_row(opvet, folder)[0] == status


def test_a_part_has_its_own_number_of_cores(opvet):
    folder = write_operator(
        opvet,
        "twice",
        tiling="*context->GetTilingData<long>() = count; return context->SetBlockDim(48);",
        body="AscendC::SyncAll();"
        "for (long i = 0; i < count && AscendC::GetBlockIdx() == 0; ++i) out(i) = 2 * in(i);",
    )
    assert run_row(opvet, folder, "--soc", "Ascend910B2")[0] == "pass"
    assert "only 40 cores run at once" in run_row(opvet, folder, "--soc", "Ascend910B3")[1]


@pytest.mark.parametrize(("bound", "status", "said"), [(8, "pass", ""), (4, "fail", "launch bound of 4")])
def test_threads_share_an_array_and_keep_to_their_launch_bound(opvet, bound, status, said):
    folder = write_operator(
        opvet,
        "mirror",
        golden="x[::-1]",
        parameters=PARAMETERS + 'AICore().AddConfig("ascend950");',
        kernel_includes=REVERSED % bound,
        body="asc_vf_call<reverse>(dim3(8), in.GetPhyAddr(), out.GetPhyAddr());",
    )
    outcome = run_row(opvet, folder)
    assert outcome[0] == status
    assert said in outcome[1]
