"""`--source`: a library that launches directly, built for the simulator and called as it is described."""

import shutil
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "vector_library"


def edited(opvet, *changes):
    """A copy of the example, with (file, old, new) replaced."""
    library = opvet.folder / "library"
    shutil.copytree(EXAMPLE, library)
    for file, old, new in changes:
        text = (library / file).read_text()
        assert old in text
        (library / file).write_text(text.replace(old, new))
    return library


def run_table(opvet, library, *flags):
    return opvet("run", library / "cases.csv", "--source", library, *flags)


@pytest.mark.parametrize("soc", ["Ascend910B", "Ascend950"])
def test_the_example_passes(opvet, soc):
    run = run_table(opvet, EXAMPLE, "--soc", soc)
    assert (run.code, len(run.records), run.not_passed()) == (0, 14, {})


def test_explore_finds_nothing_in_the_example(opvet):
    run = opvet("explore", "--api", EXAMPLE / "veclib.yaml", "--source", EXAMPLE, "--cases", "12")
    assert run.code == 0, run.text
    assert {record["op"] for record in run.records.values()} == {"vecAxpy", "vecSum"}


FAULTS = {
    "wrong_formula": ("src/axpy.asc", "AscendC::Add(", "AscendC::Sub(", "value", ""),
    "whole_last_tile": (
        "src/axpy.asc",
        "y + start, count);\n  }",
        "y + start, kTile);\n  }",
        "out_of_bounds",
        "DataCopyPad writes bytes 4096 to 8191 of input 1 (y) (4100 bytes)",
    ),
    "default_stream": (
        "src/axpy.asc",
        "nullptr, handle->stream>>>",
        "nullptr, nullptr>>>",
        "race",
        "the launch of axpy_kernel at axpy.asc:",
    ),
    "host_pointer": ("src/axpy.asc", "const_cast<float*>(x)", "&alpha", "out_of_bounds", "uses host memory"),
    "host_reads_a_vector": ("src/axpy.asc", "n == 0)", "n == 0 || x[0] == 99)", "crash", "is on the device"),
    "small_workspace": (
        "src/handle.cpp",
        "kMostCores * sizeof",
        "sizeof",
        "out_of_bounds",
        "bytes 4 to 7 of the allocation at handle.cpp:",
    ),
    "stale_partial_sums": (
        "src/sum.asc",
        ">>>(cores,",
        ">>>(kMostCores,",
        "uninitialized",
        "leaves undefined data in bytes 0 to 3 of output 0 (result)",
    ),
    "second_launch_elsewhere": (
        "src/sum.asc",
        "<<<1, nullptr, handle->stream",
        "<<<1",
        "race",
        "another stream",
    ),
    "double_free": (
        "src/handle.cpp",
        "  delete handle;",
        "  aclrtFree(handle->partial_sums);",
        "status",
        "has freed",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(opvet, fault):
    file, old, new, kind, words = FAULTS[fault]
    function = "vecAxpy" if "axpy" in file else "vecSum"
    library = edited(opvet, (file, old, new))
    # The long row comes first, and leaves all of the partial sums behind.
    table = opvet.write("rows.csv", f"name,function,n\nlong,{function},20480\nshort,{function},1025\n")
    run = opvet("run", table, "--api", library / "veclib.yaml", "--source", library, "-j1")
    assert kind in run.kinds("short"), run.text
    assert words in run.said("short")


def test_a_missing_argument_check_is_found_and_a_refusal_has_its_log(opvet):
    logged = '{ OP_LOGE("sum", "%d is too long", n); return VEC_NO_MEMORY; }'
    library = edited(
        opvet,
        ("src/axpy.asc", " || n < 0", ""),
        ("src/sum.asc", '#include "tiles.h"', '#include "log/log.h"\n#include "tiles.h"'),
        ("src/sum.asc", "  const int cores", f"  if (n > 2000) {logged}\n  const int cores"),
    )
    failed = run_table(opvet, library).not_passed()
    assert len(failed) == 2
    assert "20000 is too long" in failed["sizes:vecSum,n=20000"]
    assert "accepted its arguments" in failed["negative_size:vecAxpy"]


def test_a_file_that_cannot_be_built_stops_only_its_own_functions(opvet):
    run = run_table(opvet, edited(opvet, ("src/sum.asc", "AscendC::TPipe pipe;", "AscendC::Hccl<> hccl;")))
    assert {(record["op"], record["status"]) for record in run.records.values()} == {
        ("vecAxpy", "pass"),
        ("vecSum", "skip"),
    }


def test_a_name_that_a_macro_makes_is_found_and_one_that_nothing_defines_is_a_skip(opvet):
    library = edited(
        opvet,
        ("src/sum.asc", "VecStatus vecSum", "int count_cores(int n);\nVecStatus vecSum"),
        ("src/sum.asc", "cores_for(n)", "count_cores(n)"),
    )
    rows = ("-k", "sizes:vecSum,n=1")
    run = run_table(opvet, library, *rows)
    assert (run.status(rows[1]), "it needs count_cores(int)" in run.said(rows[1])) == ("skip", True)
    opvet.write("library/src/made.cpp", "#define MAKE(what) int count_##what(int) { return 1; }\nMAKE(cores)")
    assert run_table(opvet, library, *rows).code == 0


def test_a_function_that_a_macro_defines_is_found(opvet):
    made = "#define NAMED(what) VecStatus vec##what\nNAMED(Sum)("
    library = edited(opvet, ("src/sum.asc", "VecStatus vecSum(", made))
    rows = ("-k", "sizes:vecSum,n=1")
    assert run_table(opvet, library, *rows).code == 0
    opvet.write("library/src/sum.asc", "#define NAMED(what) int other##what\nNAMED(Sum)() { return 0; }")
    assert "defines vecSum for this chip" in run_table(opvet, library, *rows).said(rows[1])


@pytest.mark.parametrize(
    ("body", "statuses"), [("AscendC::Hccl<> hccl;", ["pass", "skip"]), ("mistake;", ["error", "error"])]
)
def test_what_the_simulator_lacks_stops_only_the_calls_that_reach_it(opvet, body, statuses):
    library = edited(
        opvet,
        ("src/sum.asc", "VecStatus vecSum", "void prepare_long_sum();\nVecStatus vecSum"),
        ("src/sum.asc", "  const int cores", "  if (n > 2000) prepare_long_sum();\n  const int cores"),
    )
    opvet.write("library/src/long.asc", f'#include "tiles.h"\nvoid prepare_long_sum() {{ {body} }}')
    run = run_table(opvet, library, "-k", "sizes:vecSum,*")
    assert [run.status(f"sizes:vecSum,n={n}") for n in (1, 20000)] == statuses, run.text
    assert "long.asc:2" in run.said("sizes:vecSum,n=20000")


HOST_ONLY = """// A kernel is launched with <<<>>> elsewhere.
#include "version/asc_devkit_version.h"
#if !defined(__CCE_AICORE__) && ASC_DEVKIT_MAJOR >= 9
constexpr int kCores = 1;
#endif
int count_cores() { return kCores; }
"""


def test_a_host_file_is_built_for_the_host_whatever_its_comments_say(opvet):
    library = edited(
        opvet,
        ("src/sum.asc", "VecStatus vecSum", "int count_cores();\nVecStatus vecSum"),
        ("src/sum.asc", "cores_for(n)", "count_cores()"),
    )
    opvet.write("library/src/count.cpp", HOST_ONLY)
    run = run_table(opvet, library, "-k", "sizes:vecSum,n=1")
    assert run.code == 0, run.text


def test_a_build_with_no_automatic_synchronisation_needs_its_barriers(opvet):
    library = edited(opvet)
    opvet.write("library/CMakeLists.txt", "target_compile_options(veclib PRIVATE --cce-auto-sync=off)")
    case = "sizes:vecAxpy,n=1"
    assert run_table(opvet, library, "-k", case, "--soc", "Ascend910B").kinds(case) == {"race"}


def test_a_chips_folder_serves_only_that_chip(opvet):
    library = edited(opvet)
    (library / "src/arch22").mkdir()
    (library / "src/sum.asc").rename(library / "src/arch22/sum.asc")
    rows = ("-k", "sizes:vecSum,n=1")
    assert run_table(opvet, library, *rows).code == 0
    run = run_table(opvet, library, *rows, "--soc", "Ascend950")
    assert run.status(rows[1]) == "error"
    assert "defines vecSum for this chip" in run.said(rows[1])


TEMPLATE = """#include "kernel_operator.h"
template <typename T>
__global__ __vector__ void twice_kernel(int n, __gm__ T* x) {
  for (int i = 0; i < n + OVERRUN; ++i) x[i] *= 2;
}
extern "C" void twice(void* stream, int n, ELEMENT* x) { twice_kernel<ELEMENT><<<1, 0, stream>>>(n, x); }
"""
DESCRIPTION = """format: 1
device: acl
build:
  source: twice.asc
  command: simulator --soc=Ascend950
  macros: {ELEMENT: T, OVERRUN: overrun}
precisions:
  float32: {T: float}
  int32: {T: int}
functions:
  twice_<p>:
    for: [float32, int32]
    signature: void twice(void* stream, int n, <T>* x)
    parameters: {overrun: choice(0)}
    operands: {x: inout vector(n)}
    reference: 2 * x
"""


def test_a_description_instantiates_a_template_for_the_simulator(opvet):
    opvet.write("twice.asc", TEMPLATE)
    opvet.write("twice.yaml", DESCRIPTION)
    table = opvet.write(
        "rows.csv", "name,function,n,overrun\nok,twice_float32|twice_int32,9,0\nfar,twice_int32,9,1"
    )
    run = opvet("run", table, "--api", "twice.yaml")
    assert (len(run.records), list(run.not_passed())) == (3, ["far"]), run.text
    assert run.said("far").startswith("twice.asc:4: core 0: a direct access reads bytes 36 to 39")


def test_a_kernel_reads_its_block_outside_its_threads(opvet):
    only_last = "static_assert(__is_same(__fp16, half));\n  if (blockIdx.x + 1 == gridDim.x) for ("
    opvet.write("twice.asc", TEMPLATE.replace("for (", only_last).replace("<<<1,", "<<<3,"))
    opvet.write("twice.yaml", DESCRIPTION)
    run = opvet("run", opvet.write("rows.csv", "function,n\ntwice_int32,9"), "--api", "twice.yaml")
    assert run.code == 0, run.text


def test_an_operand_that_spans_too_much_is_skipped(opvet):
    opvet.write("twice.asc", TEMPLATE.replace("ELEMENT* x)", "ELEMENT* x, int)"))
    strided = DESCRIPTION.replace("inout vector(n)", '"inout vector(n, inc=step)"')
    opvet.write("twice.yaml", strided.replace("* x)", "* x, int step)"))
    table = opvet.write("rows.csv", "name,function,n,step\nvast,twice_int32,3,200000000")
    run = opvet("run", table, "--api", "twice.yaml")
    assert (run.status("vast"), "the simulator takes at most" in run.said("vast")) == ("skip", True)


def test_source_is_refused_where_it_cannot_serve(opvet):
    assert "leave out --library" in run_table(opvet, EXAMPLE, "--library", "libveclib.so").text
    assert "runs on --device sim, not on cpu" in run_table(opvet, EXAMPLE, "--device", "cpu").text
    table = opvet.write("rows.csv", "name,function\nrow,cblas_sscal\n")
    assert "has no `device: acl`" in opvet("run", table, "--source", EXAMPLE).said("row")
