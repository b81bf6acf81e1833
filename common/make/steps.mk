# The stepping view (handouts/steps.md), in an exercise or at the top.
#
#   make steps [CASE="-n 100"] [LAUNCH=2] [BLOCK="0-3 7"] [WARP=1] [SKIP=5000]

# These count only on make's command line, since the environment may use such names otherwise.
typed_value = $(if $(filter command line,$(origin $(1))),$(value $(1)))
as_option = '--$(1)=$(subst ','\'',$(2))'
as_options = $(foreach item,$(call typed_value,$(2)),$(call as_option,$(1),$(item)))

.PHONY: steps
steps: setup-check ## step through the smallest failing case in a browser
	@$(PYTHON) $(ROOT)/grader/steps.py $(if $(filter file,$(origin HERE)),--only $(NAME)) \
	    $(if $(call typed_value,CASE),$(call as_option,case,$(value CASE))) \
	    $(call as_options,launch,LAUNCH) $(call as_options,block,BLOCK) \
	    $(call as_options,warp,WARP) $(call as_options,skip,SKIP)
