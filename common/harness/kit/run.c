#include "harness/kit/run.h"

#include "harness/kit/compare.h"
#include "harness/kit/parallel.h"
#include "harness/kit/random.h"
#include "harness/kit/rules.h"

#include <stdlib.h>
#include <string.h>

enum { LEAK_MARK_CASE = 2, LEAK_CHECK_CASE = 4 };

static void ask(LabRun *run, LabRequest request)
{
    run->lost = run->lost || !run->ask(run, request);
}

static char *slot_of(const LabRun *run, int buffer)
{
    return (char *)run->arena + run->order.slots[buffer].offset;
}

static size_t whole_pages(size_t bytes)
{
    return (bytes + LAB_PAGE_BYTES - 1) / LAB_PAGE_BYTES * LAB_PAGE_BYTES;
}

// The emulator, and a sanitizer on a card, name the line that passes a buffer's end. A guard would
// hide that end from them.
static bool needs_guard(const LabRun *run, const LabBuffer *buffer)
{
    if (buffer->memory == LAB_BY_VALUE || lab_buffer_room(buffer) == 0)
        return false;
    return buffer->memory == LAB_ON_HOST || (!run->emulated && lab_env_number("LAB_GUARDS", 1));
}

static LabSlot plan_slot(const LabRun *run, const LabBuffer *buffer, size_t offset)
{
    LabSlot slot = {.role = buffer->role,
                    .type = buffer->type,
                    .memory = buffer->memory,
                    .bytes = lab_buffer_bytes(buffer),
                    .room_bytes = lab_buffer_room_bytes(buffer),
                    .offset = offset,
                    .copy_of = lab_buffer_named(&run->data.plan, buffer->copy_of),
                    .counted_by = lab_buffer_named(&run->data.plan, buffer->counted_by),
                    .host_may_read = buffer->host_may_read,
                    .guarded = needs_guard(run, buffer)};
    snprintf(slot.label, sizeof slot.label, "%s%s",
             buffer->label || buffer->memory != LAB_ON_DEVICE ? "" : "d_",
             buffer->label ? buffer->label : buffer->name);
    return slot;
}

// The plan's only output, if it lies on the device and can be judged in part; else -1.
static int sampled_result(const LabPlan *plan)
{
    int result = -1, outputs = 0;
    for (int i = 0; i < lab_buffer_count(plan); i++) {
        if (plan->buffers[i].role == LAB_OUTPUT || plan->buffers[i].role == LAB_IN_OUT) {
            result = plan->buffers[i].memory == LAB_ON_DEVICE ? i : -1;
            outputs++;
        }
    }
    const bool can_judge = lab_problem.judges_samples || !(lab_problem.judge || lab_problem.run);
    return can_judge && outputs == 1 ? result : -1;
}

// Takes its room from the arena, after the slots.
static LabEmulation plan_prediction(LabRun *run)
{
    LabOrder *order = &run->order;
    LabPrediction prediction = {.wanted = true,
                                .is_warm_up = run->predicting->is_warm_up,
                                .cold = strcmp(order->clock, "cold") == 0,
                                .key = lab_random(~run->data.seed, UINT32_MAX),
                                .limits = run->predicting->limits,
                                .result = sampled_result(&run->data.plan),
                                .first_offset = order->arena_bytes};
    const size_t bitmap_bytes =
        prediction.result < 0 ? 0 : whole_pages(order->slots[prediction.result].bytes / 8 + 2);
    prediction.sample_offset = prediction.first_offset + bitmap_bytes;
    prediction.record_offset = prediction.sample_offset + bitmap_bytes;
    order->arena_bytes = prediction.record_offset + LAB_RECORD_BYTES;
    snprintf(order->clock, sizeof order->clock, "host"); // The others' calls would be recorded.
    return (LabEmulation){.instruction_budget = 4 * prediction.limits.most_work,
                          .quick = true,
                          .audit = true,
                          .prediction = prediction};
}

static LabEmulation plan_emulation(const LabRun *run)
{
    return (LabEmulation){
        .schedule_seed = run->data.seed,
        .instruction_budget = run->by_hand ? 0 : lab_instruction_budget(),
        .strict_fences = lab_env_number("LAB_STRICT_FENCES", 0) != 0,
        .profile = lab_case_has(&run->test, "profile"),
        .quick = run->by_hand && lab_env_number("EMU_QUICK", 0) != 0,
        .audit = true,
        .leak_step = run->equal_cases == LEAK_MARK_CASE    ? LAB_LEAK_MARK
                     : run->equal_cases == LEAK_CHECK_CASE ? LAB_LEAK_CHECK
                                                           : LAB_LEAK_NOTHING,
    };
}

