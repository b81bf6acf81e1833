#include "emu/checks/progress/progress.h"

#include "emu/device/diagnostic.h"

#include <inttypes.h>

// In the order of how likely each is to be the cause rather than a consequence.
typedef enum {
    BLIND_LOOP,
    POLLING_LOOP,
    BLOCK_LOOP,
    COLLECTIVE,
    BARRIER,
    CLUSTER,
    REASON_COUNT
} Reason;

enum { MAX_CROWDS = 8 };

// The threads that wait at one line for one reason.
typedef struct {
    Reason reason;
    EmuSite site;
    EmuPlace place;
    uint32_t threads;
    EmuStep first;
    uint32_t first_lanes;
} Crowd;

typedef struct {
    Crowd crowds[REASON_COUNT * MAX_CROWDS];
    uint32_t count, count_by_reason[REASON_COUNT];
} Census;

static void count_split(Census *census, const EmuStep *step)
{
    const EmuSplit *split = step->split;
    Crowd crowd = {.reason = split->state == EMU_AT_BARRIER ? BARRIER : COLLECTIVE,
                   .site = emu_site_at(split->context, split->pc),
                   .threads = __builtin_popcount(split->lanes),
                   .first = *step,
                   .first_lanes = split->lanes};
    if (emu_split_waits_for_cluster(split)) {
        crowd.reason = CLUSTER;
    } else if (step->block->spin_site) {
        crowd.reason = BLOCK_LOOP;
        crowd.site = step->block->spin_site;
    } else if (split->state == EMU_SPINNING) {
        crowd.reason = split->polls ? POLLING_LOOP : BLIND_LOOP;
        crowd.site = split->spin_site;
    }
    crowd.place = emu_blame(step->grid, crowd.site);
    for (Crowd *known = census->crowds; known < census->crowds + census->count; known++) {
        if (known->reason == crowd.reason && emu_same_place(known->place, crowd.place)) {
            known->threads += crowd.threads;
            return;
        }
    }
    if (census->count_by_reason[crowd.reason]++ >= MAX_CROWDS)
        return;
    uint32_t at = census->count++;
    for (; at > 0 && census->crowds[at - 1].reason > crowd.reason; at--)
        census->crowds[at] = census->crowds[at - 1];
    census->crowds[at] = crowd;
}

static void take_census(Census *census, EmuGrid *grid)
{
    for (uint32_t slot = 0; slot < grid->slot_count; slot++) {
        EmuBlock *block = grid->slots.items[slot];
        EMU_EACH_BIT(index, block->live_warps)
        {
            EmuWarp *warp = block->warps[index];
            for (uint32_t i = 0; i < warp->split_count; i++) {
                const EmuStep step = emu_step(block, warp, &warp->splits[i]);
                if (step.split->lanes)
                    count_split(census, &step);
            }
        }
    }
}

static void describe_crowd(const Crowd *crowd, char text[EMU_PHRASE_BYTES])
{
    static const char *const doings[] = {"looping",
                                         "polling",
                                         "looping with their block",
                                         "waiting for their warp",
                                         "at a barrier",
                                         "at the cluster's barrier"};
    snprintf(text, EMU_PHRASE_BYTES, "%u thread%s %s at line %d", crowd->threads,
             crowd->threads == 1 ? "" : "s", doings[crowd->reason], crowd->place.line);
}

static void list_crowds(const Census *census, char text[EMU_MESSAGE_BYTES])
{
    size_t length = 0;
    for (uint32_t i = 0; i < census->count && length + EMU_PHRASE_BYTES + 2 < EMU_MESSAGE_BYTES;
         i++) {
        char crowd[EMU_PHRASE_BYTES];
        describe_crowd(&census->crowds[i], crowd);
        length += snprintf(text + length, EMU_MESSAGE_BYTES - length, "%s%s", i ? ", " : "", crowd);
    }
}

