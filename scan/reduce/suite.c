// Every group has a case of 12,000 elements or more, which is more than the host may read.
#include "harness/judge/group.h"

Test(reduce, tiny)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-n 8 -i example");
    lab_add_around(group, LAB_SMALL, "-n %d", 2);
    lab_add(group, LAB_SMALL, "-n 5");
    lab_add_around(group, LAB_SMALL, "-n %d", 32);
    lab_add(group, LAB_MEDIUM, "-n 12001");
    lab_assert_passes(group);
}

Test(reduce, partial_tiles)
{
    LabGroup *group = lab_group();
    for (int n = 256; n <= 1024; n *= 2)
        lab_add_around(group, LAB_SMALL, "-n %d", n);
    lab_add(group, LAB_SMALL, "-n 4098");
    lab_add_around(group, LAB_MEDIUM, "-n %d", 16384);
    lab_add(group, LAB_LARGE, "-n 16777215");
    lab_assert_passes(group);
}

// Beyond 256^2 and 1024^2, the blocks' totals no longer fit one block.
Test(reduce, many_blocks)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-n 9001");
    lab_add(group, LAB_MEDIUM, "-n 65537");
    lab_add(group, LAB_MEDIUM, "-n 140003 -i ones");
    lab_add(group, LAB_STRETCH, "-n 1050001");
    lab_add(group, LAB_LARGE, "-n 16777216 -i ones");
    lab_add(group, LAB_LARGE, "-n 70000001");
    lab_assert_passes(group);
}

Test(reduce, values)
{
    LabGroup *group = lab_group();
    static const char *const kinds[] = {"cancelling", "huge", "minute", "real"};
    for (int i = 0; i < LAB_COUNT(kinds); i++) {
        lab_add(group, LAB_SMALL, "-n 7 -i %s", kinds[i]);
        lab_add(group, LAB_SMALL, "-n 1501 -i %s", kinds[i]);
    }
    lab_add(group, LAB_MEDIUM, "-n 20001 -i cancelling");
    lab_add(group, LAB_LARGE, "-n 3000001 -i cancelling");
    lab_assert_passes(group);
}

// A short call after a long one meets the long one's totals.
Test(reduce, repeated_calls)
{
    LabGroup *group = lab_group();
    lab_add_repeated(group, LAB_SMALL, "-n 3001");
    lab_add(group, LAB_MEDIUM, "-n 40000");
    lab_add(group, LAB_SMALL, "-n 700");
    lab_add(group, LAB_MEDIUM, "-n 50001");
    lab_add(group, LAB_LARGE, "-n 5M");
    lab_add(group, LAB_LARGE, "-n 100k");
    lab_assert_passes(group);
}