static void plan_order(LabRun *run)
{
    const LabPlan *plan = &run->data.plan;
    LabOrder *order = &run->order;
    *order = (LabOrder){.slot_count = lab_buffer_count(plan),
                        .arena_bytes = whole_pages(sizeof(LabArena)),
                        .host_bytes = plan->host_bytes,
                        .time_limit_s = run->by_hand ? 0 : lab_time_limit_s(),
                        .allowance = plan->allowance,
                        .self_timed = plan->self_timed};
    if (!plan->function)
        lab_die("the plan names no function");
    snprintf(order->function, sizeof order->function, "%s", plan->function);
    snprintf(order->clock, sizeof order->clock, "%s", lab_case_text(&run->test, "clock"));
    memcpy(order->sizes, plan->sizes, sizeof order->sizes);
    for (int i = 0; i < order->slot_count; i++) {
        const LabSlot slot = order->slots[i] =
            plan_slot(run, &plan->buffers[i], order->arena_bytes);
        if (lab_slot_is_uploaded(&slot) || lab_role_is_read_back(slot.role))
            order->arena_bytes += whole_pages(slot.room_bytes);
        // Its slot, the judge's input or expected output, and the buffer if that is the host's.
        order->host_bytes += slot.room_bytes * (slot.memory == LAB_ON_DEVICE ? 2 : 3);
    }
    if (run->emulated)
        order->emulation = run->predicting ? plan_prediction(run) : plan_emulation(run);
}

void lab_run_free(LabRun *run)
{
    for (int i = 0; run->owns_inputs && i < LAB_MAX_BUFFERS; i++)
        free(run->data.before[i]);
    run->owns_inputs = false;
}

void lab_run_begin(LabRun *run, const LabCase *test)
{
    lab_run_free(run);
    const bool repeats = run->equal_cases && lab_case_equal_but_for_seed(test, &run->test);
    run->equal_cases = repeats ? run->equal_cases + 1 : 1;
    run->test = *test;
    run->test.emulated = run->emulated && !run->predicting;
    lab_random_is_secret = test->secret;
    run->data = (LabData){.test = &run->test,
                          .plan = lab_problem.plan(&run->test),
                          .seed = lab_case_seed(test),
                          .kind = lab_case_choice(&run->test, "input"),
                          .result = &run->result};
    plan_order(run);
}

static void map_uploads(LabRun *run)
{
    for (int i = 0; i < run->order.slot_count; i++) {
        const LabSlot *slot = &run->order.slots[i];
        const size_t end = slot->offset + whole_pages(slot->room_bytes);
        if (lab_slot_is_uploaded(slot) && end > run->mapped_bytes) {
            lab_map_ahead(slot_of(run, i), slot->room_bytes);
            run->mapped_bytes = end;
        }
    }
}

void lab_run_open(LabRun *run)
{
    ask(run, LAB_OPEN);
    if (!run->lost && run->order.arena_bytes > LAB_ARENA_BYTES)
        lab_die("a case may use at most %zu GiB on the host", LAB_ARENA_BYTES >> 30);
    if (!run->lost)
        map_uploads(run);
}

void lab_run_put(LabRun *run, int buffer, const void *cells)
{
    if (!run->lost)
        lab_copy_bytes(slot_of(run, buffer), cells, run->order.slots[buffer].room_bytes);
}

void lab_run_load(LabRun *run, unsigned buffers)
{
    for (int i = 0; !run->lost && i < run->order.slot_count; i++) {
        const LabSlot *slot = &run->order.slots[i];
        if (buffers >> i & 1 && !lab_role_has_input(slot->role) && lab_slot_is_uploaded(slot))
            lab_fill_ints((int *)slot_of(run, i), slot->room_bytes / sizeof(int), LAB_POISON_INT);
    }
    run->order.chosen = buffers;
    ask(run, LAB_LOAD);
}

static void take_record(LabRun *run)
{
    const LabPrediction *prediction = &run->order.emulation.prediction;
    const EmuSample *sample = &run->result.sample;
    const char *arena = (const char *)run->arena;
    run->data.sample = (LabSample){0};
    if (sample->strata)
        run->data.sample = (LabSample){(const uint16_t *)(arena + prediction->first_offset),
                                       (const uint16_t *)(arena + prediction->sample_offset),
                                       (double)(sample->grid_blocks - sample->first_blocks) /
                                           (double)sample->sampled_blocks,
                                       sample->strata};
    run->predicting->keep_record(run->predicting, &run->result, arena + prediction->record_offset);
}

double lab_run_call(LabRun *run, int step, bool timed)
{
    const double earlier_ms = run->result.elapsed_ms;
    run->order.step = step;
    run->order.timed = timed;
    ask(run, LAB_CALL);
    if (run->predicting && timed && !run->lost)
        take_record(run);
    return run->result.elapsed_ms - earlier_ms;
}

