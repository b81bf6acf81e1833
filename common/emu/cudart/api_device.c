// The one device that the emulator shows: its properties, and its settings.
#include "emu/cudart/api.h"
#include "emu/cudart/arrays.h"

// What is not set here is 0, which for a capability means that the device lacks it.
static struct cudaDeviceProp properties_of(const EmuDeviceSpec *spec)
{
    struct cudaDeviceProp properties = {
        .major = spec->architecture / 10,
        .minor = spec->architecture % 10,
        .totalGlobalMem = spec->memory_bytes,
        .totalConstMem = spec->constant_bytes,
        .memPitch = spec->pitch_bytes,
        .textureAlignment = spec->pitch_alignment,
        .texturePitchAlignment = EMU_TEXTURE_PITCH_BYTES,
        .maxTexture1D = 2 * EMU_MAX_TEXTURE_SIZE,
        .maxTexture2D = {2 * EMU_MAX_TEXTURE_SIZE, EMU_MAX_TEXTURE_SIZE},
        .l2CacheSize = (int)spec->l2_bytes,
        .warpSize = EMU_WARP_SIZE,
        .multiProcessorCount = (int)spec->sm_count,
        .maxThreadsPerBlock = (int)spec->block_threads,
        .maxThreadsPerMultiProcessor = (int)spec->sm_threads,
        .maxBlocksPerMultiProcessor = (int)spec->sm_blocks,
        .sharedMemPerBlock = spec->block_shared_bytes,
        .sharedMemPerBlockOptin = spec->block_shared_opt_in_bytes,
        .sharedMemPerMultiprocessor = spec->sm_shared_bytes,
        .regsPerBlock = (int)spec->block_registers,
        .regsPerMultiprocessor = (int)spec->sm_registers,
        .asyncEngineCount = (int)spec->copy_engines,
        .clusterLaunch = spec->has_clusters,
        .reservedSharedMemPerBlock = spec->sm_shared_bytes - spec->block_shared_opt_in_bytes,
        .canMapHostMemory = 1,
        .canUseHostPointerForRegisteredMem = 1,
        .concurrentKernels = 1,
        .concurrentManagedAccess = 1,
        .cooperativeLaunch = 1,
        .hostRegisterSupported = 1,
        .managedMemory = 1,
        .memoryPoolsSupported = 1,
        .streamPrioritiesSupported = 1,
        .unifiedAddressing = 1,
    };
    snprintf(properties.name, sizeof properties.name, "%s", spec->name);
    for (int axis = 0; axis < 3; axis++) {
        properties.maxThreadsDim[axis] = (int)spec->block_size[axis];
        properties.maxGridSize[axis] = (int)spec->grid_size[axis];
    }
    return properties;
}

// There is no clock and no memory bus, so their rates read 0 like all else that is left out.
static size_t attribute_value(const struct cudaDeviceProp *p, enum cudaDeviceAttr attribute)
{
    switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return p->major;
    case cudaDevAttrComputeCapabilityMinor: return p->minor;
    case cudaDevAttrTotalConstantMemory: return p->totalConstMem;
    case cudaDevAttrMaxPitch: return p->memPitch;
    case cudaDevAttrTextureAlignment: return p->textureAlignment;
    case cudaDevAttrTexturePitchAlignment: return p->texturePitchAlignment;
    case cudaDevAttrMaxTexture1DWidth: return p->maxTexture1D;
    case cudaDevAttrMaxTexture1DLinearWidth: return EMU_MAX_LINEAR_TEXELS;
    case cudaDevAttrMaxTexture2DWidth: return p->maxTexture2D[0];
    case cudaDevAttrMaxTexture2DHeight: return p->maxTexture2D[1];
    case cudaDevAttrL2CacheSize: return p->l2CacheSize;
    case cudaDevAttrWarpSize: return p->warpSize;
    case cudaDevAttrMultiProcessorCount: return p->multiProcessorCount;
    case cudaDevAttrMaxThreadsPerBlock: return p->maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX: return p->maxThreadsDim[0];
    case cudaDevAttrMaxBlockDimY: return p->maxThreadsDim[1];
    case cudaDevAttrMaxBlockDimZ: return p->maxThreadsDim[2];
    case cudaDevAttrMaxGridDimX: return p->maxGridSize[0];
    case cudaDevAttrMaxGridDimY: return p->maxGridSize[1];
    case cudaDevAttrMaxGridDimZ: return p->maxGridSize[2];
    case cudaDevAttrMaxThreadsPerMultiProcessor: return p->maxThreadsPerMultiProcessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return p->maxBlocksPerMultiProcessor;
    case cudaDevAttrMaxSharedMemoryPerBlock: return p->sharedMemPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return p->sharedMemPerBlockOptin;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return p->sharedMemPerMultiprocessor;
    case cudaDevAttrMaxRegistersPerBlock: return p->regsPerBlock;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return p->regsPerMultiprocessor;
    case cudaDevAttrAsyncEngineCount: return p->asyncEngineCount;
    case cudaDevAttrClusterLaunch: return p->clusterLaunch;
    case cudaDevAttrReservedSharedMemoryPerBlock: return p->reservedSharedMemPerBlock;
    case cudaDevAttrCanMapHostMemory: return p->canMapHostMemory;
    case cudaDevAttrCanUseHostPointerForRegisteredMem: return p->canUseHostPointerForRegisteredMem;
    case cudaDevAttrConcurrentKernels: return p->concurrentKernels;
    case cudaDevAttrConcurrentManagedAccess: return p->concurrentManagedAccess;
    case cudaDevAttrCooperativeLaunch: return p->cooperativeLaunch;
    case cudaDevAttrHostRegisterSupported: return p->hostRegisterSupported;
    case cudaDevAttrManagedMemory: return p->managedMemory;
    case cudaDevAttrMemoryPoolsSupported: return p->memoryPoolsSupported;
    case cudaDevAttrStreamPrioritiesSupported: return p->streamPrioritiesSupported;
    case cudaDevAttrUnifiedAddressing: return p->unifiedAddressing;
    default: return 0;
    }
}

