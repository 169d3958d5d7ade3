"""The processor time of an Ascend C operator's first case, with an empty cache and then with a full one.

python bench/first_case.py [OPERATOR_FOLDER...] [-- FLAG...] times those operators in place of the examples.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET_SECONDS = 5


def processor_seconds(command: list[str], cache: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env={**os.environ, "OPVET_CACHE": cache}, capture_output=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(arguments: list[str]) -> None:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    folders = [Path(name) for name in arguments[:split]] or [
        kernels.parent for kernels in sorted(ROOT.glob("examples/*/op_kernel"))
    ]
    program = os.environ.get("OPVET", str(ROOT / "build/opvet"))
    cold = []
    print(f"{'operator':40} {'empty cache':>12} {'full cache':>12}")
    for folder in folders:
        with tempfile.TemporaryDirectory() as scratch:
            command = [
                program,
                "run",
                "--op",
                str(folder),
                "--smallest",
                "1",
                "-j",
                "1",
                "--out",
                f"{scratch}/out",
            ]
            first, again = (processor_seconds(command + arguments[split + 1 :], scratch) for _ in range(2))
        cold.append(first)
        print(f"{folder.name:40} {first:10.1f} s {again:10.1f} s", flush=True)
    print(f"median with an empty cache: {statistics.median(cold):.1f} s (target: under {TARGET_SECONDS} s)")


if __name__ == "__main__":
    main(sys.argv[1:])
