# Builds the emulator. Include it after common/make/toolchain.mk, then link with
#
#   program: OBJECTS $(EMU_LINK_DEPS)
#   	$(CXX) OBJECTS $(EMU_LDLIBS) $(CUDA_LIBS) -o $@
#
# and the program runs on a GPU or on the emulator, as LAB_DEVICE says. Findings can name host
# lines only in objects that nvcc compiled with $(EMU_NVCCFLAGS).

ifndef EMU_INCLUDED
EMU_INCLUDED := yes
emu_goal := $(.DEFAULT_GOAL)

EMU_DIR := $(ROOT)/common/emu
EMU_BUILD := $(BUILD)/emu
EMU_LIB := $(EMU_BUILD)/libemu.a
EMU_WRAP_FLAGS := $(EMU_BUILD)/wrap.flags
EMU_LINK_DEPS := $(EMU_LIB) $(EMU_WRAP_FLAGS)
EMU_LDLIBS := -Wl,@$(EMU_WRAP_FLAGS) $(EMU_LIB)

# gold takes half the time. If it is missing or has anything to say, link again without these: the
# default linker's messages name lines, and are the ones that the grader reads.
EMU_QUICK_LDFLAGS := -fuse-ld=gold -Wl,--fatal-warnings,--build-id=none

# Link with these too to have copies checked against the host's heap, and to run with
# EMU_WATCH_HOST=1. host/hooks.c has the functions.
emu_hooked := fread fwrite read write pread pwrite _ZNSi4readEPcl _ZNSo5writeEPKcl memcmp \
    malloc calloc realloc free _Znwm _Znam _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm
EMU_WATCH_LDFLAGS := -u __wrap_fread $(emu_hooked:%=-Xlinker --wrap=%)

# Host code that GCC compiles with these is also watched for reads of never-written bytes.
# host/instrumented.c has the functions that it then calls.
EMU_WATCH_CFLAGS := -fsanitize=thread -U__SANITIZE_THREAD__ -Wno-tsan

# A tail call, or two calls merged into one, would hide the calling line from a backtrace.
EMU_NVCCFLAGS := -Xcompiler -g,-fno-optimize-sibling-calls,-fno-crossjumping,-fno-tree-tail-merge

# A caller that has just built the library says EMU_IS_BUILT=yes, which halves an idle make's time.
ifndef EMU_IS_BUILT
emu_folders := $(addprefix $(EMU_DIR)/,base ptx ir device isa checks models cudart remote host server)
emu_sources := $(sort $(wildcard $(emu_folders:=/*.c) $(emu_folders:=/*/*.c)))
emu_handlers := $(addprefix $(EMU_BUILD)/isa/threaded/,arithmetic control memory)
emu_objects := $(filter-out $(emu_handlers:=.o),$(emu_sources:$(EMU_DIR)/%.c=$(EMU_BUILD)/%.o)) \
    $(EMU_BUILD)/wrappers.o

# The handlers are compiled once for each width of vector (isa/threaded/vectors.h), which is slow.
# So the library has only this processor's widest, AVX2 beside AVX-512 in case a program is run on
# an older node, and those that other nodes have built here.
emu_features := $(shell grep -sm1 '^flags' /proc/cpuinfo)
emu_has = $(if $(filter-out $(emu_features),$(1)),,yes)
emu_widths := $(sort $(if $(call emu_has,avx2 fma bmi2),32 $(if $(call emu_has,avx512dq avx512vl),64),16) \
    $(patsubst $(EMU_BUILD)/isa/threaded/control.v%.o,%,$(wildcard $(EMU_BUILD)/isa/threaded/control.v*.o)))
emu_handlers_for = $(foreach bytes,$(1),$(emu_handlers:=.v$(bytes).o))
emu_avx2 := -mavx2 -mfma -mbmi -mbmi2 -mpopcnt

# Functions' names are enough for a profile or a backtrace, and every link would pay for more.
# To step through the emulator in a debugger, build with EMU_CFLAGS="-O0 -g" in another BUILD.
emu_cflags = $(CFLAGS) -O3 -g0 -DEMU_TOOLKIT_INCLUDE='"$(firstword $(FOUND_CUDA_INCLUDE))"'

# Several makes may share one build directory, so every file appears whole or not at all.
emu_publish = mv -f $@.$$$$ $@
emu_compile = $(show_progress) $(make_directory) && \
    $(cached) $(CC) $(emu_cflags) $(EMU_CFLAGS) -MMD -MT $@ -MF $@.d.$$$$ -c $< -o $@.$$$$ && \
    rm $@.d.$$$$ && $(emu_publish)
emu_generate = mkdir -p $(@D) && $(PYTHON) $(EMU_DIR)/host/generate_wrappers.py $(1) \
    --library "$$($(CC) $(addprefix -B,$(FOUND_CUDA_LIB)) -print-file-name=libcudart_static.a)" \
    -- $(CC) $(CFLAGS) >$@.$$$$ && $(emu_publish)
