PROGRAM := render
FOLDERS := host judge scenes
PROFILE_CASE := rand10k -n 2000 -s 128
STEPS_CASE := rgb -s 16 --format none

include ../common/make/exercise.mk
include host/optional.mk
