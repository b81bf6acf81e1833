// Turns a context's IR into ops, twice: see EMU_STREAMS. An instruction becomes the op that does
// its work, after any that put constants into spare rows, and before one that blends its result
// into a register that waiting lanes share. One that has no handler of its own gets `general`.
#include "emu/isa/threaded/threaded.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    const EmuContext *context;
    const EmuArithmeticHandlers *arithmetic;
    const EmuMemoryHandlers *memory;
    const EmuControlHandlers *control;
    EMU_ARRAY(EmuOp) ops;
    bool is_diverged;
    const EmuInstruction *instruction;
    EmuOperand held; // The word register whose running lanes the accumulator has, if any.
} Translator;

// The result is valid until the next is added.
static EmuOp *add_op(Translator *translator, EmuHandler handler)
{
    const uint32_t pc = translator->instruction - translator->context->function->code;
    EMU_PUSH(translator->ops, (EmuOp){.handler = handler, .pc = pc});
    return &translator->ops.items[translator->ops.count - 1];
}

static bool is_constant(EmuOperand operand)
{
    return operand.bank == EMU_BANK_CONSTANT;
}

// A predicate comes as its bits.
static uint64_t constant_value(const Translator *translator, EmuOperand constant)
{
    const uint8_t *rows = (const uint8_t *)translator->context->kernel->module->constants.items;
    return emu_lane_get(rows + constant.at,
                        constant.width == EMU_BANK_WIDE ? EMU_BANK_WIDE : EMU_BANK_WORD, 0);
}

static uint32_t offset_of(const Translator *translator, EmuOperand operand)
{
    return operand.bank ? emu_stack_offset(translator->context, operand) : 0;
}

static bool is_held(const Translator *translator, EmuOperand operand)
{
    return operand.width == EMU_BANK_WORD && operand.bank == translator->held.bank &&
           operand.at == translator->held.at;
}

// `position` is that of the operand in its op.
static EmuOperand spare_row(EmuBank width, uint32_t position)
{
    const uint32_t row = EMU_SCRATCH_ROWS - EMU_SPARE_ROWS + position;
    return (EmuOperand){row * emu_row_bytes(width), EMU_BANK_SCRATCH, width, EMU_PLACED};
}

static void note_result(Translator *translator, EmuOperand target)
{
    if (target.width == EMU_BANK_WORD)
        translator->held = target;
}

// The operand itself, unless it is a constant.
static EmuOperand in_row(Translator *translator, EmuOperand operand, uint32_t position)
{
    if (!is_constant(operand))
        return operand;
    const EmuOperand spare = spare_row(operand.width, position);
    EmuOp *fill = add_op(translator, translator->arithmetic->fill[operand.width]);
    fill->rows[EMU_TARGET] = offset_of(translator, spare);
    fill->immediate = constant_value(translator, operand);
    note_result(translator, spare);
    return spare;
}

// Gives the latest op, which writes all lanes, the instruction's target.
static void finish_result(Translator *translator)
{
    const EmuOperand target = translator->instruction->targets[0];
    const bool blends = translator->is_diverged && !emu_is_scratch(target);
    const uint32_t row =
        offset_of(translator, blends ? spare_row(target.width, EMU_TARGET) : target);
    translator->ops.items[translator->ops.count - 1].rows[EMU_TARGET] = row;
    if (blends) {
        EmuOp *blend = add_op(translator, translator->arithmetic->blend[target.width]);
        blend->rows[EMU_TARGET] = offset_of(translator, target);
        blend->rows[EMU_A] = row;
    }
    note_result(translator, target);
}

static bool add_value(Translator *translator, EmuHandler handler, uint64_t immediate)
{
    add_op(translator, handler)->immediate = immediate;
    finish_result(translator);
    return true;
}

// Adds a flag to the form if it applies and there is a handler for the two together.
static uint32_t with_flag(const EmuHandler *forms, uint32_t form, uint32_t flag, bool applies)
{
    return applies && (form | flag) < EMU_FORMS && forms[form | flag] ? form | flag : form;
}

static EmuHandler special_case(const Translator *translator, EmuOperand b)
{
    EmuCompute *compute = translator->instruction->compute;
    const uint64_t factor = is_constant(b) ? constant_value(translator, b) : 0;
    if (__builtin_popcountll(factor) != 1 || factor > INT32_MAX)
        return NULL;
    return compute == emu_op_mul_wide.s32   ? translator->arithmetic->scale_signed
           : compute == emu_op_mul_wide.u32 ? translator->arithmetic->scale_unsigned
                                            : NULL;
}

