// Kernel launches: every spelling is checked against the device's limits, then queued.
#include <string.h>

#include "emu/cudart/api.h"
#include "emu/cudart/clusters.h"
#include "emu/cudart/streams.h"

// CUDA 13 stopped telling a bad configuration from any other bad value.
#define BAD_CONFIGURATION                                                                          \
    (CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration)

typedef EmuLaunchConfiguration Configuration;

static uint64_t volume(dim3 size)
{
    return (uint64_t)size.x * size.y * size.z;
}

static bool exceeds(dim3 size, const uint32_t *most)
{
    return size.x > most[0] || size.y > most[1] || size.z > most[2];
}

static cudaError_t check_shape(EmuCall *call, const EmuKernelInfo *kernel, dim3 grid, dim3 block)
{
    if (!grid.x || !grid.y || !grid.z)
        return emu_call_fail(call, BAD_CONFIGURATION,
                             "%s has a grid of %u x %u x %u blocks (was the count rounded down?)",
                             kernel->name, grid.x, grid.y, grid.z);
    const EmuDeviceSpec *spec = call->device->spec;
    if (exceeds(grid, spec->grid_size))
        return emu_call_fail(call, BAD_CONFIGURATION,
                             "%s has a grid of %u x %u x %u blocks; the most is %u x %u x %u",
                             kernel->name, grid.x, grid.y, grid.z, spec->grid_size[0],
                             spec->grid_size[1], spec->grid_size[2]);
    if (exceeds(block, spec->block_size) || volume(block) == 0 ||
        volume(block) > spec->block_threads)
        return emu_call_fail(call, BAD_CONFIGURATION,
                             "%s has blocks of %u x %u x %u threads; a block holds 1 to %u, at "
                             "most %u of them along z",
                             kernel->name, block.x, block.y, block.z, spec->block_threads,
                             spec->block_size[2]);
    if (volume(block) > kernel->max_block_threads)
        return emu_call_fail(call, cudaErrorInvalidValue,
                             "%s has blocks of %u threads, above its __launch_bounds__ of %u",
                             kernel->name, (unsigned)volume(block), kernel->max_block_threads);
    return cudaSuccess;
}

static cudaError_t check_resources(EmuCall *call, const EmuHostKernel *function,
                                   const Configuration *wanted)
{
    if (wanted->shared_bytes > function->max_dynamic_shared_bytes)
        return emu_call_fail(call, cudaErrorInvalidValue,
                             "%s asks for %zu bytes of dynamic shared memory, and may have %u",
                             function->info->name, wanted->shared_bytes,
                             function->max_dynamic_shared_bytes);
    const uint32_t most_threads = emu_most_block_threads(call->device, function->kernel);
    if (volume(wanted->block) > most_threads)
        return emu_call_fail(call, cudaErrorLaunchOutOfResources,
                             "%s takes %u registers a thread, so a block's %u hold %u threads, not "
                             "%u (use smaller blocks, or __launch_bounds__)",
                             function->info->name, function->info->resources.registers,
                             call->device->spec->block_registers, most_threads,
                             (unsigned)volume(wanted->block));
    if (!wanted->cooperative)
        return cudaSuccess;
    const unsigned resident = call->device->spec->sm_count *
                              emu_blocks_per_sm(call->device, function->kernel,
                                                volume(wanted->block), wanted->shared_bytes);
    if (volume(wanted->grid) > resident)
        return emu_call_fail(call, cudaErrorCooperativeLaunchTooLarge,
                             "%s has %llu blocks, but only %u can be resident at once",
                             function->info->name, (unsigned long long)volume(wanted->grid),
                             resident);
    return cudaSuccess;
}

