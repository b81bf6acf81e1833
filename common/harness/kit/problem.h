// What an exercise tells the harness about itself: `lab_problem`, and `lab_call`.
//
// The judges link only what lab_problem reaches, so none of that may make a CUDA call. A driver
// that serves a judge runs only lab_call.
#ifndef LAB_PROBLEM_H
#define LAB_PROBLEM_H

#include "harness/kit/case.h"
#include "harness/kit/plan.h"
#include "harness/kit/result.h"
#include "harness/kit/sample.h"
#include "harness/kit/verdict.h"

// A case as its judge holds it. The arrays go by the plan's buffers.
typedef struct {
    const LabCase *test;
    LabPlan plan;
    uint64_t seed; // For lab_random.
    int kind;      // Which of the choices of --input, from 0, if there is such an option.
    void *before[LAB_MAX_BUFFERS];      // The inputs. The student's process cannot reach these.
    const void *after[LAB_MAX_BUFFERS]; // What was read back: trust none of it.
    const LabResult *result;
    LabSample sample; // Which cells of the output were made, if a prediction skipped blocks.
} LabData;

typedef struct {
    double value;
    double bound; // On its error, beyond the buffer's `relative` and `absolute`.
} LabExpected;

// One row of the right output. An array is one row.
typedef struct {
    size_t row;
    void *cells;             // For an output of whole numbers, in its own type.
    double *values, *bounds; // For one of floats or halves. The bounds start at 0.
} LabAnswer;

// The first wrong cell of an output.
typedef struct {
    const LabData *data;
    size_t row, column;
    double actual, expected;
    bool unwritten;
    const LabAnswer *answer; // Its row, if the problem has expect_row.
    size_t shown;            // The column that the table of cells is drawn around; may be moved.
    bool shows_table;        // May be cleared.
} LabMismatch;

typedef struct LabRun LabRun;

typedef struct {
    const char *summary;      // One line, for --help.
    const LabOption *options; // Ends with {0}. The seed and --help come with every program.

    // Optional. What is wrong with flags that each parse but make no sense; NULL if nothing.
    const char *(*refuse)(const LabCase *test);

    LabPlan (*plan)(const LabCase *test);

    // Fills `before`, which starts as zeros, padding included. Draw only from lab_random, so that
    // the values are secret at grading.
    void (*make_inputs)(const LabData *data);

    // The reference: give one of these three. The first two are for a plan with one output besides
    // those by value, and are called on several threads. `judge` adds whatever is wrong itself.
    LabExpected (*expect_cell)(const LabData *data, size_t row, size_t column);
    void (*expect_row)(const LabData *data, const LabAnswer *answer);
    void (*judge)(const LabData *data, LabVerdict *verdict);

    // Optional. Names the likely cause of a wrong cell, with lab_advise.
    void (*advise)(LabMismatch *mismatch, LabFinding *finding);

    // Optional. After a right answer: was it reached as the handout asks?
    void (*judge_method)(const LabData *data, LabVerdict *verdict);

    // For a case of several calls, in place of all from make_inputs on: see run.h.
    void (*run)(LabRun *run, LabVerdict *verdict);

    // A prediction skips blocks only where the output can be judged in part. expect_cell and
    // expect_row allow that; a `judge` or a `run` must heed `sample` itself, and say so here.
    bool judges_samples;

    // Optional, for a case that is too large to predict. Makes it about `factor` times less work,
    // and returns the true ratio. By default the sizes that shrink are halved, the largest first.
    double (*scale_down)(LabCase *test, int factor);

    // Warp instructions that one case of the suite may take on the emulator: several times what
    // a correct but naive solution needs. The default is 200 million.
    uint64_t instruction_budget;
} LabProblem;

extern const LabProblem lab_problem;

// From the exercise's Makefile: "cudaScan", and "scan/scan.cu".
extern const char lab_program[], lab_graded_file[];

static inline uint64_t lab_instruction_budget(void)
{
    return lab_problem.instruction_budget ? lab_problem.instruction_budget : 200000000;
}

#endif
