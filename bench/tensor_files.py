"""`opvet compare` on two .npy files of 256 MiB, beside a NumPy script that counts the wrong elements."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

SCRIPT = """
import numpy as np
actual, expected = np.load("actual.npy"), np.load("expected.npy")
errors = np.abs(actual - expected)
print(np.count_nonzero(errors > 1e-5 + 1e-5 * np.abs(expected)), errors.max(), errors.argmax())
"""


def best_seconds(command: list[str], folder: Path, status: int) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        times.append(time.perf_counter() - start)
        if done.returncode != status:
            sys.exit(f"{command[0]} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return min(times)


def main() -> None:
    expected = np.random.default_rng(0).standard_normal((16384, 4096), np.float32)
    noisy = expected + np.float32(1e-7) * expected[::-1]
    tails = noisy.copy()
    tails[:, -3:] = 0
    last = expected.copy()
    last[-1, -1] += 1
    races = {
        "the same": (expected, 0),
        "within rounding": (noisy, 0),
        "all wrong": (expected * np.float32(1.01), 1),
        "wrong tails": (tails, 1),
        "the last element wrong": (last, 1),
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "expected.npy", expected)
        for what, (actual, status) in races.items():
            np.save(folder / "actual.npy", actual)
            command = [str(Path(os.environ["OPVET"]).resolve()), "compare", "actual.npy", "expected.npy"]
            ours = best_seconds(command, folder, status)
            peer = best_seconds([sys.executable, "-c", SCRIPT], folder, 0)
            print(
                f"two 256 MiB files, {what}: {ours:.2f} s, NumPy {peer:.2f} s, {peer / ours:.1f} times "
                "sooner, target 0.3 s"
            )


if __name__ == "__main__":
    main()
