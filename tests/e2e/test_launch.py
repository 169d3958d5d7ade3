"""`opvet launch`: programs that launch their own kernels, on the simulated runtime."""

from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
FAULTS = PROGRAMS / "runtime_faults.asc"
FREED = "host memory from malloc or new that is freed"

SCENARIOS = {
    "heap_pointer": ("out_of_bounds", "DataCopy uses host memory"),
    "pinned_pointer": (
        "out_of_bounds",
        "DataCopy uses host memory: the host allocation at runtime_faults.asc:",
    ),
    "static_pointer": ("out_of_bounds", "peek_kernel is given the address of host memory"),
    "freed_pointer": ("out_of_bounds", "(256 bytes), which aclrtFree at runtime_faults.asc:"),
    "sine_overrun": ("out_of_bounds", "a direct access writes bytes 256 to 259"),
    "kernel_overrun": ("out_of_bounds", "DataCopy writes bytes 32 to 287 of the allocation at"),
    "long_upload": ("out_of_bounds", "aclrtMemcpy writes bytes 0 to 256 of the allocation at"),
    "long_download": ("out_of_bounds", "aclrtMemcpy reads bytes 4 to 256 of the allocation at"),
    "long_memset": ("out_of_bounds", "aclrtMemset writes bytes 0 to 256 of the host allocation at"),
    "little_room": ("out_of_bounds", "is told that there is room for 255"),
    "wrong_kind": ("status", "copies from the device to the host"),
    "early_download": ("race", "may still be writing: call aclrtSynchronizeStream first"),
    "early_download_of_another_part": ("race", "aclrtMemcpy reads bytes 124 to 127"),
    "early_upload": ("race", "may still be reading"),
    "early_free": ("race", "aclrtFree frees bytes 0 to 255"),
    "early_look": ("race", "the host code reads bytes 12 to 15 of the host allocation"),
    "early_save": ("race", "which aclrtMemcpyAsync at runtime_faults.asc:"),
    "queued_copy_to_the_heap": ("race", "which the launch of copy_kernel at runtime_faults.asc:"),
    "two_streams": ("race", "on another stream: order the two with an event"),
    "host_reads_the_device": ("crash", "which is on the device"),
    "host_overruns_pinned": ("out_of_bounds", "the host code writes bytes 256 to 259"),
    "host_overruns_array": ("out_of_bounds", "the host code indexes an array at 64"),
    "copy_overruns_array": ("out_of_bounds", "aclrtMemcpy writes 29 bytes of a host variable that has 28"),
    "queued_copy_overruns_array": ("out_of_bounds", "reads 253 bytes of a host variable that has 252"),
    "long_load": ("out_of_bounds", "the host code writes bytes 0 to 256 of the host allocation"),
    "early_load": ("race", "the host code writes bytes 0 to 255"),
    "polled": ("race", "may still be writing"),
    "after_reset": ("status", "or after aclrtResetDevice"),
    "stored_garbage": ("uninitialized", "stored undefined data there"),
    "unwritten_pinned": ("uninitialized", "uploads host memory of which nothing has written bytes 0 to 255"),
    "unwritten_last_element": ("uninitialized", "nothing has written bytes 252 to 255"),
    "unwritten_middle": ("uninitialized", "nothing has written bytes 20 to 27"),
    "unwritten_middle_element": ("uninitialized", "nothing has written bytes 20 to 23"),
    "unwritten_middle_half": ("uninitialized", "nothing has written bytes 10 to 11"),
    "unwritten_middle_byte": ("uninitialized", "nothing has written bytes 5 to 5"),
    "unwritten_stack_array": ("uninitialized", "nothing has written bytes 32 to 63"),
    "unwritten_std_array": ("uninitialized", "nothing has written bytes 10 to 11"),
    "unwritten_at_a_constant_index": ("uninitialized", "nothing has written bytes 4 to 7"),
    "unwritten_member_beside_padding": ("uninitialized", "nothing has written bytes 4 to 15"),
    "unwritten_beside_data_that_looks_so": ("uninitialized", "nothing has written bytes 0 to 3"),
    "unwritten_upload_is_used": ("uninitialized", "nothing has written bytes 0 to 255"),
    "unset_field": ("uninitialized", "the kernel uses a value of 4 bytes that the host never set"),
    "unset_narrow_field": ("uninitialized", "nothing has written bytes 16 to 31"),
    "unset_field_by_value": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_field_beside_defaults": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_field_beside_a_constructor": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_narrow_field_beside_a_constructor": (
        "uninitialized",
        "a value of 2 bytes that the host never set",
    ),
    "unset_field_kept_and_used": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_float_beside_a_constructor": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_float_of_a_constructor_with_arguments": (
        "uninitialized",
        "a value of 4 bytes that the host never set",
    ),
    "unset_integer_of_a_constructor_with_arguments": (
        "uninitialized",
        "a value of 4 bytes that the host never set",
    ),
    "unset_float_of_a_returned_struct": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_float_beside_a_string": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_field_stored_from_a_variable": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_field_stored_on_one_line": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_field_stored_from_a_parameter": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_field_in_a_calls_parameters": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_field_in_a_list": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_field_beside_a_returned_one": ("uninitialized", "a value of 4 bytes that the host never set"),
    "unset_narrow_field_copied_twice": ("uninitialized", "a value of 2 bytes that the host never set"),
    "unset_narrow_field_beside_a_new_value": ("uninitialized", "a value of 2 bytes that the host never set"),
    "unset_field_among_narrow_ones": ("uninitialized", "a value of 2 bytes that the host never set"),
    "unset_float_beside_minus_ones": ("uninitialized", "nothing has written bytes 28 to 31"),
    "unwritten_without_exceptions": ("uninitialized", "nothing has written bytes 20 to 23"),
    "unwritten_with_a_wide_alignment": ("uninitialized", "nothing has written bytes 20 to 23"),
    "unwritten_before_an_unaligned_value": ("uninitialized", "nothing has written bytes 5 to 5"),
    "gap_between_reads_of_a_buffer": ("uninitialized", "nothing has written bytes 5 to 5"),
    "gap_between_partial_reads": ("uninitialized", "nothing has written bytes 5 to 5"),
    "gap_between_reads_at_an_offset": ("uninitialized", "nothing has written bytes 5 to 5"),
    "host_reads_a_freed_block": ("out_of_bounds", f"the host code reads 4 bytes of {FREED}"),
    "host_clears_a_freed_block": ("out_of_bounds", f"the host code writes 256 bytes of {FREED}"),
    "upload_from_a_freed_block": ("out_of_bounds", f"aclrtMemcpy reads 256 bytes of {FREED}"),
    "download_to_a_freed_block": ("out_of_bounds", f"aclrtMemcpy writes 256 bytes of {FREED}"),
    "vector_has_moved": ("out_of_bounds", f"the host code writes 4 bytes of {FREED}"),
    "freed_blocks_are_given_back": ("out_of_bounds", f"the host code reads 8 bytes of {FREED}"),
    "block_freed_twice": ("crash", "frees a block from malloc or new a second time"),
    "unset_argument": ("uninitialized", "is given argument 1, which the host never set"),
    "gap_moved_by_memcpy": ("uninitialized", "nothing has written bytes 5 to 5"),
    "gap_moved_by_the_runtime": ("uninitialized", "nothing has written bytes 5 to 5"),
    "gap_moved_by_a_loop": ("uninitialized", "nothing has written bytes 5 to 5"),
    "gap_between_copies": ("uninitialized", "nothing has written bytes 100 to 103"),
    "download_overruns_the_heap": (
        "out_of_bounds",
        "writes 256 bytes of host memory from malloc or new that has 255",
    ),
    "upload_overruns_a_vector": (
        "out_of_bounds",
        "reads 256 bytes of host memory from malloc or new that has 252",
    ),
    "host_overruns_the_heap": (
        "out_of_bounds",
        "the host code writes 2 bytes of host memory from malloc or new",
    ),
    "host_reads_past_a_vector": (
        "out_of_bounds",
        "reads 4 bytes of host memory from malloc or new that has 0 left",
    ),
    "library_call_overruns_the_heap": (
        "out_of_bounds",
        "reads 56 bytes of host memory from malloc or new that has 40",
    ),
    "plain_call": ("crash", "calls the kernel vector_kernel as a function"),
    "double_free": ("status", "has freed"),
    "destroyed_stream": ("status", "is given a stream that is destroyed"),
    "no_blocks": ("status", "the block dim is 0"),
    "no_device": ("status", "aclrtCreateStream comes before aclrtSetDevice"),
    "exit_status": ("status", "exited with status 3"),
    "own_verdict": ("value", "printed 'test failed!'"),
    "own_comparison": ("value", "printed 'Compare failed.'"),
    "abort": ("crash", ": the program gets signal 6"),
}


