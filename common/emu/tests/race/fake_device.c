#include "fake_device.h"

#include <stdlib.h>

#include "emu/ir/ir.h"

enum { STREAMS = 8 };

typedef struct {
    int stream;
    EmuOperation last_join; // The latest operation in stream 0, this one included.
} Operation;

static EmuDevice the_device;
static FakeFindings findings;
static EMU_ARRAY(Operation) operations;
static EmuResident slots[FAKE_SLOTS]; // A free one has no launch.

// By stream. One that is not running has operation 0.
static EmuLaunch *const launches = (EmuLaunch[STREAMS]){0};
static EmuKernel kernels[STREAMS];

EmuDevice *fake_device(void)
{
    if (!the_device.observers.count) {
        for (EmuSite site = 0; site < FAKE_FIRST_TOOLKIT_SITE + 10; site++)
            EMU_PUSH(the_device.sites.in_toolkit, site >= FAKE_FIRST_TOOLKIT_SITE);
        emu_race_check_attach(&the_device);
    }
    return &the_device;
}

FakeFindings fake_take_findings(void)
{
    const FakeFindings taken = findings;
    findings.count = 0;
    return taken;
}

void fake_set_strict_fences(bool strict)
{
    the_device.options.strict_fences = strict;
}

EmuOperation fake_operation(int stream)
{
    if (!operations.count)
        EMU_PUSH(operations, (Operation){0});
    const EmuOperation operation = operations.count;
    EMU_PUSH(operations,
             (Operation){stream, stream ? operations.items[operation - 1].last_join : operation});
    return operation;
}

static void end_block(int slot)
{
    if (slots[slot].launch)
        FAKE_PUBLISH(block_end, &slots[slot]);
    slots[slot].launch = NULL;
}

void fake_finish(int stream)
{
    for (EmuLaunch *launch = launches; launch < launches + STREAMS; launch++) {
        if (!launch->operation || (stream && launch != launches && launch != &launches[stream]))
            continue;
        for (int slot = 0; slot < FAKE_SLOTS; slot++)
            if (slots[slot].launch == launch)
                end_block(slot);
        FAKE_PUBLISH(launch_end, launch);
        launch->operation = 0;
    }
}

const EmuLaunch *fake_launch(int stream, uint32_t blocks, uint32_t threads, bool has_fences)
{
    fake_finish(stream);
    kernels[stream] = (EmuKernel){.info.has_fences = has_fences};
    launches[stream] = (EmuLaunch){fake_operation(stream), &kernels[stream], .grid = {blocks, 1, 1},
                                   .block = {threads, 1, 1}};
    FAKE_PUBLISH(launch_begin, &launches[stream]);
    return &launches[stream];
}

void fake_block_begin(int slot, const EmuLaunch *launch, uint64_t index, uint32_t shared_bytes)
{
    end_block(slot);
    slots[slot].launch = launch;
    slots[slot].index = index;
    slots[slot].shared_bytes = shared_bytes;
    slots[slot].shared_muted = (EmuMuted){0};
    FAKE_PUBLISH(block_begin, &slots[slot]);
}

EmuGroup fake_group(EmuSite site, int slot, uint32_t warp, uint32_t lanes)
{
    return (EmuGroup){&slots[slot], site, warp, lanes};
}

int fake_slot_of(const EmuGroup *group)
{
    return (int)(group->block - slots);
}

void fake_access(const EmuAccess *access)
{
    const EmuMuted muted =
        access->allocation ? access->allocation->muted : access->group.block->shared_muted;
    if (access->order != EMU_PLAIN || !(access->kind == EMU_LOAD ? muted.loads : muted.stores))
        FAKE_PUBLISH(access, access);
}

void fake_strided(EmuAllocation *allocation, EmuGroup group, EmuAccessKind kind, uint32_t bytes,
                  size_t offset, size_t stride)
{
    static uint8_t memory[FAKE_MEMORY_BYTES];
    static const uint32_t stored[EMU_WARP_SIZE] = {1};
    uint32_t offsets[EMU_WARP_SIZE];
    for (unsigned lane = 0; lane < EMU_WARP_SIZE; lane++)
        offsets[lane] = offset + lane * stride;
    fake_access(&(EmuAccess){
        .group = group,
        .kind = kind,
        .order = kind == EMU_ATOMIC ? EMU_RELAXED : EMU_PLAIN,
        .scope = EMU_SCOPE_DEVICE,
        .bytes = bytes,
        .allocation = allocation,
        .memory = memory,
        .offsets = offsets,
        .element_bytes = bytes,
        .values = {stored},
        .span = EMU_WARP_SIZE,
        .stride = (int32_t)stride,
    });
}