// Whether some blocks cannot start until others end; if so, says it.
static bool describe_shut_out(const EmuGrid *grid, char text[EMU_PHRASE_BYTES])
{
    text[0] = '\0';
    const uint32_t capacity = grid->schedule.capacity;
    if (grid->admitted_blocks == grid->block_count || grid->slot_count < capacity)
        return false;
    snprintf(text, EMU_PHRASE_BYTES,
             "; the device holds only %u of the grid's %" PRIu64
             " blocks at once, and the rest cannot start until one ends",
             capacity, grid->block_count);
    return true;
}

static void on_deadlock(EmuObserver *self EMU_UNUSED, EmuGrid *grid)
{
    static const struct {
        const char *problem, *fix;
    } reasons[] = {
        [BLIND_LOOP] =
            {"repeats a loop in which nothing changes and no volatile or atomic read is made",
             "If it waits for another thread, poll with an atomic or volatile read, since the "
             "compiler may do a plain load only once; otherwise make the loop advance."},
        [POLLING_LOOP] = {"polls for a change in memory that no running thread will make",
                          "Check that the awaited write happens on every path, that the count is "
                          "right, and that the writer is not itself waiting."},
        [BLOCK_LOOP] =
            {"goes round a loop with its whole block, in which nothing changes",
             "Check that the loop's condition can change, and that any awaited write happens."},
        [COLLECTIVE] = {"waits for lanes of its warp that never come",
                        "Have every lane in the mask make the same call."},
        [BARRIER] = {"waits at a barrier that the other threads never reach",
                     "Have all the threads use the same barrier number and thread count."},
        [CLUSTER] = {"waits at the cluster's barrier, which some of its threads never reach",
                     "Have every thread of every block call cluster.sync() equally often."},
    };
    Census census = {0};
    char crowds[EMU_MESSAGE_BYTES] = "", shut_out[EMU_PHRASE_BYTES], other[EMU_PHRASE_BYTES];
    take_census(&census, grid);
    list_crowds(&census, crowds);
    const Crowd *cause = census.crowds;
    EmuDiagnostic diagnostic = {EMU_DEADLOCK, .fix = reasons[cause->reason].fix};
    if (describe_shut_out(grid, shut_out) &&
        (cause->reason == POLLING_LOOP || cause->reason == BLOCK_LOOP))
        diagnostic.fix = "Launch no more blocks than are resident at once "
                         "(cudaOccupancyMaxActiveBlocksPerMultiprocessor times the multiprocessor "
                         "count), and let each loop over the work.";
    if (census.count > 1) {
        describe_crowd(&census.crowds[1], other);
        diagnostic.other = census.crowds[1].place;
        diagnostic.other_message = other;
    }
    emu_stop(&cause->first, cause->site, cause->first_lanes, diagnostic, "%s%s (%s)",
             reasons[cause->reason].problem, shut_out, crowds);
}

static void on_timeout(EmuObserver *self EMU_UNUSED, const EmuStep *step)
{
    char shut_out[EMU_PHRASE_BYTES];
    describe_shut_out(step->grid, shut_out);
    emu_stop(
        step, emu_site_at(step->context, step->split->pc), step->split->lanes,
        (EmuDiagnostic){
            EMU_TIMEOUT,
            .fix = "Look for a loop that never ends, or for far more work than the problem needs."},
        "is still running here when the budget of warp instructions runs out%s", shut_out);
}

static void on_trap(EmuObserver *self, const EmuStep *step, EmuSite site, uint32_t lanes)
{
    // Cooperative groups trap when they find no workspace for the grid's barrier.
    const char *file = emu_site_innermost(&self->device->sites, site).file;
    if (!step->grid->launch->cooperative && step->grid->sought_workspace && file &&
        strstr(file, "cooperative_groups"))
        emu_stop(step, site, lanes,
                 (EmuDiagnostic){
                     EMU_DEADLOCK, .fix = "Launch the kernel with cudaLaunchCooperativeKernel.",
                     .other = emu_operation_place(self->device, step->grid->launch->operation),
                     .other_message = "the kernel was launched here"},
                 "calls grid.sync(), which can never complete in a launch that is not cooperative");
}

EmuObserver *emu_progress_check_attach(EmuDevice *device)
{
    return emu_subscribe_stateless(
        device, (EmuEvents){.deadlock = on_deadlock, .timeout = on_timeout, .trap = on_trap});
}
