PROGRAM := cudaCircuit
FOLDERS := netlist
PROFILE_CASE := -p levels -g multiplier -n 8 -w 128
STEPS_CASE := -p levels -g example -w 1

include ../../common/make/exercise.mk
