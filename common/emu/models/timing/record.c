// Writes the record. emu/predict/record.py reads it, and says what each field means.
#include "emu/base/json.h"
#include "emu/device/queue.h"
#include "emu/models/timing/state.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_OPERATIONS = 20000 };

static const char *const tally_names[TALLY_COUNT] = {
    "shared_requests", "shared_passes", "shared_ideal_passes", "global_requests", "sectors",
    "ideal_sectors",   "lines",         "bank_passes",         "other_requests",  "other_passes",
    "atomic_lanes",    "atomic_passes", "collisions",
};
static const char *const histogram_names[HISTOGRAM_COUNT] = {"l1_data", "l1_wait", "l2_data",
                                                             "l2_wait"};

// Returns NULL once there are too many. Work runs later than it is issued, so each entry has its
// place in the host's order: the work that was issued before it.
static FILE *begin_entry(Timing *timing, const char *kind, uint64_t issued)
{
    if (timing->operation_count++ >= MOST_OPERATIONS)
        return NULL;
    if (!timing->operations)
        timing->operations = open_memstream(&timing->operations_text, &timing->operations_bytes);
    if (timing->operations)
        fprintf(timing->operations, "%s\n{\"kind\": \"%s\", \"issued\": %" PRIu64,
                timing->operation_count > 1 ? "," : "", kind, issued);
    return timing->operations;
}

static FILE *begin_device_entry(Timing *timing, const char *kind, EmuOperation operation)
{
    const EmuDevice *device = timing->observer.device;
    FILE *out = begin_entry(timing, kind, emu_operation_serial(device, operation));
    if (!out)
        return NULL;
    fputs(", \"beside\": [", out);
    const char *separator = "";
    for (uint64_t i = 0; i < timing->device_operations && i < REMEMBERED_OPERATIONS; i++) {
        const EmuOperation other = timing->latest[i];
        if (emu_operation_ordered(device, other, operation))
            continue;
        fprintf(out, "%s%" PRIu64, separator, emu_operation_serial(device, other));
        separator = ", ";
    }
    fputc(']', out);
    timing->latest[timing->device_operations++ % REMEMBERED_OPERATIONS] = operation;
    return out;
}

void timing_close_copy(Timing *timing)
{
    const OpenCopy copy = timing->copy;
    timing->copy = (OpenCopy){0};
    FILE *out = copy.direction ? begin_device_entry(timing, "copy", copy.operation) : NULL;
    if (out)
        fprintf(out, ", \"direction\": \"%s\", \"pageable\": %s, \"bytes\": %" PRIu64 "}",
                copy.direction, copy.pageable ? "true" : "false", copy.bytes);
}

void timing_record_host_call(Timing *timing, const char *kind, const char *call, uint64_t bytes)
{
    timing_close_copy(timing);
    FILE *out = begin_entry(timing, kind, emu_queue_issued(timing->observer.device));
    if (out)
        fprintf(out, ", \"call\": \"%s\", \"bytes\": %" PRIu64 "}", call, bytes);
}

static const PtxInstruction *ptx_at_site(const Timing *timing, EmuSite site,
                                         const EmuKernel **kernel)
{
    uint32_t pc;
    const EmuContext *context = emu_site_context(&timing->observer.device->sites, site, &pc);
    *kernel = context->kernel;
    return context->function->code[pc].ptx;
}

static void write_traffic(FILE *out, const LaunchState *launch, const Traffic *traffic)
{
    for (int i = 0; i < TALLY_COUNT; i++)
        if (traffic->tallies[i])
            fprintf(out, ", \"%s\": %.0f", tally_names[i], traffic->tallies[i]);
    for (int i = 0; i < HISTOGRAM_COUNT; i++) {
        bool is_open = false;
        for (int age = 0; age < AGE_COUNT; age++) {
            if (!traffic->ages[i][age])
                continue;
            fprintf(out, is_open ? ", " : ", \"%s\": [", histogram_names[i]);
            fprintf(out, "[%d, %.0f]", age, traffic->ages[i][age]);
            is_open = true;
        }
        fputs(is_open ? "]" : "", out);
    }
    if (traffic->table_bytes)
        fprintf(out, ", \"table_bytes\": %u", traffic->table_bytes);
    if (traffic->dirtied)
        fprintf(out, ", \"dirtied\": %.0f", traffic->dirtied);
    const Footprint *footprint = launch->footprints.items;
    if (footprint &&
        footprint[traffic->footprint].first_touches > footprint[traffic->footprint].bursts)
        fprintf(out, ", \"first_touches\": [%.0f, %.0f]", footprint[traffic->footprint].bursts,
                footprint[traffic->footprint].first_touches);
}

static void write_sites(Timing *timing, FILE *out, const LaunchState *launch)
{
    const char *separator = "";
    fputs(", \"sites\": [", out);
    for (EmuSite site = 1; site < launch->sites.count; site++) {
        const SiteCounts *counts = &launch->sites.items[site];
        if (!counts->executions && !counts->traffic)
            continue;
        while (timing->sites_seen.count <= site)
            EMU_PUSH(timing->sites_seen, false);
        timing->sites_seen.items[site] = true;
        const EmuKernel *kernel;
        fprintf(out, "%s{\"at\": %u, \"runs\": [%.0f, %.0f, %.0f]", separator,
                ptx_at_site(timing, site, &kernel)->text_line, counts->executions, counts->critical,
                counts->lanes);
        if (counts->traffic)
            write_traffic(out, launch, counts->traffic);
        fputc('}', out);
        separator = ", ";
    }
    fputc(']', out);
}

