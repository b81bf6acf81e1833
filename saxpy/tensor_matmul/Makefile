PROGRAM := cudaTensorMatmul
PROFILE_CASE := -m 256 -n 256 -k 256
ARCHITECTURE := 80

include ../../common/make/exercise.mk
