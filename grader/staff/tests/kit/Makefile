# Builds the kit's unit tests as $(OUT), or those in the folder FROM.

include ../../../../common/make/harness.mk

.DEFAULT_GOAL := $(OUT)

FROM := .
tests := $(call objects_of,$(wildcard $(FROM)/*.c))
$(tests): EXTRA_CFLAGS += $(CRITERION_CFLAGS)

$(OUT): $(tests) $(call harness_folder,kit) $(call judge_objects,lazy_diff)
	$(CC) $^ $(SUITE_LIBS) -o $@

-include $(tests:.o=.d)
