// The kernels and variables that nvcc's start-up code registers, known by their host addresses.
// A module's PTX is parsed when one of them is first needed.
#ifndef EMU_MODULES_H
#define EMU_MODULES_H

#include "emu/cudart/call.h"

typedef struct {
    const void *host_address;
    const char *name;       // Mangled.
    size_t bytes;           // Of a variable that is not managed.
    void **managed_pointer; // Through which host code reaches a __managed__ variable.
    bool is_kernel;
} EmuSymbolDeclaration;

// `handle` is any value that tells this module from the others.
void emu_modules_add(EmuRuntime *runtime, const void *handle, const void *fatbin);
void emu_modules_add_text(EmuRuntime *runtime, const void *handle,
                          char *ptx); // Frees it. May be NULL.
void emu_modules_declare(EmuRuntime *runtime, const void *handle, EmuSymbolDeclaration symbol);

// The oldest model of GPU that can run every module so far.
const EmuDeviceSpec *emu_modules_spec(const EmuRuntime *runtime);

// Loads a module now, which gives its __managed__ variables their addresses.
void emu_modules_load(EmuCall *call, const void *handle);

typedef struct {
    EmuKernel *kernel;
    const EmuKernelInfo *info;
    uint32_t max_dynamic_shared_bytes;
    int carveout_percent;
    uint32_t cluster[3]; // That its launches must have, or zeros.
    bool allows_large_clusters;
} EmuHostKernel;

// NULL for an address that was not registered.
EmuHostKernel *emu_modules_function(EmuCall *call, const void *host_function);
EmuAllocation *emu_modules_variable(EmuCall *call, const void *host_variable);

// Fails the call for such a function.
cudaError_t emu_modules_not_a_kernel(EmuCall *call);

// The variable whose stand-in on the host holds this address, or NULL.
const char *emu_modules_name_at(EmuRuntime *runtime, uint64_t address);

#endif
