# Builds the handlers of the vector widths that this machine's library lacks, and prints their names.

include ../../../make/toolchain.mk
include ../../emu.mk

every_width := 16 $(if $(filter x86_64,$(shell uname -m)),32 64)
apart := $(EMU_BUILD)/tests/widths
lacking := $(filter-out $(emu_widths),$(every_width))
objects := $(patsubst $(EMU_BUILD)/%,$(apart)/%,$(call emu_handlers_for,$(lacking)))

.DEFAULT_GOAL := lacking
.PHONY: lacking

# Apart, or the library would take them for another node's.
lacking:
	@$(if $(objects),$(MAKE) -C $(EMU_DIR) EMU_BUILD=$(apart) emu_widths='$(lacking)' $(objects))
	@echo $(objects)
