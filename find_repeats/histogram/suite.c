// Every group has a case of 360,000 bytes or more, which is more than the host may read.
#include "harness/judge/group.h"

Test(histogram, tiny)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-n 8 -i example");
    lab_add_around(group, LAB_SMALL, "-n %d", 2);
    lab_add(group, LAB_SMALL, "-n 256 -i ramp");
    lab_add_around(group, LAB_SMALL, "-n %d", 16);
    lab_add(group, LAB_MEDIUM, "-n 360k");
    lab_assert_passes(group);
}

Test(histogram, partial_tiles)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-n 257");
    lab_add(group, LAB_SMALL, "-n 1030");
    lab_add_around(group, LAB_SMALL, "-n %d", 4096);
    lab_add(group, LAB_MEDIUM, "-n 65551");
    lab_add(group, LAB_MEDIUM, "-n 540013"); // More than one turn for a full grid of wide loads.
    lab_add(group, LAB_LARGE, "-n 100000007");
    lab_assert_passes(group);
}

// One bin's count passes what 8 bits, 16 bits and a float hold.
Test(histogram, hot_bins)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-n 300 -i constant");
    lab_add(group, LAB_SMALL, "-n 5003 -i runs");
    lab_add(group, LAB_SMALL, "-n 5003 -i skewed");
    lab_add(group, LAB_MEDIUM, "-n 360001 -i constant");
    lab_add(group, LAB_LARGE, "-n 40000001 -i skewed");
    lab_add(group, LAB_LARGE, "-n 200000001 -i constant");
    lab_assert_passes(group);
}

// A short call after a long one meets the long one's counts.
Test(histogram, repeated_calls)
{
    LabGroup *group = lab_group();
    lab_add_repeated(group, LAB_SMALL, "-n 3001");
    lab_add(group, LAB_MEDIUM, "-n 360003 -i runs");
    lab_add(group, LAB_SMALL, "-n 70");
    lab_add(group, LAB_LARGE, "-n 30M");
    lab_add(group, LAB_LARGE, "-n 100k");
    lab_assert_passes(group);
}
