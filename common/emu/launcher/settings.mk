# Builds the emulator, and prints what emurun needs to know, one NAME=VALUE to a line.

include $(dir $(lastword $(MAKEFILE_LIST)))../../make/toolchain.mk
include $(ROOT)/common/emu/emu.mk

# Each holds the emulator, and takes some 4 MB.
EMURUN_KEPT_PROGRAMS ?= 16

emurun_needs := BUILD CC CXX NVCC TOOLCHAIN_STAMP CUDA_CFLAGS NVCCFLAGS EMU_NVCCFLAGS \
    GENCODE_CARD EMU_WATCH_CFLAGS EMU_WATCH_LDFLAGS EMU_QUICK_LDFLAGS EMU_LDLIBS CUDA_LIBS \
    EMU_LINK_DEPS TOOL_ENV EMURUN_KEPT_PROGRAMS

.PHONY: settings
settings: $(EMU_LINK_DEPS)
	@$(clear_progress) $(foreach name,$(emurun_needs),$(info $(name)=$($(name))))
