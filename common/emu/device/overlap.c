// Kernels that wait for other streams.
//
// A launch has the device to itself for as long as it gets on, so a program whose kernels never
// wait for each other runs one operation at a time. Once the launch is stuck, the queue goes in
// rounds. In each, every launch that has begun gets a slice. If all of them are still stuck, the
// earliest work that is free to run begins too, whether or not the host is waiting for it. When
// all have stalled and there is no such work, that is a deadlock. Launches that are unfinished when
// the awaited one ends stay as they are, until something waits for them.
//
// A card may run the kernels of different streams one after the other, so a launch that needed the
// overlap gets a warning. That takes two things. It was stuck when everything else that had begun
// was stuck too, so it was not merely waiting for a lock whose holder had been paused. And it got
// on as soon as the other work had changed memory.
#include "emu/device/task.h"

enum {
    // A grid that polls and does not stall is given just this long to show that a change in memory
    // freed it. One that would have ended by itself is unlikely to do so in that very stretch.
    SHORT_SLICE_INSTRUCTIONS = EMU_SLICE_INSTRUCTIONS / 128,
    // A grid that keeps writing may still be waiting, if it also keeps reading what others write.
    PATIENT_INSTRUCTIONS = 16 * EMU_SLICE_INSTRUCTIONS,
    // New work begins at least this often, so that a launch which never ends cannot shut it out.
    PATIENT_ROUNDS = 16,
};

static bool is_stuck(const EmuTask *task)
{
    return task->state != EMU_TASK_WORKING || task->rereading_instructions >= PATIENT_INSTRUCTIONS;
}

static void warn_of_overlap(EmuDevice *device, const EmuKernel *kernel, EmuSite polling_site,
                            EmuHostSite *launched_at)
{
    const EmuPlace launch = emu_host_site_place(launched_at);
    const bool has_line = polling_site && !emu_site_in_toolkit(&device->sites, polling_site);
    char message[EMU_MESSAGE_BYTES];
    snprintf(message, sizeof message,
             "kernel '%.200s' waits here for work in another stream, and CUDA does not promise to "
             "run the two at once: where a GPU does not, this hangs",
             emu_kernel_info(kernel)->name);
    emu_finding_raise(
        device->findings,
        &(EmuFinding){
            .kind = EMU_DEADLOCK,
            .severity = EMU_WARNING,
            .place = has_line ? emu_site_place(&device->sites, polling_site) : launch,
            .message = message,
            .fix = "Issue the awaited work first and order the two with cudaStreamWaitEvent, or "
                   "make both sides blocks of one cooperative launch.",
        });
    emu_findings_flush(device->findings);
}

// For a stuck launch, after something else has changed memory: sees whether that has freed it.
static EmuTaskState probe(EmuDevice *device, EmuTask *task)
{
    const EmuTask before = *task;
    const EmuKernel *kernel = task->launch->kernel;
    const uint64_t epoch = device->epoch;
    const bool stalled = task->state == EMU_TASK_STALLED;
    const EmuTaskState state = emu_task_run(
        device, task,
        stalled && !task->takes_turns ? EMU_SLICE_INSTRUCTIONS : SHORT_SLICE_INSTRUCTIONS);
    // For one that was writing all along, only its end is a sign.
    const bool got_on = state == EMU_TASK_WORKING || device->epoch != epoch;
    if (state != EMU_TASK_ENDED && (!got_on || before.state == EMU_TASK_WORKING))
        return state;
    if (before.needed_overlap && !before.has_warned)
        warn_of_overlap(device, kernel, before.polling_site, before.issue.site);
    if (state != EMU_TASK_ENDED) {
        task->has_warned |= before.needed_overlap;
        task->takes_turns = true;
    }
    return state;
}

// Gives a launch that has begun its share of a round.
static EmuTaskState take_turn(EmuDevice *device, EmuTask *task)
{
    if (is_stuck(task) && task->epoch != device->epoch) {
        const EmuTaskState state = probe(device, task);
        if (state == EMU_TASK_ENDED || task->takes_turns)
            return state;
    }
    if (task->state == EMU_TASK_STALLED)
        return EMU_TASK_STALLED;
    const uint64_t epoch = device->epoch;
    const EmuSite site = task->polling_site;
    // One that both worked and polled may have come to wait early in its slice.
    const bool may_wait =
        task->takes_turns || (!is_stuck(task) && task->polled && device->queue->begun_count > 1);
    const EmuTaskState state =
        emu_task_run(device, task, may_wait ? SHORT_SLICE_INSTRUCTIONS : EMU_SLICE_INSTRUCTIONS);
    if (state != EMU_TASK_ENDED && (device->epoch != epoch || task->polling_site != site))
        task->needed_overlap = false; // It got on by itself.
    return state;
}

