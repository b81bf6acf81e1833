# The parts of a build that no submission changes: the harness, and each exercise's own C files.
# Everything lands under $(BUILD), at the source's path.

include $(dir $(lastword $(MAKEFILE_LIST)))toolchain.mk
include $(ROOT)/common/emu/emu.mk

objects_of = $(patsubst $(ROOT)/%,$(BUILD)/%.o,$(abspath $(1)))
harness_objects = $(call objects_of,$(1:%=$(ROOT)/common/%.c))

harness_folder = $(call objects_of,$(wildcard $(ROOT)/common/harness/$(1)/*.c))
judge_objects = $(call harness_objects,$(addprefix harness/judge/,$(1)))

JUDGE_OBJECTS := $(call harness_folder,kit) $(call harness_objects,cycle_timer) \
    $(call judge_objects,child ending json judge output process watch)
DEVICE_OBJECTS := $(call harness_objects,cuda_check device_info harness/client/clock)
# A driver that a person runs is a judge too.
DRIVER_OBJECTS := $(sort $(JUDGE_OBJECTS) $(DEVICE_OBJECTS) $(call harness_folder,client))
SUITE_OBJECTS := $(JUDGE_OBJECTS) $(call judge_objects,group lazy_diff shrink)
STOPWATCH_OBJECTS := $(JUDGE_OBJECTS) $(call judge_objects,stopwatch)
PREDICTOR_OBJECTS := $(JUDGE_OBJECTS) $(call judge_objects,predictor)
LAB_DEVICE_PROGRAM := $(BUILD)/common/lab_device
SERVER_PROGRAM := $(BUILD)/common/lab_server
CEILING_PROGRAM := $(BUILD)/common/copy_ceiling

OPTIMISED_FLAGS = -O2 -lineinfo $(GENCODE_CHECK) $(GENCODE_CARD)

# `make V=1` shows the commands.
Q := $(if $(V),,@)

# Several makes may share one build directory, so each file appears whole or not at all.
partial = $@.$$$$
publish = mv -f $(partial) $@
# System headers too, since the grader reads these lists to see what a submission includes. The
# workbook's own C files go without, as every run of make would have to read of them.
track_headers = -MD -MP -MT $@ -MF $(partial).d
track_own_headers = $(track_headers:-MD=-MMD)
publish_object = mv -f $(partial).d $(@:.o=.d) && $(publish)

# $(call compile_cuda,FLAGS,CACHE)
compile_cuda = $(count_seconds) mkdir -p $(@D) && \
    $(TOOL_ENV) $(2) $(NVCC) $(NVCCFLAGS) $(EMU_NVCCFLAGS) $(1) $(track_headers) \
    -c $< -o $(partial) && $(publish_object)
# $(call link_for_device,LIBRARIES,OBJECTS THAT ARE NO PREREQUISITES)
# A check starts these programs by the hundred, and loading GCC's libraries is two fifths of a start.
link_for_device = $(clear_progress); mkdir -p $(@D) && \
    set -- $(2) $(filter %.o,$^) $(EMU_LDLIBS) $(CUDA_LIBS) $(1) -o $(partial) && \
    { $(TOOL_ENV) $(CXX) "$$@" $(EMU_QUICK_LDFLAGS) -static-libstdc++ -static-libgcc 2>/dev/null || \
        $(CXX) "$$@"; } && $(publish)

$(BUILD)/%.c.o: $(ROOT)/%.c $(TOOLCHAIN_STAMP)
	$(Q)$(show_progress) $(make_directory) && $(cached) $(CC) $(CFLAGS) -I$(ROOT) $(EXTRA_CFLAGS) \
	    $(track_own_headers) -c $< -o $(partial) && $(publish_object)

$(BUILD)/%.cu.o: $(ROOT)/%.cu $(TOOLCHAIN_STAMP)
	@$(clear_progress); echo "nvcc $*.cu"
	$(Q)$(call compile_cuda,$(OPTIMISED_FLAGS) -I$(ROOT),$(cached))

# Lines are enough for a backtrace, and every driver's link would pay for more.
$(BUILD)/common/harness/%.c.o: EXTRA_CFLAGS += -g1

# -O2 leaves a loop scalar unless its length is known. No sum is reordered either way.
$(BUILD)/common/harness/kit/%.c.o: EXTRA_CFLAGS += -ftree-vectorize -fvect-cost-model=dynamic

$(BUILD)/%/suite.c.o $(BUILD)/common/harness/judge/group.c.o: EXTRA_CFLAGS += $(CRITERION_CFLAGS)

# judge/lazy_diff.c says why. A program that has that object links with SUITE_LIBS.
bundled_git := $(firstword $(wildcard $(addsuffix /lib/libgit2.so.*,$(filter $(DEPS)/%,$(FOUND_CRITERION)))))
SUITE_LIBS = $(CRITERION_LIBS) $(addprefix -Xlinker -soname=,$(notdir $(bundled_git))) -ldl -lm -pthread
$(call judge_objects,lazy_diff): $(bundled_git)
$(call judge_objects,lazy_diff): EXTRA_CFLAGS += $(bundled_git:%=-DLAB_GIT_LIBRARY='"%"')

$(BUILD)/common/harness/judge/child.c.o: EXTRA_CFLAGS += -DLAB_SERVER_PROGRAM='"$(SERVER_PROGRAM)"'

$(SERVER_PROGRAM): $(call harness_folder,server) $(EMU_LINK_DEPS) \
    $(call harness_objects,cuda_check harness/client/buffers harness/client/emulation) \
    $(call harness_objects,$(addprefix harness/kit/,parallel plan rules util verdict))
	$(Q)$(call link_for_device)

$(LAB_DEVICE_PROGRAM): $(DEVICE_OBJECTS) $(EMU_LINK_DEPS) \
    $(call judge_objects,lab_device json) \
    $(call harness_objects,harness/kit/util harness/kit/verdict cycle_timer)
	$(Q)$(call link_for_device)

$(CEILING_PROGRAM): $(DEVICE_OBJECTS) $(EMU_LINK_DEPS) \
    $(call harness_objects,harness/judge/copy_ceiling harness/kit/util cycle_timer)
	$(Q)$(call link_for_device)

-include $(wildcard $(BUILD)/common/*.d $(BUILD)/common/harness/*/*.d)
