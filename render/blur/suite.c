#include "harness/judge/group.h"

// Most taps lie beyond an edge.
Test(blur, edges)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-x 3 -y 2 -r 1 -i example");
    lab_add(group, LAB_SMALL, "-x 1 -y 1 -r 1");
    lab_add(group, LAB_SMALL, "-x 2 -y 3 -r 8");
    lab_add(group, LAB_SMALL, "-x 11 -y 9 -r 2 -i point");
    lab_add(group, LAB_SMALL, "-x 70 -y 1 -r 3");
    lab_add(group, LAB_SMALL, "-x 1 -y 70 -r 3");
    lab_add(group, LAB_SMALL, "-x 12 -y 7 -r 5");
    lab_add(group, LAB_MEDIUM, "-x 4099 -y 2 -r 1");
    lab_add(group, LAB_MEDIUM, "-x 2 -y 4099 -r 1");
    lab_add(group, LAB_LARGE, "-x 65535 -y 3 -r 8");
    lab_add(group, LAB_LARGE, "-x 3 -y 65535 -r 8");
    lab_assert_passes(group);
}

Test(blur, halos)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-x 32 -y 32 -r 1");
    lab_add(group, LAB_SMALL, "-x 64 -y 64 -r 2");
    lab_add(group, LAB_MEDIUM, "-x 96 -y 96 -r 8");
    lab_add(group, LAB_MEDIUM, "-x 384 -y 192 -r 2");
    lab_add(group, LAB_LARGE, "-x 2048 -y 1024 -r 3");
    lab_assert_passes(group);
}

Test(blur, partial_tiles)
{
    LabGroup *group = lab_group();
    lab_add_around(group, LAB_SMALL, "-x %d -y 10 -r 2", 64);
    lab_add_around(group, LAB_SMALL, "-x 10 -y %d -r 2", 64);
    lab_add_repeated(group, LAB_SMALL, "-x 37 -y 34 -r 1");
    lab_add(group, LAB_MEDIUM, "-x 261 -y 131 -r 4");
    lab_add(group, LAB_LARGE, "-x 1921 -y 1079 -r 4");
    lab_assert_passes(group);
}

// Down as well as up, so that what a larger radius left behind would show. A design with vector
// loads has a path for widths that are multiples of 4, and one for the others.
Test(blur, radii)
{
    static const int radii[] = {3, 8, 1, 6, 2, 7, 4, 5};
    LabGroup *group = lab_group();
    for (int i = 0; i < LAB_COUNT(radii); i++)
        lab_add(group, LAB_SMALL, "-x %d -y 12 -r %d", 35 + i % 2, radii[i]);
    for (int i = 0; i < LAB_COUNT(radii); i++)
        lab_add(group, LAB_MEDIUM, "-x %d -y 41 -r %d", 132 - i % 2, radii[i]);
    lab_add(group, LAB_LARGE, "-x 1000 -y 999 -r 8");
    lab_assert_passes(group);
}
