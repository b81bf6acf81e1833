# Builds the renderer's unit tests as $(OUT), with neither libpng nor SDL2.

include ../../../../common/make/harness.mk

render := $(addprefix $(ROOT)/render/,problem.c job.c cpu_reference.c host/picture.c host/stage.c) \
    $(wildcard $(ROOT)/render/scenes/*.c $(ROOT)/render/judge/*.c)
harness := $(call harness_folder,kit) $(call harness_objects,cycle_timer)

.DEFAULT_GOAL := $(OUT)

$(OUT): $(wildcard *.c) $(render) $(harness)
	$(CC) $(CFLAGS) -g0 $(CRITERION_CFLAGS) $^ $(CRITERION_LIBS) -lm -pthread -o $@ \
	    $(patsubst %,-Xlinker --defsym=render_%=lab_die,setup frame teardown)
