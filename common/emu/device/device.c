// The life of a device.
#include "emu/device/device.h"

#include <stdlib.h>

#include "emu/base/delivery.h"
#include "emu/device/memory.h"
#include "emu/device/queue.h"

#define DEFAULT_INSTRUCTION_BUDGET UINT64_C(10000000000)

EmuDevice *emu_device_new(const EmuDeviceSpec *spec)
{
    EmuDevice *device = emu_zeroed(1, sizeof *device);
    device->spec = spec;
    device->instruction_limit = DEFAULT_INSTRUCTION_BUDGET;
    device->most_vector_bytes = UINT32_MAX;
    device->findings = emu_findings_new();
    device->sources = emu_sources_new();
    device->host_sites = emu_host_sites_new();
    device->memory.heap_limit = spec->heap_bytes;
    device->queue = emu_queue_new();
    device->executor = emu_executor_new();
    return device;
}

void emu_device_configure(EmuDevice *device, const EmuOptions *options)
{
    emu_queue_finish_begun(device);
    emu_findings_restart(device->findings, options->sink);
    device->options = *options;
    device->counts.most_bytes_held = device->memory.held_bytes;
    const uint64_t budget =
        options->instruction_budget ? options->instruction_budget : DEFAULT_INSTRUCTION_BUDGET;
    if (__builtin_add_overflow(device->counts.warp_instructions, budget,
                               &device->instruction_limit))
        device->instruction_limit = UINT64_MAX;
}

void emu_device_free(EmuDevice *device)
{
    emu_queue_run_all(device);
    while (device->memory.oldest)
        emu_memory_release(device, device->memory.oldest);
    emu_observers_destroy(device);
    emu_executor_free(device->executor);
    emu_queue_free(device->queue);
    emu_memory_forget_all(&device->memory);
    emu_sites_free(&device->sites);
    emu_findings_free(device->findings);
    emu_host_sites_free(device->host_sites);
    emu_sources_free(device->sources);
    free(device->textures.items);
    free(device);
}
