PROGRAM := cudaSoftmax
PROFILE_CASE := -r 64 -c 1024
STEPS_CASE := -r 2 -c 40

include ../../common/make/exercise.mk
