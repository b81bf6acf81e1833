"""NVIDIA's assembler and disassembler, which say what a card would really execute."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from emu.predict import PredictionError

FETCHED = Path(__file__).resolve().parents[3] / ".deps" / "nvdisasm" / "nvdisasm"
MOST_SECONDS = 300


@dataclass(frozen=True)
class Tools:
    ptxas: Path
    nvdisasm: Path

    def disassemble(self, ptx: str, target: str, symbols: tuple[str, ...]) -> tuple[str, str]:
        """The assembler's report on these kernels, and their machine code with its PTX lines."""
        with tempfile.TemporaryDirectory(prefix="predict-") as folder:
            Path(folder, "module.ptx").write_text(ptx, "utf-8")
            flags = [f"-arch={target}", "-lineinfo", "-v", "-e", ",".join(symbols)]
            report = run([self.ptxas, *flags, "module.ptx", "-o", "module.cubin"], folder).stderr
            listing = run([self.nvdisasm, "-c", "-gp", "-hex", "-ndf", "module.cubin"], folder)
        return report, listing.stdout


def run(command: list[str | Path], folder: str) -> subprocess.CompletedProcess[str]:
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=MOST_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PredictionError(f"{name} could not be run: {error}") from error
    if done.returncode != 0:
        raise PredictionError(f"{name} failed: {done.stderr.strip()[-500:]}")
    return done


def find_tools(nvcc: str | Path) -> Tools:
    """Those of this nvcc's toolkit, and otherwise the disassembler that `make setup` fetches."""
    beside = Path(shutil.which(nvcc) or nvcc).resolve().parent
    for nvdisasm in (beside / "nvdisasm", FETCHED):
        if nvdisasm.exists():
            return Tools(beside / "ptxas", nvdisasm)
    raise PredictionError("a prediction needs nvdisasm: run `make setup`")
