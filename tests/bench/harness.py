"""Timing and reporting for the benchmarks. Import it before NumPy: it fixes the thread counts.

A benchmark is a module here with a `main()`, run as `python -m tests.bench.<name>`.
"""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

# Peers get one thread, as we do, and the best BLAS kernel that their library knows.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
# FAISS's own OpenBLAS does not know the newest processors, and is four times slower unless told.
if os.environ.get("SQLITE_FACE_ISA") == "avx2":
    os.environ.update(OPENBLAS_CORETYPE="Haswell", FAISS_SIMD_LEVEL="AVX2")
elif "avx512vl" in Path("/proc/cpuinfo").read_text():
    os.environ["OPENBLAS_CORETYPE"] = "SkylakeX"


def cpu_clock() -> float:
    """Processor seconds used by this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(
    work: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = cpu_clock
) -> float:
    """The least time of several runs. Pass `time.perf_counter` to measure threads."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def peak_megabytes(command: Sequence[object]) -> float:
    """Runs a command under GNU time, since a child of this process inherits its peak."""
    timed = ["/usr/bin/time", "--format=%M", *map(str, command)]
    done = subprocess.run(timed, capture_output=True, text=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def duration(time_taken: float) -> str:
    return f"{time_taken:.2f} s" if time_taken >= 1 else f"{1000 * time_taken:.3g} ms"


def compare(task: str, ours: float, peer: str, theirs: float) -> None:
    """Prints a row of a Markdown table: the task, our time, the peer, its time, the ratio."""
    ratio = f"{theirs / ours:.1f}x faster" if ours < theirs else f"{ours / theirs:.1f}x as long"
    print(f"| {task} | {duration(ours)} | {peer} | {duration(theirs)} | {ratio} |", flush=True)


def record(task: str, figure: str) -> None:
    """Prints a row for a figure that has no peer."""
    print(f"| {task} | {figure} | | | |", flush=True)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="face-bench-") as folder:
        yield Path(folder)
