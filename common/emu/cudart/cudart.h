// CUDA's runtime interface over an emulated device. Each call checks its arguments as the toolkit's
// does, and then answers at once or puts work in the device's queue.
//
// This folder may use all that lies to its left, and knows no check. It does not know how calls get
// here, or what else the process does: host/ makes the runtime, passes it the calls, and hooks in.
//
// All state hangs from an EmuRuntime, or from the EmuCall of one host thread. Calls take turns, so
// nothing here has a lock. Every limit that is reported or enforced comes from the device's spec.
#ifndef EMU_CUDART_H
#define EMU_CUDART_H

#include <cuda_runtime_api.h>

#include "emu/base/table.h"
#include "emu/device/queue.h"

typedef struct {
    EmuStreamClock latest; // The last step issued.
    uintptr_t handle;      // 0 once destroyed.
    unsigned flags;
    int priority;
    struct EmuGraph *capture; // Where its work goes instead of the queue, or NULL; see graph.h.
    uint32_t branch;
} EmuStream;

// What the owner of a runtime knows about the host's memory, or wants to. Either may be NULL.
typedef struct {
    void *closure;

    // The work just issued as `clock` was given these 64-bit words, any of which may be a pointer.
    void (*work_issued)(void *closure, EmuStreamClock clock, const void *words, size_t bytes,
                        bool is_launch);

    // Whether the pointer lies in a host array of known size; if so, where, and that size.
    bool (*find_host_array)(void *closure, const void *pointer, size_t *offset, size_t *bytes);
} EmuRuntimeHooks;

// All zeros is one that has not started, with which modules can already be registered.
typedef struct {
    EmuDevice *device;
    EmuRuntimeHooks hooks;

    // modules.c
    EMU_ARRAY(struct EmuHostModule) modules;
    EMU_ARRAY(struct EmuHostSymbol) symbols;
    EmuTable symbol_numbers;    // From a host address to an index + 1.
    const char *twin_resources; // For modules with none of their own; see cubin.h. The owner's.

    // api_streams.c and api_events.c
    EmuStream streams[EMU_MAX_TIMELINES]; // By timeline.
    uintptr_t streams_created;
    EMU_ARRAY(struct EmuStreamEvent) events;
    uint32_t timeline_end;
    bool has_ordered_allocations; // From cudaMallocAsync.

    // api_capture.c and api_graphs.c
    EMU_ARRAY(struct EmuGraph *) captures; // Those going on.
    uint64_t captures_begun;
    EMU_ARRAY(struct EmuGraphHandle) graphs;

    // api_arrays.c
    EMU_ARRAY(struct EmuArray) arrays;

    // api_errors.c
    EMU_ARRAY(struct EmuUnseenError) unseen_errors;

    // fill_values.c
    EmuTable fills_checked;
    bool has_client; // For the owner to set. This process's own fills are then the harness's.
    bool reads_source_of_zero_fills; // For the owner to set. It finds 0.5f, which arrives as 0.

    // api_device.c: settings that are kept only so that they read back.
    unsigned device_flags;
    enum cudaFuncCache cache_preference;
    size_t limits[cudaLimitPersistingL2CacheSize + 1];
} EmuRuntime;

// From now on it takes calls. It lasts as long as the process, as the toolkit's runtime does.
void emu_runtime_start(EmuRuntime *runtime, EmuDevice *device, EmuRuntimeHooks hooks);

// The host waits for every stream.
void emu_runtime_wait_for_all(EmuRuntime *runtime);

// See emu_settle.
void emu_runtime_settle(EmuRuntime *runtime);

// Raises a finding for each error that the program has not seen so far, and forgets them.
void emu_runtime_report_ignored_errors(EmuRuntime *runtime);

#endif
