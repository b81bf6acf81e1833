// When queued work runs, and what orders it.
#include <unistd.h>

#include "cases.cuh"

static cudaStream_t stream_with(unsigned flags)
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, flags);
    return stream;
}

CASE(results_exist_only_after_a_wait)
{
    cudaMallocHost(&kept, BYTES);
    kept[0] = kept[1] = 0;
    const cudaStream_t first = stream_with(0), second = stream_with(0);
    store<<<1, 1, 0, first>>>(kept, 7);
    store<<<1, 1, 0, second>>>(kept + 1, 8);
    EXPECT(kept[0] == 0 && kept[1] == 0 && emu_counts().launches == 0);
    cudaStreamSynchronize(second);
    EXPECT(kept[0] == 0 && kept[1] == 8);
    EXPECT(cudaStreamQuery(first) == cudaSuccess && kept[0] == 7);
}

CASE(default_stream_does_not_wait_for_a_non_blocking_one)
{
    cudaMallocHost(&kept, BYTES);
    kept[0] = kept[1] = 0;
    store<<<1, 1, 0, stream_with(cudaStreamNonBlocking)>>>(kept, 7);
    store<<<1, 1, 0, stream_with(cudaStreamDefault)>>>(kept + 1, 8);
    cudaStreamSynchronize(0);
    EXPECT(kept[0] == 0 && kept[1] == 8);
}

CASE(unordered_streams_race)
{
    const cudaStream_t a = stream_with(0), b = stream_with(0);
    cudaMemsetAsync(keep_device_array(), 0, 4, a);            // other
    cudaMemcpyAsync(kept + 1, kept, 4, cudaMemcpyDefault, b); // error: race: 'kept'
}

CASE(streams_ordered_in_every_way_do_not_race)
{
    const cudaStream_t a = stream_with(cudaStreamNonBlocking);
    const cudaStream_t b = stream_with(cudaStreamNonBlocking);
    cudaEvent_t event;
    cudaEventCreate(&event);
    count<<<1, 1>>>(keep_device_array());
    count<<<1, 1, 0, stream_with(0)>>>(kept);
    cudaEventRecord(event, 0);
    cudaStreamWaitEvent(a, event);
    count<<<1, 1, 0, a>>>(kept);
    cudaStreamSynchronize(a);
    count<<<1, 1, 0, b>>>(kept);
    cudaEventRecord(event, b);
    cudaEventSynchronize(event);
    cudaMemcpy(host, kept, 4, cudaMemcpyDeviceToHost);
    EXPECT(host[0] == 4);
}

CASE(long_queue_and_many_streams)
{
    keep_device_array();
    for (int i = 0; i < 100000; i++)
        count<<<1, 1>>>(kept);
    for (int i = 0; i < 1500; i++) {
        const cudaStream_t stream = stream_with(0);
        cudaLaunchHostFunc(
            stream, [](void *) { host[1]++; }, NULL);
        cudaStreamDestroy(stream);
    }
    cudaMemcpy(host, kept, 4, cudaMemcpyDeviceToHost);
    EXPECT(host[0] == 100000 && host[1] == 1500);
}

CASE(events_time_the_work_and_not_the_late_wait)
{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    cudaLaunchHostFunc(
        0, [](void *) { usleep(20000); }, NULL);
    cudaEventRecord(stop);
    usleep(1000000);
    cudaEventSynchronize(stop);
    float elapsed_ms = 0;
    cudaEventElapsedTime(&elapsed_ms, start, stop);
    EXPECT(elapsed_ms >= 20 && elapsed_ms < 1000);
}

CASE(counts)
{
    cudaMemcpy(keep_device_array(), host, 100, cudaMemcpyHostToDevice);
    cudaMemcpy(kept + 32, kept, 20, cudaMemcpyDeviceToDevice);
    store<<<1, 1>>>(kept, 1);
    void *arguments[] = {&kept};
    cudaLaunchCooperativeKernel((void *)count, 1, 1, arguments);
    cudaMemcpy(host, kept, 8, cudaMemcpyDefault);
    const EmuCounts counts = emu_counts();
    EXPECT(counts.launches == 2 && counts.cooperative_launches == 1 && counts.kernel_ms > 0);
    EXPECT(counts.blocks == 2 && counts.bytes_to_device == 100 && counts.bytes_to_host == 8);
}

CASE(most_bytes_held_is_a_peak_that_a_queued_free_does_not_raise)
{
    void *d_kept, *d_passing;
    cudaMalloc(&d_kept, 1000);
    const uint64_t before = emu_counts().most_bytes_held;
    for (int lap = 0; lap < 3; lap++) {
        cudaMallocAsync(&d_passing, 500, 0);
        cudaFreeAsync(d_passing, 0);
    }
    cudaDeviceSynchronize();
    EXPECT(before >= 1000 && emu_counts().most_bytes_held == before + 500);
    const EmuOptions options = {};
    emu_configure(&options);
    EXPECT(emu_counts().most_bytes_held == before);
    cudaFree(d_kept);
}

// The toolkit's cudaMalloc<T> makes every call from one instruction, at one depth of the stack.
CASE(calls_that_differ_only_far_up_the_stack_keep_their_lines)
{
    int *d_first = NULL, *d_second = NULL;
    for (int lap = 0; lap < 3; lap++) {
        cudaFree(d_first);
        cudaFree(d_second);
        cudaMalloc(&d_first, BYTES);
        cudaMalloc(&d_second, BYTES);
    }
    cudaMemset(d_first, 0, BYTES + 1);  // error: out-of-bounds: 'd_first'
    cudaMemset(d_second, 0, BYTES + 1); // error: out-of-bounds: 'd_second'
    cudaFree(d_first);
    cudaFree(d_second);
}

CASE(non_blocking_stream_does_not_wait_for_a_pageable_copy)
{
    const cudaStream_t side = stream_with(cudaStreamNonBlocking);
    cudaMemcpy(keep_device_array(), host, BYTES, cudaMemcpyHostToDevice); // other
    cudaMemcpyAsync(host, kept, 4, cudaMemcpyDeviceToHost, side);         // error: race: 'kept'
}

CASE(blocking_copies_that_other_streams_may_rely_on)
{
    const cudaStream_t side = stream_with(cudaStreamNonBlocking);
    int *pinned;
    cudaMallocHost(&pinned, BYTES);
    cudaMemcpy(keep_device_array(), host, BYTES, cudaMemcpyHostToDevice);
    count<<<1, 1, 0, stream_with(cudaStreamDefault)>>>(kept);
    cudaMemcpy(kept + 1, host, 4, cudaMemcpyHostToDevice); // It waits for the work before it.
    count<<<1, 1, 0, side>>>(kept);
    *pinned = 5;
    cudaMemcpy(kept + 2, pinned, 4, cudaMemcpyHostToDevice);
    count<<<1, 1, 0, side>>>(kept + 2);
    cudaMemcpyAsync(host, kept, 12, cudaMemcpyDeviceToHost, side);
    EXPECT(host[0] == 2 && host[2] == 6);
    cudaFreeHost(pinned);
}
