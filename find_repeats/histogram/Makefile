PROGRAM := cudaHistogram
PROFILE_CASE := -n 1M

include ../../common/make/exercise.mk