static cudaError_t invalid_device(EmuCall *call, int device)
{
    return emu_call_fail(call, cudaErrorInvalidDevice, "there is no device %d, only device 0",
                         device);
}

EMU_API(cudaGetDeviceCount, int *count)
{
    return EMU_ANSWER(count, 1);
}

EMU_API(cudaGetDevice, int *device)
{
    return EMU_ANSWER(device, 0);
}

EMU_API(cudaSetDevice, int device)
{
    return device == 0 ? cudaSuccess : invalid_device(call, device);
}

EMU_API(cudaChooseDevice, int *device, const struct cudaDeviceProp *wanted)
{
    return wanted ? EMU_ANSWER(device, 0) : cudaErrorInvalidValue;
}

EMU_API(cudaDeviceCanAccessPeer, int *can, int device, int peer)
{
    return device || peer ? invalid_device(call, device ? device : peer) : EMU_ANSWER(can, 0);
}

EMU_API(cudaGetDeviceProperties, struct cudaDeviceProp *answer, int device)
{
    return device == 0 ? EMU_ANSWER(answer, properties_of(call->device->spec))
                       : invalid_device(call, device);
}

EMU_API(cudaDeviceGetAttribute, int *value, enum cudaDeviceAttr attribute, int device)
{
    if (attribute < cudaDevAttrMaxThreadsPerBlock || attribute >= cudaDevAttrMax)
        return cudaErrorInvalidValue;
    const struct cudaDeviceProp properties = properties_of(call->device->spec);
    return device == 0 ? EMU_ANSWER(value, (int)attribute_value(&properties, attribute))
                       : invalid_device(call, device);
}

EMU_API(cudaRuntimeGetVersion, int *version)
{
    return EMU_ANSWER(version, CUDART_VERSION);
}

EMU_API(cudaDriverGetVersion, int *version)
{
    return EMU_ANSWER(version, CUDART_VERSION);
}

// The settings below are kept, so that they read back, but only the heap's size has an effect.
EMU_API(cudaSetDeviceFlags, unsigned flags)
{
    if (flags & ~cudaDeviceMask)
        return cudaErrorInvalidValue;
    call->runtime->device_flags = flags;
    return cudaSuccess;
}

EMU_API(cudaGetDeviceFlags, unsigned *flags)
{
    return EMU_ANSWER(flags, call->runtime->device_flags | cudaDeviceMapHost);
}

EMU_API(cudaDeviceSetCacheConfig, enum cudaFuncCache preference)
{
    call->runtime->cache_preference = preference;
    return cudaSuccess;
}

EMU_API(cudaDeviceGetCacheConfig, enum cudaFuncCache *preference)
{
    return EMU_ANSWER(preference, call->runtime->cache_preference);
}

EMU_API(cudaDeviceSetLimit, enum cudaLimit limit, size_t value)
{
    if ((size_t)limit >= EMU_COUNT_OF(call->runtime->limits))
        return cudaErrorUnsupportedLimit;
    call->runtime->limits[limit] = value;
    if (limit == cudaLimitMallocHeapSize)
        call->device->memory.heap_limit = value;
    return cudaSuccess;
}

EMU_API(cudaDeviceGetLimit, size_t *value, enum cudaLimit limit)
{
    if ((size_t)limit >= EMU_COUNT_OF(call->runtime->limits))
        return cudaErrorUnsupportedLimit;
    return EMU_ANSWER(value, call->runtime->limits[limit]);
}

EMU_API(cudaProfilerStart)
{
    return cudaSuccess;
}

EMU_API(cudaProfilerStop)
{
    return cudaSuccess;
}