def line_of(file, text):
    return next(number for number, line in enumerate(file.read_text().splitlines(), 1) if text in line)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_fault_is_found_and_its_absence_is_quiet(opvet, scenario):
    kind, words = SCENARIOS[scenario]
    faulty = opvet("launch", FAULTS, "--", scenario, "faulty")
    assert (faulty.code, faulty.kinds("runtime_faults")) == (1, {kind}), faulty.text
    assert words in faulty.said("runtime_faults")
    sound = opvet("launch", FAULTS, "--", scenario)
    assert (sound.code, sound.status("runtime_faults"), sound.said("runtime_faults")) == (0, "pass", "")


WORKSPACE = 2**24


def serve(opvet, scenario, size=WORKSPACE, *flags):
    return opvet("launch", PROGRAMS / "served_product.asc", *flags, "--", scenario, str(size))


@pytest.mark.parametrize("way", ["set", "marked", "passed"])
@pytest.mark.parametrize(
    ("size", "words"),
    [(0, "a null address"), (WORKSPACE - 1, "needs a system workspace of"), (WORKSPACE, "")],
)
def test_a_matmul_that_a_cube_core_serves_needs_the_system_workspace(opvet, way, size, words):
    run = serve(opvet, way, size)
    assert run.kinds("served_product") == ({"out_of_bounds"} if words else set()), run.text
    assert (run.code, words in run.said("served_product")) == (1 if words else 0, True)


