# The compilers and their flags. Include it from any directory, as often as you like.
#
#   NVCC=PATH        use this nvcc instead of the first of .deps/, PATH, CUDA_HOME, /usr/local/cuda
#   ARCH=90          build for these cards (sm_90, 8.6, "80 90", none) instead of those present
#   BUILD=/PATH      build there instead of in .build/
#   CC=, CXX=, PYTHON=    as usual
#
# NVCC, CUDA_LIBS and CRITERION_* stop make with one line when their tool is missing, so use them
# only in recipes or after `=`, never after `:=`. The machine is examined once, as make starts:
# whatever follows `make setup` in the same command has to be a sub-make.

ifndef TOOLCHAIN_INCLUDED
TOOLCHAIN_INCLUDED := yes

ROOT := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../..)
ifneq ($(words $(ROOT)),1)
$(error make cannot work in a path with spaces: move "$(ROOT)" to one without)
endif
# conda's compilers export BUILD=x86_64-conda-linux-gnu, so only a full path in it is meant for us.
ifeq ($(filter /%,$(BUILD)),)
BUILD := $(ROOT)/.build
endif
DEPS := $(ROOT)/.deps

ifeq ($(origin CC),default)
CC := gcc
endif

# Empty unless overridden: Debian's nvcc picks a g++ that it supports by itself.
toolchain_ccbin := $(if $(filter default,$(origin CXX)),,-ccbin $(lastword $(CXX)))

# The probe's answers become FOUND_NVCC, FOUND_CRITERION and so on. The grader has asked already,
# and passes them on in LAB_PROBED.
PROBE_ENV := NVCC='$(NVCC)' ARCH='$(ARCH)' CC='$(CC)' CXX='$(CXX)' CUDA_HOME='$(CUDA_HOME)'
$(foreach answer,$(or $(LAB_PROBED),$(shell $(PROBE_ENV) sh $(ROOT)/common/setup/probe.sh $(ROOT) $(BUILD))),\
    $(eval FOUND_$(answer)))

# Other tools export ARCH=x86_64, so a strange value is an error only on the command line.
ifeq ($(FOUND_BAD_ARCH) $(origin ARCH),yes command line)
$(error ARCH=$(ARCH) is not a GPU architecture: write ARCH=90, ARCH="80 90" or ARCH=none)
endif

toolchain_missing = $(error $(1): run `make setup` in $(ROOT))

ifeq ($(FOUND_NVCC),)
ifeq ($(NVCC),)
toolchain_nvcc = $(call toolchain_missing,nvcc was not found)
else
toolchain_asked := $(NVCC)
toolchain_nvcc = $(error NVCC=$(toolchain_asked) is not a program: correct it, or drop it and run `make setup`)
endif
unexport NVCC
else ifneq ($(filter 9.% 10.% 11.%,$(FOUND_NVCC_VERSION)),)
toolchain_nvcc = $(call toolchain_missing,$(FOUND_NVCC) is CUDA $(FOUND_NVCC_VERSION) and 12 or later is needed)
unexport NVCC
else
toolchain_nvcc := $(FOUND_NVCC)
endif
override NVCC = $(toolchain_nvcc)

# Looked for at first use, since starting Python takes longer than all the rest of this file.
ifeq ($(origin PYTHON),undefined)
PYTHON = $(eval PYTHON := $(or $(shell sh $(ROOT)/common/setup/find_python.sh $(ROOT)),\
    $(call toolchain_missing,Python 3.11 or later was not found)))$(PYTHON)
endif

# Naming /usr/include with -isystem would break the order of the compiler's own headers.
CUDA_CFLAGS := $(addprefix -isystem ,$(filter-out /usr/include,$(FOUND_CUDA_INCLUDE)))
CFLAGS = -std=c11 -D_GNU_SOURCE -O2 -g -Wall -Wextra -ffp-contract=off -I$(ROOT)/common $(CUDA_CFLAGS)
CUDA_LIBS = $(if $(NVCC),$(addprefix -L,$(FOUND_CUDA_LIB))) -lcudart_static -ldl -lrt -lpthread -lm

# nvcc and gold spend a quarter of their time on page faults, and half of that is saved if malloc
# takes huge pages. Put this before the command. A glibc that lacks a setting ignores it.
TOOL_ENV := GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216

# --no-compress leaves the PTX readable for the emulator. In DWARF 5, addr2line 2.40 can take the
# .cu file's lines for those of nvcc's temporary file.
NVCCFLAGS = $(strip -std=c++17 -I$(ROOT)/common --no-compress -Xcompiler -gdwarf-4,-Wall \
    -Wno-deprecated-gpu-targets $(toolchain_ccbin))

# The same as code=[sm_75,compute_75], in a form that needs no quoting.
GENCODE_CHECK := -gencode arch=compute_75,code=sm_75 -gencode arch=compute_75,code=compute_75
toolchain_comma := ,
toolchain_codes := $(sort $(filter-out %_75,$(subst $(toolchain_comma), ,$(FOUND_CODES))))
gencode_of = $(foreach code,$(1),-gencode arch=$(code:sm_%=compute_%),code=$(code))
GENCODE_CARD := $(call gencode_of,$(toolchain_codes))

ifeq ($(FOUND_CRITERION),)
CRITERION_CFLAGS = $(call toolchain_missing,Criterion was not found)
CRITERION_LIBS = $(CRITERION_CFLAGS)
else ifeq ($(FOUND_CRITERION),/usr)
CRITERION_CFLAGS :=
CRITERION_LIBS := -lcriterion
else
# RPATH, unlike the linker's default RUNPATH, also serves the libraries that Criterion needs.
CRITERION_CFLAGS := -isystem $(FOUND_CRITERION)/include
CRITERION_LIBS := -L$(FOUND_CRITERION)/lib -Wl,--disable-new-dtags,-rpath,$(FOUND_CRITERION)/lib \
    -lcriterion
endif

# Objects depend on this file, which is rewritten when, and only when, its text would change.
TOOLCHAIN_STAMP := $(BUILD)/toolchain/stamp
toolchain_state := $(strip $(CC) $(FOUND_CC_VERSION) $(CXX) $(FOUND_CXX_VERSION) $(FOUND_NVCC) \
    $(FOUND_NVCC_VERSION) $(CFLAGS) $(NVCCFLAGS) $(GENCODE_CHECK) $(GENCODE_CARD) $(FOUND_CRITERION))
toolchain_goal := $(.DEFAULT_GOAL)

ifneq ($(toolchain_state),$(strip $(file <$(TOOLCHAIN_STAMP))))
.PHONY: toolchain-changed
$(TOOLCHAIN_STAMP): toolchain-changed
endif
$(TOOLCHAIN_STAMP):
	$(if $(and $(FOUND_CC_VERSION),$(FOUND_CXX_VERSION)),,$(call toolchain_missing,$(CC) or $(CXX) was not found))
	@: $(NVCC); mkdir -p $(@D); printf '%s\n' '$(subst ','\'',$(toolchain_state))' >$@.$$$$; \
	    if cmp -s $@.$$$$ $@; then rm $@.$$$$; else mv $@.$$$$ $@; fi

include $(ROOT)/common/make/compile.mk

.DEFAULT_GOAL := $(toolchain_goal)
endif