static void issue(EmuCall *call, EmuStream *stream, const EmuHostKernel *function,
                  const Configuration *wanted, void **arguments)
{
    const EmuKernelInfo *info = function->info;
    const EmuLaunch launch = {
        .kernel = function->kernel,
        .grid = {wanted->grid.x, wanted->grid.y, wanted->grid.z},
        .block = {wanted->block.x, wanted->block.y, wanted->block.z},
        .dynamic_shared_bytes = wanted->shared_bytes,
        .cooperative = wanted->cooperative,
        .cluster = {wanted->cluster[0], wanted->cluster[1], wanted->cluster[2]},
    };
    uint8_t *parameters = emu_stream_issue_launch(call, stream, &launch);
    for (uint32_t i = 0; i < info->parameter_count; i++)
        memcpy(parameters + info->parameters[i].offset, arguments[i], info->parameters[i].bytes);
    emu_stream_announce(call, stream, parameters, info->parameter_bytes, true);
}

static cudaError_t launch(EmuCall *call, const void *host_function, Configuration wanted,
                          void **arguments)
{
    if (call->popped_chevrons)
        call->site = call->popped_chevrons;
    call->chevrons = call->popped_chevrons != NULL;
    call->popped_chevrons = NULL;
    const EmuHostKernel *function = emu_modules_function(call, host_function);
    if (!function)
        return emu_modules_not_a_kernel(call);
    EmuStream *stream;
    cudaError_t status = emu_stream_for_work(call, wanted.stream, &stream);
    if (status != cudaSuccess)
        return status;
    if (!arguments && function->info->parameter_count > 0)
        return emu_call_fail(call, cudaErrorInvalidValue, "%s gets no arguments",
                             function->info->name);
    status = check_shape(call, function->info, wanted.grid, wanted.block);
    if (status == cudaSuccess)
        status = check_resources(call, function, &wanted);
    if (status == cudaSuccess)
        status = emu_settle_clusters(call, function, &wanted);
    if (status == cudaSuccess)
        issue(call, stream, function, &wanted, arguments);
    return status;
}

// The launch proper is made from a stub of nvcc's, so this is the call that knows the line.
EMU_API(__cudaPushCallConfiguration, dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
{
    if (call->pushed_count == EMU_MAX_NESTED_LAUNCHES)
        emu_call_unsupported(call, "launches nested more than 16 deep in each other's arguments");
    call->pushed[call->pushed_count++] =
        (Configuration){grid, block, shared, stream, .chevrons = emu_call_site(call)};
    return cudaSuccess;
}

EMU_API(__cudaPopCallConfiguration, dim3 *grid, dim3 *block, size_t *shared, void *stream)
{
    if (call->pushed_count == 0)
        return cudaErrorMissingConfiguration;
    const Configuration *top = &call->pushed[--call->pushed_count];
    *grid = top->grid;
    *block = top->block;
    *shared = top->shared_bytes;
    *(cudaStream_t *)stream = top->stream;
    call->popped_chevrons = top->chevrons;
    return cudaSuccess;
}

EMU_API(cudaLaunchKernel, const void *function, dim3 grid, dim3 block, void **arguments,
        size_t shared, cudaStream_t stream)
{
    return launch(call, function, (Configuration){grid, block, shared, .stream = stream},
                  arguments);
}

// A kernel's handle is the address of its host function.
EMU_API(__cudaGetKernel, struct CUkern_st **kernel, const void *function)
{
    return EMU_ANSWER(kernel, (struct CUkern_st *)function);
}

EMU_API(__cudaLaunchKernel, struct CUkern_st *kernel, dim3 grid, dim3 block, void **arguments,
        size_t shared, cudaStream_t stream)
{
    return emu_api_cudaLaunchKernel(call, kernel, grid, block, arguments, shared, stream);
}

EMU_API(cudaLaunchCooperativeKernel, const void *function, dim3 grid, dim3 block, void **arguments,
        size_t shared, cudaStream_t stream)
{
    return launch(call, function, (Configuration){grid, block, shared, stream, .cooperative = true},
                  arguments);
}

EMU_API(cudaLaunchKernelExC, const cudaLaunchConfig_t *config, const void *function,
        void **arguments)
{
    if (!config)
        return cudaErrorInvalidValue;
    return launch(call, function, emu_configuration_of(config), arguments);
}
