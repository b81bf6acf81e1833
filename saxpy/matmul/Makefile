PROGRAM := cudaMatmul
PROFILE_CASE := -m 256 -n 256 -k 256

include ../../common/make/exercise.mk
