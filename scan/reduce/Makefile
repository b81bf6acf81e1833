PROGRAM := cudaReduce
PROFILE_CASE := -n 1M

include ../../common/make/exercise.mk
