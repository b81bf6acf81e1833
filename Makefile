# The workbook as a whole. `make help` lists the targets; each exercise has its own Makefile.

.DEFAULT_GOAL := all
MAKEFLAGS += --no-print-directory

include common/make/setup.mk
include common/make/lint.mk
include common/make/update.mk
include common/emu/predict/calibrate.mk

# Any directory whose Makefile includes the shared rules is an exercise, named after the directory.
EXERCISE_DIRS := $(patsubst %/Makefile,%,$(shell grep -ls 'make/exercise.mk' */Makefile */*/Makefile))
EXERCISES := $(notdir $(EXERCISE_DIRS))
directory_of = $(filter $(1) %/$(1),$(EXERCISE_DIRS))

# One exercise at a time, since they share objects; each uses every core.
.NOTPARALLEL:
JOBS := -j$(shell nproc)
in_each = for directory in $(1); do $(MAKE) $(JOBS) -C $$directory $(2) || exit; done

.PHONY: all $(EXERCISES) check sanitize grade profile submit clean help

all: $(EXERCISES) ## build every exercise; `make scan` builds one
	@ln -sf grader/checker.py checker.py

# The program is linked here too, unless a directory has its name.
$(EXERCISES):
	@$(MAKE) $(JOBS) -C $(call directory_of,$@) all ALSO_LINK_IN=$(CURDIR)

# `make cudaScan` is `make scan`.
PROGRAMS := $(shell awk 'sub(/^PROGRAM *:*= */, "") { print FILENAME ":" $$1 }' /dev/null \
    $(EXERCISE_DIRS:=/Makefile))
program_in = $(filter-out $(EXERCISES),$(patsubst $(1)/Makefile:%,%,$(filter $(1)/Makefile:%,$(PROGRAMS))))
$(foreach directory,$(EXERCISE_DIRS),$(foreach program,$(call program_in,$(directory)),\
    $(eval .PHONY: $(program))$(eval $(program): $(notdir $(directory)))))

check: setup-check ## test your code, with every check on
	@$(PYTHON) grader/run_all.py --check

sanitize: setup-check ## the same, and compute-sanitizer's tools too (needs a GPU)
	@$(PYTHON) grader/run_all.py --check --sanitize

grade: setup ## the score table
	@$(PYTHON) grader/run_all.py

profile: ## count what your kernels cost, line by line
	@status=0; for directory in $(EXERCISE_DIRS); do \
	    $(MAKE) $(JOBS) -C $$directory profile || status=$$?; done; exit $$status

.PHONY: status hint watch report
status: ## how far you are with each exercise, and the next step
hint: ## one more hint on what is in your way
watch: ## check again whenever you save
report: ## scores, findings, pictures and costs, as one page for a browser
hint watch: setup-check
report: setup
status hint watch report:
	@$(PYTHON) grader/tutor.py $@

export CARD ROW CASE
.PHONY: predict
predict: setup ## predicted times without a GPU, and the lines that cost most; CARD=h100
	@$(PYTHON) grader/tutor.py $@ --card="$$CARD" --row="$$ROW" --case="$$CASE"

include common/make/steps.mk

submit: ## pack your files and your write-up as submission.zip
	@$(PYTHON) grader/submit.py

ifneq ($(wildcard grader/staff/staff.mk),)
include grader/staff/staff.mk
else
.PHONY: demo test
demo: setup $(filter render,$(EXERCISES)) ## set up, and draw a picture with the CPU renderer
ifneq ($(filter render,$(EXERCISES)),)
	@cd render && ./render fireworks -r cpuref -s 768 -b 12:13 --file $(BUILD)/demo
else
	@echo "This release has no renderer to draw with. \`make status\` says where to start."
endif

test: check ## the same as check
endif

clean: ## remove all that was built; what was fetched stays in .deps/
	@$(call in_each,$(EXERCISE_DIRS),clean >/dev/null)
	@find . -maxdepth 1 -type l \( -name checker.py -o -name 'cuda[A-Z]*' \) -delete
ifeq ($(BUILD),$(ROOT)/.build)
	rm -rf $(BUILD)
else
	@echo "BUILD is $(BUILD), which may hold other files: remove it yourself"
endif

# The staff's demo and test take the place of the students'.
help: ## this list
	@grep -hE '^[a-z_-]+:.*## ' $(sort $(MAKEFILE_LIST)) | sed -E 's/^([a-z_-]+):.*## /\1|/' | \
	    awk -F'|' '!($$1 in said) { names[n++] = $$1 } { said[$$1] = $$2 } \
	        END { for (i = 0; i < n; i++) printf "  make %-18s %s\n", names[i], said[names[i]] }'