static bool add_form(Translator *translator, const EmuHandler *forms, EmuOperand a, EmuOperand b,
                     EmuOperand c)
{
    uint32_t form = with_flag(forms, 0, EMU_B_CONSTANT, is_constant(b));
    form = with_flag(forms, form, EMU_C_CONSTANT, is_constant(c));
    if (!forms[form])
        return false;
    b = form & EMU_B_CONSTANT ? b : in_row(translator, b, EMU_B);
    c = form & EMU_C_CONSTANT ? c : in_row(translator, c, EMU_C);
    a = in_row(translator, a, EMU_A);
    form = with_flag(forms, form, EMU_A_IN_ACCUMULATOR, is_held(translator, a));
    form = with_flag(forms, form, EMU_C_IN_ACCUMULATOR, is_held(translator, c));

    const EmuHandler scale = special_case(translator, b);
    EmuOp *op = add_op(translator, scale ? scale : forms[form]);
    op->immediate = is_constant(b) ? constant_value(translator, b) : 0;
    op->rows[EMU_A] = offset_of(translator, a);
    op->rows[EMU_B] = is_constant(b) ? op->immediate : offset_of(translator, b);
    op->rows[EMU_C] = is_constant(c) ? constant_value(translator, c) : offset_of(translator, c);
    op->rows[EMU_EXTRA] = translator->instruction->immediate;
    if (scale)
        op->immediate = __builtin_ctzll(op->immediate);
    finish_result(translator);
    return true;
}

static bool add_computation(Translator *translator)
{
    const EmuInstruction *instruction = translator->instruction;
    const EmuOperand a = instruction->sources[0], b = instruction->sources[1];
    if (instruction->copies && is_constant(a))
        return add_value(translator, translator->arithmetic->fill[a.width],
                         constant_value(translator, a));
    const EmuComputeHandlers *handlers = translator->arithmetic->computations;
    while (handlers->compute && *handlers->compute != instruction->compute)
        handlers++;
    if (!handlers->compute)
        return false;
    const bool swaps = handlers->swapped &&
                       (is_constant(a) || (is_held(translator, b) && !is_held(translator, a)));
    return add_form(translator, swaps ? handlers->swapped : handlers->forms, swaps ? b : a,
                    swaps ? a : b, instruction->sources[2]);
}

static bool add_special(Translator *translator, uint32_t special)
{
    const EmuArithmeticHandlers *handlers = translator->arithmetic;
    const uint32_t axis = special % 3;
    switch (special - axis) {
    case EMU_THREAD_ID: return add_value(translator, handlers->thread_id, axis);
    case EMU_BLOCK_ID: return add_value(translator, handlers->block_id, axis);
    case EMU_BLOCK_SIZE:
        return add_value(translator, handlers->launch_size, offsetof(EmuLaunch, block) + 4 * axis);
    case EMU_GRID_SIZE:
        return add_value(translator, handlers->launch_size, offsetof(EmuLaunch, grid) + 4 * axis);
    default: return false;
    }
}

// Plain accesses of 32-bit words, to or from registers of that width.
static bool add_access(Translator *translator, bool stores)
{
    const EmuInstruction *access = translator->instruction;
    const EmuOperand *values = stores ? access->sources + 1 : access->targets;
    const bool is_short = !stores && access->type.bits == 16 && access->elements == 1 &&
                          access->type.kind != PTX_SIGNED;
    bool suits = (access->type.bits == 32 || is_short) && access->order == EMU_PLAIN;
    for (uint32_t i = 0; i < access->elements; i++)
        suits &= values[i].width == EMU_BANK_WORD;
    if (!suits)
        return false;
    uint32_t rows[EMU_OP_ROWS] = {0};
    for (uint32_t i = 0; i < access->elements; i++)
        rows[i] = offset_of(translator, in_row(translator, values[i], i));
    rows[EMU_ADDRESS] = offset_of(translator, in_row(translator, access->sources[0], EMU_ADDRESS));
    const EmuHandler *handlers = stores     ? translator->memory->store
                                 : is_short ? translator->memory->load_short
                                            : translator->memory->load;
    EmuOp *op = add_op(translator, handlers[access->sources[0].width]);
    memcpy(op->rows, rows, sizeof rows);
    op->immediate = access->immediate;
    translator->held = access->targets[0];
    return true;
}

// Returns false, having added nothing, if the instruction has no handler of its own.
static bool add_unguarded(Translator *translator)
{
    const EmuInstruction *instruction = translator->instruction;
    const EmuBank width = instruction->targets[0].width;
    if (instruction->kind == EMU_OP_COMPUTE)
        return instruction->is_unused || add_computation(translator);
    if (instruction->perform == emu_op_load || instruction->perform == emu_op_store)
        return add_access(translator, instruction->perform == emu_op_store);
    if (instruction->perform == emu_op_special && width == EMU_BANK_WORD)
        return add_special(translator, instruction->immediate);
    if (instruction->perform == emu_op_kernel_parameter &&
        instruction->type.bits == 8 * emu_lane_bytes(width))
        return add_value(translator, translator->arithmetic->parameter[width],
                         instruction->immediate);
    return false;
}

