PROGRAM := cudaSort
USES := scan/scan.cu
PROFILE_CASE := -n 65536

include ../../common/make/exercise.mk
