// Cuts the events of the window's warps into steps.
#include "emu/models/steps/steps.h"

#include "emu/base/delivery.h"
#include "emu/device/diagnostic.h"
#include "emu/models/steps/arrays.h"
#include "emu/models/steps/values.h"

#include <stdlib.h>

enum {
    MAX_ACCESSES = 16, // In one step, so that a loop in a header is cut up too.
    MAX_FINDINGS = 32,
    MAX_COUNTED = 4000000, // Steps that are followed past the recording's end, to place a finding.
};

// --- Steps ---------------------------------------------------------------------------------------

static void begin_step(StepsRecorder *recorder)
{
    const bool has_begun = recorder->step_count >= recorder->window.first_step;
    recorder->is_full |= has_begun && recorder->out.bytes > STEPS_MAX_BYTES;
    recorder->is_writing = has_begun && !recorder->is_full;
}

// Without a window, a run that is too large is only searched for where to put one.
static bool is_counting(const StepsRecorder *recorder)
{
    return !recorder->is_full || (recorder->window.ranges.count &&
                                  recorder->step_count < recorder->window.first_step + MAX_COUNTED);
}

// `next` is the split that is about to run `instruction`, if that is what ends the step.
static void end_step(StepsRecorder *recorder, const EmuSplit *next,
                     const EmuInstruction *instruction)
{
    EmuWarp *warp = recorder->open.warp;
    if (!warp)
        return;
    const StepsBlock *own = steps_block_of(recorder, recorder->open.block);
    steps_values_settle(own->values[warp->index], warp, 0);
    if (recorder->is_writing) {
        steps_finish_atomic(recorder);
        const uint32_t place = steps_declare_site(recorder, recorder->open.site);
        steps_values_write(recorder, own->values[warp->index]);
        const StepsSplits splits =
            steps_splits_of(recorder, recorder->open.block, warp, next, instruction);
        StepsOutput *out = &recorder->out;
        steps_begin_record(out, "step");
        steps_put_number(out, own->number);
        steps_put_number(out, warp->index);
        steps_put_number(out, place);
        steps_put_number(out, recorder->open.lanes);
        steps_put_splits(out, &splits);
        steps_end_record(out);
    }
    recorder->step_count++;
    recorder->open.warp = NULL;
}

static bool continues_step(const StepsRecorder *recorder, const EmuStep *step,
                           const StepsSite *site)
{
    const StepsSite *last = recorder->open.site;
    return step->warp == recorder->open.warp && recorder->open.accesses < MAX_ACCESSES &&
           !recorder->open.has_lapped && site->frame == last->frame &&
           emu_same_place(site->line, last->line);
}

// A loop that is all on one line takes a step for each lap.
static void follow_laps(StepsRecorder *recorder, const StepsSite *site)
{
    StepsOpenStep *open = &recorder->open;
    const EmuInstruction *instruction = site->instruction;
    if (site->context != site->frame)
        return;
    if (!open->lowest || instruction < open->lowest)
        open->lowest = instruction;
    open->has_lapped = instruction->kind == EMU_OP_LATCH &&
                       open->lowest <= &site->context->function->code[instruction->immediate];
}

static void on_instruction(EmuObserver *self, const EmuStep *step,
                           const EmuInstruction *instruction, uint32_t lanes)
{
    StepsRecorder *recorder = (StepsRecorder *)self;
    StepsBlock *own = steps_block_of(recorder, step->block);
    recorder->latest_launch = own->launch;
    if (!(own->warps >> step->warp->index & 1) || !is_counting(recorder)) {
        end_step(recorder, step->split, instruction);
        emu_trace_warp(step->warp, self, false);
        return;
    }
    StepsValues **values = &own->values[step->warp->index];
    if (!*values)
        *values = steps_values_new();
    StepsSite *site = steps_site(recorder, step->grid, step->context,
                                 instruction - step->context->function->code);
    steps_finish_atomic(recorder);
    if (!continues_step(recorder, step, site)) {
        end_step(recorder, step->split, instruction);
        begin_step(recorder);
        recorder->open = (StepsOpenStep){.block = step->block, .warp = step->warp};
        if (recorder->is_writing)
            steps_declare_block(recorder, step->block);
    }
    steps_values_settle(*values, step->warp, step->split->lanes);
    recorder->open.site = site;
    recorder->open.lanes |= step->split->lanes;
    follow_laps(recorder, site);
    if (site->moves.count && lanes)
        steps_values_expect(*values, site, lanes);
}

