# make calibrate [CARD=NAME|FILE]: measures this machine's GPU, and writes its card file.

calibration := $(ROOT)/common/emu/predict/calibration
calibration_programs := $(addprefix $(BUILD)/calibration/,calls pipes tensor memory)

export CARD

.PHONY: calibrate run-calibration
calibrate: ## measure this machine's GPU, for predictions of time on it
	@$(SETUP) install python toolkit
	@$(MAKE) -j4 run-calibration

run-calibration: $(if $(FOUND_CODES),$(calibration_programs))
	@test -n "$(FOUND_CODES)" || { echo "make calibrate needs a GPU, and found none" >&2; exit 1; }
	@PYTHONPATH=$(ROOT)/common $(PYTHON) -B -m emu.predict.calibrate --card="$$CARD" $^

$(BUILD)/calibration/%: $(calibration)/%.cu $(calibration)/measure.cuh $(TOOLCHAIN_STAMP)
	@echo "nvcc $(<F)"; mkdir -p $(@D)
	@$(NVCC) $(NVCCFLAGS) -O2 $(GENCODE_CHECK) $(GENCODE_CARD) $< $(addprefix -L,$(FOUND_CUDA_LIB)) -o $@
