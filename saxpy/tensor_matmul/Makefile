PROGRAM := cudaTensorMatmul
PROFILE_CASE := -m 256 -n 256 -k 256
STEPS_CASE := -m 16 -n 16 -k 32
ARCHITECTURE := 80

include ../../common/make/exercise.mk
