# Builds the kit's unit tests as $(OUT).

include ../../../../common/make/harness.mk

.DEFAULT_GOAL := $(OUT)

$(OUT): $(wildcard *.c) $(call harness_folder,kit)
	$(CC) $(CFLAGS) -g0 $(CRITERION_CFLAGS) $^ $(CRITERION_LIBS) -lm -pthread -o $@
