# What every compile shares: the cache, and the word on its progress. toolchain.mk includes it.
#
#   CCACHE=          compile without the cache

# --- The cache ------------------------------------------------------------------------------------
#
# Put $(cached) before a compiler that is given -MD or -MMD. It is empty until `make setup-dev` has
# fetched ccache, and where nvcc takes flags from the environment, which ccache would not see.

CCACHE := $(if $(NVCC_PREPEND_FLAGS)$(NVCC_APPEND_FLAGS)$(NVCC_CCBIN),,$(wildcard $(DEPS)/ccache/bin/ccache))

# Not in .deps/, which the grader's sandbox shows to a submission's compiler.
CACHE_DIR := $(BUILD)/cache

# These outrank the user's own settings for ccache, which could change a result:
# - Findings name the paths in an object, so no path is rewritten and none is left out of the key.
# - nvcc's preprocessor prints the device's side alone. So the key is made of the files that the
#   compiler lists (depend mode).
cached = $(if $(CCACHE),$(CCACHE) cache_dir=$(CACHE_DIR) max_size=1G remote_storage= hard_link=false \
    base_dir= hash_dir=true sloppiness= ignore_options= ignore_headers_in_manifest= \
    direct_mode=true depend_mode=true extra_files_to_hash=$(TOOLCHAIN_STAMP))

# --- Progress -------------------------------------------------------------------------------------
#
# It goes to standard error. A log gets one line; a terminal also gets the name of each file in
# turn, on a line that whatever comes next writes over.

on_terminal = test ! -t 2 || test "$$TERM" = dumb || printf >&2
clear_progress = $(on_terminal) '\033[K'

show_source = $(on_terminal) '\033[K  %.70s\r' '$(<:$(ROOT)/%=%)';

# Start a long recipe with this. The counter also ends if the recipe's shell is killed.
count_seconds = test ! -t 2 || test "$$TERM" = dumb || { \
    (n=0; while sleep 1 2>/dev/null && kill -0 $$$$ 2>/dev/null; do \
        printf >&2 '\033[K  %.60s (%d s)\r' '$(<:$(ROOT)/%=%)' $$((n += 1)); done) >/dev/null & \
    trap 'kill $$!; printf >&2 "\033[K"' EXIT; };

# Start the recipe of one of the workbook's own C files with this.
show_progress = $(announce_once) $(show_source) $(count_seconds)
announce_once = $(if $(announced),,$(eval announced := yes)\
    echo "compiling the workbook's own code, which is kept for next time" >&2;)

# For a rule that runs hundreds of times: the test costs no process.
make_directory = { test -d $(@D) || mkdir -p $(@D); }
