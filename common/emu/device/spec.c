// The models of GPU that can be emulated. Their limits are those of the table "Technical
// Specifications per Compute Capability" in CUDA's programming guide.
#include "emu/device/device.h"

#define COMMON_LIMITS                                                                              \
    .name = "CPU emulator", .sm_count = 16, .block_shared_bytes = 48 << 10,                        \
    .memory_bytes = (uint64_t)4 << 30, .block_threads = EMU_MAX_BLOCK_THREADS,                     \
    .block_size = {EMU_MAX_BLOCK_THREADS, EMU_MAX_BLOCK_THREADS, 64},                              \
    .grid_size = {INT32_MAX, 65535, 65535}, .heap_bytes = 8 << 20, .pitch_alignment = 512,         \
    .sm_registers = 64 << 10, .block_registers = 64 << 10, .constant_bytes = 64 << 10,             \
    .l2_bytes = 1 << 20, .pitch_bytes = INT32_MAX, .stack_bytes = 1024, .printf_bytes = 1 << 20,   \
    .copy_engines = 1

const EmuDeviceSpec emu_turing_spec = {
    COMMON_LIMITS,   .architecture = 75,          .sm_threads = 1024,
    .sm_blocks = 16, .sm_shared_bytes = 64 << 10, .block_shared_opt_in_bytes = 64 << 10,
};

static const EmuDeviceSpec ampere_spec = {
    COMMON_LIMITS,   .architecture = 80,           .sm_threads = 2048,
    .sm_blocks = 32, .sm_shared_bytes = 164 << 10, .block_shared_opt_in_bytes = 163 << 10,
};

static const EmuDeviceSpec hopper_spec = {
    COMMON_LIMITS,        .architecture = 90,           .sm_threads = 2048,
    .sm_blocks = 32,      .sm_shared_bytes = 228 << 10, .block_shared_opt_in_bytes = 227 << 10,
    .has_clusters = true,
};

const EmuDeviceSpec *emu_spec_for(int architecture)
{
    return architecture >= 90 ? &hopper_spec : architecture >= 80 ? &ampere_spec : &emu_turing_spec;
}