static bool is_free_to_run(const EmuQueue *queue, const EmuTask *task)
{
    const EmuStreamClock clock = task->issue.clock;
    for (uint32_t i = 0; i < queue->timeline_count; i++)
        if (i != clock.timeline &&
            emu_stream_clock_step_on(clock, i) > queue->timelines[i].last_step_run)
            return false;
    return true;
}

// The earliest task that has not begun and could; NULL if there is none.
static EmuTask *next_to_begin(const EmuQueue *queue)
{
    EmuTask *earliest = NULL;
    for (uint32_t i = 0; i < queue->timeline_count; i++) {
        EmuTask *task = queue->timelines[i].first;
        if (task && !task->grid && (!earliest || task->issue.serial < earliest->issue.serial) &&
            is_free_to_run(queue, task))
            earliest = task;
    }
    return earliest;
}

// The launch that has begun on a timeline, or NULL.
static EmuTask *begun_on(const EmuQueue *queue, uint32_t timeline)
{
    EmuTask *task = queue->timelines[timeline].first;
    return task && task->grid ? task : NULL;
}

// From the most hopeful to the least. Of those that are stuck, the ones that wait write nothing.
typedef enum { SOME_GET_ON, ALL_STUCK, ALL_WAIT, ALL_STALLED } Outlook;

static Outlook outlook_of(const EmuDevice *device, const EmuTask *task)
{
    if (task->state == EMU_TASK_WORKING)
        return is_stuck(task) ? ALL_STUCK : SOME_GET_ON;
    if (task->epoch != device->epoch)
        return SOME_GET_ON; // It has yet to see a change.
    return task->state == EMU_TASK_STALLED ? ALL_STALLED : ALL_WAIT;
}

// That of the most hopeful launch that has begun.
static Outlook outlook(const EmuDevice *device)
{
    Outlook best = ALL_STALLED;
    for (uint32_t i = 0; i < device->queue->timeline_count; i++) {
        const EmuTask *task = begun_on(device->queue, i);
        if (task && outlook_of(device, task) < best)
            best = outlook_of(device, task);
    }
    return best;
}

// Marks the launches for whose sake new work begins. Those with a worse outlook than `best` may
// only be waiting for these.
static void blame_for_overlap(EmuDevice *device, Outlook best)
{
    for (uint32_t i = 0; i < device->queue->timeline_count; i++) {
        EmuTask *task = begun_on(device->queue, i);
        if (task && best != SOME_GET_ON && outlook_of(device, task) == best)
            task->needed_overlap = true;
    }
}

static void absolve_all(EmuQueue *queue)
{
    for (uint32_t i = 0; i < queue->timeline_count; i++)
        if (begun_on(queue, i))
            begun_on(queue, i)->needed_overlap = false;
}

// The awaited launch goes first. Returns whether it has ended.
static bool run_round(EmuDevice *device, EmuTask *awaited)
{
    if (take_turn(device, awaited) == EMU_TASK_ENDED)
        return true;
    for (uint32_t i = 0; i < device->queue->timeline_count && is_stuck(awaited); i++) {
        EmuTask *other = begun_on(device->queue, i);
        if (other && other != awaited)
            take_turn(device, other);
    }
    return false;
}

bool emu_task_finish(EmuDevice *device, EmuTask *task, bool may_give_up)
{
    EmuQueue *queue = device->queue;
    const bool resumed = task->grid != NULL;
    if (resumed ? run_round(device, task)
                : emu_task_run(device, task, EMU_SLICE_INSTRUCTIONS) == EMU_TASK_ENDED)
        return true;
    uint32_t stuck_rounds = 0;
    do {
        if (!is_stuck(task))
            continue;
        const Outlook now = outlook(device);
        if (now == SOME_GET_ON && ++stuck_rounds % PATIENT_ROUNDS)
            continue;
        EmuTask *fresh = next_to_begin(queue);
        if (fresh) {
            blame_for_overlap(device, now);
            emu_task_run(device, fresh, EMU_SLICE_INSTRUCTIONS);
        } else if (now >= ALL_WAIT && may_give_up) {
            absolve_all(queue); // What frees them now may be the host.
            return false;
        } else if (now == ALL_STALLED) {
            emu_grid_deadlock(task->grid);
        }
    } while (!run_round(device, task));
    return true;
}