emu_generator_inputs := $(EMU_DIR)/host/generate_wrappers.py $(EMU_DIR)/cudart/api.h \
    $(wildcard $(EMU_DIR)/cudart/api_*.c) $(TOOLCHAIN_STAMP)

# Every object follows every header: reading a list for each would be half the time of an idle make.
# The cache spares those that a change leaves alone. The stamp has the newest header's date, and so
# the same one whichever make writes it.
emu_headers := $(wildcard $(EMU_DIR)/*.h $(emu_folders:=/*.h) $(emu_folders:=/*/*.h))
emu_inputs := $(EMU_BUILD)/headers.stamp $(TOOLCHAIN_STAMP)

$(EMU_BUILD)/headers.stamp: $(emu_headers)
	@mkdir -p $(@D) && touch -r "$$(ls -t $^ | head -n 1)" $@.$$$$ && $(emu_publish)

$(EMU_BUILD)/%.o: $(EMU_DIR)/%.c $(emu_inputs)
	@$(emu_compile)

# Reading neighbouring fields as one vector, just after one was written, stalls the processor.
$(EMU_BUILD)/device/%.o $(EMU_BUILD)/isa/threaded/control%.o: emu_cflags += -fno-tree-slp-vectorize
$(EMU_BUILD)/isa/%.o: emu_cflags += -fno-math-errno -fno-trapping-math
$(EMU_BUILD)/isa/threaded/%.o: emu_cflags += -fno-stack-protector -fcf-protection=none

$(EMU_BUILD)/%.v16.o: $(EMU_DIR)/%.c $(emu_inputs)
	@$(emu_compile)

$(EMU_BUILD)/%.v32.o: emu_cflags += -DEMU_VECTOR_BYTES=32 $(emu_avx2)
$(EMU_BUILD)/%.v32.o: $(EMU_DIR)/%.c $(emu_inputs)
	@$(emu_compile)

$(EMU_BUILD)/%.v64.o: emu_cflags += -DEMU_VECTOR_BYTES=64 $(emu_avx2) -mavx512f -mavx512dq -mavx512vl
$(EMU_BUILD)/%.v64.o: $(EMU_DIR)/%.c $(emu_inputs)
	@$(emu_compile)

# A link takes longer for each member of the library, so what a program takes all of or none of
# is one member. load.c names the handlers weakly, so they must be in its member in any case.
emu_within = $(filter $(addprefix $(EMU_BUILD)/,$(1)),$(emu_objects))
emu_apart := $(call emu_within,server/% host/hooks.o host/instrumented.o host/observers.o)
emu_entry := $(filter-out $(emu_apart),$(call emu_within,remote/% host/% wrappers.o))
emu_members := $(EMU_BUILD)/core.o $(EMU_BUILD)/entry.o $(emu_apart)

$(EMU_BUILD)/core.o: $(filter-out $(emu_entry) $(emu_apart),$(emu_objects)) \
    $(call emu_handlers_for,$(emu_widths))
$(EMU_BUILD)/entry.o: $(emu_entry)
$(EMU_BUILD)/core.o $(EMU_BUILD)/entry.o: $(EMU_DIR)/emu.mk
	@$(CC) -r -nostdlib $(filter %.o,$^) -o $@.$$$$ && $(emu_publish)

# These run once for a CUDA call, a line of PTX or a finding, and never for a warp's instruction.
# So it is the compiler's time that is saved.
emu_seldom_run := cudart/% host/% remote/% server/% isa/decode% isa/load.o isa/threaded/translate.o \
    base/source_% base/debug_lines.o base/findings.o checks/race/report% device/describe.o
$(call emu_within,$(emu_seldom_run)): emu_cflags += -O1
$(call emu_within,ptx/% ir/%): emu_cflags += -O2
$(EMU_BUILD)/wrappers.o: emu_cflags += -O0
$(EMU_BUILD)/wrappers.o: $(EMU_BUILD)/wrappers.c $(emu_inputs)
	@$(emu_compile)

$(EMU_BUILD)/wrappers.c: $(emu_generator_inputs)
	@$(call emu_generate,source)

$(EMU_WRAP_FLAGS): $(EMU_DIR)/host/generate_wrappers.py $(TOOLCHAIN_STAMP)
	@$(call emu_generate,flags)

# ar measures its members before it reads them, so it gets copies that no other make can replace.
$(EMU_LIB): $(emu_members)
	@copies=$$(mktemp -d) && trap 'rm -r "$$copies"' EXIT && n=0 && \
	    for object in $^; do n=$$((n + 1)); cat $$object >"$$copies/$$n.o" || exit; done && \
	    $(AR) qcsD $@.$$$$ "$$copies"/*.o && $(emu_publish)
endif

.DEFAULT_GOAL := $(emu_goal)
endif