static void add_control(Translator *translator)
{
    const EmuInstruction *instruction = translator->instruction;
    const EmuOperand *sources = instruction->sources;
    const bool is_guarded = instruction->guard.bank;
    if (instruction->perform == emu_op_barrier && !is_guarded && is_constant(sources[0]) &&
        constant_value(translator, sources[0]) < EMU_BARRIER_COUNT && !sources[1].bank &&
        !(instruction->immediate & ~EMU_BARRIER_ALIGNED))
        add_op(translator, translator->control->barrier)->rows[EMU_A] =
            constant_value(translator, sources[0]);
    else if (instruction->perform == emu_op_collective && !is_guarded &&
             instruction->exchange == emu_exchange_shuffle)
        add_op(translator, translator->control->shuffle);
    else
        add_op(translator, translator->control->control);
}

// Where it jumps is filled in later.
static void add_branch(Translator *translator)
{
    const EmuInstruction *instruction = translator->instruction;
    const EmuControlHandlers *control = translator->control;
    const uint32_t guard = offset_of(translator, in_row(translator, instruction->guard, EMU_GUARD));
    EmuOp *op = add_op(translator, instruction->kind == EMU_OP_LATCH ? control->latch
                                   : instruction->guard.bank         ? control->branch
                                                                     : control->jump);
    op->rows[EMU_GUARD] = guard;
    op->rows[EMU_NEGATE] = -(uint32_t)instruction->guard_negated;
}

static void add_instruction(Translator *translator)
{
    const EmuInstruction *instruction = translator->instruction;
    if (instruction->kind == EMU_OP_BRANCH || instruction->kind == EMU_OP_LATCH) {
        add_branch(translator);
    } else if (instruction->kind == EMU_OP_CONTROL) {
        add_control(translator);
    } else if (instruction->guard.bank || !add_unguarded(translator)) {
        add_op(translator, translator->control->general);
        translator->held = instruction->targets[0];
    }
    if (translator->held.width != EMU_BANK_WORD)
        translator->held = (EmuOperand){0};
}

// `starts` gets the number of each leader's first op.
static void add_stream(Translator *translator, uint32_t *starts)
{
    const EmuFunction *function = translator->context->function;
    for (uint32_t pc = 0; pc < function->code_count; pc++) {
        translator->instruction = &function->code[pc];
        if (translator->instruction->is_leader) {
            if (translator->is_diverged)
                add_op(translator, translator->control->leader);
            starts[pc] = translator->ops.count;
            translator->held = (EmuOperand){0};
        }
        add_instruction(translator);
    }
}

static void link_jumps(const Translator *translator, EmuTranslation *translation, EmuOp *ops)
{
    const EmuControlHandlers *control = translator->control;
    const EmuEntry *entries = translation->entries;
    for (EmuOp *op = ops; op < ops + translation->op_count; op++) {
        if (op->handler != control->branch && op->handler != control->jump &&
            op->handler != control->latch)
            continue;
        const EmuEntry *target = &entries[translator->context->function->code[op->pc].immediate];
        // A run starts after its block's `leader` op, but a jump must pass through it.
        const EmuOp *to = op < entries->ops[EMU_DIVERGED] ? target->ops[EMU_CONVERGED]
                                                          : target->ops[EMU_DIVERGED] - 1;
        op->rows[EMU_JUMP] = (const uint8_t *)to - (const uint8_t *)op;
        op->immediate = entries[op->pc + 1].weight_before - target->weight_before;
    }
}

EmuTranslation *emu_translate(const EmuContext *context, const EmuArithmeticHandlers *arithmetic,
                              const EmuMemoryHandlers *memory, const EmuControlHandlers *control)
{
    const uint32_t count = context->function->code_count;
    Translator translator = {context, arithmetic, memory, control, .is_diverged = false};
    uint32_t *starts = emu_zeroed((size_t)EMU_STREAMS * count, sizeof *starts);
    add_stream(&translator, starts);
    translator.is_diverged = true;
    add_stream(&translator, starts + count);

    const size_t op_bytes = translator.ops.count * sizeof(EmuOp);
    EmuTranslation *translation =
        emu_zeroed(1, sizeof *translation + (count + 1) * sizeof(EmuEntry) + op_bytes);
    assert(translator.ops.items); // Every function ends with a return.
    EmuOp *ops = memcpy(&translation->entries[count + 1], translator.ops.items, op_bytes);
    translation->op_count = translator.ops.count;
    for (uint32_t pc = 0; pc < count; pc++) {
        EmuEntry *entry = &translation->entries[pc];
        entry->ops[EMU_CONVERGED] = ops + starts[pc];
        entry->ops[EMU_DIVERGED] = ops + starts[count + pc];
        entry[1].weight_before = entry->weight_before + context->function->code[pc].weight;
    }
    link_jumps(&translator, translation, ops);
    free(translator.ops.items);
    free(starts);
    return translation;
}
