# Builds the race check against a fake device, and runs its Criterion tests.

include ../../../make/toolchain.mk

emu := $(ROOT)/common/emu
sources := $(wildcard *.c $(emu)/checks/race/*.c $(emu)/ptx/*.c) \
    $(addprefix $(emu)/,base/heap.c base/rows.c base/table.c device/events.c)
objects := $(patsubst $(emu)/%.c,$(BUILD)/emu/tests/race/%.o,$(abspath $(sources)))
suite := $(BUILD)/emu/tests/race_suite

.DEFAULT_GOAL := check
.PHONY: check

check: $(suite)
	$(suite) --jobs 1

$(suite): $(objects)
	$(CC) $^ $(CRITERION_LIBS) -o $@

# As optimised as the emulator is, so that the tests meet the same vector code.
$(BUILD)/emu/tests/race/%.o: $(emu)/%.c $(TOOLCHAIN_STAMP)
	mkdir -p $(@D)
	$(cached) $(CC) $(CFLAGS) -O3 $(CRITERION_CFLAGS) -MMD -MP -c $< -o $@

-include $(objects:.o=.d)
