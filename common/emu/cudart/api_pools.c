// Memory that is allocated and freed in a stream's order, and the pools that it comes from.
#include <string.h>

#include "emu/cudart/allocating.h"
#include "emu/cudart/api.h"
#include "emu/cudart/graph.h"
#include "emu/cudart/streams.h"
#include "emu/device/junk.h"

static void issue_for(EmuCall *call, EmuStream *stream, EmuWork *work, EmuMemory *memory)
{
    *(EmuMemory **)emu_stream_issue(call, stream, work, sizeof(EmuMemory *)) = memory;
}

static void publish_free(EmuDevice *device, EmuAllocation *allocation, EmuOperation operation)
{
    EMU_PUBLISH(device, transfer,
                &(EmuTransfer){operation, allocation, .bytes = allocation->bytes, .is_free = true});
}

static void run_free(EmuDevice *device, void *payload, EmuOperation operation)
{
    EmuMemory *memory = *(EmuMemory **)payload;
    if (memory->allocation.freed) // By cudaDeviceReset.
        return;
    publish_free(device, &memory->allocation, operation);
    emu_memory_release(device, memory);
}

// A graph's memory has the same address at every launch, and is fresh each time.
static void run_graph_allocation(EmuDevice *device, void *payload,
                                 EmuOperation operation EMU_UNUSED)
{
    EmuAllocation *allocation = &(*(EmuMemory **)payload)->allocation;
    if (!allocation->freed || !allocation->data)
        return;
    allocation->freed = false;
    memset(allocation->data, (uint8_t)EMU_JUNK, allocation->bytes);
    EMU_PUBLISH(device, allocated, allocation);
}

static void run_graph_free(EmuDevice *device, void *payload, EmuOperation operation)
{
    EmuAllocation *allocation = &(*(EmuMemory **)payload)->allocation;
    if (allocation->freed)
        return;
    publish_free(device, allocation, operation);
    EMU_PUBLISH(device, freeing, allocation);
    allocation->freed = true;
}

EMU_API(cudaMallocAsync, void **pointer, size_t bytes, cudaStream_t handle)
{
    EmuStream *stream;
    cudaError_t status = emu_stream_for_work(call, handle, &stream);
    if (status == cudaSuccess)
        status = emu_allocate(call, pointer, bytes, EMU_MEMORY_DEVICE);
    if (status != cudaSuccess || !bytes)
        return status;
    EmuMemory *memory = emu_memory_find(call->device, *pointer);
    if (stream->capture) {
        EMU_PUSH(stream->capture->memory, memory);
        issue_for(call, stream, run_graph_allocation, memory);
    } else {
        emu_stream_issue(call, stream, NULL, 0);
        memory->usable_from = stream->latest;
        call->runtime->has_ordered_allocations = true;
    }
    return cudaSuccess;
}

static bool allocates(const EmuGraph *graph, const EmuMemory *memory)
{
    for (uint32_t i = 0; i < graph->memory.count; i++)
        if (graph->memory.items[i] == memory)
            return true;
    return false;
}

EMU_API(cudaFreeAsync, void *pointer, cudaStream_t handle)
{
    EmuStream *stream;
    cudaError_t status = emu_stream_for_work(call, handle, &stream);
    if (pointer && status == cudaSuccess)
        status = emu_check_free(call, pointer, false);
    if (!pointer || status != cudaSuccess)
        return status;
    EmuMemory *memory = emu_memory_find(call->device, pointer);
    if (stream->capture && !allocates(stream->capture, memory))
        return emu_capture_spoil(call, stream->capture, cudaErrorInvalidValue,
                                 "a graph can free only memory that a graph allocated");
    emu_memory_mark_freed(call->device, memory, emu_call_site(call));
    issue_for(call, stream, stream->capture ? run_graph_free : run_free, memory);
    // A loop that never waits would otherwise fill the device, where a pool reuses its memory.
    if (emu_memory_free_bytes(call->device) < call->device->spec->memory_bytes / 4 * 3)
        emu_queue_try_until(call->device, stream->latest);
    return cudaSuccess;
}

// All pools are one, which returns memory at once, so tuning it changes nothing.
enum { POOL_HANDLE = 0x9001 };

static cudaError_t check_pool(cudaMemPool_t pool)
{
    return (uintptr_t)pool == POOL_HANDLE ? cudaSuccess : cudaErrorInvalidValue;
}

EMU_API(cudaDeviceGetDefaultMemPool, cudaMemPool_t *pool, int device)
{
    return device == 0 ? EMU_ANSWER(pool, emu_as_pointer(POOL_HANDLE)) : cudaErrorInvalidDevice;
}

EMU_API(cudaDeviceGetMemPool, cudaMemPool_t *pool, int device)
{
    return emu_api_cudaDeviceGetDefaultMemPool(call, pool, device);
}

EMU_API(cudaDeviceSetMemPool, int device, cudaMemPool_t pool)
{
    return device == 0 ? check_pool(pool) : cudaErrorInvalidDevice;
}

EMU_API(cudaMemPoolCreate, cudaMemPool_t *pool, const struct cudaMemPoolProps *properties)
{
    if (!properties || properties->allocType == cudaMemAllocationTypeInvalid)
        return cudaErrorInvalidValue;
    if (properties->allocType != cudaMemAllocationTypePinned ||
        properties->location.type != cudaMemLocationTypeDevice)
        emu_call_unsupported(call, "pools of any but device memory");
    return emu_api_cudaDeviceGetDefaultMemPool(call, pool, properties->location.id);
}

EMU_API(cudaMemPoolDestroy, cudaMemPool_t pool)
{
    return check_pool(pool);
}

EMU_API(cudaMemPoolSetAttribute, cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    (void)attribute;
    return value ? check_pool(pool) : cudaErrorInvalidValue;
}

EMU_API(cudaMemPoolTrimTo, cudaMemPool_t pool, size_t kept_bytes)
{
    (void)kept_bytes;
    return check_pool(pool);
}

EMU_API(cudaMallocFromPoolAsync, void **pointer, size_t bytes, cudaMemPool_t pool,
        cudaStream_t stream)
{
    const cudaError_t status = check_pool(pool);
    return status ? status : emu_api_cudaMallocAsync(call, pointer, bytes, stream);
}
