// A driver's cases, as whoever judges them sees it: the requests of channel.h, as functions.
//
// Most problems never meet this file. One whose case takes several calls has a `run`, which opens,
// then puts, loads, calls and fetches as often as it likes, and closes.
#ifndef LAB_RUN_H
#define LAB_RUN_H

#include "harness/kit/channel.h"
#include "harness/kit/problem.h"

#define LAB_ALL_BUFFERS (~0u)

// What the owner of a run gives it, to have its timed calls recorded for a prediction.
typedef struct LabPredicting LabPredicting;
struct LabPredicting {
    EmuSampling limits;
    bool is_warm_up;
    void (*keep_record)(LabPredicting *self, const LabResult *result, const char *record);
};

struct LabRun {
    // Set once, by the owner. `ask` passes `order` on, has the request done, and brings `result`
    // up to date. It returns false if the driver is gone.
    bool (*ask)(LabRun *run, LabRequest request);
    void *owner;
    LabArena *arena;
    bool emulated, by_hand;

    // Set by the owner for each case.
    bool explain;              // A wrong answer will be shown, so slow analysis is worth its while.
    const LabRun *right;       // Another driver that has just got this case right, or NULL.
    LabPredicting *predicting; // Or NULL. The case then has the sizes that it has on a card.

    LabCase test;
    LabData data;
    LabOrder order;
    LabResult result;
    bool lost; // The driver is gone. Further requests do nothing, and nothing was read back.

    size_t mapped_bytes; // Of the arena, by earlier cases.
    bool owns_inputs;
    int equal_cases; // How many in a row have differed only in their seeds.
};

// Runs one case from start to finish, and adds to the verdict what is wrong with the answer.
// `data` then lasts until the next case.
void lab_run_case(LabRun *run, const LabCase *test, LabVerdict *verdict);

// The first step of that: plans the case, and forgets the one before.
void lab_run_begin(LabRun *run, const LabCase *test);
void lab_run_free(LabRun *run);

void lab_run_open(LabRun *run);
void lab_run_put(LabRun *run, int buffer, const void *cells); // Where the next load finds them.
void lab_run_load(LabRun *run, unsigned buffers);             // A bit for each.
double lab_run_call(LabRun *run, int step, bool timed);       // Returns its milliseconds.
void lab_run_fetch(LabRun *run, LabVerdict *verdict); // Sets `after`, and checks the guards.
void lab_run_close(LabRun *run);

// Whether what was last fetched equals what `right` last fetched. Then it is right too, which is
// much quicker to see than to work out.
bool lab_run_matches_right(const LabRun *run);

#endif
