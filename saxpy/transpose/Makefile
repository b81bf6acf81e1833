PROGRAM := cudaTranspose
PROFILE_CASE := -r 256 -c 256

include ../../common/make/exercise.mk
