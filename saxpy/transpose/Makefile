PROGRAM := cudaTranspose
PROFILE_CASE := -r 256 -c 256
STEPS_CASE := -r 32 -c 32

include ../../common/make/exercise.mk
