// An emulated GPU: its memory, its streams, and the executor that runs grids of threads.
//
// This folder may use base/, ptx/ and ir/. It knows no instruction, which it reaches only through
// the function pointers that isa/ puts in the IR, and no check or model, which subscribe to its
// events (events.h).
//
// All state hangs from an EmuDevice, so several can live in one process. One thread at a time may
// use each. What a device does depends only on its spec, its options and the work that it is given.
#ifndef EMU_DEVICE_H
#define EMU_DEVICE_H

#include "emu/base/findings.h"
#include "emu/base/host_site.h"
#include "emu/base/source_text.h"
#include "emu/device/events.h"
#include "emu/device/texture.h"

// What tells one model of GPU from another.
typedef struct {
    const char *name;
    int architecture; // 75 for compute capability 7.5.
    uint32_t sm_count;
    uint32_t sm_threads, sm_blocks, sm_shared_bytes; // The most that one multiprocessor holds.
    uint32_t block_shared_bytes;                     // Without cudaFuncSetAttribute.
    uint64_t memory_bytes;
    uint32_t block_shared_opt_in_bytes;   // With it.
    uint32_t block_threads;               // At most EMU_MAX_BLOCK_THREADS.
    uint32_t block_size[3], grid_size[3]; // The most along each axis.
    uint32_t heap_bytes;                  // For malloc in kernels, until the program sets a size.
    uint32_t pitch_alignment;
    uint32_t sm_registers, block_registers;
    bool has_clusters;

    // A program can ask for these, but is not held to them.
    uint32_t constant_bytes, l2_bytes, pitch_bytes, stack_bytes, printf_bytes;
    uint32_t copy_engines;
} EmuDeviceSpec;

// Sixteen multiprocessors with the limits of compute capability 7.5.
extern const EmuDeviceSpec emu_turing_spec;

// The same with those of 7.5, 8.0 or 9.0: the latest that is not after `architecture`.
const EmuDeviceSpec *emu_spec_for(int architecture);

struct EmuDevice {
    const EmuDeviceSpec *spec;
    EmuOptions options;
    EmuCounts counts;
    uint64_t instruction_limit; // The count of warp instructions at which the budget runs out.
    uint64_t epoch;             // Counts changes to shared and global memory.
    uint32_t
        most_vector_bytes; // For modules loaded from now on; 0 means the reference interpreter.
    EmuFindings *findings;
    EmuSources *sources;
    EmuHostSites *host_sites;
    EmuSites sites;
    EmuObservers observers;
    EmuGlobalMemory memory;
    EMU_ARRAY(EmuTexture) textures;
    struct EmuQueue *queue;
    struct EmuExecutor *executor;
    struct EmuSampler *sampler; // NULL but in a stretch of sampling.h.
};

// A device with default options and no observers. The spec must outlive it.
EmuDevice *emu_device_new(const EmuDeviceSpec *spec);

// Replaces the options, and forgets which findings were delivered. A launch keeps its options
// throughout, so any that are paused first run to their ends.
void emu_device_configure(EmuDevice *device, const EmuOptions *options);

// Runs what is still queued, releases all memory, and destroys the observers.
void emu_device_free(EmuDevice *device);

#endif
