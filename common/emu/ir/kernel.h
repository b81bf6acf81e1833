// Modules and kernels as those who launch them see them. ir.h has their insides.
#ifndef EMU_KERNEL_H
#define EMU_KERNEL_H

#include <stdbool.h>
#include <stdint.h>

typedef struct EmuModule EmuModule;
typedef struct EmuKernel EmuKernel;

typedef struct {
    uint32_t offset, bytes;
} EmuParameter;

// What ptxas gave a kernel, for each thread and for the block. All zeros if that is not known.
typedef struct {
    uint32_t registers, local_bytes, shared_bytes;
} EmuResources;

typedef struct {
    const char *name; // As a person would write it: demangled, without parameters.
    const EmuParameter *parameters;
    uint32_t parameter_count;
    uint32_t parameter_bytes;
    uint32_t static_shared_bytes;
    uint32_t local_bytes;
    uint32_t max_block_threads; // From __launch_bounds__, or EMU_MAX_BLOCK_THREADS.
    int ptx_version;            // 75 for compute_75.
    bool has_fences;            // It can reach a fence, a release or a barrier with a thread count.
    bool uses_cluster;          // It can reach the cluster's barrier, or another block's memory.
    bool reads_by_async_proxy;  // It can reach a wgmma, or a bulk copy out of shared memory.
    bool needs_cluster;         // It has __cluster_dims__, with or without a size.
    uint32_t cluster[3];        // That size, or zeros.
    uint32_t most_cluster_blocks; // From __launch_bounds__, or 0.
    EmuResources resources;
} EmuKernelInfo;

// As a card would count it. The emulator's own layout has `static_shared_bytes`.
static inline uint32_t emu_kernel_shared_bytes(const EmuKernelInfo *info)
{
    return info->resources.registers ? info->resources.shared_bytes : info->static_shared_bytes;
}

// By mangled name; NULL if absent.
EmuKernel *emu_module_kernel(EmuModule *module, const char *name);

const EmuKernelInfo *emu_kernel_info(const EmuKernel *kernel);

void emu_kernel_set_resources(EmuKernel *kernel, EmuResources resources);

void emu_module_free(EmuModule *module);

// A name as the source spells it, without scope, template arguments or parameters. The caller
// frees it.
char *emu_plain_name(const char *mangled);

// The same with its template arguments, if they are short: "transpose<32>".
char *emu_instance_name(const char *mangled);

#endif
