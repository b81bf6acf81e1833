// Fails in the one way for which Criterion needs libgit2.
#include "harness/kit.h"

#include <criterion/criterion.h>
#include <criterion/new/assert.h>

const LabProblem lab_problem = {0};
const char lab_program[] = "", lab_graded_file[] = "";

Test(lines, differ)
{
    cr_assert(eq(str, "one\ntwo\nthree", "one\n2\nthree"));
}