def test_the_system_workspace_must_be_set_unless_the_vendors_tools_do_it(opvet):
    run = serve(opvet, "unset")
    assert (run.kinds("served_product"), "has no system workspace" in run.text) == ({"status"}, True)
    assert serve(opvet, "nameless").code == 0
    assert serve(opvet, "unset", WORKSPACE, "-DHAVE_WORKSPACE").code == 0


def test_a_workspace_that_a_macro_marks_is_taken_on_trust(opvet):
    source = (PROGRAMS / "served_product.asc").read_text().replace("GM_ADDR /*workspace*/", "WORKSPACE")
    program = opvet.write("hidden.asc", "#define WORKSPACE __kfc_workspace__ GM_ADDR workspace\n" + source)
    assert opvet("launch", program, "--", "unset", str(WORKSPACE)).code == 0


@pytest.mark.parametrize(
    ("scenario", "kinds", "words"),
    [
        (
            "wider_factor",
            {"status"},
            "a factor of half, but the host gave its tiling's SetBType a type of 32",
        ),
        ("as_wide_factor", set(), ""),
        ("narrower_result", set(), "SetCType a type of 16 bits"),
        ("bias", {"status"}, "no core calls SetBias"),
        ("l1_is_given_twice", {"out_of_bounds"}, "needs 262144 bytes of L1 for its tiles"),
        ("l1_is_shared_out", set(), ""),
    ],
)
def test_the_hosts_tiling_must_agree_with_the_kernel(opvet, scenario, kinds, words):
    run = serve(opvet, scenario)
    assert (run.code, run.kinds("served_product")) == (1 if kinds else 0, kinds), run.text
    assert words in run.said("served_product")


def test_a_missing_aclinit_gets_a_warning(opvet):
    run = opvet("launch", FAULTS, "--", "no_init", "faulty")
    assert (run.code, "aclrtSetDevice comes before aclInit" in run.said("runtime_faults")) == (0, True)


