#include "harness/judge/group.h"

Test(matmul, tiny)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-m 2 -n 2 -k 3 -i example");
    lab_add(group, LAB_SMALL, "-m 1 -n 1 -k 1");
    lab_add(group, LAB_SMALL, "-m 3 -n 5 -k 7");
    lab_add(group, LAB_SMALL, "-m 7 -n 3 -k 2");
    lab_add(group, LAB_SMALL, "-m 16 -n 16 -k 16");
    lab_assert_passes(group);
}

Test(matmul, whole_tiles)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-m 32 -n 64 -k 48");
    lab_add(group, LAB_SMALL, "-m 128 -n 128 -k 64");
    lab_add(group, LAB_MEDIUM, "-m 256 -n 512 -k 64");
    lab_add(group, LAB_MEDIUM, "-m 384 -n 128 -k 96 -i whole");
    lab_add(group, LAB_LARGE, "-m 1024 -n 2048 -k 512 -i whole");
    lab_assert_passes(group);
}

// A design with vector loads has a path for each of n and k being a multiple of 4, or not.
Test(matmul, partial_tiles)
{
    LabGroup *group = lab_group();
    lab_add_around(group, LAB_SMALL, "-m 19 -n 20 -k %d", 32);
    lab_add_around(group, LAB_SMALL, "-m 5 -n %d -k 20", 128);
    lab_add_around(group, LAB_SMALL, "-m %d -n 6 -k 9", 128);
    lab_add_repeated(group, LAB_SMALL, "-m 33 -n 35 -k 18");
    lab_add(group, LAB_MEDIUM, "-m 259 -n 261 -k 67");
    lab_add(group, LAB_MEDIUM, "-m 1 -n 20001 -k 3");
    lab_add(group, LAB_MEDIUM, "-m 20001 -n 1 -k 3");
    lab_add(group, LAB_LARGE, "-m 1001 -n 1003 -k 999 -i whole");
    lab_add(group, LAB_LARGE, "-m 65535 -n 33 -k 35");
    lab_add(group, LAB_LARGE, "-m 33 -n 65535 -k 35");
    lab_assert_passes(group);
}

Test(matmul, precision)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-m 32 -n 32 -k 16 -i whole");
    lab_add(group, LAB_SMALL, "-m 20 -n 24 -k 40 -i scaled");
    lab_add(group, LAB_MEDIUM, "-m 3 -n 5 -k 2051 -i whole");
    lab_add(group, LAB_MEDIUM, "-m 128 -n 128 -k 256 -i whole");
    lab_add(group, LAB_LARGE, "-m 512 -n 512 -k 4096 -i whole");
    lab_add(group, LAB_LARGE, "-m 1024 -n 1024 -k 16");
    lab_add(group, LAB_LARGE, "-m 9 -n 7 -k 100003 -i whole");
    lab_assert_passes(group);
}
