#include "harness/judge/group.h"

Test(tensor_matmul, pieces)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-m 16 -n 16 -k 16");
    lab_add(group, LAB_SMALL, "-m 16 -n 16 -k 48");
    lab_add(group, LAB_SMALL, "-m 48 -n 32 -k 16");
    lab_add(group, LAB_SMALL, "-m 32 -n 80 -k 64");
    lab_add(group, LAB_MEDIUM, "-m 16 -n 4112 -k 32");
    lab_add(group, LAB_MEDIUM, "-m 4112 -n 16 -k 32");
    lab_add(group, LAB_LARGE, "-m 65520 -n 48 -k 80");
    lab_add(group, LAB_LARGE, "-m 48 -n 65520 -k 80");
    lab_assert_passes(group);
}

Test(tensor_matmul, whole_tiles)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-m 128 -n 128 -k 64");
    lab_add(group, LAB_MEDIUM, "-m 256 -n 256 -k 256");
    lab_add(group, LAB_MEDIUM, "-m 128 -n 512 -k 64");
    lab_add(group, LAB_LARGE, "-m 2048 -n 1024 -k 256");
    lab_assert_passes(group);
}

// From fewer slices than a pipeline has stages, to enough that it refills each.
Test(tensor_matmul, partial_tiles)
{
    LabGroup *group = lab_group();
    lab_add_repeated(group, LAB_SMALL, "-m 80 -n 64 -k 16");
    lab_add(group, LAB_SMALL, "-m 64 -n 144 -k 48");
    lab_add(group, LAB_SMALL, "-m 144 -n 80 -k 112");
    lab_add(group, LAB_MEDIUM, "-m 272 -n 304 -k 80");
    lab_add(group, LAB_MEDIUM, "-m 96 -n 112 -k 400 -i whole");
    lab_add(group, LAB_LARGE, "-m 4368 -n 2320 -k 80");
    lab_add(group, LAB_LARGE, "-m 1008 -n 1040 -k 1072 -i whole");
    lab_assert_passes(group);
}

Test(tensor_matmul, precision)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-m 32 -n 16 -k 32 -i whole");
    lab_add(group, LAB_SMALL, "-m 64 -n 64 -k 32 -i large");
    lab_add(group, LAB_MEDIUM, "-m 16 -n 32 -k 2064 -i whole");
    lab_add(group, LAB_MEDIUM, "-m 128 -n 128 -k 512 -i whole");
    lab_add(group, LAB_LARGE, "-m 512 -n 512 -k 8192 -i whole");
    lab_add(group, LAB_LARGE, "-m 1024 -n 1024 -k 16 -i large");
    lab_assert_passes(group);
}
