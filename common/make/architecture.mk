# The part of exercise.mk that turns ARCHITECTURE and EMULATE into the graded files' flags.

# Other tools export variables of these names, which are not meant for us.
ifeq ($(filter file,$(origin ARCHITECTURE)),)
override ARCHITECTURE := 75
endif
ifneq ($(origin EMULATE),command line)
EMULATE :=
endif

# Each emulated architecture, and those that can run its code.
emulable_as_75 := 75 80 90
emulable_as_80 := 80 90
emulable_as_90 := 90
stated := $(strip $(ARCHITECTURE))
checked := $(or $(patsubst %a,%,$(EMULATE:sm_%=%)),$(stated))

ifeq ($(emulable_as_$(stated)),)
$(error $(CURDIR)/Makefile: ARCHITECTURE is "$(stated)", and must be 75, 80 or 90)
else ifneq ($(filter $(emulable_as_$(stated)),$(firstword $(checked))),$(checked))
$(error EMULATE=$(EMULATE) does not suit this exercise: choose from $(emulable_as_$(stated)))
endif

# Ends the names of the build directories, so that a build for another architecture replaces none.
emulated := $(if $(filter-out $(stated),$(checked)),-sm_$(checked))

# wgmma is in sm_90a, and not in sm_90.
checked_code := $(checked:90=90a)
gencode_checked := $(subst _75,_$(checked_code),$(GENCODE_CHECK))

# An older card gets the emulator. Code for 7.5 is also built for the cards before it.
unfit_for_80 := 5 6 7
unfit_for_90 := $(unfit_for_80) 8
unfit_codes := $(foreach major,$(unfit_for_$(checked)),\
    $(foreach minor,0 1 2 3 5 6 7 8 9,sm_$(major)$(minor)))
gencode_fit := $(call gencode_of,$(filter-out $(unfit_codes) %_$(checked) %_$(checked_code),\
    $(toolchain_codes)))

GRADED_FLAGS = -O2 -lineinfo $(gencode_checked) $(gencode_fit)
DEBUG_FLAGS = -G $(gencode_checked)
