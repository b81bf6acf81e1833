"""Fetches NVIDIA's disassembler, which predictions of time need and small toolkits lack."""

from pathlib import Path

from setup.machine import Machine
from setup.registries import pip_install
from setup.system import DEPS, SetupError, claim, publish, say, scratch

# It reads the machine code of every toolkit up to its own.
WHEEL = "nvidia-cuda-nvdisasm==13.2.86"


def is_present(machine: Machine) -> bool:
    in_toolkit = bool(machine.nvcc) and Path(machine.nvcc).with_name("nvdisasm").exists()
    return in_toolkit or (DEPS / "nvdisasm/nvdisasm").exists()


def fetch_if_possible() -> None:
    """Everything but a prediction works without it."""
    say("fetching nvdisasm from PyPI into .deps/nvdisasm")
    unpacked = scratch("nvdisasm")
    try:
        pip_install([WHEEL], ["--no-deps", "--target", unpacked])
    except SetupError as error:
        say(f"{error}\n    going on without it, so times cannot be predicted")
        return
    program = next(unpacked.glob("nvidia/*/bin/nvdisasm"))
    program.chmod(0o755)
    prefix = claim("nvdisasm")
    prefix.mkdir(parents=True, exist_ok=True)
    program.rename(prefix / "nvdisasm")
    publish(prefix, "nvdisasm")
