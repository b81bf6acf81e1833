// Every group has a case of 4,200 keys or more, which is more than the host may read. Each begins
// with enough keys for their order to show what is wrong with it.
#include "harness/judge/group.h"

Test(sort, tiny)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_MEDIUM, "-n 100");
    lab_add(group, LAB_SMALL, "-n 8 -i example");
    lab_add_around(group, LAB_SMALL, "-n %d", 2);
    lab_add(group, LAB_SMALL, "-n 33");
    lab_add(group, LAB_MEDIUM, "-n 4200");
    lab_assert_passes(group);
}

Test(sort, partial_tiles)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-n 257");
    lab_add_around(group, LAB_MEDIUM, "-n %d", 2048);
    lab_add(group, LAB_MEDIUM, "-n 8193");
    lab_add(group, LAB_STRETCH, "-n 33001");
    lab_add(group, LAB_LARGE, "-n 1048576");
    lab_add(group, LAB_LARGE, "-n 20000001");
    lab_assert_passes(group);
}

// `dense` and `sparse` hold the greatest key and the least, which often stand in for missing ones.
Test(sort, equal_keys)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-n 300 -i few");
    lab_add(group, LAB_MEDIUM, "-n 1001 -i sparse");
    lab_add(group, LAB_MEDIUM, "-n 2100 -i equal");
    lab_add(group, LAB_MEDIUM, "-n 4201 -i dense");
    lab_add(group, LAB_LARGE, "-n 3000001 -i equal");
    lab_add(group, LAB_LARGE, "-n 3000001 -i dense");
    lab_assert_passes(group);
}

Test(sort, orders)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_MEDIUM, "-n 2048");
    lab_add(group, LAB_SMALL, "-n 64 -i one_bit");
    lab_add(group, LAB_MEDIUM, "-n 1100 -i rising");
    lab_add(group, LAB_MEDIUM, "-n 4203 -i falling");
    lab_add(group, LAB_LARGE, "-n 3000001 -i falling");
    lab_assert_passes(group);
}

// Kept scratch must grow, and a short call after a long one meets the long one's counts.
Test(sort, repeated_calls)
{
    LabGroup *group = lab_group();
    lab_add_repeated(group, LAB_MEDIUM, "-n 150");
    lab_add(group, LAB_MEDIUM, "-n 4500");
    lab_add(group, LAB_SMALL, "-n 70");
    lab_add(group, LAB_LARGE, "-n 2M");
    lab_add(group, LAB_LARGE, "-n 100k");
    lab_assert_passes(group);
}
