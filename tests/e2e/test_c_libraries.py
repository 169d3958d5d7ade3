"""The shipped descriptions and examples, on real libraries."""

import subprocess
import sysconfig
from pathlib import Path

import pytest

LIBRARIES = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
REFERENCE_BLAS = LIBRARIES / "blas" / "libblas.so.3"


def libraries_of(run):
    return {record["details"]["library"] for record in run.records.values() if record["status"] == "pass"}


def test_openblas_passes_thousands_of_cases(opvet):
    run = opvet("run", opvet.root / "examples/blas/cblas.csv")
    assert (run.code, run.not_passed()) == (0, {})
    assert len(run.records) >= 5000
    assert all(record["values"] == "checked" for record in run.records.values())
    assert not any(record["warnings"] for record in run.records.values())
    assert all("openblas" in library for library in libraries_of(run))


def test_the_smallest_calls_are_those_with_the_least_sizes_that_are_not_empty(opvet):
    sizes = {"large": (90, 90), "empty": (0, 2), "long": (1, 50), "small": (3, 4)}
    rows = "".join(f"{name},cblas_sgemv,{m},{n}\n" for name, (m, n) in sizes.items())
    run = opvet("run", opvet.write("cases.csv", "name,function,m,n\n" + rows), "--smallest", 2)
    assert set(run.records) == {"long", "small"}


def test_a_calls_size_follows_from_its_description(opvet):
    rows = [
        {"name": "no_band", "function": "cblas_sgbmv", "m": 2, "n": 2, "kl": 0, "ku": 0},
        {"name": "wide_band", "function": "cblas_sgbmv", "m": 2, "n": 2, "kl": 9, "ku": 9},
        {"name": "diagonal", "function": "cblas_ssbmv", "n": 3, "k": 0},
        {"name": "banded", "function": "cblas_ssbmv", "n": 3, "k": 2},
        {"name": "no_sides", "function": "LAPACKE_sgesv", "n": 2, "nrhs": 0},
        {"name": "one_side", "function": "LAPACKE_sgesv", "n": 5, "nrhs": 1, "expect": "success"},
        {"name": "by_default", "function": "cblas_sdot"},
        {"name": "short", "function": "cblas_sdot", "n": 2},
        {"name": "misspelt", "function": "cblas_sdot", "count": 1},
        {"name": "sparse", "function": "rsb_spmv", "m": 90, "n": 90, "sparsity": 0.99},
        {"name": "full", "function": "rsb_spmv", "m": 40, "n": 40, "sparsity": 0},
    ]
    run = opvet("run", opvet.table("cases.csv", rows), "--smallest", 1)
    assert (run.code, set(run.records)) == (0, {"no_band", "diagonal", "one_side", "short", "sparse"})


def test_library_flag_loads_the_reference_blas(opvet):
    run = opvet("run", opvet.root / "examples/blas/cblas.csv", "--library", REFERENCE_BLAS)
    assert (run.code, run.not_passed()) == (0, {})
    assert libraries_of(run) == {str(REFERENCE_BLAS.resolve())}


def test_nan_goes_where_the_reference_blas_takes_it(opvet):
    scaling = [
        "saxpy",
        "dscal",
        "sgemv",
        "dgbmv",
        "ssbmv",
        "sspmv",
        "sger",
        "dsyr2",
        "sgemm",
        "ssymm",
        "dsyrk",
        "strmm",
    ]
    others = ["sdot", "snrm2", "isamax", "srotm", "strmv", "dtpmv", "stbmv"]
    rows = [
        {"name": f"{name}_{alpha}", "function": name, "alpha": alpha} for name in scaling for alpha in (0, 2)
    ]
    table = opvet.table("cases.csv", rows + [{"name": name, "function": name} for name in others])
    probes = ("--api", "cblas", "--probe", "special:nan,special:nan_last,special:inf_rows")
    run = opvet("run", table, *probes, "--library", REFERENCE_BLAS)
    assert (run.code, run.not_passed()) == (0, {})

    source = opvet.write(
        "own.c",
        "void cblas_dscal(int n, double a, double* x, int inc)"
        " { while (n--) x[n * inc] = a ? a * x[n * inc] : 0; }",
    )
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", opvet.folder / "libown.so"], check=True)
    run = opvet("run", table, *probes, "--library", "libown.so", "-k", "dscal*")
    assert (run.status("dscal_0"), run.status("dscal_2")) == ("fail", "pass")


def test_a_function_that_the_named_library_only_links_gets_a_warning(opvet):
    source = opvet.write(
        "own.c", "void cblas_sscal(int n, float a, float* x, int inc) { while (n--) x[n * inc] *= a; }"
    )
    own = opvet.folder / "libown.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", source, "-Wl,--no-as-needed", REFERENCE_BLAS, "-o", own], check=True
    )
    table = opvet.write("cases.csv", "name,function\nown,cblas_sscal\nlinked,cblas_saxpy\n")
    run = opvet("run", table, "--library", "libown.so")
    assert (run.code, run.said("own")) == (0, "")
    assert "libown.so does not define cblas_saxpy" in run.said("linked")


