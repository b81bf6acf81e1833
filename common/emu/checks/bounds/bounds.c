#include "emu/checks/bounds/bounds.h"

#include "emu/device/diagnostic.h"
#include "emu/device/region.h"

#include <inttypes.h>

typedef struct {
    const EmuStep *step;
    const EmuRegion *region;
    EmuSite site;
    uint32_t lanes, bytes;
    uint64_t address;
    const char *verb;
} Fault;

static _Noreturn void stop_on_host_pointer(const Fault *fault)
{
    const char *variable = emu_variable_with_host_address(fault->step->device, fault->address);
    const EmuDiagnostic diagnostic = {
        EMU_HOST_POINTER,
        .fix = variable
                   ? "Name the variable in the kernel itself, or pass the pointer that "
                     "cudaGetSymbolAddress gives."
                   : "Give the kernel memory from cudaMalloc, and move the data with cudaMemcpy.",
        .other = emu_operation_place(fault->step->device, fault->step->grid->launch->operation),
        .other_message = "the kernel was launched here"};
    if (variable)
        emu_stop(fault->step, fault->site, fault->lanes, diagnostic,
                 "%s through an address that host code took of '%s', which is not where the device "
                 "keeps it",
                 fault->verb, variable);
    emu_stop(fault->step, fault->site, fault->lanes, diagnostic,
             "%s through a pointer to host memory, which the device cannot reach", fault->verb);
}

static _Noreturn void stop_on_stray_pointer(const Fault *fault)
{
    const EmuStep *step = fault->step;
    if (emu_host_has_address(&step->device->memory, fault->address))
        stop_on_host_pointer(fault);
    if (fault->address <= UINT32_MAX)
        emu_stop(step, fault->site, fault->lanes,
                 (EmuDiagnostic){EMU_OUT_OF_BOUNDS,
                                 .fix = "Set the pointer with cudaMalloc(&pointer, bytes) before "
                                        "the launch, and check that every allocation succeeds."},
                 "%s at byte %" PRIu64 " from a null pointer", fault->verb, fault->address);
    emu_stop(step, fault->site, fault->lanes,
             (EmuDiagnostic){
                 EMU_OUT_OF_BOUNDS,
                 .fix = "Check that the pointer was set, and that the index cannot overflow."},
             "%s at an address that is far from every variable and allocation", fault->verb);
}

static const char *overrun_fix(const EmuRegion *region, int64_t offset)
{
    if (offset < 0 || offset - (int64_t)region->bytes > INT32_MAX)
        return "Check the index for a subtraction that goes below zero, or a product that "
               "overflows.";
    if (region->variable && region->variable->external)
        return "Give the launch enough dynamic shared memory, in bytes, as its third argument.";
    if (region->allocation)
        return "Test the index against the array's length before this access, and check that the "
               "size is in bytes.";
    return "Make the array as large as the largest index needs, or test the index first.";
}

// Describing an allocation is slow, so it waits until the finding is known to be new.
static void diagnose_in_region(const Fault *fault, EmuDiagnostic diagnostic, const char *problem)
{
    const EmuPlace place = emu_blame(fault->step->grid, fault->site);
    const int64_t offset = (int64_t)(fault->address - fault->region->address);
    char region[EMU_PHRASE_BYTES], element[EMU_PHRASE_BYTES] = "";
    if (emu_finding_repeats(fault->step->device->findings, diagnostic.kind, EMU_ERROR, place,
                            diagnostic.other))
        return;
    emu_describe_region(fault->step->device, fault->region, region, sizeof region);
    char indices[EMU_PHRASE_BYTES / 2];
    if (offset >= 0 &&
        emu_describe_indices(fault->step->device, fault->site, fault->region->variable, offset,
                             indices, sizeof indices))
        snprintf(element, sizeof element, " (element %s)", indices);
    else if (offset % fault->bytes == 0)
        snprintf(element, sizeof element, " (element %" PRId64 ")", offset / fault->bytes);
    emu_diagnose(fault->step, fault->site, fault->lanes, diagnostic,
                 "%s %u byte%s at byte %" PRId64 "%s of %s, %s", fault->verb, fault->bytes,
                 fault->bytes == 1 ? "" : "s", offset, element, region, problem);
}

static void report_use_after_free(const Fault *fault)
{
    const EmuPlace freed_at =
        emu_allocation_freed_at(fault->step->device, fault->region->allocation);
    diagnose_in_region(
        fault,
        (EmuDiagnostic){EMU_USE_AFTER_FREE,
                        .fix = "Free the memory only after the last launch that uses it.",
                        .other = freed_at, .other_message = "it was freed here"},
        "which has been freed");
}

