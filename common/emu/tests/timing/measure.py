#!/usr/bin/env python3
"""Times the corpus in kernels/ on the GPU, with Nsight Compute, and writes the times as JSON.

The families are linked into one program, since starting the profiler costs more than any of them.
That program fails if the variants of a family disagree.

held_out.txt lists the third of the families that were written after the timing model, without sight
of it. Their times judge the model, so they must not guide it, and --counters leaves them out.
"""

import argparse
import csv
import json
import re
import statistics
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
FLAGS = ["-O2", "-lineinfo", "-gencode", "arch=compute_90,code=sm_90"]
PROFILER = ["ncu", "--cache-control", "all", "--clock-control", "none"]
DURATION = "gpu__time_duration.sum"
RUNS = 3
COUNTERS = [
    "smsp__inst_executed.sum",
    "dram__bytes_read.sum",
    "dram__bytes_write.sum",
    "lts__t_sectors.sum",
    "l1tex__data_pipe_lsu_wavefronts.sum",
    "sm__cycles_elapsed.max",
    "launch__registers_per_thread",
]

Readings = dict[str, dict[str, float]]
"""By kernel, then by metric."""


def output_of(command: Sequence[str | Path]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def kernels_of(family: str) -> list[str]:
    source = (HERE / "kernels" / f"{family}.cu").read_text()
    return re.findall(r"(\w+)<<<", source)


def compile_family(family: str, folder: Path) -> None:
    source, target = HERE / "kernels" / f"{family}.cu", folder / f"{family}.o"
    output_of(["nvcc", *FLAGS, f"-Dmain=run_{family}", "-c", source, "-o", target])


def link(families: Sequence[str], program: Path) -> Path:
    driver = program.with_suffix(".cpp")
    driver.write_text(
        "".join(f"int run_{family}();\n" for family in families)
        + f"int main() {{ return {' | '.join(f'run_{family}()' for family in families)}; }}\n"
    )
    objects = [program.with_name(f"{family}.o") for family in families]
    output_of(["nvcc", *FLAGS, driver, *objects, "-o", program])
    return program


def profile(program: Path, families: Sequence[str], metrics: Sequence[str]) -> Readings:
    log = program.with_suffix(".csv")
    options = ["--csv", "--print-units", "base", "--print-kernel-base", "function"]
    output_of([*PROFILER, *options, "--metrics", ",".join(metrics), "--log-file", log, program])
    rows = list(csv.DictReader(line for line in log.read_text().splitlines() if line[:1] == '"'))
    launched = sorted({row["ID"]: row["Kernel Name"] for row in rows}.values())
    expected = sorted({kernel for family in families for kernel in kernels_of(family)})
    if launched != expected:
        raise SystemExit(f"each kernel must run once, under a name of its own; saw {launched}")
    readings: Readings = {kernel: {} for kernel in launched}
    for row in rows:
        value = float(row["Metric Value"].replace(",", ""))
        readings[row["Kernel Name"]][row["Metric Name"]] = value
    return readings


def measure_times(families: Sequence[str], folder: Path) -> dict[str, object]:
    program = link(families, folder / "all_families")
    runs = [profile(program, families, [DURATION]) for _ in range(RUNS)]

    def median_us(kernel: str) -> float:
        return round(statistics.median(run[kernel][DURATION] for run in runs) / 1000, 2)

    query = ["nvidia-smi", "--id=0", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    card, driver = output_of(query).strip().split(", ")
    return {
        "card": card,
        "driver": driver,
        "toolkit": re.findall(r", V([\d.]+)", output_of(["nvcc", "--version"]))[0],
        "method": f"nvcc {' '.join(FLAGS)}; {' '.join(PROFILER)}; {DURATION} in microseconds, "
        f"median of {RUNS} runs",
        "families": {
            family: {kernel: median_us(kernel) for kernel in kernels_of(family)}
            for family in families
        },
    }


def measure_counters(families: Sequence[str], folder: Path) -> dict[str, Readings]:
    readings = profile(link(families, folder / "tuning_families"), families, COUNTERS)
    return {
        family: {kernel: readings[kernel] for kernel in kernels_of(family)} for family in families
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path, help="the file to write, such as measured/h100.json")
    parser.add_argument("--counters", type=Path, help="also write hardware counters to this file")
    arguments = parser.parse_args()

    families = sorted(source.stem for source in (HERE / "kernels").glob("*.cu"))
    held_out = (HERE / "held_out.txt").read_text().split()
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder = Path(name)
        list(pool.map(lambda family: compile_family(family, folder), families))
        arguments.times.write_text(json.dumps(measure_times(families, folder), indent=2) + "\n")
        if arguments.counters:
            counters = measure_counters([f for f in families if f not in held_out], folder)
            arguments.counters.write_text(json.dumps(counters, indent=2) + "\n")


if __name__ == "__main__":
    main()