static void check_guard(const LabRun *run, int buffer, LabVerdict *verdict)
{
    size_t byte = 0;
    while (byte < LAB_GUARD_BYTES && run->result.guards[buffer][byte] == LAB_GUARD_BYTE)
        byte++;
    if (byte == LAB_GUARD_BYTES)
        return;
    const LabBuffer *shape = &run->data.plan.buffers[buffer];
    LabFinding *finding = lab_find(
        verdict, "out-of-bounds", "%s[%zu] was written, and there is room for %zu", shape->name,
        lab_buffer_room(shape) + byte / lab_type_bytes(shape->type), lab_buffer_room(shape));
    lab_advise(finding, shape->memory == LAB_ON_DEVICE
                            ? "Guard the threads beyond the end. `make sanitize` finds the line."
                            : "Check the size of each copy to the host.");
}

void lab_run_fetch(LabRun *run, LabVerdict *verdict)
{
    for (int i = 0; i < run->order.slot_count; i++)
        run->data.after[i] =
            lab_role_is_read_back(run->order.slots[i].role) ? slot_of(run, i) : NULL;
    run->order.chosen = LAB_ALL_BUFFERS;
    ask(run, LAB_FETCH);
    for (int i = 0; !run->lost && i < run->order.slot_count; i++)
        if (run->order.slots[i].guarded && !lab_verdict_error(verdict, "out-of-bounds"))
            check_guard(run, i, verdict);
}

void lab_run_close(LabRun *run)
{
    ask(run, LAB_CLOSE);
    run->result.finished = !run->lost;
}

bool lab_run_matches_right(const LabRun *run)
{
    bool equal = run->right;
    for (int i = 0; equal && i < run->order.slot_count; i++) {
        const LabSlot *slot = &run->order.slots[i];
        const size_t cell = lab_type_bytes(slot->type);
        size_t bytes = slot->bytes;
        if (slot->counted_by >= 0)
            bytes =
                cell * lab_counted(*(const int *)run->data.after[slot->counted_by], bytes / cell);
        equal = !run->data.after[i] ||
                lab_same_bytes(run->data.after[i], run->right->data.after[i], bytes);
    }
    return equal;
}

// --- A case of one call --------------------------------------------------------------------------

static void make_inputs(LabRun *run)
{
    LabData *data = &run->data;
    run->owns_inputs = !run->right;
    for (int i = 0; i < run->order.slot_count; i++)
        if (lab_role_has_input(run->order.slots[i].role))
            data->before[i] = run->right ? run->right->data.before[i]
                                         : lab_alloc(run->order.slots[i].room_bytes, 1);
    if (run->owns_inputs && lab_problem.make_inputs)
        lab_problem.make_inputs(data);
    for (int i = 0; i < run->order.slot_count; i++)
        if (data->before[i])
            lab_run_put(run, i, data->before[i]);
}

static void require_unchanged(const LabData *data, int index, LabVerdict *verdict)
{
    const LabBuffer *buffer = &data->plan.buffers[index];
    const char *before = data->before[index], *after = data->after[index];
    const size_t bytes = lab_buffer_bytes(buffer);
    if (lab_same_bytes(before, after, bytes))
        return;
    size_t byte = 0;
    while (byte + 1 < bytes && before[byte] == after[byte])
        byte++;
    const size_t cell = byte / lab_type_bytes(buffer->type);
    lab_point_at(after + byte);
    LabFinding *finding = buffer->rows ? lab_wrong_answer(verdict, "%s row %zu was overwritten",
                                                          buffer->name, cell / buffer->columns)
                                       : lab_wrong_answer(verdict, "%s[%zu] of %zu was overwritten",
                                                          buffer->name, cell, buffer->count);
    lab_advise(finding, "The caller's input must stay unchanged: work in the output, or in memory "
                        "of your own.");
}

static void judge_one_call(const LabRun *run, LabVerdict *verdict)
{
    const LabData *data = &run->data;
    if (!lab_run_matches_right(run)) {
        (lab_problem.judge ? lab_problem.judge : lab_compare)(data, verdict);
        if (lab_verdict_error(verdict, "wrong-answer"))
            return;
        for (int i = 0; i < run->order.slot_count; i++)
            if (run->order.slots[i].role == LAB_INPUT)
                require_unchanged(data, i, verdict);
    }
    // Counts leave out the blocks that were skipped. A card checks no method by them either.
    lab_apply_allowance(data->sample.first ? &(LabAllowance){0} : &data->plan.allowance,
                        data->result, verdict);
    if (lab_problem.judge_method && !run->predicting)
        lab_problem.judge_method(data, verdict);
}

static void run_one_call(LabRun *run, LabVerdict *verdict)
{
    lab_run_open(run);
    if (run->lost)
        return;
    make_inputs(run);
    lab_run_load(run, LAB_ALL_BUFFERS);
    lab_run_call(run, 0, true);
    lab_run_fetch(run, verdict);
    lab_run_close(run);
    if (!run->lost)
        judge_one_call(run, verdict);
}

void lab_run_case(LabRun *run, const LabCase *test, LabVerdict *verdict)
{
    lab_run_begin(run, test);
    (lab_problem.run ? lab_problem.run : run_one_call)(run, verdict);
}