static void on_access(EmuObserver *self, const EmuAccess *access)
{
    StepsRecorder *recorder = (StepsRecorder *)self;
    recorder->latest_launch = steps_block_of(recorder, access->step->block)->launch;
    steps_finish_atomic(recorder);
    if (access->step->warp != recorder->open.warp)
        end_step(recorder, NULL, NULL);
    recorder->open.accesses++;
    steps_on_access(recorder, access, recorder->open.warp != NULL);
}

static void on_bad_access(EmuObserver *self, EmuBadAccess *access)
{
    StepsRecorder *recorder = (StepsRecorder *)self;
    steps_finish_atomic(recorder);
    if (access->step->warp == recorder->open.warp && recorder->is_writing)
        steps_on_bad_access(recorder, access);
}

static void on_barrier(EmuObserver *self, const EmuBarrierOpening *opening)
{
    StepsRecorder *recorder = (StepsRecorder *)self;
    EmuBlock *block = (EmuBlock *)opening->block;
    const StepsBlock *own = steps_block_of(recorder, block);
    recorder->latest_launch = own->launch;
    end_step(recorder, NULL, NULL);
    if (!own->warps || !is_counting(recorder))
        return;
    begin_step(recorder);
    recorder->step_count++;
    if (!recorder->is_writing)
        return;
    steps_declare_block(recorder, block);
    for (uint32_t i = 0; i < own->shared.count; i++)
        steps_reveal_whole(recorder, own->shared.items[i]);
    const uint32_t place = steps_declare_line(recorder, emu_blame(block->grid, opening->site));
    uint32_t warps = 0;
    for (uint32_t i = 0; i < opening->warps; i++)
        warps |= (uint32_t)(opening->lanes[i] != 0) << i;
    steps_begin_record(&recorder->out, "barrier");
    steps_put_number(&recorder->out, own->number);
    steps_put_number(&recorder->out, place);
    steps_put_number(&recorder->out, warps);
    steps_end_record(&recorder->out);
}

// A copy is a step if the launch that follows it, or the one before, is in the window.
static void on_transfer(EmuObserver *self, const EmuTransfer *transfer)
{
    StepsRecorder *recorder = (StepsRecorder *)self;
    if (transfer->is_free)
        return;
    end_step(recorder, NULL, NULL);
    steps_note_copy(recorder, transfer);
    const uint32_t launches = recorder->launches.count;
    if (!transfer->to || !is_counting(recorder) ||
        !(steps_window_has(&recorder->window, 'L', launches, NULL) ||
          steps_window_has(&recorder->window, 'L', launches + 1, NULL)))
        return;
    begin_step(recorder);
    recorder->step_count++;
    if (recorder->is_writing)
        steps_write_copy(recorder, transfer);
}

// --- Launches and blocks -------------------------------------------------------------------------

static void on_launch_begin(EmuObserver *self, const EmuLaunch *launch)
{
    StepsRecorder *recorder = (StepsRecorder *)self;
    StepsLaunch known = {.operation = launch->operation, .kernel = launch->kernel};
    memcpy(known.grid, launch->grid, sizeof known.grid);
    memcpy(known.block, launch->block, sizeof known.block);
    EMU_PUSH(recorder->launches, known);
    recorder->latest_launch = recorder->launches.count;
    emu_table_set(&recorder->launch_numbers, emu_text(""), launch->operation,
                  recorder->launches.count);
    for (uint32_t i = 0; i < recorder->arrays->on_host.count; i++)
        steps_make_stale(recorder->arrays->on_host.items[i], 0,
                         recorder->arrays->on_host.items[i]->bytes);
}

static void on_block_begin(EmuObserver *self, EmuResident *resident)
{
    StepsRecorder *recorder = (StepsRecorder *)self;
    const EmuBlock *block = (const EmuBlock *)resident;
    if (!resident->shadows[self->id])
        EMU_PUSH(recorder->blocks, resident->shadows[self->id] = emu_zeroed(1, sizeof(StepsBlock)));
    StepsBlock *own = resident->shadows[self->id];
    own->launch =
        emu_table_get(&recorder->launch_numbers, emu_text(""), resident->launch->operation);
    own->number = own->warps = 0;
    const StepsWindow *window = &recorder->window;
    if (!is_counting(recorder) || !steps_window_has(window, 'L', own->launch, NULL) ||
        !steps_window_has(window, 'B', resident->index, block->id))
        return;
    for (uint32_t i = 0; i < block->grid->warp_count; i++)
        own->warps |= (uint32_t)steps_window_has(window, 'W', i, NULL) << i;
    steps_shared_begin(recorder, block);
}

static void empty_block(StepsBlock *own)
{
    steps_shared_end(own);
    EMU_EACH_BIT(index, own->warps)
    {
        steps_values_free(own->values[index]);
        own->values[index] = NULL;
    }
}

