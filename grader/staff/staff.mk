# The top level's targets for staff. A release does not have this file.
#
#   make new DIR=saxpy/mirror
#   make release OUT=DIR [ONLY=saxpy,scan] [WITHDRAW=groups] [ARCHITECTURES=80,90] [MESSAGE="Fix scan"]
#                [UPSTREAM=URL]
#   make dist [OUT=DIR] [ONLY=...] [ARCHITECTURES=...] [UPSTREAM=URL]
#   make bench [OUT=DIR] [ONLY=...] [ROUNDS=7]
#   make bench-speed [ONLY=sort,blur] [ROUNDS=15] [CLOCK=cold] [SIZES="small large"] [RUNGS=1]
#   make bench-fairness [OUT=DIR] [ONLY=...]
#   make bench-predictions [CARD=h100] [ONLY=...] [OPTIONS=--afresh]
#   make bench-class [STUDENTS=30] [REGRADES=5] [ONLY=...] [MINUTES=9]
#   make bench-host
#   make bench-waits [COMMIT=HEAD]
#   make gradescope OUT=DIR [ONLY=...]
#   make test [TESTS="-k scan"]

.PHONY: new bench-speed bench-class bench-host bench-waits gradescope demo test ref tuned bench release dist

STAFF_PATH := PYTHONPATH=$(ROOT)/grader:$(ROOT)/common:$(ROOT)/grader/staff

# The shell reads these from the environment, so that they stay text whatever they hold.
export DIR OUT ONLY ARCHITECTURES MESSAGE UPSTREAM
release_options = --only="$$ONLY" --architectures="$$ARCHITECTURES" --upstream="$$UPSTREAM"

demo: setup ## set up, grade the reference solutions, and render a picture
	@$(PYTHON) grader/run_all.py --submission solutions
	@$(MAKE) $(JOBS) -C render ref
	@echo; cd render && ./render_ref fireworks -s 768 -b 12:13 --check --file $(BUILD)/demo

# The tests start Python hundreds of times. So it may keep its bytecode, and `python3` is the program
# itself, where the user's may be a version manager's script that takes longer than Python does.
# The extra worker takes the core that a test of some time limit leaves idle.
test: setup-dev ## the workbook's own tests
	@$(call in_each,$(EXERCISE_DIRS),judges)
	@mkdir -p $(BUILD)/tests/bin && ln -sf "$$(readlink -f $(VENV_PYTHON))" $(BUILD)/tests/bin/python3
	PATH="$(BUILD)/tests/bin:$$PATH" PYTHONDONTWRITEBYTECODE= EMURUN_KEPT_PROGRAMS=256 \
	    $(VENV_PYTHON) -m pytest -n $$(($$(nproc) + 1)) --dist worksteal $(TESTS)

new: setup ## staff: write a small working exercise in DIR, to edit into your own
	@$(STAFF_PATH) $(PYTHON) -m new_exercise -- "$$DIR"

ref: ## staff: build the drivers over the reference solutions
	@$(call in_each,$(EXERCISE_DIRS),ref ALSO_LINK_IN=$(CURDIR))

tuned: ## staff: build the drivers over the tuned solutions
	@$(call in_each,$(foreach directory,$(EXERCISE_DIRS),\
	    $(if $(wildcard solutions/$(directory)/*_tuned.cu),$(directory))),tuned ALSO_LINK_IN=$(CURDIR))

bench: ## staff: time the references, the tuned solutions and the vendor's libraries (needs a GPU)
	@$(STAFF_PATH) $(or $(wildcard $(VENV_PYTHON)),$(PYTHON)) -m bench --only="$$ONLY" \
	    --out="$${OUT:-$(BUILD)/bench}" $(addprefix --rounds=,$(ROUNDS))

bench-speed: ## staff: check the speed labs' tuned solutions, and time them beside their peers (needs a GPU)
	@$(MAKE) $(JOBS) -C grader/staff/bench/speed

.PHONY: bench-predictions
bench-predictions: setup ## staff: hold predicted speed points against measured ones
	@$(STAFF_PATH) $(PYTHON) -m bench.fairness.study --card="$$CARD" --only="$$ONLY" $(OPTIONS)

bench-fairness: ## staff: time correct solutions of many speeds, to hold predicted points against (needs a GPU)
	@$(STAFF_PATH) $(or $(wildcard $(VENV_PYTHON)),$(PYTHON)) -m bench.fairness.measure --only="$$ONLY" \
	    "$${OUT:-$(BUILD)/bench}/fairness.json"

bench-class: ## staff: what grading costs, on a made-up class
	@$(STAFF_PATH) $(or $(wildcard $(VENV_PYTHON)),$(PYTHON)) grader/staff/tests/class_benchmark.py \
	    --only="$$ONLY" $(addprefix --students=,$(STUDENTS)) $(addprefix --regrades=,$(REGRADES)) \
	    $(addprefix --minutes=,$(MINUTES))

bench-host: setup ## staff: the host's share of the time for which a student holds a GPU
	@$(STAFF_PATH) $(PYTHON) grader/staff/tests/host_benchmark.py

bench-waits: setup ## staff: how long a student waits for the first builds, and for a check
	@$(STAFF_PATH) $(PYTHON) grader/staff/tests/waits_benchmark.py $(addprefix --commit=,$(COMMIT))

gradescope: setup ## staff: OUT/autograder.zip, for Gradescope
	@$(STAFF_PATH) $(PYTHON) -m release gradescope --out="$${OUT:-$(BUILD)/dist}" --only="$$ONLY"

release: setup ## staff: make OUT/student and OUT/staff, two git repositories, or add a commit to them
	@test -n "$$OUT" || { echo "say where: make release OUT=DIR" >&2; exit 2; }
	@$(STAFF_PATH) $(PYTHON) -m release release --out="$$OUT" $(release_options) --message="$$MESSAGE"

dist: setup ## staff: the students' tree as a tarball
	@$(STAFF_PATH) $(PYTHON) -m release dist --out="$${OUT:-$(BUILD)/dist}" $(release_options)
