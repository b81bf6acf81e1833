"""Decides what is missing and fetches it. With nothing missing, .deps/ is left alone."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from setup import bubblewrap, ccache, criterion, nvdisasm, toolkit, tools
from setup.machine import Machine, find_python, probe, show_version
from setup.system import DEPS, SetupError, compiler, locked, remove, say

# In the order of fetching: the environment needs Python.
PARTS = (
    "python",
    "own-python",
    "toolkit",
    "nvdisasm",
    "criterion",
    "bubblewrap",
    "ccache",
    "venv",
    "libraries",
    "class",
    "clang",
    "web",
)
INSTALL_COMPILERS = "`sudo apt-get install build-essential`, or on a cluster `module load gcc`"


@dataclass(frozen=True)
class Request:
    parts: frozenset[str]
    forced: frozenset[str] = frozenset()  # fetched even where the system has them
    release: str = ""  # the CUDA release wanted, if it matters
    cublas: bool = False


def lacks_what_was_asked(machine: Machine, request: Request) -> bool:
    if request.release and show_version(machine.nvcc_version[:2]) != request.release:
        return True
    return request.cublas and not Path(machine.cuda_include, "cublas_v2.h").exists()


def needs_toolkit(machine: Machine, request: Request) -> bool:
    if toolkit.defect(machine) or lacks_what_was_asked(machine, request):
        return True
    chosen = os.environ.get("NVCC") or request.release or os.environ.get("LAB_DEVICE") == "emu"
    return not chosen and bool(toolkit.mismatch(machine))


def missing_parts(machine: Machine, request: Request) -> list[str]:
    is_missing: dict[str, Callable[[], bool]] = {
        "python": lambda: not find_python(),
        "own-python": lambda: not tools.OWN_PYTHON.exists(),
        "toolkit": lambda: needs_toolkit(machine, request),
        "nvdisasm": lambda: not nvdisasm.is_present(machine),
        "criterion": lambda: not machine.criterion,
        "bubblewrap": lambda: not bubblewrap.is_present(),
        "ccache": lambda: not ccache.is_present(),
        "venv": lambda: not find_python() or not tools.venv_is_current(),
        "libraries": lambda: not tools.have_libraries("libraries"),
        "class": lambda: not tools.have_libraries("class"),
        "clang": lambda: not tools.have_clang_tools(),
        "web": lambda: not tools.have_web_tools(),
    }
    return [
        part
        for part in PARTS
        if part in request.forced or (part in request.parts and is_missing[part]())
    ]


def fetch_toolkit(machine: Machine, request: Request) -> None:
    reason = toolkit.defect(machine) or toolkit.mismatch(machine)
    if asked := os.environ.get("NVCC"):
        raise SetupError(f"{reason or 'nothing is fetched'} with NVCC={asked}: correct or drop it")
    if reason:
        say(reason)
    named = [release for release in toolkit.RELEASES if release.name == request.release]
    try:
        toolkit.fetch(named or toolkit.candidates(machine), cublas=request.cublas)
    except SetupError as error:
        wanted = "toolkit" in request.forced or lacks_what_was_asked(machine, request)
        if wanted or toolkit.defect(machine):
            raise
        say(str(error))
        say("keeping the present toolkit, for the emulator; LAB_DEVICE=emu skips this attempt")


def fetch_missing(request: Request) -> None:
    machine = probe()
    fetchers: dict[str, Callable[[], None]] = {
        "python": tools.fetch_python,
        "own-python": tools.fetch_python_if_possible,
        "toolkit": lambda: fetch_toolkit(machine, request),
        "nvdisasm": nvdisasm.fetch_if_possible,
        "criterion": criterion.fetch,
        "bubblewrap": (
            bubblewrap.fetch if "bubblewrap" in request.forced else bubblewrap.fetch_if_possible
        ),
        "ccache": ccache.fetch_if_possible,
        "venv": tools.fetch_venv,
        "libraries": lambda: tools.fetch_libraries("libraries"),
        "class": lambda: tools.fetch_libraries("class"),
        "clang": tools.fetch_clang_tools,
        "web": tools.fetch_web_tools,
    }
    for part in missing_parts(machine, request):
        fetchers[part]()


def install(request: Request) -> None:
    machine = probe()
    for variable, version in (("CC", machine.cc_version), ("CXX", machine.cxx_version)):
        if not version:
            name = " ".join(compiler(variable))
            raise SetupError(f"{name} was not found. Get it with {INSTALL_COMPILERS}")
    if not missing_parts(machine, request):
        return
    with locked():
        try:
            fetch_missing(request)  # Looks again: the lock's last holder may have done the work.
        finally:
            remove(DEPS / "scratch")
