PROGRAM := cudaAttention
ARCHITECTURE := 80
PROFILE_CASE := -H 2 -l 256

include ../../common/make/exercise.mk
