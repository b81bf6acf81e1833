# The rules of every exercise. The graded file is NAME.cu, after the directory, and every C file
# beside it but suite.c is part of the problem. Its Makefile sets these, then includes this file:
#
#   PROGRAM       the driver's name
#   ARCHITECTURE  optional: the oldest GPU that it runs on, as 75 (the default), 80 or 90. That is
#                 the device on which the emulator checks it, and an older card is not used
#   PROFILE_CASE  optional: the driver's flags for `make profile`
#   STEPS_CASE    optional: those of a tiny case, for `make steps` when nothing fails
#   FOLDERS       optional: folders with more of the problem's C files
#   LIBS          optional: libraries that they need
#   ON_DEMAND     optional: the CUDA file behind --thrust; see on_demand.mk
#   USES          optional: other exercises' graded files that NAME.cu calls, as scan/scan.cu
#
# SUBMISSION is the tree that the graded files come from, SUFFIX (_tuned) picks another solution in
# it, and all that depends on those two is built under OBJ. LINK_ALSO adds to its driver's link.
#
# `make EMULATE=90`, also with `debug`, `drivers`, `ref`, `tuned` or `profile`, builds as if the
# exercise had stated that newer architecture, by default in directories that end in -sm_90. A
# driver's file says what it was built for, so the same judges serve it.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-print-directory --no-builtin-rules

include $(dir $(lastword $(MAKEFILE_LIST)))harness.mk
include $(ROOT)/common/make/architecture.mk
include $(ROOT)/common/make/update.mk

HERE := $(CURDIR:$(ROOT)/%=%)
NAME := $(notdir $(HERE))
SUBMISSION := $(ROOT)
OBJ := $(BUILD)/student$(emulated)
LINK := $(PROGRAM)

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

