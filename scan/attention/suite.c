// The work grows with the square of the length, so the emulator's cases are short.
#include "harness/judge/group.h"

Test(attention, tiny)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-H 1 -l 3 -i example");
    lab_add(group, LAB_SMALL, "-H 1 -l 1");
    lab_add(group, LAB_SMALL, "-H 3 -l 2");
    lab_add_around(group, LAB_MEDIUM, "-H 1 -l %d", 16);
    lab_add(group, LAB_SMALL, "-H 1 -l 9");
    lab_add(group, LAB_LARGE, "-H 70001 -l 2"); // More than a grid's y or z can count.
    lab_assert_passes(group);
}

Test(attention, partial_tiles)
{
    LabGroup *group = lab_group();
    lab_add_repeated(group, LAB_MEDIUM, "-H 2 -l 33");
    lab_add(group, LAB_SMALL, "-H 1 -l 65");
    lab_add_around(group, LAB_MEDIUM, "-H 1 -l %d", 128);
    lab_add(group, LAB_MEDIUM, "-H 2 -l 200");
    lab_add(group, LAB_LARGE, "-H 9 -l 1000");
    lab_add(group, LAB_LARGE, "-H 1 -l 20001");
    lab_assert_passes(group);
}

Test(attention, causal)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-c -H 2 -l 3");
    lab_add(group, LAB_SMALL, "-c -H 1 -l 1");
    lab_add(group, LAB_SMALL, "-c -H 1 -l 65");
    lab_add(group, LAB_MEDIUM, "-c -H 2 -l 128");
    lab_add(group, LAB_MEDIUM, "-c -H 1 -l 261");
    lab_add(group, LAB_LARGE, "-c -H 9 -l 1000");
    lab_add(group, LAB_LARGE, "-c -H 2 -l 8193");
    lab_assert_passes(group);
}

// At a length of 520, `sink` shows a sum of halves even if that takes in 64 keys at a time.
Test(attention, magnitudes)
{
    LabGroup *group = lab_group();
    static const char *const kinds[] = {"offset", "large", "negative"};
    for (int i = 0; i < LAB_COUNT(kinds); i++) {
        lab_add(group, LAB_SMALL, "-H 1 -l 11 -i %s", kinds[i]);
        lab_add(group, LAB_MEDIUM, "-H 1 -l 140 -i %s %s", kinds[i], i % 2 ? "" : "-c");
    }
    lab_add(group, LAB_MEDIUM, "-H 2 -l 120 -i sink");
    lab_add(group, LAB_STRETCH, "-H 2 -l 520 -i sink");
    lab_add(group, LAB_LARGE, "-H 2 -l 4099 -i sink");
    lab_add(group, LAB_LARGE, "-H 2 -l 4099 -i large");
    lab_assert_passes(group);
}

Test(attention, linear_memory)
{
    LabGroup *group = lab_group();
    lab_add(group, LAB_SMALL, "-H 1 -l 5");
    lab_add(group, LAB_MEDIUM, "-m -c -H 1 -l 1100");
    lab_assert_passes(group);
}
