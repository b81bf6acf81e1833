# Builds the renderer's unit tests as $(OUT), with neither libpng nor SDL2.

include ../../../../common/make/harness.mk

render := $(addprefix $(ROOT)/render/,problem.c job.c cpu_reference.c host/picture.c host/stage.c) \
    $(wildcard $(ROOT)/render/scenes/*.c $(ROOT)/render/judge/*.c)
harness := $(call harness_folder,kit) $(call harness_objects,cycle_timer) \
    $(call judge_objects,lazy_diff)

.DEFAULT_GOAL := $(OUT)

# Apart from the renderer's own objects, which may have been built with those libraries.
objects := $(patsubst $(ROOT)/%,$(BUILD)/tests/render/%.o,$(abspath $(wildcard *.c)) $(render))
$(objects): $(BUILD)/tests/render/%.o: $(ROOT)/% $(TOOLCHAIN_STAMP)
	mkdir -p $(@D) && $(cached) $(CC) $(CFLAGS) -g0 $(CRITERION_CFLAGS) $(track_own_headers) \
	    -c $< -o $(partial) && $(publish_object)

-include $(objects:.o=.d)

$(OUT): $(objects) $(harness)
	$(CC) $^ $(SUITE_LIBS) -o $@ \
	    $(patsubst %,-Xlinker --defsym=render_%=lab_die,setup frame teardown)
