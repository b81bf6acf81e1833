PROGRAM := cudaFindRepeats
ON_DEMAND := thrust_repeats.cu
USES := scan/scan.cu
PROFILE_CASE := -n 65536
STEPS_CASE := -n 10 -i example

include ../common/make/exercise.mk
