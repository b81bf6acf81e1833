#include "harness/server/prediction.h"

#include "cuda_check.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static LabResult *result;
static uint64_t launches_accounted;

static void give_up(const EmuSample *sample)
{
    result->sample = *sample;
    _exit(EXIT_FAILURE);
}

// A thread of the program's could launch kernels before the record begins, or after it ends.
void lab_prediction_between_calls(LabArena *arena)
{
    if (!arena->order.emulation.prediction.wanted)
        return;
    CUDA_CHECK(cudaDeviceSynchronize());
    arena->result.stray_launches += emu_counts().launches - launches_accounted;
    launches_accounted = emu_counts().launches;
}

// As the cold clock does on a card, with more than any card's cache holds.
static void flush_cache(void)
{
    const size_t bytes = (size_t)256 << 20;
    void *d_filler;
    CUDA_CHECK(cudaMalloc(&d_filler, bytes));
    CUDA_CHECK(cudaMemset(d_filler, 0, bytes));
    CUDA_CHECK(cudaFree(d_filler));
}

void lab_prediction_begin_call(EmuServer *server, LabArena *arena, void *const *buffers)
{
    const LabOrder *order = &arena->order;
    const LabPrediction *prediction = &order->emulation.prediction;
    EmuSampling plan = prediction->limits;
    plan.give_up = give_up;
    result = &arena->result;
    if (order->timed && prediction->result >= 0) {
        plan.result = buffers[prediction->result];
        plan.result_bytes = order->slots[prediction->result].bytes;
        plan.stored_first = (uint16_t *)((char *)arena + prediction->first_offset);
        plan.stored_in_sample = (uint16_t *)((char *)arena + prediction->sample_offset);
        memset(plan.stored_first, 0, prediction->record_offset - prediction->first_offset);
    }
    if (order->timed && prediction->cold)
        flush_cache();
    emu_timing_mark();
    emu_server_begin_sampling(server, &plan);
}

void lab_prediction_end_call(EmuServer *server, LabArena *arena)
{
    const LabPrediction *prediction = &arena->order.emulation.prediction;
    if (!prediction->wanted)
        return;
    arena->result.sample = emu_server_end_sampling(server);
    launches_accounted = emu_counts().launches;
    arena->result.record_bytes = 0;
    if (prediction->is_warm_up)
        return;
    FILE *record = fmemopen((char *)arena + prediction->record_offset, LAB_RECORD_BYTES, "w");
    if (!record)
        return;
    emu_write_timing(record);
    if (fflush(record) == 0 && !ferror(record))
        arena->result.record_bytes = (size_t)ftell(record);
    fclose(record);
}
