#include "emu/models/profile/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "emu/base/json.h"
#include "emu/device/executor.h"
#include "emu/device/transactions.h"

typedef enum {
    WARP_INSTRUCTIONS,
    ACTIVE_LANES,
    LOAD_REQUESTS,
    LOAD_SECTORS,
    LOAD_IDEAL_SECTORS,
    STORE_REQUESTS,
    STORE_SECTORS,
    STORE_IDEAL_SECTORS,
    SHARED_REQUESTS,
    SHARED_WAVEFRONTS,
    BANK_CONFLICTS,
    BARRIERS,
    GLOBAL_ATOMICS,
    SHARED_ATOMICS,
    QUEUED_ATOMICS,
    COUNTER_COUNT,
} Counter;

static const char *const counter_names[COUNTER_COUNT] = {
    "warp_instructions",  "active_lanes",      "load_requests",  "load_sectors",
    "load_ideal_sectors", "store_requests",    "store_sectors",  "store_ideal_sectors",
    "shared_requests",    "shared_wavefronts", "bank_conflicts", "barriers",
    "global_atomics",     "shared_atomics",    "queued_atomics",
};

typedef struct {
    EmuPlace place;
    uint64_t counts[COUNTER_COUNT];
} Line;

typedef struct {
    const EmuKernel *kernel;
    uint64_t launches, blocks, threads;
    EMU_ARRAY(Line *) lines;
} Kernel;

typedef struct {
    EmuObserver observer;
    EMU_ARRAY(Kernel *) kernels; // In the order first launched.
    EMU_ARRAY(Line *) lines;     // By site, each of which lies in one kernel. NULL until counted.

    // Since a launch last ended: global atomics by 128-byte line, and the line that has the most.
    EmuTable queues;
    uint32_t longest_queue;
    uint64_t *queue_counts; // Of the source line that last added to it.
} Profile;

static int compare_places(EmuPlace a, EmuPlace b)
{
    const int by_file = strcmp(a.file ? a.file : "", b.file ? b.file : "");
    return by_file ? by_file : a.line - b.line;
}

// Keeps the kernel's lines in source order.
static Line *line_at(Kernel *kernel, EmuPlace place)
{
    size_t at = 0;
    while (at < kernel->lines.count && compare_places(kernel->lines.items[at]->place, place) < 0)
        at++;
    if (at < kernel->lines.count && !compare_places(kernel->lines.items[at]->place, place))
        return kernel->lines.items[at];
    Line *line = emu_zeroed(1, sizeof *line);
    line->place = place;
    EMU_PUSH(kernel->lines, NULL);
    memmove(&kernel->lines.items[at + 1], &kernel->lines.items[at],
            (kernel->lines.count - 1 - at) * sizeof(Line *));
    return kernel->lines.items[at] = line;
}

static Kernel *record_of(Profile *profile, const EmuKernel *kernel)
{
    for (uint32_t i = 0; i < profile->kernels.count; i++)
        if (profile->kernels.items[i]->kernel == kernel)
            return profile->kernels.items[i];
    Kernel *record = emu_zeroed(1, sizeof *record);
    record->kernel = kernel;
    EMU_PUSH(profile->kernels, record);
    return record;
}

static uint64_t *counts_at(EmuObserver *self, const EmuLaunch *launch, EmuSite site)
{
    Profile *profile = (Profile *)self;
    while (profile->lines.count <= site)
        EMU_PUSH(profile->lines, NULL);
    Line **line = &profile->lines.items[site];
    if (!*line)
        *line =
            line_at(record_of(profile, launch->kernel), emu_site_place(&self->device->sites, site));
    return (*line)->counts;
}

static void on_launch_begin(EmuObserver *self, const EmuLaunch *launch)
{
    Kernel *kernel = record_of((Profile *)self, launch->kernel);
    const uint64_t blocks = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    kernel->launches++;
    kernel->blocks += blocks;
    kernel->threads += blocks * launch->block[0] * launch->block[1] * launch->block[2];
}

// An instruction without weight is the emulator's own. A branch occupies the lanes that do not take
// it as well.
static void on_instruction(EmuObserver *self, const EmuStep *step,
                           const EmuInstruction *instruction, uint32_t lanes)
{
    if (!instruction->weight)
        return;
    uint64_t *counts = counts_at(self, step->grid->launch, emu_site_of(step, instruction));
    counts[WARP_INSTRUCTIONS]++;
    counts[ACTIVE_LANES] += (unsigned)__builtin_popcount(
        instruction->kind == EMU_OP_BRANCH ? step->split->lanes : lanes);
}

static void join_queues(Profile *profile, const EmuAccess *access, uint64_t *counts)
{
    EMU_EACH_BIT(lane, access->group.lanes)
    {
        const uint64_t line = (access->allocation->address + access->offsets[lane]) / 128;
        const uint32_t length = emu_table_get(&profile->queues, emu_text(""), line) + 1;
        emu_table_set(&profile->queues, emu_text(""), line, length);
        if (length > profile->longest_queue) {
            profile->longest_queue = length;
            profile->queue_counts = counts;
        }
    }
}