def test_a_case_is_called_weak_only_where_other_values_would_help(opvet):
    rows = [
        {"name": "copy", "function": "cblas_scopy"},
        {"name": "swap", "function": "cblas_sswap"},
        {"name": "no_terms", "function": "cblas_sgemm", "k": 0, "beta": 1},
        {"name": "zeros", "function": "cblas_sgemm", "A": 0, "beta": 0},
        {"name": "drowned", "function": "cblas_saxpy", "alpha": 1e-12},
    ]
    run = opvet("run", opvet.table("cases.csv", rows))
    weak = {case for case in run.records if "weak case" in run.said(case)}
    assert (run.code, weak) == (0, {"zeros", "drowned"})


def test_explore_takes_the_functions_that_the_library_has(opvet):
    run = opvet("explore", "--api", "cblas", "--library", REFERENCE_BLAS, "--cases", 1, "--probe", "repeat")
    explored = {record["op"] for record in run.records.values()}
    assert (run.code, run.not_passed()) == (0, {})
    assert {"cblas_srotmg", "cblas_zher2k", "cblas_dtbsv"} <= explored
    assert "cblas_saxpby" not in explored
    assert "cblas_saxpby" in run.text


@pytest.mark.parametrize("table", ["sparse/rsb.csv", "eigen/cases.csv"])
def test_example_passes(opvet, table):
    run = opvet("run", opvet.root / "examples" / table)
    assert (run.code, run.not_passed()) == (0, {})
    assert len(run.records) > 50


@pytest.mark.parametrize("table", ["cublas.csv", "cusparse.csv", "axpy.csv"])
def test_gpu_tables_are_valid_without_a_gpu(opvet, table):
    run = opvet("check", opvet.root / "examples/cuda" / table)
    assert (run.code, run.not_passed()) == (0, {})


def test_a_library_that_does_not_load_is_named(opvet):
    table = opvet.table("cases.csv", [{"name": "one", "function": "cblas_saxpy"}])
    run = opvet("run", table, "--library", "libnowhere.so")
    assert run.code != 0
    assert "libnowhere.so" in run.text


def test_the_tables_of_ops_blas_run_on_an_acl_device(opvet):
    axpy = opvet.write(
        "saxpy_test.csv",
        "case_name,description,n,incx,alpha,x,y,random_seed,expect_result\n"
        "# Rows may be short.\n"
        "plain,,100,-2,2.5,RANDOM_1_1,VALUE_NORM_N3,42,ACLBLAS_STATUS_SUCCESS\n"
        "overrun,,13\n"
        "no_x,,8,1,1,NULLPTR,INDEX,1,ACLBLAS_STATUS_INVALID_VALUE\n"
        "negative,,-1,1,1,RANDOM,RANDOM,1,INVALID_VALUE\n"
        "no_handle,,8,1,1,RANDOM,RANDOM,1,ACLBLAS_STATUS_HANDLE_IS_NULLPTR\n",
    )
    dot = opvet.write("sdot_test.csv", "case_name,n,incy\ndot,50,3\n")
    run = opvet("run", axpy, dot, "--library", opvet.program.with_name("libops_blas_stand_in.so"))
    assert (len(run.records), set(run.not_passed())) == (6, {"overrun"})
    assert run.kinds("overrun") == {"out_of_bounds"}


def test_results_near_the_top_of_float64_are_no_false_alarm(opvet):
    table = opvet.write("cases.csv", "function,m,n,trans\nzgemv,1,498,C\nzgerc,13,11,\nzher,,10,\n")
    run = opvet("run", table, "--api", "cblas", "--probe", "special:limit")
    assert (run.code, run.not_passed()) == (0, {})


def test_a_solution_that_overflows_is_not_blamed_on_the_solver(opvet):
    table = opvet.write(
        "cases.csv", "name,function,m,alpha,B\nprobed,cblas_dtrsm,5,-2.5,\nhuge,cblas_dtrsm,5,2,1e308\n"
    )
    run = opvet("run", table, "--probe", "special:limit")
    assert (run.status("probed"), run.status("huge")) == ("pass", "error")
    assert "too close to overflow" in run.said("huge")


def test_whole_numbers_may_have_a_point(opvet):
    table = opvet.write(
        "cases.csv", "name,function,n,incx\nwhole,cblas_sscal,7.0,2.0\nhalf,cblas_sscal,7,1.5\n"
    )
    run = opvet("run", table)
    assert (run.status("whole"), run.status("half")) == ("pass", "error")
