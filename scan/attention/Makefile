PROGRAM := cudaAttention
ARCHITECTURE := 80
PROFILE_CASE := -H 2 -l 256
STEPS_CASE := -H 1 -l 4

include ../../common/make/exercise.mk
