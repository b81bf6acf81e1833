// Runs one task: gives it its operation's number, keeps the time, and retires it.
#include "emu/device/task.h"

#include <stdlib.h>
#include <time.h>

double emu_wall_time_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static EmuOperation begin(EmuQueue *queue, const EmuTask *task)
{
    if (queue->device_time_ms < task->issued_ms)
        queue->device_time_ms = task->issued_ms;
    EMU_PUSH(queue->history, task->issue);
    return queue->history.count;
}

static void dequeue(EmuQueue *queue, const EmuTask *task)
{
    EmuTimeline *timeline = &queue->timelines[task->issue.clock.timeline];
    timeline->first = task->next;
    timeline->last_step_run = task->issue.clock.step;
    queue->queued_count--;
}

// It leaves the queue first, since a host function may exit, and exiting runs what is queued.
static EmuTaskState run_work(EmuDevice *device, EmuTask *task)
{
    const EmuOperation operation = begin(device->queue, task);
    dequeue(device->queue, task);
    if (task->work)
        task->work(device, task->payload, operation);
    return EMU_TASK_ENDED;
}

static EmuTaskState run_slice(EmuDevice *device, EmuTask *task, uint64_t instructions)
{
    EmuQueue *queue = device->queue;
    if (!task->grid) {
        task->launch->operation = begin(queue, task);
        task->grid = emu_grid_start(device, task->launch);
        queue->begun_count++;
    }
    const uint64_t epoch = device->epoch, before = device->counts.warp_instructions;
    const EmuGridState state = emu_grid_run(task->grid, instructions);
    if (state == EMU_GRID_FINISHED) {
        emu_grid_end(task->grid);
        queue->begun_count--;
        dequeue(queue, task);
        return EMU_TASK_ENDED;
    }
    const EmuSite polling = emu_grid_polling_site(task->grid);
    const EmuSite rereading = emu_grid_rereading_site(task->grid);
    if (rereading)
        task->polling_site = polling ? polling : rereading;
    task->polled = polling != 0;
    task->rereading_instructions =
        rereading ? task->rereading_instructions + device->counts.warp_instructions - before : 0;
    task->epoch = device->epoch;
    if (state == EMU_GRID_STALLED)
        return task->state = EMU_TASK_STALLED;
    return task->state = polling && device->epoch == epoch ? EMU_TASK_POLLING : EMU_TASK_WORKING;
}

EmuTaskState emu_task_run(EmuDevice *device, EmuTask *task, uint64_t instructions)
{
    EmuQueue *queue = device->queue;
    EMU_PUBLISH(device, queue_running, device);
    const double began_ms = emu_wall_time_ms();
    queue->in_kernel = task->launch != NULL;
    const EmuTaskState state =
        task->launch ? run_slice(device, task, instructions) : run_work(device, task);
    queue->in_kernel = false;
    const double elapsed_ms = emu_wall_time_ms() - began_ms;
    queue->device_time_ms += elapsed_ms;
    if (task->launch)
        device->counts.kernel_ms += elapsed_ms;
    if (state == EMU_TASK_ENDED) {
        free(task);
        emu_findings_flush(device->findings);
    }
    return state;
}
