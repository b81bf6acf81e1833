PROGRAM := cudaGroups
PROFILE_CASE := -s filter -n 65536
STEPS_CASE := -s filter -n 40

include ../../common/make/exercise.mk
