// Holds the tasks on their timelines, and chooses which of them a wait must run.
#include "emu/device/queue.h"

#include <stdlib.h>

#include "emu/device/task.h"

enum {
    // A card's queue is finite too. This bounds the memory of a program that never waits.
    MAX_QUEUED_TASKS = 1 << 18,
    MAX_FRUITLESS_QUERIES = 10000,
};

EmuQueue *emu_queue_new(void)
{
    EmuQueue *queue = emu_zeroed(1, sizeof *queue);
    queue->host.timeline = EMU_HOST_TIMELINE;
    queue->horizon = queue->horizon_since = 1;
    return queue;
}

void emu_queue_free(EmuQueue *queue)
{
    emu_arena_free(&queue->clocks);
    free(queue->history.items);
    free(queue);
}

void emu_queue_follow(EmuDevice *device, EmuStreamClock *clock, EmuStreamClock earlier)
{
    emu_stream_clock_follow(&device->queue->clocks, clock, earlier);
}

// The task that was issued earliest, of those that `limit` includes, if one is given. Work depends
// only on work issued before it, so that task is free to run.
static EmuTask *earliest_within(const EmuQueue *queue, const EmuStreamClock *limit)
{
    EmuTask *earliest = NULL;
    for (uint32_t i = 0; i < queue->timeline_count; i++) {
        EmuTask *task = queue->timelines[i].first;
        if (task && (!limit || emu_stream_clock_includes(*limit, task->issue.clock)) &&
            (!earliest || task->issue.serial < earliest->issue.serial))
            earliest = task;
    }
    return earliest;
}

// The host has run since the queue last did, and may have written what a paused kernel polls.
static void return_from_host(EmuDevice *device)
{
    device->epoch += device->queue->begun_count > 0;
}

static bool run_within(EmuDevice *device, const EmuStreamClock *limit, bool may_give_up)
{
    return_from_host(device);
    for (EmuTask *task; (task = earliest_within(device->queue, limit));)
        if (!emu_task_finish(device, task, may_give_up))
            return false;
    return true;
}

static EmuTask *add_task(EmuDevice *device, EmuStreamClock clock, EmuHostSite *site,
                         size_t payload_bytes)
{
    EmuQueue *queue = device->queue;
    if (queue->queued_count >= MAX_QUEUED_TASKS)
        emu_queue_run_all(device);
    EmuTask *task = emu_zeroed(1, sizeof *task + payload_bytes);
    task->issue = (EmuIssue){clock, site, queue->issued_count++};
    task->issued_ms = emu_wall_time_ms();

    EmuTimeline *timeline = &queue->timelines[clock.timeline];
    *(timeline->first ? &timeline->last->next : &timeline->first) = task;
    timeline->last = task;
    if (clock.timeline >= queue->timeline_count)
        queue->timeline_count = clock.timeline + 1;
    queue->queued_count++;
    queue->fruitless_queries = 0;
    return task;
}

void *emu_queue_add(EmuDevice *device, EmuStreamClock clock, EmuHostSite *site, EmuWork *work,
                    size_t payload_bytes)
{
    EmuTask *task = add_task(device, clock, site, payload_bytes);
    task->work = work;
    return task->payload;
}

uint8_t *emu_queue_add_launch(EmuDevice *device, EmuStreamClock clock, EmuHostSite *site,
                              const EmuLaunch *launch)
{
    const size_t parameter_bytes = emu_kernel_info(launch->kernel)->parameter_bytes;
    EmuTask *task = add_task(device, clock, site, sizeof *launch + parameter_bytes);
    uint8_t *parameters = task->payload + sizeof *launch;
    task->launch = (EmuLaunch *)task->payload;
    *task->launch = *launch;
    task->launch->parameters = parameters;
    return parameters;
}

bool emu_queue_try_until(EmuDevice *device, EmuStreamClock clock)
{
    return run_within(device, &clock, true);
}

void emu_queue_wait(EmuDevice *device, EmuStreamClock clock)
{
    // First, so that the horizon can advance while the work runs.
    emu_queue_follow(device, &device->queue->host, clock);
    run_within(device, &clock, false);
    EMU_PUBLISH(device, host_waited, device);
}

bool emu_queue_query(EmuDevice *device, EmuStreamClock clock)
{
    EmuQueue *queue = device->queue;
    const uint64_t epoch_if_fruitless = device->epoch + 1;
    if (run_within(device, &clock, queue->fruitless_queries < MAX_FRUITLESS_QUERIES)) {
        emu_queue_follow(device, &queue->host, clock);
        return true;
    }
    queue->fruitless_queries =
        device->epoch <= epoch_if_fruitless ? queue->fruitless_queries + 1 : 0;
    return false;
}

void emu_queue_run_all(EmuDevice *device)
{
    run_within(device, NULL, false);
}

void emu_queue_finish_begun(EmuDevice *device)
{
    EmuQueue *queue = device->queue;
    return_from_host(device);
    for (uint32_t i = 0; queue->begun_count; i = (i + 1) % queue->timeline_count) {
        EmuTask *task = queue->timelines[i].first;
        if (task && task->grid)
            emu_task_finish(device, task, false);
    }
}

EmuStreamClock emu_queue_host(const EmuDevice *device)
{
    return device->queue->host;
}

bool emu_queue_has_run(const EmuDevice *device, EmuStreamClock clock)
{
    return clock.step <= device->queue->timelines[clock.timeline].last_step_run;
}

bool emu_queue_is_next(const EmuDevice *device, EmuStreamClock clock)
{
    const EmuTask *task = earliest_within(device->queue, &clock);
    return task && task->issue.clock.timeline == clock.timeline &&
           task->issue.clock.step == clock.step;
}

uint64_t emu_queue_issued(const EmuDevice *device)
{
    return device->queue->issued_count;
}

EmuOperation emu_queue_latest_begun(const EmuDevice *device)
{
    return device->queue->history.count;
}

bool emu_queue_in_kernel(const EmuDevice *device)
{
    return device->queue->in_kernel;
}

double emu_queue_device_time_ms(const EmuDevice *device)
{
    return device->queue->device_time_ms;
}