def test_a_program_needs_exactly_one_main(opvet):
    opvet.write("app/first.cpp", "int main() {}")
    opvet.write("app/second.cpp", "int main() {}")
    assert "app/first.cpp and app/second.cpp each define main" in opvet("launch", "app").said("app")
    assert "no file defines main" in opvet("launch", opvet.write("part.cpp", "int part;")).said("part")


def test_a_missing_include_folder_is_named(opvet):
    run = opvet("launch", FAULTS, "--include", "nowhere")
    assert (run.code, "there is no folder nowhere" in run.text) == (2, True)


def test_a_finding_names_the_lines_of_both_calls(opvet):
    said = opvet("launch", FAULTS, "--", "early_download", "faulty").said("runtime_faults")
    assert said.startswith(
        f"runtime_faults.asc:{line_of(FAULTS, 'aclrtMemcpy(ones.data()')}: aclrtMemcpy reads"
    )
    assert f"copy_kernel at runtime_faults.asc:{line_of(FAULTS, 'copy_kernel<<<')} may" in said


def test_undefined_bytes_that_reach_the_host_get_a_warning(opvet):
    run = opvet("launch", FAULTS, "--", "undefined_result", "faulty")
    assert run.code == 0
    assert "copies 128 undefined bytes to the host" in run.said("runtime_faults")
    assert "core 0: peeked at 1.0" in run.text
    assert opvet("launch", FAULTS, "--", "undefined_result").said("runtime_faults") == ""


def test_automatic_synchronisation_can_be_turned_off(opvet):
    assert opvet("launch", FAULTS, "--", "two_vector_calls").code == 0
    run = opvet("launch", FAULTS, "--cce-auto-sync=off", "--", "two_vector_calls")
    assert run.kinds("runtime_faults") == {"race"}


def test_a_program_that_launches_nothing_does_not_pass(opvet):
    run = opvet("launch", FAULTS, "--", "no_launch")
    assert (run.code, run.status("runtime_faults")) == (1, "error")


def test_a_program_that_never_ends_is_stopped(opvet):
    assert opvet("launch", FAULTS, "--timeout", "0.5", "--", "endless").kinds("runtime_faults") == {"timeout"}


def test_every_spelling_runs_with_each_sides_own_macros(opvet):
    run = opvet("launch", PROGRAMS / "spellings.asc", "--soc", "Ascend950")
    assert run.code == 0, run.text
    assert run.text.startswith(f"made once\ncaught: {63 + 24 + 3510} 1.414 <<<\n")


def test_the_hosts_build_leaves_out_what_a_macro_marks_as_the_devices(opvet):
    source = """#include "acl/acl.h"
#include "kernel_operator.h"
#define ON_DEVICE inline __aicore__
#define ON_BOTH inline __host__ __aicore__
#ifdef __NPU_ARCH__
constexpr int kOnlyThere = 5;
#endif
ON_BOTH int twice(int number) { return 2 * number; }
ON_DEVICE int there() { return twice(kOnlyThere); }
__global__ __vector__ void tell(int given) { AscendC::printf("%d and %d\\n", there(), given); }
int main() {
  aclrtSetDevice(0);
  tell<<<1>>>(twice(3));
}
"""
    assert "10 and 6" in opvet("launch", opvet.write("sides.asc", source)).text


def test_a_variable_cannot_name_a_kernel_of_another_build(opvet):
    run = opvet("launch", PROGRAMS / "spellings.asc", "--soc", "Ascend950", "-DTHROUGH_A_VARIABLE")
    assert run.status("spellings") == "skip"
    assert "a launch through a variable" in run.said("spellings")


def test_a_kernel_may_lay_out_its_buffer_by_plain_addresses(opvet):
    program = PROGRAMS / "plain_addresses.asc"
    run = opvet("launch", program)
    assert (run.code, run.said("plain_addresses")) == (0, ""), run.text
    assert opvet("launch", program, "--", "196480").kinds("plain_addresses") == {"out_of_bounds"}


