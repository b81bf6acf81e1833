// Clusters: their shapes, and how many fit. The device is one group of multiprocessors, over any of
// which a cluster may spread.
#include "emu/cudart/api.h"
#include "emu/cudart/clusters.h"

enum {
    PORTABLE_BLOCKS = 8,
    SM_BLOCKS = 8, // The most blocks of clusters that a multiprocessor holds.
};

EmuLaunchConfiguration emu_configuration_of(const cudaLaunchConfig_t *config)
{
    EmuLaunchConfiguration wanted = {config->gridDim, config->blockDim, config->dynamicSmemBytes,
                                     .stream = config->stream};
    // The other attributes tune speed, or allow an overlap that they do not promise.
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttributeValue *value = &config->attrs[i].val;
        if (config->attrs[i].id == cudaLaunchAttributeCooperative)
            wanted.cooperative = value->cooperative != 0;
        else if (config->attrs[i].id == cudaLaunchAttributeClusterDimension)
            memcpy(wanted.cluster, &value->clusterDim, sizeof wanted.cluster);
    }
    return wanted;
}

static bool is_set(const uint32_t *shape)
{
    return shape[0] || shape[1] || shape[2];
}

// Any number above the largest cluster stands for all such.
static uint32_t blocks_in(const uint32_t *shape)
{
    uint32_t blocks = 1;
    for (int axis = 0; axis < 3; axis++)
        blocks *= shape[axis] > EMU_MAX_CLUSTER_BLOCKS ? EMU_MAX_CLUSTER_BLOCKS + 1 : shape[axis];
    return blocks;
}

static uint32_t device_limit(const EmuCall *call, const EmuHostKernel *function)
{
    return !call->device->spec->has_clusters ? 1
           : function->allows_large_clusters ? EMU_MAX_CLUSTER_BLOCKS
                                             : PORTABLE_BLOCKS;
}

static uint32_t most_blocks(const EmuCall *call, const EmuHostKernel *function)
{
    const uint32_t bound = function->info->most_cluster_blocks, most = device_limit(call, function);
    return bound && bound < most ? bound : most;
}

static cudaError_t settle(EmuCall *call, const EmuHostKernel *function, uint32_t most,
                          EmuLaunchConfiguration *wanted)
{
    const char *name = function->info->name;
    const uint32_t *own = function->cluster;
    uint32_t *shape = wanted->cluster;
    if (!is_set(shape))
        memcpy(shape, own, sizeof wanted->cluster);
    if (!is_set(shape) && !function->info->needs_cluster)
        return cudaSuccess;
    if (!is_set(shape))
        return emu_call_fail(call, cudaErrorInvalidClusterSize,
                             "%s needs clusters, and the launch gives them no size", name);
    if (is_set(own) && memcmp(shape, own, sizeof wanted->cluster) != 0)
        return emu_call_fail(call, cudaErrorInvalidClusterSize,
                             "%s is declared for clusters of %u x %u x %u blocks, not %u x %u x %u",
                             name, own[0], own[1], own[2], shape[0], shape[1], shape[2]);
    if (!blocks_in(shape) || blocks_in(shape) > most)
        return emu_call_fail(call, cudaErrorInvalidClusterSize,
                             "%s has clusters of %u x %u x %u blocks; here one holds 1 to %u", name,
                             shape[0], shape[1], shape[2], most);
    const dim3 grid = wanted->grid;
    if (grid.x % shape[0] || grid.y % shape[1] || grid.z % shape[2])
        return emu_call_fail(call, cudaErrorInvalidClusterSize,
                             "%s has a grid of %u x %u x %u blocks, which is no multiple of its "
                             "clusters of %u x %u x %u",
                             name, grid.x, grid.y, grid.z, shape[0], shape[1], shape[2]);
    return cudaSuccess;
}

cudaError_t emu_settle_clusters(EmuCall *call, const EmuHostKernel *function,
                                EmuLaunchConfiguration *wanted)
{
    return settle(call, function, most_blocks(call, function), wanted);
}

cudaError_t emu_set_cluster_attribute(EmuCall *call, EmuHostKernel *function,
                                      enum cudaFuncAttribute attribute, int value)
{
    const unsigned axis = (unsigned)attribute - cudaFuncAttributeRequiredClusterWidth;
    if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
        function->allows_large_clusters = value != 0;
        return cudaSuccess;
    }
    if (attribute == cudaFuncAttributeClusterSchedulingPolicyPreference)
        return cudaSuccess;
    if (axis >= 3 || value < 0)
        return cudaErrorInvalidValue;
    if (is_set(function->info->cluster) && function->cluster[axis] != (uint32_t)value)
        return emu_call_fail(call, cudaErrorInvalidValue, "%s has other __cluster_dims__",
                             function->info->name);
    function->cluster[axis] = value;
    return cudaSuccess;
}

// Checks a query's configuration, and finds how many of its blocks the whole device holds.
static cudaError_t count_blocks(EmuCall *call, const void *host_function,
                                const cudaLaunchConfig_t *config, EmuLaunchConfiguration *wanted,
                                int *blocks)
{
    const EmuHostKernel *function = emu_modules_function(call, host_function);
    if (!function || !config)
        return function ? cudaErrorInvalidValue : emu_modules_not_a_kernel(call);
    *wanted = emu_configuration_of(config);
    // A query may ask about more blocks than a launch can have.
    const bool is_boundless =
        function->allows_large_clusters && !function->info->most_cluster_blocks;
    cudaError_t status =
        settle(call, function, is_boundless ? UINT32_MAX : most_blocks(call, function), wanted);
    if (status == cudaSuccess)
        status = emu_api_cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            call, blocks, host_function, (int)(wanted->block.x * wanted->block.y * wanted->block.z),
            wanted->shared_bytes);
    *blocks = (*blocks < SM_BLOCKS ? *blocks : SM_BLOCKS) * (int)call->device->spec->sm_count;
    return status;
}

EMU_API(cudaOccupancyMaxActiveClusters, int *clusters, const void *host_function,
        const cudaLaunchConfig_t *config)
{
    EmuLaunchConfiguration wanted = {0};
    int blocks = 0;
    const cudaError_t status = count_blocks(call, host_function, config, &wanted, &blocks);
    const int each = (int)blocks_in(wanted.cluster);
    return status ? status : EMU_ANSWER(clusters, each ? blocks / each : 0);
}

// As on a card, the kernel's own size and bound play no part.
EMU_API(cudaOccupancyMaxPotentialClusterSize, int *size, const void *host_function,
        const cudaLaunchConfig_t *config)
{
    EmuLaunchConfiguration wanted;
    int blocks = 0;
    const cudaError_t status = count_blocks(call, host_function, config, &wanted, &blocks);
    if (status != cudaSuccess)
        return status;
    const uint32_t most = device_limit(call, emu_modules_function(call, host_function));
    return EMU_ANSWER(size, blocks ? (int)most : 0);
}