static void on_block_end(EmuObserver *self, EmuResident *resident)
{
    end_step((StepsRecorder *)self, NULL, NULL);
    empty_block(resident->shadows[self->id]);
}

// --- Findings, and the end -----------------------------------------------------------------------

void emu_steps_add_finding(EmuObserver *observer, const char *kind, const EmuFinding *finding,
                           const char *detail)
{
    static const char *const severities[] = {
        [EMU_NOTE] = "note", [EMU_WARNING] = "warning", [EMU_ERROR] = "error"};
    StepsRecorder *recorder = (StepsRecorder *)observer;
    // Notes and warnings leave room for the errors.
    if (recorder->finding_count >=
        (finding->severity == EMU_ERROR ? MAX_FINDINGS : MAX_FINDINGS / 2))
        return;
    recorder->finding_count++;
    steps_declare_launch(recorder, recorder->latest_launch);
    const uint32_t place = steps_declare_line(recorder, finding->place);
    const uint32_t other = steps_declare_line(recorder, finding->other);
    StepsOutput *out = &recorder->out;
    steps_begin_record(out, "finding");
    steps_put_text(out, kind);
    steps_put_text(out, severities[finding->severity]);
    steps_put_number(out, place);
    steps_put_text(out, finding->message);
    steps_put_number(out, other);
    steps_put_text(out, finding->other_message);
    steps_put_text(out, finding->fix);
    steps_put_text(out, detail);
    steps_put_number(out, recorder->latest_launch);
    steps_put_number(
        out, is_counting(recorder) ? (int64_t)recorder->step_count - !recorder->open.warp : -1);
    steps_end_record(out);
    fflush(out->file);
}

void emu_steps_finish(EmuObserver *observer)
{
    StepsRecorder *recorder = (StepsRecorder *)observer;
    const StepsSite *last = recorder->open.site;
    // A split that is stopped in its tracks has not written back where it stands.
    const EmuSplit *stopped = NULL;
    for (uint32_t i = 0; recorder->open.warp && i < recorder->open.warp->split_count; i++) {
        const EmuSplit *split = &recorder->open.warp->splits[i];
        if (split->lanes & recorder->open.lanes && split->context == last->context)
            stopped = split;
    }
    end_step(recorder, stopped, stopped ? last->instruction : NULL);
    StepsOutput *out = &recorder->out;
    steps_begin_record(out, "totals");
    steps_put_number(out, recorder->launches.count);
    steps_put_number(out, (int64_t)observer->device->counts.blocks);
    steps_put_number(out, recorder->is_full);
    steps_end_record(out);
    fflush(out->file);
}

static void on_finding(void *observer, const EmuFinding *finding)
{
    if (finding)
        emu_steps_add_finding(observer, emu_kind_name(finding->kind), finding, NULL);
    else
        emu_steps_finish(observer);
}

static void on_destroy(EmuObserver *self)
{
    StepsRecorder *recorder = (StepsRecorder *)self;
    emu_findings_watch(self->device->findings, NULL, NULL);
    fclose(recorder->out.file);
    for (uint32_t i = 0; i < recorder->blocks.count; i++) {
        empty_block(recorder->blocks.items[i]);
        free((void *)recorder->blocks.items[i]->shared.items);
        free(recorder->blocks.items[i]);
    }
    for (uint32_t i = 0; i < recorder->modules.count; i++)
        steps_symbols_free(recorder->modules.items[i]);
    steps_places_free(recorder->places);
    steps_arrays_free(recorder->arrays);
    free((void *)recorder->blocks.items);
    free((void *)recorder->modules.items);
    free(recorder->launches.items);
    free(recorder->launch_numbers.slots);
    free(recorder->window.ranges.items);
    free(recorder);
}

EmuObserver *emu_steps_attach(EmuDevice *device, FILE *out, const char *window)
{
    StepsRecorder *recorder = emu_zeroed(1, sizeof *recorder);
    recorder->out.file = out;
    recorder->places = steps_places_new();
    recorder->arrays = emu_zeroed(1, sizeof *recorder->arrays);
    recorder->observer = (EmuObserver){
        .on = {.destroy = on_destroy,
               .transfer = on_transfer,
               .launch_begin = on_launch_begin,
               .block_begin = on_block_begin,
               .block_end = on_block_end,
               .access = on_access,
               .barrier = on_barrier,
               .instruction = on_instruction,
               .bad_access = on_bad_access},
        .device = device,
        .traces_all = true,
    };
    if (!steps_window_parse(&recorder->window, window)) {
        on_destroy(&recorder->observer);
        return NULL;
    }
    emu_subscribe(device, &recorder->observer);
    emu_findings_watch(device->findings, on_finding, &recorder->observer);
    return &recorder->observer;
}
