PROGRAM := cudaBlur
PROFILE_CASE := -x 256 -y 256 -r 4

include ../../common/make/exercise.mk
