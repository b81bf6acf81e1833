# The speed labs' benchmark, which `make bench-speed` runs. It needs a GPU, and cuBLAS.
#
#   ONLY=sort,blur    these labs alone
#   ROUNDS=15         timed calls of each side
#   CLOCK=cold        or events, or host: see common/harness/client/clock.h. Attention's is cold
#   SIZES=small       the cases that are checked first; "small large" needs 64 GB on the card
#   RUNGS=1           time the rungs and the references too; their labs' suites check the other sizes
#   ARCH=75           as everywhere, but a newer card runs such a build too, from its PTX
#
# Each lab has a program with its tuned solution linked in. Peers and rungs are shared libraries,
# since they all define the same function.

.DEFAULT_GOAL := run
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.PHONY: run programs checkers
include ../../../../common/make/toolchain.mk

comma := ,
LABS := $(basename $(wildcard *.cu))
chosen := $(or $(subst $(comma), ,$(ONLY)),$(LABS))
$(foreach lab,$(filter-out $(LABS),$(chosen)),$(error $(lab) is no speed lab: choose from $(LABS)))
CLOCK := cold
SIZES := small
export ROUNDS

# wgmma is in sm_90a, and not in sm_90.
codes := $(patsubst sm_90,sm_90a,$(subst $(comma), ,$(FOUND_CODES)))
virtual = $(1:sm_%=compute_%)
gencode := $(foreach code,$(codes),$(foreach form,$(code) $(call virtual,$(code)),\
    -gencode arch=$(call virtual,$(code)),code=$(form)))
TO := $(BUILD)/speed/$(subst $() ,-,$(or $(codes),none))
compile = mkdir -p $(@D) && $(cached) $(NVCC) $(NVCCFLAGS) -O2 -lineinfo $(gencode) -I$(ROOT) \
    $(includes) -Xcompiler -fPIC -MD -MP -MT $@ -MF $@.d -c $< -o $@

home = $(wildcard $(ROOT)/solutions/*/$(1))
library = $(patsubst $(ROOT)/%.cu,$(TO)/%.so,$(wildcard $(addprefix $(call home,$(1))/,$(2))))
includes := $(foreach lab,$(LABS),$(patsubst $(ROOT)/solutions/%,-I$(ROOT)/%,$(call home,$(lab))))
rungs = $(if $(RUNGS),$(call library,$(1),rungs/*.cu $(1).cu))
others = $(call library,$(1),$(1)_peer.cu) $(call rungs,$(1))
objects = $(patsubst %,$(TO)/%.c.o,$(1))
support := $(call objects,common/cuda_check common/device_info grader/staff/bench/speed/no_emulator)
driver := $(call objects,grader/staff/bench/speed/speed common/cycle_timer common/harness/client/clock \
    common/harness/kit/util)
attention_sides := $(call library,attention,attention_tuned.cu) $(call rungs,attention)

checkers: $(chosen:%=$(TO)/%)

programs: checkers $(foreach lab,$(chosen),$(call others,$(lab))) \
    $(if $(filter attention,$(chosen)),$(attention_sides))

check = $(foreach sizes,$(SIZES),$(TO)/$(1) $(sizes) tuned &&)
# Attention's peers are PyTorch's, so they are timed from the user's own Python.
time = $(if $(filter attention,$(1)),python3 torch_attention.py $(attention_sides),\
    $(TO)/$(1) $(CLOCK) tuned $(call others,$(1)))

run: programs
	@status=0; $(foreach lab,$(chosen),$(call check,$(lab)) $(call time,$(lab)) || status=1;) \
	    exit $$status

$(TO)/%.c.o: $(ROOT)/%.c $(TOOLCHAIN_STAMP)
	@mkdir -p $(@D) && $(cached) $(CC) $(CFLAGS) -fPIC -MD -MP -MT $@ -MF $@.d -c $< -o $@

$(TO)/%.o: $(ROOT)/%.cu $(TOOLCHAIN_STAMP)
	@echo "nvcc $*.cu"; $(compile)

# Sort's rungs and reference call the scan exercise's function.
$(call library,sort,rungs/*.cu sort.cu): $(TO)/solutions/scan/scan_tuned.o
$(TO)/solutions/scan/scan_tuned.o: includes += -I$(ROOT)/scan

$(TO)/%.so: $(TO)/%.o $(support)
	@$(CXX) -shared $^ $(CUDA_LIBS) $(if $(filter %_peer,$*),$(cublas)) -o $@
cublas = -Wl,--as-needed -lcublas $(addprefix -Wl$(comma)-rpath$(comma),$(FOUND_CUDA_LIB))

$(LABS:%=$(TO)/%): $(TO)/%: $(TO)/grader/staff/bench/speed/%.o $(support) $(driver) \
    $$(subst .so,.o,$$(call library,$$*,$$*_tuned.cu))
	@$(CXX) $^ $(CUDA_LIBS) -o $@

-include $(shell find $(TO) -name '*.d' 2>/dev/null)