void fake_barrier(int slot, const uint32_t *lanes)
{
    const uint32_t threads = slots[slot].launch->block[0];
    EmuBarrierOpening opening = {&slots[slot], .site = 1, .lanes = lanes, .whole_block = true};
    for (uint32_t first = 0; first < threads; first += EMU_WARP_SIZE)
        opening.whole_block &=
            lanes[opening.warps++] == emu_low_bits(EMU_ALL_LANES, threads - first);
    FAKE_PUBLISH(barrier, &opening);
}

bool emu_operation_ordered(const EmuDevice *device EMU_UNUSED, EmuOperation earlier,
                           EmuOperation later)
{
    return earlier <= operations.items[later].last_join ||
           operations.items[earlier].stream == operations.items[later].stream;
}

EmuOperation emu_operation_horizon(EmuDevice *device EMU_UNUSED, EmuOperation operation)
{
    return operations.items[operation].last_join + (operations.items[operation].stream != 0);
}

// So no load is muted: tests of the proofs ask them directly.
bool emu_operation_is_isolated(EmuDevice *device EMU_UNUSED, EmuOperation operation EMU_UNUSED)
{
    return false;
}

EmuAllocation *emu_allocation_find_on_host(const EmuGlobalMemory *memory EMU_UNUSED,
                                           uint64_t address EMU_UNUSED)
{
    return NULL;
}

// The one context that there is, whose sites are its instructions from 1.
EmuContext *emu_site_context(const EmuSites *sites, EmuSite site, uint32_t *pc)
{
    *pc = site - 1;
    return sites->contexts.items[0];
}

EmuPlace emu_operation_place(const EmuDevice *device EMU_UNUSED, EmuOperation operation)
{
    return (EmuPlace){"host.cu", -(int)operation};
}

const EmuKernelInfo *emu_kernel_info(const EmuKernel *kernel)
{
    return &kernel->info;
}

EmuPlace emu_site_place(const EmuSites *sites EMU_UNUSED, EmuSite site)
{
    return (EmuPlace){"kernel.cu", (int)site};
}

EmuPlace emu_site_innermost(const EmuSites *sites, EmuSite site)
{
    return emu_site_place(sites, site);
}

bool emu_site_is_async(const EmuSites *sites EMU_UNUSED, EmuSite site EMU_UNUSED)
{
    return false;
}

const char *emu_site_kernel_name(const EmuSites *sites EMU_UNUSED, EmuSite site)
{
    (void)site;
    return "kernel";
}

bool emu_is_toolkit_file(const char *path)
{
    (void)path;
    return false;
}

void emu_describe_thread(const EmuLaunch *launch, uint64_t block, uint32_t thread, char *text,
                         size_t capacity)
{
    (void)launch;
    snprintf(text, capacity, "thread %u of block %u", thread, (unsigned)block);
}

void emu_describe_block(const EmuLaunch *launch, uint64_t block, char *text, size_t capacity)
{
    (void)launch;
    snprintf(text, capacity, "block %u", (unsigned)block);
}

void emu_describe_shared_element(const EmuDevice *device EMU_UNUSED, const EmuLaunch *launch,
                                 uint32_t site EMU_UNUSED, uint32_t offset, uint32_t element_bytes,
                                 char *text, size_t capacity)
{
    (void)launch;
    snprintf(text, capacity, "shared[%u]", offset / element_bytes);
}

void emu_allocation_describe(const EmuDevice *device EMU_UNUSED, const EmuAllocation *allocation,
                             char *text, size_t capacity)
{
    (void)allocation;
    snprintf(text, capacity, "global");
}

bool emu_finding_repeats(EmuFindings *all EMU_UNUSED, EmuKind kind, EmuSeverity severity,
                         EmuPlace place, EmuPlace other)
{
    (void)kind, (void)severity, (void)place, (void)other;
    return false;
}

void emu_finding_raise(EmuFindings *all EMU_UNUSED, const EmuFinding *finding)
{
    if (findings.count++ && finding->severity <= findings.worst)
        return;
    findings.worst = finding->severity;
    findings.other_line = finding->other.line;
    snprintf(findings.text, sizeof findings.text, "%s. %s", finding->message, finding->fix);
}

void emu_finding_stop(EmuFindings *all EMU_UNUSED, const EmuFinding *finding)
{
    fprintf(stderr, "%s\n", finding->message);
    abort();
}
