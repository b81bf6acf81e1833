# Set-up without root. With nothing missing these targets are quick and need no network.
#
#   make setup-check         what `make check` needs: Python, a CUDA toolkit, Criterion
#   make setup               the same, and the grader's libraries and nvdisasm: all that a student needs
#   make setup-dev           the same, the grader's sandbox, ccache, and a Python with the tools
#   make setup-lint          the same, and clang-format, clang-tidy, TypeScript and Biome
#   make doctor              what was found, and the fix for each problem
#   make compile_commands    tell clangd how each file is compiled
#
#   FETCH="criterion toolkit"    fetch these even where the system has them
#   FETCH=bubblewrap             fetch the sandbox, which a student does not need
#   CUDA_RELEASE=12.4            the toolkit must be this release
#   CUBLAS=1                     the toolkit must have cuBLAS

ifndef SETUP_INCLUDED
SETUP_INCLUDED := yes
include $(dir $(lastword $(MAKEFILE_LIST)))toolchain.mk
setup_goal := $(.DEFAULT_GOAL)

VENV_PYTHON := $(DEPS)/venv/bin/python

# Python 3.10 is enough to fetch a newer one.
setup_python = $(or $(shell sh $(ROOT)/common/setup/find_python.sh $(ROOT) 10),$(error \
    Python 3.10 or later was not found: `sudo apt-get install python3`, or `module load python`))
SETUP = $(PROBE_ENV) BUILD='$(BUILD)' $(setup_python) $(ROOT)/common/setup
setup_options = $(addprefix --fetch=,$(FETCH)) $(addprefix --cuda=,$(CUDA_RELEASE)) \
    $(if $(filter-out 0,$(CUBLAS)),--cublas)

.PHONY: setup-check setup setup-dev setup-lint doctor compile_commands

setup-check:
	@$(SETUP) install python toolkit criterion $(setup_options)
	@[ $(ROOT)/.build/compile_commands.json -nt $(ROOT)/.clangd ] || [ ! -w $(ROOT) ] || \
	    $(MAKE) --no-print-directory -f $(ROOT)/common/make/setup.mk compile_commands

setup: setup-check ## fetch what this machine lacks into .deps/
	@$(SETUP) install libraries nvdisasm

# Python comes first, on its own: whether the environment is current depends on it.
setup-dev: setup ## the same, and the tools of `make test`
	@$(SETUP) install own-python
	@$(SETUP) install bubblewrap ccache venv

setup-lint: setup-dev
	@$(SETUP) install clang web

doctor: ## examine this machine, and give the fix for each problem
	@$(SETUP) doctor

compile_commands: ## tell clangd how each file is compiled
	@EDITOR_CFLAGS='$(CFLAGS) $(if $(FOUND_CRITERION),$(CRITERION_CFLAGS))' $(SETUP) compile-commands

.DEFAULT_GOAL := $(setup_goal)
endif
