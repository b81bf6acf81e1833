// Allocating and freeing.
#include "emu/cudart/allocating.h"
#include "emu/cudart/api.h"
#include "emu/cudart/graph.h"
#include "emu/cudart/streams.h"
#include "emu/device/address_space.h"
#include "emu/device/memory.h"

cudaError_t emu_allocate(EmuCall *call, void **pointer, size_t bytes, EmuMemoryKind kind)
{
    if (!pointer)
        return emu_call_fail(call, cudaErrorInvalidValue,
                             "its first argument, the address of a pointer, is null");
    const EmuMemory *memory =
        bytes ? emu_memory_allocate(call->device, bytes, kind, call->name, emu_call_site(call))
              : NULL;
    *pointer = memory ? emu_as_pointer(memory->allocation.address) : NULL;
    if (bytes && !memory)
        return emu_call_fail(call, cudaErrorMemoryAllocation,
                             "%zu bytes do not fit in the emulated device's %g GiB", bytes,
                             (double)call->device->spec->memory_bytes / (1 << 30));
    return cudaSuccess;
}

static cudaError_t allocate(EmuCall *call, void **pointer, size_t bytes, EmuMemoryKind kind)
{
    const cudaError_t status = emu_capture_permit_allocation(call);
    return status ? status : emu_allocate(call, pointer, bytes, kind);
}

EMU_API(cudaMalloc, void **pointer, size_t bytes)
{
    return allocate(call, pointer, bytes, EMU_MEMORY_DEVICE);
}

EMU_API(cudaMallocPitch, void **pointer, size_t *pitch, size_t width, size_t height)
{
    if (!pitch)
        return cudaErrorInvalidValue;
    const size_t alignment = call->device->spec->pitch_alignment;
    *pitch = (width + alignment - 1) / alignment * alignment;
    size_t bytes;
    if (*pitch < width || __builtin_mul_overflow(*pitch, height, &bytes))
        bytes = SIZE_MAX;
    return allocate(call, pointer, bytes, EMU_MEMORY_DEVICE);
}

EMU_API(cudaMalloc3D, struct cudaPitchedPtr *volume, struct cudaExtent extent)
{
    if (!volume)
        return cudaErrorInvalidValue;
    size_t rows;
    if (__builtin_mul_overflow(extent.height, extent.depth, &rows))
        rows = SIZE_MAX;
    *volume = (struct cudaPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return emu_api_cudaMallocPitch(call, &volume->ptr, &volume->pitch, extent.width, rows);
}

EMU_API(cudaMallocManaged, void **pointer, size_t bytes, unsigned flags)
{
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)
        return cudaErrorInvalidValue;
    return allocate(call, pointer, bytes, EMU_MEMORY_MANAGED);
}

EMU_API(cudaHostAlloc, void **pointer, size_t bytes, unsigned flags)
{
    if (flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined))
        return cudaErrorInvalidValue;
    return allocate(call, pointer, bytes, EMU_MEMORY_PINNED);
}

EMU_API(cudaMallocHost, void **pointer, size_t bytes)
{
    return allocate(call, pointer, bytes, EMU_MEMORY_PINNED);
}

cudaError_t emu_check_free(EmuCall *call, const void *pointer, bool frees_pinned)
{
    const char *pairing = "Pair malloc with free, cudaMalloc with cudaFree, and cudaMallocHost "
                          "with cudaFreeHost.";
    const EmuMemory *memory = emu_memory_find(call->device, pointer);
    if (!memory || memory->registered)
        return emu_call_fault(call, (EmuFinding){.kind = EMU_HOST_POINTER, .fix = pairing},
                              "%s is given a host pointer, which CUDA did not allocate",
                              call->name);
    const EmuAllocation *allocation = &memory->allocation;
    const bool fits_call = !memory->variable && !allocation->from_heap &&
                           (allocation->kind == EMU_MEMORY_PINNED) == frees_pinned;
    const int64_t offset = (int64_t)((uintptr_t)pointer - allocation->address);
    if (!memory->free_queued && fits_call && offset == 0)
        return cudaSuccess;

    char what[EMU_MESSAGE_BYTES];
    emu_allocation_describe(call->device, allocation, what, sizeof what);
    if (memory->free_queued)
        return emu_call_fault(
            call,
            (EmuFinding){.kind = EMU_USE_AFTER_FREE,
                         .fix = "Free it once, then set the pointer to NULL.",
                         .other = emu_allocation_freed_at(call->device, allocation),
                         .other_message = "it was first freed here"},
            "%s frees %s a second time", call->name, what);
    if (!fits_call)
        return emu_call_fault(call, (EmuFinding){.kind = EMU_HOST_POINTER, .fix = pairing},
                              "%s cannot free %s, which is %s", call->name, what,
                              memory->variable        ? "a variable"
                              : allocation->from_heap ? "memory that only a kernel may free"
                              : frees_pinned          ? "device memory"
                                                      : "pinned host memory");
    return emu_call_fault(
        call,
        (EmuFinding){.kind = EMU_API_MISUSE, .fix = "Free the pointer that the allocation gave."},
        "%s is given a pointer %lld bytes into %s", call->name, (long long)offset, what);
}

// As on a card, freeing waits for the whole device.
static void wait_and_release(EmuCall *call, EmuMemory *memory)
{
    emu_runtime_wait_for_all(call->runtime);
    emu_memory_mark_freed(call->device, memory, emu_call_site(call));
    emu_memory_release(call->device, memory);
}

