// What a program can ask or set about a kernel: attributes and occupancy.
#include "emu/cudart/api.h"
#include "emu/cudart/clusters.h"

// For a kernel whose resources are not known. With this many, registers never limit occupancy.
enum { NOMINAL_REGISTERS = 32 };

EMU_API(cudaFuncGetAttributes, struct cudaFuncAttributes *attributes, const void *host_function)
{
    const EmuHostKernel *function = emu_modules_function(call, host_function);
    if (!function)
        return emu_modules_not_a_kernel(call);
    const EmuResources resources = function->info->resources;
    const struct cudaFuncAttributes answer = {
        .sharedSizeBytes = emu_kernel_shared_bytes(function->info),
        .localSizeBytes = resources.registers ? resources.local_bytes : function->info->local_bytes,
        .maxThreadsPerBlock = (int)emu_most_block_threads(call->device, function->kernel),
        .numRegs = resources.registers ? (int)resources.registers : NOMINAL_REGISTERS,
        .ptxVersion = function->info->ptx_version,
        .binaryVersion = function->info->ptx_version,
        .maxDynamicSharedSizeBytes = (int)function->max_dynamic_shared_bytes,
        .preferredShmemCarveout = function->carveout_percent,
        .clusterDimMustBeSet = function->info->needs_cluster,
        .requiredClusterWidth = (int)function->cluster[0],
        .requiredClusterHeight = (int)function->cluster[1],
        .requiredClusterDepth = (int)function->cluster[2],
        .nonPortableClusterSizeAllowed = function->allows_large_clusters,
    };
    return EMU_ANSWER(attributes, answer);
}

EMU_API(cudaFuncSetAttribute, const void *host_function, enum cudaFuncAttribute attribute,
        int value)
{
    EmuHostKernel *function = emu_modules_function(call, host_function);
    if (!function)
        return emu_modules_not_a_kernel(call);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
        if (value < -1 || value > 100)
            return cudaErrorInvalidValue;
        function->carveout_percent = value;
        return cudaSuccess;
    }
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return emu_set_cluster_attribute(call, function, attribute, value);
    const uint32_t most = call->device->spec->block_shared_opt_in_bytes;
    if (value < 0 || value + emu_kernel_shared_bytes(function->info) > most)
        return emu_call_fail(call, cudaErrorInvalidValue,
                             "a block can have %u bytes of shared memory in all on this device",
                             most);
    function->max_dynamic_shared_bytes = value;
    return cudaSuccess;
}

EMU_API(cudaFuncSetCacheConfig, const void *host_function, enum cudaFuncCache preference)
{
    (void)preference;
    return emu_modules_function(call, host_function) ? cudaSuccess : emu_modules_not_a_kernel(call);
}

EMU_API(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, const void *host_function,
        int threads, size_t dynamic_shared_bytes)
{
    const EmuHostKernel *function = emu_modules_function(call, host_function);
    if (!function)
        return emu_modules_not_a_kernel(call);
    if (threads <= 0)
        return emu_call_fail(call, cudaErrorInvalidValue, "a block of %d threads is empty",
                             threads);
    const bool launchable = (uint32_t)threads <= function->info->max_block_threads &&
                            dynamic_shared_bytes <= function->max_dynamic_shared_bytes;
    if (!launchable)
        return EMU_ANSWER(blocks, 0);
    const int percent = function->carveout_percent < 0 ? 100 : function->carveout_percent;
    const int most =
        emu_blocks_per_sm(call->device, function->kernel, threads, dynamic_shared_bytes);
    const int preferred =
        emu_blocks_in_carveout(call->device, function->kernel, dynamic_shared_bytes, percent);
    return EMU_ANSWER(blocks, preferred < most ? preferred : most);
}

EMU_API(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int *blocks,
        const void *host_function, int threads, size_t dynamic_shared_bytes, unsigned flags)
{
    if (flags > cudaOccupancyDisableCachingOverride)
        return cudaErrorInvalidValue;
    return emu_api_cudaOccupancyMaxActiveBlocksPerMultiprocessor(call, blocks, host_function,
                                                                 threads, dynamic_shared_bytes);
}
