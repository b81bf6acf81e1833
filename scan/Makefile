PROGRAM := cudaScan
ON_DEMAND := thrust_scan.cu
PROFILE_CASE := -n 65536
STEPS_CASE := -n 8 -i example

include ../common/make/exercise.mk