static void on_launch_end(EmuObserver *self, const EmuLaunch *launch EMU_UNUSED)
{
    Profile *profile = (Profile *)self;
    if (profile->longest_queue)
        profile->queue_counts[QUEUED_ATOMICS] += profile->longest_queue;
    free(profile->queues.slots);
    profile->queues = (EmuTable){0};
    profile->longest_queue = 0;
}

static void on_access(EmuObserver *self, const EmuAccess *access)
{
    if (access->allocation && access->allocation->kind == EMU_MEMORY_CONSTANT)
        return;
    if (access->role == EMU_ASYNC_END)
        return;
    uint64_t *counts = counts_at(self, access->group.block->launch, access->group.site);
    if (access->kind == EMU_ATOMIC) {
        counts[access->allocation ? GLOBAL_ATOMICS : SHARED_ATOMICS] +=
            (unsigned)__builtin_popcount(access->group.lanes);
        if (access->allocation)
            join_queues((Profile *)self, access, counts);
    } else if (access->allocation) {
        const bool load = access->kind == EMU_LOAD;
        const EmuTransactions sectors = emu_count_sectors(access);
        counts[load ? LOAD_REQUESTS : STORE_REQUESTS] += !access->continued;
        counts[load ? LOAD_SECTORS : STORE_SECTORS] += sectors.actual;
        counts[load ? LOAD_IDEAL_SECTORS : STORE_IDEAL_SECTORS] += sectors.ideal;
    } else {
        const EmuTransactions wavefronts = emu_count_wavefronts(access);
        counts[SHARED_REQUESTS]++;
        counts[SHARED_WAVEFRONTS] += wavefronts.actual;
        counts[BANK_CONFLICTS] += wavefronts.actual - wavefronts.ideal;
    }
}

static void on_barrier(EmuObserver *self, const EmuBarrierOpening *opening)
{
    counts_at(self, opening->block->launch, opening->site)[BARRIERS]++;
}

static void on_destroy(EmuObserver *self)
{
    Profile *profile = (Profile *)self;
    for (uint32_t k = 0; k < profile->kernels.count; k++) {
        Kernel *kernel = profile->kernels.items[k];
        for (uint32_t i = 0; i < kernel->lines.count; i++)
            free(kernel->lines.items[i]);
        free(kernel->lines.items);
        free(kernel);
    }
    free(profile->kernels.items);
    free(profile->lines.items);
    free(profile->queues.slots);
    free(profile);
}

EmuObserver *emu_profile_attach(EmuDevice *device)
{
    Profile *profile = emu_zeroed(1, sizeof *profile);
    profile->observer.on = (EmuEvents){.destroy = on_destroy,
                                       .launch_begin = on_launch_begin,
                                       .launch_end = on_launch_end,
                                       .instruction = on_instruction,
                                       .access = on_access,
                                       .barrier = on_barrier};
    profile->observer.traces_all = true;
    emu_subscribe(device, &profile->observer);
    return &profile->observer;
}

static void write_line(FILE *out, const Line *line)
{
    fputs("    {\"file\": ", out);
    emu_json_string(out, line->place.file);
    fprintf(out, ", \"line\": %d, \"toolkit\": %s, \"counts\": {", line->place.line,
            emu_is_toolkit_file(line->place.file) ? "true" : "false");
    const char *separator = "";
    for (int i = 0; i < COUNTER_COUNT; i++) {
        if (line->counts[i]) {
            fprintf(out, "%s\"%s\": %" PRIu64, separator, counter_names[i], line->counts[i]);
            separator = ", ";
        }
    }
    fputs("}}", out);
}

void emu_profile_write(const EmuObserver *observer, FILE *out)
{
    const Profile *profile = (const Profile *)observer;
    fputs("{\"format\": 1, \"kernels\": [", out);
    for (size_t k = 0; profile && k < profile->kernels.count; k++) {
        const Kernel *kernel = profile->kernels.items[k];
        fprintf(out, "%s\n  {\"name\": ", k ? "," : "");
        char *name = emu_instance_name(kernel->kernel->function->ptx->name);
        emu_json_string(out, name);
        free(name);
        fprintf(out,
                ", \"launches\": %" PRIu64 ", \"blocks\": %" PRIu64 ", \"threads\": %" PRIu64
                ", \"lines\": [",
                kernel->launches, kernel->blocks, kernel->threads);
        for (size_t i = 0; i < kernel->lines.count; i++) {
            fputs(i ? ",\n" : "\n", out);
            write_line(out, kernel->lines.items[i]);
        }
        fputs("]}", out);
    }
    fputs("]}\n", out);
}