static void report_wrong_space(const Fault *fault)
{
    const bool is_local = fault->region->space == PTX_LOCAL;
    const char *fix = is_local ? "Each thread has its own copy of a local variable: to share one, "
                                 "put it in shared or global memory."
                               : "Write constant memory from the host, with cudaMemcpyToSymbol.";
    diagnose_in_region(fault, (EmuDiagnostic){EMU_OUT_OF_BOUNDS, .fix = fix},
                       is_local ? "which atomics cannot reach" : "which kernels may only read");
}

static void report_missing_rank(const Fault *fault)
{
    const uint32_t blocks = fault->step->grid->cluster_blocks;
    emu_diagnose(fault->step, fault->site, fault->lanes,
                 (EmuDiagnostic){EMU_OUT_OF_BOUNDS,
                                 .fix = blocks == 1
                                            ? "Give the kernel __cluster_dims__, or the launch a "
                                              "cudaLaunchAttributeClusterDimension."
                                            : "A rank counts within the cluster, so take it from "
                                              "block_rank(), and keep it below num_blocks()."},
                 "%s the shared memory of a rank that its cluster of %u block%s does not have",
                 fault->verb, blocks, blocks == 1 ? "" : "s");
}

static void on_bad_access(EmuObserver *self EMU_UNUSED, EmuBadAccess *access)
{
    static const char *const verbs[] = {
        [EMU_LOAD] = "reads", [EMU_STORE] = "writes", [EMU_ATOMIC] = "atomically updates"};
    if (access->explained)
        return;
    const EmuStep *step = access->step;
    const EmuRegion *region = access->region;
    const uint64_t address = access->address;
    const Fault fault = {step,
                         region,
                         emu_site_of(step, access->instruction),
                         1u << access->lane,
                         access->bytes,
                         address,
                         verbs[access->kind]};
    const int64_t offset = (int64_t)(address - region->address);

    if (region->allocation && region->allocation->freed)
        report_use_after_free(&fault);
    else if (region->space == PTX_GENERIC)
        stop_on_stray_pointer(&fault);
    else if (region->is_beyond_cluster)
        report_missing_rank(&fault);
    else if (!region->allocation && !region->variable && !region->bytes)
        emu_diagnose(step, fault.site, fault.lanes,
                     (EmuDiagnostic){EMU_OUT_OF_BOUNDS,
                                     .fix = "Check the index, and never keep a pointer to "
                                            "a variable whose function has returned."},
                     "%s far outside every %s variable", fault.verb,
                     region->space == PTX_SHARED ? "shared" : "live local");
    else if (offset >= 0 && (uint64_t)offset < region->bytes && address % access->bytes)
        diagnose_in_region(
            &fault,
            (EmuDiagnostic){EMU_MISALIGNED,
                            .fix = "Cast to a wider type only at an offset that is a multiple of "
                                   "its size, padding rows if need be."},
            "which is not aligned to the size of the access");
    else if (offset < 0 || (uint64_t)offset + access->bytes > region->bytes)
        diagnose_in_region(&fault,
                           (EmuDiagnostic){EMU_OUT_OF_BOUNDS, .fix = overrun_fix(region, offset)},
                           offset < 0 ? "before its start" : "past its end");
    else
        report_wrong_space(&fault);
}

static void on_bad_free(EmuObserver *self, const EmuStep *step, EmuSite site, uint32_t lane,
                        uint64_t address)
{
    const EmuAllocation *allocation = emu_allocation_find(&self->device->memory, address);
    if (!allocation || !allocation->from_heap || !allocation->freed) {
        emu_diagnose(step, site, 1u << lane,
                     (EmuDiagnostic){EMU_API_MISUSE,
                                     .fix = "In a kernel, free only the very pointer that a kernel "
                                            "got; cudaMalloc's memory takes cudaFree."},
                     "frees a pointer that malloc or new in a kernel did not return");
        return;
    }
    char what[EMU_PHRASE_BYTES];
    emu_allocation_describe(self->device, allocation, what, sizeof what);
    emu_diagnose(step, site, 1u << lane,
                 (EmuDiagnostic){EMU_USE_AFTER_FREE, .fix = "Let one thread free it, once.",
                                 .other = emu_allocation_freed_at(self->device, allocation),
                                 .other_message = "it was first freed here"},
                 "frees %s a second time", what);
}

EmuObserver *emu_bounds_check_attach(EmuDevice *device)
{
    return emu_subscribe_stateless(
        device, (EmuEvents){.bad_access = on_bad_access, .bad_free = on_bad_free});
}
