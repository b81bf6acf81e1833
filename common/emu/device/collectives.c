// The waiting in a *_sync instruction. A lane goes on once every live lane in its mask waits in
// the same kind of instruction, not necessarily the same one, with the same mask.
#include "emu/device/collective.h"

static bool waits_with(const EmuSplit *split, const EmuInstruction *instruction)
{
    const EmuInstruction *own = emu_split_instruction(split);
    return split->state == EMU_AT_COLLECTIVE && own->exchange == instruction->exchange &&
           own->immediate == instruction->immediate &&
           own->sources[1].width == instruction->sources[1].width;
}

static void gather(const EmuStep *party, EmuRow *rows)
{
    const EmuOperand *sources = emu_split_instruction(party->split)->sources + 1;
    for (int i = 0; i < EMU_COLLECTIVE_INPUTS && sources[i].bank; i++)
        emu_row_blend(&rows[i], emu_row(party, sources[i]), sources[i].width, party->split->lanes);
}

static inline void scatter(const EmuStep *party, const EmuCollective *collective)
{
    const EmuOperand *targets = emu_split_instruction(party->split)->targets;
    for (int i = 0; i < EMU_COLLECTIVE_OUTPUTS; i++)
        if (targets[i].bank)
            emu_write(party, targets[i], &collective->out[i], party->split->lanes);
}

static void announce(const EmuStep *party, const EmuCollective *collective)
{
    for (uint32_t rest = collective->lanes; rest;) {
        const EmuGroup group = emu_group(party, emu_split_instruction(party->split),
                                         collective->present[__builtin_ctz(rest)]);
        if (emu_split_instruction(party->split)->exchange) {
            EMU_PUBLISH(party->device, warp_exchange, &group);
        } else {
            EMU_PUBLISH(party->device, warp_sync, &group);
        }
        rest &= ~group.lanes;
    }
}

static void complete(const EmuStep *parties, uint32_t count, EmuCollective *collective)
{
    const EmuInstruction *instruction = emu_split_instruction(parties->split);
    if (instruction->exchange) {
        instruction->exchange(instruction, collective);
        EMU_PUBLISH_TO(parties->device, collective->strays ? UINT16_MAX : parties->warp->tracers,
                       collective, parties, count, collective);
        parties->device->counts.warp_collectives++;
    }
    announce(parties, collective);
    for (uint32_t i = 0; i < count; i++) {
        scatter(&parties[i], collective);
        parties[i].split->state = EMU_READY;
        parties[i].split->pc++;
    }
}

// Completes a collective whose lanes may lie in several splits, or be only part of one.
static void assemble(EmuBlock *block, EmuWarp *warp, EmuCollective collective)
{
    EmuStep parties[EMU_WARP_SIZE];
    EmuRow inputs[EMU_COLLECTIVE_INPUTS] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < warp->split_count; i++) {
        EmuSplit *split = &warp->splits[i];
        if (!(split->lanes & collective.lanes))
            continue;
        if (split->lanes & ~collective.lanes)
            emu_split_off(warp, split, split->lanes & ~collective.lanes);
        parties[count] = emu_step(block, warp, split);
        gather(&parties[count++], inputs);
    }
    for (int i = 0; i < EMU_COLLECTIVE_INPUTS; i++)
        collective.in[i] = &inputs[i];
    if (count)
        complete(parties, count, &collective);
    if (count > 1)
        emu_watch_forget(warp);
}

// Serves the lanes that wait in this kind of instruction and need wait no longer, or all of them.
static void serve_waiting(EmuBlock *block, EmuWarp *warp, const EmuInstruction *instruction,
                          bool regardless)
{
    EmuCollective collective = {0};
    uint32_t waiting = 0;
    for (EmuSplit *split = warp->splits; split < warp->splits + warp->split_count; split++) {
        if (!waits_with(split, instruction))
            continue;
        const EmuStep step = emu_step(block, warp, split);
        emu_row_blend(collective.masks, emu_row(&step, emu_split_instruction(split)->sources[0]),
                      EMU_BANK_WORD, split->lanes);
        waiting |= split->lanes;
    }
    for (uint32_t rest = waiting; rest;) {
        const uint32_t mask = collective.masks[__builtin_ctz(rest)];
        uint32_t agreed = 0;
        for (int lane = 0; lane < EMU_WARP_SIZE; lane++)
            agreed |= emu_lane_bits[lane] & rest & -(uint32_t)(collective.masks[lane] == mask);
        rest &= ~agreed;
        if (regardless || (mask & warp->live & ~agreed) == 0) {
            collective.lanes |= agreed;
            emu_row_fill(collective.present, agreed, EMU_BANK_WORD, agreed);
        }
    }
    assemble(block, warp, collective);
}

// The usual case: the split's lanes all give one mask, and are all of its live members.
static inline bool meets_alone(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    const uint32_t *masks = emu_row(step, instruction->sources[0]);
    const uint32_t mask = masks[__builtin_ctz(lanes)];
    EmuCollective collective;
    uint32_t dissenters = 0;
    for (int lane = 0; lane < EMU_WARP_SIZE; lane++) {
        dissenters |= emu_lane_bits[lane] & -(uint32_t)(masks[lane] != mask);
        collective.masks[lane] = mask;
        collective.present[lane] = lanes;
    }
    if (dissenters & lanes || (mask & step->warp->live) != lanes)
        return false;
    collective.lanes = lanes;
    collective.strays = 0;
    for (int i = 0; i < EMU_COLLECTIVE_INPUTS; i++)
        collective.in[i] = emu_row(step, instruction->sources[1 + i]);
    complete(step, 1, &collective);
    return true;
}

EMU_VECTORISED void emu_op_collective(EmuStep *step, const EmuInstruction *instruction,
                                      uint32_t lanes)
{
    if (meets_alone(step, instruction, lanes))
        return;
    EMU_PUBLISH(step->device, collective_wait, step, lanes);
    step->split->state = EMU_AT_COLLECTIVE;
    serve_waiting(step->block, step->warp, instruction, false);
}

void emu_collectives_reconsider(EmuBlock *block, EmuWarp *warp)
{
    for (uint32_t i = 0; i < warp->split_count; i++)
        if (warp->splits[i].state == EMU_AT_COLLECTIVE)
            serve_waiting(block, warp, emu_split_instruction(&warp->splits[i]), false);
}

bool emu_collectives_release_stuck(EmuBlock *block)
{
    EMU_EACH_BIT(index, block->live_warps)
    {
        EmuWarp *warp = block->warps[index];
        EmuSplit *stuck = NULL;
        bool may_yet_come = false;
        for (uint32_t i = 0; i < warp->split_count; i++) {
            may_yet_come |= warp->splits[i].state == EMU_SPINNING ||
                            emu_split_waits_for_cluster(&warp->splits[i]);
            if (!stuck && warp->splits[i].state == EMU_AT_COLLECTIVE)
                stuck = &warp->splits[i];
        }
        if (stuck && !may_yet_come) {
            const EmuStep step = emu_step(block, warp, stuck);
            EMU_PUBLISH(step.device, collective_stuck, &step);
            serve_waiting(block, warp, emu_split_instruction(stuck), true);
            return true;
        }
    }
    return false;
}
