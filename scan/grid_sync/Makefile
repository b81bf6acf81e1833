PROGRAM := cudaGridScan
PROFILE_CASE := -p own_barrier -n 65536
STEPS_CASE := -p own_barrier -n 8 -i example

include ../../common/make/exercise.mk