static void write_blocks(FILE *out, const LaunchState *launch)
{
    fprintf(out, ", \"rounds\": %.0f, \"instructions\": %.0f, \"traced_instructions\": %.0f",
            launch->rounds, launch->instructions, launch->traced_instructions);
    const char *separator = "";
    fputs(", \"bins\": [", out);
    for (int i = 0; i < COST_BINS; i++) {
        if (!launch->bins[i].sum)
            continue;
        fprintf(out, "%s[%.0f, %.0f]", separator, launch->bins[i].sum, launch->bins[i].most);
        separator = ", ";
    }
    fputc(']', out);
}

// The passes that the busiest sector and the busiest line take, and how many equally busy lines
// would collide as often as these do.
static void write_contention(FILE *out, const Contention *sectors)
{
    double total = 0, squares = 0, sector_most = 0, line_most = 0;
    for (int first = 0; first < ATOMIC_SECTORS; first += 4) {
        double line = 0;
        for (int i = first; i < first + 4; i++) {
            const Contention *at = &sectors[i];
            const double passes = at->is_shared ? at->weighted_passes : at->passes;
            total += at->weighted_passes;
            line += passes;
            sector_most = passes > sector_most ? passes : sector_most;
        }
        squares += line * line;
        line_most = line > line_most ? line : line_most;
    }
    fprintf(out, ", \"contention\": [%.0f, %.0f, %.0f]", sector_most, line_most,
            total * total / squares);
}

static uint32_t number_of(Timing *timing, const EmuKernel *kernel)
{
    uint32_t at = 0;
    while (at < timing->kernels.count && timing->kernels.items[at] != kernel)
        at++;
    if (at == timing->kernels.count)
        EMU_PUSH(timing->kernels, kernel);
    return at;
}

void timing_record_launch(Timing *timing, const LaunchState *state)
{
    const EmuLaunch *launch = state->launch;
    timing_close_copy(timing);
    FILE *out = begin_device_entry(timing, "launch", launch->operation);
    if (!out)
        return;
    fprintf(out, ", \"kernel\": %u, \"blocks\": %" PRIu64 ", \"threads\": %u",
            number_of(timing, launch->kernel), state->blocks,
            launch->block[0] * launch->block[1] * launch->block[2]);
    fprintf(out, ", \"dynamic_shared_bytes\": %u, \"cooperative\": %s",
            launch->dynamic_shared_bytes, launch->cooperative ? "true" : "false");
    write_blocks(out, state);
    if (state->contention)
        write_contention(out, state->contention);
    write_sites(timing, out, state);
    fputc('}', out);
}

// The modules are numbered by their first kernels.
static uint32_t first_of_module(const Timing *timing, const EmuModule *module)
{
    uint32_t at = 0;
    while (timing->kernels.items[at]->module != module)
        at++;
    return at;
}

static void write_kernel(const Timing *timing, FILE *out, uint32_t number)
{
    const EmuKernel *kernel = timing->kernels.items[number], *owner;
    char *name = emu_instance_name(kernel->function->ptx->name);
    fprintf(out, "%s\n{\"name\": ", number ? "," : "");
    emu_json_string(out, name);
    free(name);
    fputs(", \"symbol\": ", out);
    emu_json_string(out, kernel->function->ptx->name);
    const uint32_t first = first_of_module(timing, kernel->module);
    fprintf(out, ", \"module\": %u, \"ptx\": ", first);
    emu_json_string(out, first == number ? kernel->module->ptx->text : NULL);
    fputs(", \"instructions\": [", out);
    const char *separator = "";
    for (EmuSite site = 1; site < timing->sites_seen.count; site++) {
        const PtxInstruction *ptx = ptx_at_site(timing, site, &owner);
        if (!timing->sites_seen.items[site] || owner != kernel)
            continue;
        const EmuPlace place = emu_site_place(&timing->observer.device->sites, site);
        fprintf(out, "%s\n[%u, ", separator, ptx->text_line);
        emu_json_string(out, ptx->opcode);
        fputs(", ", out);
        emu_json_string(out, place.file);
        fprintf(out, ", %d, %s]", place.line, emu_is_toolkit_file(place.file) ? "true" : "false");
        separator = ",";
    }
    fputs("]}", out);
}

void timing_write_record(Timing *timing, FILE *out)
{
    timing_close_copy(timing);
    fprintf(out, "{\"format\": 1, \"multiprocessors\": %u, \"operation_count\": %" PRIu64,
            timing->observer.device->spec->sm_count, timing->operation_count);
    fputs(", \"kernels\": [", out);
    for (uint32_t i = 0; i < timing->kernels.count; i++)
        write_kernel(timing, out, i);
    fputs("],\n\"operations\": [", out);
    if (timing->operations && fflush(timing->operations) == 0)
        fwrite(timing->operations_text, 1, timing->operations_bytes, out);
    fputs("]}\n", out);
}

void timing_clear_record(Timing *timing)
{
    if (timing->operations)
        fclose(timing->operations);
    free(timing->operations_text);
    timing->operations = NULL;
    timing->operations_text = NULL;
    timing->copy = (OpenCopy){0};
    timing->operation_count = timing->device_operations = timing->kernels.count = 0;
    timing->sites_seen.count = 0;
}
