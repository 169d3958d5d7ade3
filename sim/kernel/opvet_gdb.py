"""What gdb loads under `opvet run --gdb`: a stop at each finding, and a printer for LocalTensor."""

import os
import struct
from collections.abc import Iterator

import gdb

# By opvet::sim::Type. Any other is shown as its bytes.
FORMATS = dict(
    zip(["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"], "bBhHiIqQ", strict=True)
)
FORMATS |= {"float16": "e", "bfloat16": "f", "float32": "f", "float64": "d"}


def memory(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


def exported_words(symbol: str, count: int) -> tuple[int, ...]:
    return struct.unpack(
        f"{count}Q", memory(int(gdb.parse_and_eval(f"(unsigned long) &{symbol}")), 8 * count)
    )


class LocalTensorPrinter:
    """The elements in the running core's UB, with ? for those that are undefined."""

    def __init__(self, tensor: gdb.Value) -> None:
        view = tensor["view"]
        self.data, self.undefined, ub_bytes = exported_words("opvet_running_ub", 3)
        self.type = str(view["element"]["type"]).rpartition(":")[2]
        self.width = max(int(view["element"]["bytes"]), 1)
        self.start = int(view["address"])
        inside = int(view["buffer"]) != -1 and self.start >= 0
        self.count = max(min(int(view["bytes"]), ub_bytes - self.start), 0) // self.width if inside else 0

    def to_string(self) -> str:
        return f"LocalTensor of {self.count} {self.type} at byte {self.start} of UB"

    def display_hint(self) -> str:
        return "array"

    def children(self) -> Iterator[tuple[str, str]]:
        for index in range(self.count):
            yield str(index), self.element(self.start + index * self.width)

    def element(self, offset: int) -> str:
        if any(memory(self.undefined + offset, self.width)):
            return "?"
        raw = memory(self.data + offset, self.width)
        if self.type not in FORMATS:
            return raw.hex()
        (number,) = struct.unpack(FORMATS[self.type], b"\0\0" + raw if self.type == "bfloat16" else raw)
        return f"{number:.9g}" if isinstance(number, float) else str(number)


def find_printer(value: gdb.Value) -> LocalTensorPrinter | None:
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    name = value.type.strip_typedefs().unqualified().tag or ""
    return LocalTensorPrinter(value) if name.startswith("AscendC::LocalTensor<") else None


def is_in_kernel(frame: gdb.Frame) -> bool:
    source = frame.find_sal().symtab
    in_library = (gdb.solib_name(frame.pc()) or "").endswith("/kernel.so")
    return in_library and source is not None and "/kernel/opvet/" not in source.fullname()


class ShowFinding(gdb.Command):
    """Say what was found, and go up to the kernel's line."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        print("\nopvet:", gdb.parse_and_eval("*(char**) &opvet_last_finding").string(errors="replace"))
        frame: gdb.Frame | None = gdb.newest_frame()
        while frame is not None and not is_in_kernel(frame):
            frame = frame.older()
        if frame is not None:
            frame.select()
            gdb.execute("frame")


class Start(gdb.Command):
    """opvet-start DESCRIPTOR [ENTRY]: set the breakpoints, tell opvet, and let the kernel run."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        descriptor, *entry = argument.split()
        if gdb.selected_inferior().pid == 0:
            gdb.execute("quit 1")
        gdb.execute("set breakpoint pending on")
        gdb.Breakpoint("opvet_finding").commands = "silent\nopvet-finding"
        if entry:
            print("opvet: the simulator finds nothing at a line, so the kernel stops at its start")
            gdb.Breakpoint(entry[0], temporary=True)
        gdb.events.exited.connect(lambda _: gdb.post_event(lambda: gdb.execute("quit")))
        os.write(int(descriptor), b"1")


gdb.pretty_printers.append(find_printer)
ShowFinding("opvet-finding", gdb.COMMAND_USER)
Start("opvet-start", gdb.COMMAND_USER)
