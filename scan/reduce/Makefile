PROGRAM := cudaReduce
PROFILE_CASE := -n 1M
STEPS_CASE := -n 100

include ../../common/make/exercise.mk
