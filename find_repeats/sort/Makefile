PROGRAM := cudaSort
USES := scan/scan.cu
PROFILE_CASE := -n 65536
STEPS_CASE := -n 10

include ../../common/make/exercise.mk
