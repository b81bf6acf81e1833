// Marks flow backwards from uses to sources, whatever the order of execution, until none grows.
#include "emu/ptx/polls.h"

#include <string.h>

typedef enum {
    UNTESTED,
    PASSED_ON, // To a call, or to shared or local memory. A sum that goes there is no flag.
    COMPARED,
} Fate;

static bool is_among(const PtxInstruction *instruction, const char *const *opcodes)
{
    while (*opcodes && !ptx_opcode_is(instruction, *opcodes))
        opcodes++;
    return *opcodes != NULL;
}

static Fate fate_of(const uint8_t *fates, PtxOperand operand)
{
    Fate fate = operand.kind == PTX_REGISTER ? fates[operand.index] : UNTESTED;
    for (uint32_t i = 0; operand.kind == PTX_LIST && i < operand.index; i++) {
        const Fate item = fate_of(fates, operand.items[i]);
        fate = item > fate ? item : fate;
    }
    return fate;
}

// Returns whether a mark grew.
static bool mark(uint8_t *fates, PtxOperand operand, Fate fate)
{
    bool grew = operand.kind == PTX_REGISTER && fates[operand.index] < fate;
    if (grew)
        fates[operand.index] = fate;
    for (uint32_t i = 0; operand.kind == PTX_LIST && i < operand.index; i++)
        grew |= mark(fates, operand.items[i], fate);
    return grew;
}

static bool reads(const PtxInstruction *instruction, PtxOperand value)
{
    for (uint32_t i = 1; i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == PTX_REGISTER &&
            instruction->operands[i].index == value.index)
            return true;
    return false;
}

static bool keeps_compared_value(const PtxInstruction *instruction, const PtxInstruction *test)
{
    static const char *const keepers[] = {"mov", "selp", "st", NULL};
    return ptx_is_volatile(instruction, "ld") ||
           (is_among(instruction, keepers) &&
            (reads(instruction, test->operands[1]) || reads(instruction, test->operands[2])));
}

// Whether both ways of the branch at `at` run straight to where they meet, and one of them keeps
// one of the values.
static bool guards_an_assignment(const PtxFunction *function, uint32_t at,
                                 const PtxInstruction *test)
{
    enum { MOST_INSTRUCTIONS = 64 };
    static const char *const enders[] = {"call", "ret", "exit", "atom", "bar", "barrier", NULL};
    const uint32_t first = at;
    bool keeps = false;
    for (uint32_t end = at + 1; at < end; at++) {
        const PtxInstruction *instruction = &function->instructions[at];
        const bool branches = ptx_opcode_is(instruction, "bra") && instruction->operand_count &&
                              instruction->operands[0].kind == PTX_LABEL;
        const uint32_t target = branches ? instruction->operands[0].index : end;
        if ((at > first && instruction->guard.kind != PTX_ABSENT) || target <= at ||
            target > first + MOST_INSTRUCTIONS || is_among(instruction, enders) ||
            ptx_publishes(instruction))
            return false;
        end = target > end ? target : end;
        keeps |= keeps_compared_value(instruction, test);
    }
    return keeps;
}

// Whether the comparison only chooses the larger or the smaller of two values, as a search for a
// maximum or a step of a sort does. Nobody waits by that. nvcc puts the use just after the test.
static bool only_chooses(const PtxFunction *function, uint32_t at)
{
    enum { MOST_GAP = 8 };
    const PtxInstruction *test = &function->instructions[at];
    if (test->operand_count != 3 ||
        (!strstr(test->opcode, "setp.l") && !strstr(test->opcode, "setp.g")))
        return false;
    for (int i = 0; i < 3; i++)
        if (test->operands[i].kind != PTX_REGISTER)
            return false;
    PtxOperand result = test->operands[0];
    for (uint32_t end = at + MOST_GAP; ++at < end && at < function->instruction_count;) {
        const PtxInstruction *use = &function->instructions[at];
        if (use->guard.kind == PTX_REGISTER && use->guard.index == result.index)
            return guards_an_assignment(function, at, test);
        if (reads(use, result) && !ptx_opcode_is(use, "not"))
            return keeps_compared_value(use, test);
        if (reads(use, result))
            result = use->operands[0];
    }
    return false;
}

// The fate of all operands but the first.
static Fate fate_of_sources(const uint8_t *fates, const PtxFunction *function, uint32_t at)
{
    const PtxInstruction *instruction = &function->instructions[at];
    static const char *const tests[] = {"setp", "set", "slct", "testp", "match", NULL};
    static const char *const sums[] = {"add", "sub", "mul", "mad", "fma", "div", NULL};
    static const char *const loads[] = {"ld", "ldu", "atom", "red", NULL};
    if (is_among(instruction, tests) || strstr(instruction->opcode, ".cas"))
        return only_chooses(function, at) ? UNTESTED : COMPARED;
    if (ptx_opcode_is(instruction, "st"))
        return strstr(instruction->opcode, ".global") ? UNTESTED : PASSED_ON;
    if (ptx_opcode_is(instruction, "call"))
        return PASSED_ON;
    const Fate result = fate_of(fates, instruction->operands[0]);
    const bool ends =
        is_among(instruction, loads) || (result == PASSED_ON && is_among(instruction, sums));
    return ends ? UNTESTED : result;
}

uint8_t *ptx_tested_registers(const PtxFunction *function)
{
    uint8_t *fates = emu_zeroed(function->register_count + 1, 1);
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t at = function->instruction_count; at-- > 0;) {
            const PtxInstruction *instruction = &function->instructions[at];
            const Fate fate =
                instruction->operand_count > 1 ? fate_of_sources(fates, function, at) : UNTESTED;
            for (uint32_t i = 1; fate && i < instruction->operand_count; i++)
                grew |= mark(fates, instruction->operands[i], fate);
        }
    }
    return fates;
}

bool ptx_is_tested(const uint8_t *tested, PtxOperand operand)
{
    return fate_of(tested, operand) != UNTESTED;
}
