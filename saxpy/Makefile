PROGRAM := cudaSaxpy
PROFILE_CASE := -n 100k
STEPS_CASE := -n 100 --memory pageable

include ../common/make/exercise.mk
