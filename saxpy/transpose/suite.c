#include "harness/judge/group.h"

Test(transpose, one_tile)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-r 2 -c 3 -i example");
    lab_add(group, LAB_SMALL, "-r 1 -c 1");
    lab_add(group, LAB_SMALL, "-r 4 -c 4");
    lab_add(group, LAB_SMALL, "-r 7 -c 5");
    lab_add(group, LAB_SMALL, "-r 9 -c 31");
    lab_add(group, LAB_SMALL, "-r 32 -c 32");
    lab_assert_passes(group);
}

Test(transpose, whole_tiles)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-r 64 -c 64");
    lab_add(group, LAB_SMALL, "-r 32 -c 96");
    lab_add(group, LAB_SMALL, "-r 128 -c 64");
    lab_add(group, LAB_MEDIUM, "-r 256 -c 384");
    lab_add(group, LAB_LARGE, "-r 2048 -c 4096");
    lab_assert_passes(group);
}

Test(transpose, partial_tiles)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-r 33 -c 33");
    lab_add_around(group, LAB_SMALL, "-r %d -c 36", 64);
    lab_add_around(group, LAB_SMALL, "-r 36 -c %d", 64);
    lab_add_repeated(group, LAB_SMALL, "-r 45 -c 70");
    lab_add(group, LAB_MEDIUM, "-r 257 -c 131");
    lab_add(group, LAB_LARGE, "-r 3001 -c 2999");
    lab_assert_passes(group);
}

// The stretches have more tiles of 32 in one direction than a grid's y or z can count.
Test(transpose, thin)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-r 1 -c 300");
    lab_add(group, LAB_SMALL, "-r 300 -c 1");
    lab_add(group, LAB_SMALL, "-r 3 -c 1025");
    lab_add(group, LAB_SMALL, "-r 1025 -c 3");
    lab_add(group, LAB_MEDIUM, "-r 2 -c 65537");
    lab_add(group, LAB_MEDIUM, "-r 65537 -c 2");
    lab_add(group, LAB_STRETCH, "-r 2097153 -c 1");
    lab_add(group, LAB_LARGE, "-r 9000001 -c 2");
    lab_add(group, LAB_LARGE, "-r 2 -c 9000001");
    lab_assert_passes(group);
}