static cudaError_t free_now(EmuCall *call, void *pointer, bool frees_pinned)
{
    cudaError_t status = pointer ? emu_capture_permit_allocation(call) : cudaSuccess;
    if (pointer && status == cudaSuccess)
        status = emu_check_free(call, pointer, frees_pinned);
    if (pointer && status == cudaSuccess)
        wait_and_release(call, emu_memory_find(call->device, pointer));
    return status;
}

EMU_API(cudaFree, void *pointer)
{
    return free_now(call, pointer, false);
}

EMU_API(cudaFreeHost, void *pointer)
{
    return free_now(call, pointer, true);
}

EMU_API(cudaHostRegister, void *pointer, size_t bytes, unsigned flags)
{
    (void)flags;
    if (!pointer || !bytes)
        return cudaErrorInvalidValue;
    if (emu_memory_find(call->device, pointer) ||
        emu_address_overlaps_host(&call->device->memory, pointer, bytes))
        return cudaErrorHostMemoryAlreadyRegistered;
    return emu_memory_register(call->device, pointer, bytes, emu_call_site(call))
               ? cudaSuccess
               : cudaErrorMemoryAllocation;
}

EMU_API(cudaHostUnregister, void *pointer)
{
    EmuMemory *memory = emu_memory_find(call->device, pointer);
    if (!memory || !memory->registered || memory->allocation.address != (uintptr_t)pointer)
        return cudaErrorHostMemoryNotRegistered;
    wait_and_release(call, memory);
    return cudaSuccess;
}

// The live allocation that the pointer lies inside, or NULL.
static const EmuMemory *enclosing(EmuCall *call, const void *pointer)
{
    const EmuMemory *memory = emu_memory_find(call->device, pointer);
    const bool inside = memory && !memory->allocation.freed &&
                        (uintptr_t)pointer - memory->allocation.address < memory->allocation.bytes;
    return inside ? memory : NULL;
}

EMU_API(cudaHostGetDevicePointer, void **device_pointer, void *host_pointer, unsigned flags)
{
    const EmuMemory *memory = enclosing(call, host_pointer);
    if (flags || !memory || !emu_memory_on_host(memory))
        return emu_call_fail(call, cudaErrorInvalidValue, "the memory is not pinned");
    return EMU_ANSWER(device_pointer, host_pointer);
}

EMU_API(cudaPointerGetAttributes, struct cudaPointerAttributes *attributes, const void *pointer)
{
    struct cudaPointerAttributes answer = {.type = cudaMemoryTypeUnregistered,
                                           .device = cudaInvalidDeviceId,
                                           .hostPointer = (void *)pointer};
    const EmuMemory *memory = enclosing(call, pointer);
    if (memory) {
        const EmuMemoryKind kind = memory->allocation.kind;
        answer.type = kind == EMU_MEMORY_PINNED    ? cudaMemoryTypeHost
                      : kind == EMU_MEMORY_MANAGED ? cudaMemoryTypeManaged
                                                   : cudaMemoryTypeDevice;
        answer.device = 0;
        answer.devicePointer = (void *)pointer;
        answer.hostPointer = emu_memory_on_host(memory) ? (void *)pointer : NULL;
    }
    return EMU_ANSWER(attributes, answer);
}

EMU_API(cudaMemGetInfo, size_t *free_bytes, size_t *total_bytes)
{
    if (free_bytes)
        *free_bytes = emu_memory_free_bytes(call->device);
    if (total_bytes)
        *total_bytes = call->device->spec->memory_bytes;
    return cudaSuccess;
}

EMU_API(cudaDeviceReset)
{
    emu_runtime_wait_for_all(call->runtime);
    for (EmuMemory *memory = call->device->memory.oldest; memory; memory = memory->newer)
        if (!memory->variable)
            wait_and_release(call, memory);
    return cudaSuccess;
}

// Managed memory has one home here, so hints about where to keep it change nothing.
#if CUDART_VERSION >= 13000
typedef struct cudaMemLocation Location;
#else
typedef int Location;
#endif

static cudaError_t check_managed(EmuCall *call, const void *pointer)
{
    const EmuMemory *memory = enclosing(call, pointer);
    if (!memory || memory->allocation.kind != EMU_MEMORY_MANAGED)
        return emu_call_fail(call, cudaErrorInvalidValue, "the memory is not managed");
    return cudaSuccess;
}

EMU_API(cudaMemAdvise, const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
        Location location)
{
    (void)bytes, (void)advice, (void)location;
    return check_managed(call, pointer);
}

#if CUDART_VERSION >= 13000
EMU_API(cudaMemPrefetchAsync, const void *pointer, size_t bytes, Location location,
        __attribute__((unused)) unsigned flags, cudaStream_t stream)
#else
EMU_API(cudaMemPrefetchAsync, const void *pointer, size_t bytes, Location location,
        cudaStream_t stream)
#endif
{
    (void)bytes, (void)location;
    return emu_stream_find(call, stream) ? check_managed(call, pointer) : emu_stream_invalid(call);
}

EMU_API(cudaStreamAttachMemAsync, cudaStream_t stream, void *pointer, size_t bytes, unsigned flags)
{
    (void)bytes, (void)flags;
    return emu_stream_find(call, stream) ? check_managed(call, pointer) : emu_stream_invalid(call);
}
