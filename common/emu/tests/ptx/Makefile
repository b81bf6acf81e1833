# make unit    runs the parser's Criterion tests
# make fuzz    runs its fuzzer; SEED and ROUNDS give another or a longer run

include ../../../make/toolchain.mk

SEED := 1
ROUNDS := 20000

emu := $(ROOT)/common/emu
out := $(BUILD)/emu/tests/ptx
flags := $(CFLAGS) -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
sources := $(wildcard $(emu)/ptx/*.c) $(emu)/base/heap.c $(emu)/base/table.c
objects := $(sources:$(emu)/%.c=$(out)/%.o)
headers := sample.h $(wildcard $(emu)/ptx/*.h $(emu)/base/*.h) $(TOOLCHAIN_STAMP)

.DEFAULT_GOAL := unit
.PHONY: unit fuzz

# The fuzzer looks for leaks; here they would be Criterion's own.
unit: $(out)/unit
	ASAN_OPTIONS=detect_leaks=0 $< --jobs 1

fuzz: $(out)/fuzz
	$< $(SEED) $(ROUNDS)

$(out)/unit: parser_test.c $(objects) $(headers)
	$(CC) $(flags) $(CRITERION_CFLAGS) $< $(objects) $(CRITERION_LIBS) -o $@

$(out)/fuzz: fuzz.c $(objects) $(headers)
	$(CC) $(flags) $< $(objects) -o $@

$(out)/%.o: $(emu)/%.c $(headers)
	mkdir -p $(@D)
	$(cached) $(CC) $(flags) -MMD -c $< -o $@
