PROGRAM := cudaMatmul
PROFILE_CASE := -m 256 -n 256 -k 256
STEPS_CASE := -m 4 -n 4 -k 4

include ../../common/make/exercise.mk
