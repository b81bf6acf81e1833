PROGRAM := cudaBlur
PROFILE_CASE := -x 256 -y 256 -r 4
STEPS_CASE := -x 12 -y 8 -r 1

include ../../common/make/exercise.mk
