// How many blocks fit on a multiprocessor, by the rules of the toolkit's cuda_occupancy.h.
#include "emu/device/device.h"
#include "emu/ir/ir.h"

// Each quarter of a multiprocessor has its own registers, and gives a warp whole granules of them.
enum { QUARTERS = 4, REGISTER_GRANULE = 256 };

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t warps_within(uint32_t registers, const EmuKernel *kernel)
{
    const uint32_t each =
        emu_round_up(kernel->info.resources.registers * EMU_WARP_SIZE, REGISTER_GRANULE);
    return each ? registers / QUARTERS / each * QUARTERS : UINT16_MAX;
}

uint32_t emu_most_block_threads(const EmuDevice *device, const EmuKernel *kernel)
{
    return smaller(kernel->info.max_block_threads,
                   warps_within(device->spec->block_registers, kernel) * EMU_WARP_SIZE);
}

// From 8.0 on, the system keeps 1 KiB of each block's for itself.
static uint64_t shared_bytes_taken(const EmuDeviceSpec *spec, uint64_t bytes)
{
    const uint64_t granule = spec->architecture >= 80 ? 128 : 256;
    bytes += spec->architecture >= 80 ? 1024 : 0;
    return (bytes + granule - 1) / granule * granule;
}

int emu_blocks_per_sm(const EmuDevice *device, const EmuKernel *kernel, uint32_t threads,
                      uint32_t dynamic_shared_bytes)
{
    const EmuDeviceSpec *spec = device->spec;
    if (threads == 0 || threads > emu_most_block_threads(device, kernel))
        return 0;
    const uint32_t warps =
        smaller(spec->sm_threads / EMU_WARP_SIZE, warps_within(spec->sm_registers, kernel));
    const uint32_t blocks =
        smaller(spec->sm_blocks, warps / (emu_round_up(threads, EMU_WARP_SIZE) / EMU_WARP_SIZE));
    const uint64_t shared_bytes = shared_bytes_taken(
        spec, (uint64_t)emu_kernel_shared_bytes(&kernel->info) + dynamic_shared_bytes);
    return (int)(shared_bytes ? smaller(blocks, spec->sm_shared_bytes / shared_bytes) : blocks);
}

// Shared memory comes in a few sizes, and gets the next that holds the wish and one block.
int emu_blocks_in_carveout(const EmuDevice *device, const EmuKernel *kernel,
                           uint32_t dynamic_shared_bytes, int percent)
{
    static const uint32_t sizes_kib[] = {8, 16, 32, 64, 100, 132, 164, 196, 228};
    const EmuDeviceSpec *spec = device->spec;
    const uint64_t each = shared_bytes_taken(
        spec, (uint64_t)emu_kernel_shared_bytes(&kernel->info) + dynamic_shared_bytes);
    const uint64_t least = spec->architecture >= 80 ? 0 : 32 << 10;
    const uint64_t wish = (uint64_t)spec->sm_shared_bytes * percent / 100;
    for (size_t i = 0; each && i < EMU_COUNT_OF(sizes_kib); i++) {
        const uint64_t bytes = sizes_kib[i] << 10;
        if (bytes >= least && bytes >= wish && bytes >= each)
            return (int)(bytes / each);
    }
    return (int)spec->sm_blocks;
}