GREETER = """#include "acl/acl.h"
#include "greeting.h"
__global__ __vector__ void greet() { AscendC::printf("%s %d on %d\\n", kGreeting, NUMBER, CHIP); }
int main() {
  aclrtSetDevice(0);
  auto* kernel = greet;
  kernel<<<1>>>();
}
"""
PROJECT = """set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "")
set(NUMBER 1 CACHE STRING "")
string(REGEX MATCH "[0-9]+" DIGITS "${CMAKE_ASC_ARCHITECTURES}")
string(REGEX REPLACE "(..)0." "\\\\1" SERIES "${DIGITS}")
if(NOT DEFINED NUMBER OR SERIES STREQUAL "22")
  set(CHIP 910)
else()
  set(CHIP 950)
endif()
add_executable(demo greeter.asc)
target_include_directories(demo PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/../headers)
target_compile_definitions(demo PRIVATE NUMBER=${NUMBER} $<$<COMPILE_LANGUAGE:ASC>:CHIP=${CHIP}>)
target_compile_options(demo PRIVATE $<$<STREQUAL:${MODE},cpu>:-g -DNUMBER=99 -Wall>)
"""


def test_a_folder_is_built_as_its_cmake_file_says(opvet):
    opvet.write("my app/greeter.asc", GREETER)
    opvet.write("my app/unlisted.cpp", "#error it is not listed")
    opvet.write("my app/CMakeLists.txt", PROJECT)
    opvet.write("headers/greeting.h", 'constexpr const char* kGreeting = "hello";')
    run = opvet("launch", "my app")
    assert "hello 1 on 950" in run.text
    assert run.records["my app"]["details"]["soc"] == "Ascend950"
    assert "hello 7 on 910" in opvet("launch", "my app", "--soc", "Ascend910B", "-D", "NUMBER=7").text


def test_a_project_saved_on_windows_builds_alike(opvet):
    for name, text in [("greeter.asc", GREETER), ("CMakeLists.txt", PROJECT)]:
        opvet.write(f"app/{name}", "").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    opvet.write("headers/greeting.h", 'constexpr const char* kGreeting = "hello";')
    assert "hello 1 on 950" in opvet("launch", "app").text


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("int main() {\n  return missing;\n}", "error", "broken.cpp:2:10: error: use of undeclared"),
        (
            "int elsewhere();\nint main() { return elsewhere(); }",
            "error",
            "undefined reference to `elsewhere()'",
        ),
        ('#include "kernel_operator.h"\nAscendC::Hccl<> hccl;', "skip", "it needs Hccl"),
        (
            '#include "tensor_api/tensor.h"\nAscendC::Te::ScaleANDLayoutPtn scales;',
            "skip",
            "it needs ScaleANDLayoutPtn",
        ),
    ],
)
def test_source_that_cannot_be_built_says_why(opvet, source, status, words):
    run = opvet("launch", opvet.write("broken.cpp", source))
    assert (run.code != 0, run.status("broken")) == (True, status)
    assert words in run.said("broken")


def test_host_classes_share_a_file_with_kernels(opvet):
    source = GREETER.replace("greeting.h", "tiling/tiling_api.h").replace("kGreeting", '"float"')
    chip = "platform_ascendc::PlatformAscendCManager::GetInstance()"
    source = source.replace(
        "  auto* kernel", f'  printf("%u cores\\n", {chip}->GetCoreNumAiv());\n  auto* kernel'
    )
    macros = ("-DNUMBER=int(ge::DT_FLOAT16)", "-DCHIP=0")
    run = opvet("launch", opvet.write("tiled.asc", source), "--sim-cores", "6", *macros)
    assert run.text.startswith("6 cores\ncore 0: float 1 on 0\n"), run.text


def test_a_wrong_request_is_refused(opvet):
    opvet.write("empty/notes.txt", "")
    for arguments, words in [
        ((), "name the program's files"),
        (("absent.asc",), "there is no file or folder absent.asc"),
        (("empty",), "empty has no .asc, .cpp or .cc file"),
        ((FAULTS, "--soc", "Ascend310"), "the simulator has Ascend910B and Ascend950"),
    ]:
        run = opvet("launch", *arguments)
        assert (run.code, words in run.text) == (2, True), run.text
