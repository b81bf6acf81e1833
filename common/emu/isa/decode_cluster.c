// Decodes the instructions that only clusters have.
#include "emu/device/diagnostic.h"
#include "emu/device/region.h"
#include "emu/isa/async.h"

// `immediate` says whether the address is generic. Only its low half is the shared address.
static uint64_t shared_source(const EmuStep *step, const EmuInstruction *instruction, uint32_t lane)
{
    const uint64_t address = emu_read(step, instruction->sources[0], lane);
    if (instruction->immediate && !emu_address_near(address, EMU_SHARED_BASE))
        emu_stop(step, emu_site_of(step, instruction), 1u << lane,
                 (EmuDiagnostic){EMU_API_MISUSE,
                                 .fix = "Pass the address of one of this block's __shared__ "
                                        "variables; all blocks reach global memory as it is."},
                 "asks for the cluster's view of a pointer that is not to shared memory");
    return address;
}

static void map_address(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    const EmuOperand target = instruction->targets[0];
    EMU_EACH_BIT(lane, lanes)
    {
        const uint64_t address = shared_source(step, instruction, lane);
        const uint32_t rank = emu_read(step, instruction->sources[1], lane);
        emu_lane_set(emu_row(step, target), target.width, lane,
                     address >> 32 << 32 | emu_cluster_address(step, instruction, address, rank));
    }
}

static void find_rank(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    const EmuOperand target = instruction->targets[0];
    EMU_EACH_BIT(lane, lanes)
    emu_lane_set(emu_row(step, target), target.width, lane,
                 emu_cluster_rank_at(step, shared_source(step, instruction, lane)));
}

void emu_require_cluster_form(const EmuStep *step, const EmuInstruction *instruction, uint32_t lane)
{
    const char *opcode = instruction->ptx->opcode;
    const bool is_for_own_block = strstr(opcode, ".shared") && !strstr(opcode, "shared::cluster");
    if (is_for_own_block || strstr(opcode, "_wait") || strstr(opcode, "matrix"))
        emu_stop(step, emu_site_of(step, instruction), 1u << lane,
                 (EmuDiagnostic){EMU_OUT_OF_BOUNDS,
                                 .fix = "Use the .shared::cluster form, if there is one. A block "
                                        "can wait only on its own mbarriers."},
                 "gives an address in another block to '%s', which reaches only its own", opcode);
}

// mapa result, address, rank;  getctarank result, address
static void decode_address_query(EmuDecoder *decoder, const EmuOpcode *opcode)
{
    const bool maps = opcode->variant;
    const EmuOperand address = emu_source(decoder, 1, decoder->type);
    const EmuOperand rank = maps ? emu_source(decoder, 2, EMU_U32) : EMU_NO_OPERAND;
    const EmuOperand target = emu_target(decoder, emu_operand(decoder, 0));
    EmuInstruction *query =
        emu_emit_guarded(decoder, EMU_OP_PERFORM, maps ? map_address : find_rank);
    query->immediate = !emu_take(decoder, "shared::cluster");
    query->sources[0] = address;
    query->sources[1] = rank;
    query->targets[0] = target;
    decoder->failed |= !target.bank;
}

void emu_decode_cluster_barrier(EmuDecoder *decoder)
{
    const int action = emu_take_one(decoder, "arrive wait");
    const bool is_relaxed = emu_take_one(decoder, "relaxed release acquire") == 0;
    emu_take(decoder, "aligned");
    decoder->failed |= action < 0;
    emu_emit_guarded(decoder, EMU_OP_CONTROL, action ? emu_op_cluster_wait : emu_op_cluster_arrive)
        ->order = is_relaxed ? EMU_RELAXED : EMU_ACQUIRE_RELEASE;
}

void emu_decode_completion(EmuDecoder *decoder, uint32_t bytes)
{
    const EmuOperand barrier = emu_source(decoder, 2, EMU_U32);
    decoder->failed |= !emu_take(decoder, "mbarrier::complete_tx::bytes");
    EmuInstruction *report = emu_emit_guarded(decoder, EMU_OP_PERFORM, emu_op_copies_arrive);
    report->sources[0] = barrier;
    report->immediate = bytes;
}

const EmuOpcode emu_cluster_opcodes[] = {
    {"mapa", .decode = decode_address_query, .variant = true},
    {"getctarank", .decode = decode_address_query},
    {0},
};