graded := $(HERE)/$(NAME) $(USES:.cu=)
graded_sources := $(graded:%=$(SUBMISSION)/%$(SUFFIX).cu)
driver := $(OBJ)/$(HERE)/$(PROGRAM)
own_objects := $(call objects_of,$(filter-out suite.c,$(wildcard *.c $(FOLDERS:=/*.c))))
names_object := $(BUILD)/$(HERE)/names.o
driver_objects := $(DRIVER_OBJECTS) $(own_objects) $(names_object)
judged_part := $(BUILD)/$(HERE)/judged_part
suite := $(BUILD)/$(HERE)/suite
stopwatch := $(BUILD)/$(HERE)/stopwatch
predictor := $(BUILD)/$(HERE)/predictor

.PHONY: all debug drivers judges ref tuned check sanitize grade profile profile.json setup clean

# On a GPU, a driver may first rehearse its case on the emulator.
all: $(driver) $(SERVER_PROGRAM)
	$(Q)ln -sfr $< $(LINK)
	$(Q)$(if $(ALSO_LINK_IN),test $(PROGRAM) = $(NAME) || ln -sfr $< $(ALSO_LINK_IN)/$(LINK))

# Otherwise `make cudaScan` would find the link, and call an old program up to date.
.PHONY: $(NAME) $(PROGRAM)
$(sort $(NAME) $(PROGRAM)): all

debug: $(driver).debug
	$(Q)ln -sfr $< $(LINK)_debug

drivers: $(driver) $(driver).debug

judges: $(suite) $(stopwatch) $(SERVER_PROGRAM) $(LAB_DEVICE_PROGRAM) $(CEILING_PROGRAM) $(driver_objects)
	@$(clear_progress)

# $(call solution,ref) gives the arguments of a sub-make that builds it.
solution = SUBMISSION=$(ROOT)/solutions OBJ=$(BUILD)/$(1)$(emulated) LINK=$(PROGRAM)_$(1) \
    SUFFIX=$(filter-out _ref,_$(1))
solution_file = $(ROOT)/solutions/$(HERE)/$(NAME)$(filter-out _ref,_$(1)).cu

ref tuned:
	@test -f $(call solution_file,$@) || \
	    { echo "$(NAME) has no $@ solution in this checkout" >&2; exit 1; }
	$(Q)$(MAKE) all $(call solution,$@)

.PHONY: setup-check doctor help submit
setup setup-check doctor help submit:
	$(Q)$(MAKE) -C $(ROOT) $@

ifneq ($(and $(emulated),$(filter check sanitize grade hint watch steps,$(MAKECMDGOALS))),)
$(error $(NAME) is graded for sm_$(stated): drop EMULATE=, or build with it and run ./$(PROGRAM))
endif

check: setup-check
	$(Q)$(PYTHON) $(ROOT)/grader/run_all.py --check --only $(NAME)

sanitize: setup-check
	$(Q)$(PYTHON) $(ROOT)/grader/run_all.py --check --sanitize --only $(NAME)

grade: setup
	$(Q)$(PYTHON) $(ROOT)/grader/run_all.py --only $(NAME)

include $(ROOT)/common/make/steps.mk

.PHONY: status hint watch report
hint watch: setup-check
report: setup

hint watch:
	$(Q)$(PYTHON) $(ROOT)/grader/tutor.py $@ --only $(NAME)

status report:
	$(Q)$(PYTHON) $(ROOT)/grader/tutor.py $@

# The shell reads these from the environment, so that they stay text whatever they hold.
export CARD ROW CASE
.PHONY: predict
predict: setup
	$(Q)$(PYTHON) $(ROOT)/grader/tutor.py $@ --only $(NAME) --card="$$CARD" --row="$$ROW" --case="$$CASE"

profile.json: $(driver)
	$(Q)LAB_DEVICE=emu $(driver) $(PROFILE_CASE) --profile $(OBJ)/$(HERE)/profile.json

profile: profile.json
	$(Q)test ! -f $(call solution_file,ref) || $(MAKE) profile.json $(call solution,ref) >/dev/null
	$(Q)$(PYTHON) $(ROOT)/grader/show_profile.py $(OBJ)/$(HERE)/profile.json \
	    $$(ls $(BUILD)/ref$(emulated)/$(HERE)/profile.json $(ROOT)/grader/references/$(PROGRAM).json 2>/dev/null)

# File by file, since the directories also hold nested exercises, and BUILD may be anywhere.
built_objects := $(own_objects) $(names_object) $(call objects_of,suite.c) \
    $(addprefix $(OBJ)/$(HERE)/,$(NAME).o $(NAME).debug.o source_notes.o)
clean:
	$(Q)rm -f $(foreach link,$(PROGRAM) $(PROGRAM)_ref $(PROGRAM)_tuned,$(link) $(link)_debug) \
	    $(built_objects) $(built_objects:.o=.d) $(judged_part) $(suite) $(stopwatch) $(predictor) \
	    $(on_demand_objects) \
	    $(foreach program,$(driver) $(driver).debug,$(program) $(program).whole $(program).whole.sh)

$(filter-out $(wildcard $(graded_sources)),$(graded_sources)):
	@echo "$(@:$(ROOT)/%=%) is missing. If you renamed it, give it that name again;" \
	    "or \`git restore $@\` brings back its last commit." >&2; exit 1

# A graded file's objects follow its contents as well as its date: a backup that is moved back
# into place, or a file from an archive, is older than the objects of the code that it replaces.
# They follow the architecture too.
sum_of = $(shell cksum 2>/dev/null <$(SUBMISSION)/$(1)$(SUFFIX).cu) sm_$(checked)
is_changed = $(subst <$(call sum_of,$(1))>,,<$(strip $(file <$(OBJ)/$(1).sum))>)
sums := $(graded:%=$(OBJ)/%.sum)
.PHONY: $(foreach name,$(graded),$(if $(call is_changed,$(name)),$(OBJ)/$(name).sum))

$(sums): $(OBJ)/%.sum: | $(SUBMISSION)/%$(SUFFIX).cu
	$(Q)case $$(od -An -N2 -tx1 $|) in *"ff fe" | *"fe ff") \
	    echo "$|:1: error: this file is in UTF-16; save it as UTF-8" >&2; exit 1; esac
	$(Q)mkdir -p $(@D) && echo $$(cksum <$|) sm_$(checked) >$(partial) && $(publish)

# A graded file sees its exercise's headers wherever the submission lies.
graded_includes = -I$(ROOT)/$(*D) -I$(ROOT)

# Only the user's own code goes through the cache: the checkout, the solutions, and what the tests
# stage. Anyone else's is compiled afresh, so it neither reads an entry nor leaves one.
graded_cache = $(if $(filter $(ROOT) $(ROOT)/solutions $(BUILD)/trusted/%,$(SUBMISSION)),$(cached))

$(OBJ)/%.o: $(SUBMISSION)/%$(SUFFIX).cu $(OBJ)/%.sum $(TOOLCHAIN_STAMP)
	@$(clear_progress); echo "nvcc $(<:$(ROOT)/%=%)"
	$(Q)$(call compile_cuda,$(GRADED_FLAGS) $(graded_includes),$(graded_cache))

# The optimised build has already shown the warnings.
$(OBJ)/%.debug.o: $(SUBMISSION)/%$(SUFFIX).cu $(OBJ)/%.sum $(TOOLCHAIN_STAMP)
	$(Q)$(show_source) $(call compile_cuda,$(DEBUG_FLAGS) $(graded_includes) -w,$(graded_cache))

# The notes hold the files' paths, and the stamp changes when the checkout moves.
$(OBJ)/$(HERE)/source_notes.o: $(sums) $(graded_sources) $(TOOLCHAIN_STAMP) \
    $(ROOT)/common/make/source_notes.awk
	$(Q)mkdir -p $(@D) && LC_ALL=C awk -f $(lastword $^) $(graded_sources) | \
	    $(CC) -I$(ROOT)/common -x c -c - -o $(partial) && $(publish)

driver_inputs := $(OBJ)/$(HERE)/source_notes.o $(driver_objects) $(EMU_LINK_DEPS)

$(driver): $(graded:%=$(OBJ)/%.o) $(driver_inputs)
	$(Q)$(call link_for_device,$(LIBS) $(LINK_ALSO))

$(driver).debug: $(graded:%=$(OBJ)/%.debug.o) $(driver_inputs)
	$(Q)$(call link_for_device,$(LIBS))

$(names_object): Makefile $(TOOLCHAIN_STAMP)
	$(Q)mkdir -p $(@D) && \
	    echo 'const char lab_program[] = "$(PROGRAM)", lab_graded_file[] = "$(HERE)/$(NAME).cu";' | \
	    $(CC) -x c -c - -o $(partial) && $(publish)

# What lab_problem reaches. That leaves out lab_call and lab_show, and with them CUDA and the
# student's functions.
$(own_objects): EXTRA_CFLAGS += -ffunction-sections -fdata-sections
$(judged_part): $(own_objects)
	$(Q)$(CC) -r -nostdlib -Wl,--gc-sections,-u,lab_problem $^ -o $(partial) && $(publish)

$(suite): $(call objects_of,suite.c) $(judged_part) $(names_object) $(SUITE_OBJECTS)
	$(Q)$(CC) $^ $(LIBS) $(SUITE_LIBS) -o $(partial) && $(publish)

$(stopwatch): $(judged_part) $(names_object) $(STOPWATCH_OBJECTS)
	$(Q)$(CC) $^ $(LIBS) -lm -pthread -o $(partial) && $(publish)

$(predictor): $(judged_part) $(names_object) $(PREDICTOR_OBJECTS) | $(SERVER_PROGRAM)
	$(Q)$(CC) $^ $(LIBS) -lm -pthread -o $(partial) && $(publish)

ifdef ON_DEMAND
include $(ROOT)/common/make/on_demand.mk
endif

-include $(graded:%=$(OBJ)/%.d) $(graded:%=$(OBJ)/%.debug.d)
-include $(patsubst %.o,%.d,$(own_objects) $(call objects_of,suite.c))
