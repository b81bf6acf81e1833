// wgmma: four warps multiply together, reading operands from shared memory through descriptors.
//
// Each warp does its own 16 rows, at once. To the checks the product is still in flight until its
// group is awaited: its reads stay open (async.h), and its results may only be moved.
#include "emu/device/region.h"
#include "emu/isa/async.h"
#include "emu/isa/matrix.h"

enum { WARP_ROWS = 16, DEPTH = 16, PER_CHUNK = 8, CHUNK_WORDS = 4, CHUNK_BYTES = 16 };

// The fields of emu_op_descriptor_address's `immediate`, above the number of lane 0's chunk.
enum { IS_A = 1 << 16, IS_TRANSPOSED = 1 << 17 };

// Chunks are numbered along the dimension that is not contiguous in memory first, eight at a time,
// so that eight lanes read one core matrix.
typedef struct {
    uint32_t outer; // The row of a, or column of b, of its first element.
    uint32_t depth;
} Chunk;

static Chunk chunk_numbered(uint32_t number, bool is_transposed)
{
    const uint32_t line = number % 8, half = number / 8 % 2, group = number / 16;
    return is_transposed ? (Chunk){8 * group, 8 * half + line}
                         : (Chunk){8 * group + line, 8 * half};
}

// The canonical layouts of the PTX ISA's "Strides" section, before swizzling.
static uint32_t chunk_offset(Chunk chunk, bool is_transposed, uint32_t line_bytes, uint32_t leading,
                             uint32_t stride)
{
    const uint32_t group = chunk.outer / 8, half = chunk.depth / 8;
    const uint32_t line = (is_transposed ? chunk.depth : chunk.outer) % 8 * line_bytes;
    const uint32_t per_line = line_bytes / CHUNK_BYTES;
    if (per_line == 1)
        return line + group * stride + half * leading;
    if (!is_transposed)
        return line + group * stride + half * CHUNK_BYTES;
    return line + group % per_line * CHUNK_BYTES + group / per_line * leading + half * stride;
}

// A descriptor keeps only an address's low bits. Those lie in one variable, since isa/load.c has
// laid the variables out in them as a card would.
static uint32_t window_of(const EmuGrid *grid, uint32_t low_bits)
{
    for (uint32_t i = grid->windows.count; i-- > 0;) {
        const EmuWindow *window = &grid->windows.items[i];
        if (((low_bits - window->skew) & EMU_SKEW_MASK) < window->bytes)
            return i;
    }
    return 0;
}

static void descriptor_address(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    static const uint32_t line_sizes[] = {16, 128, 64, 32};
    const bool is_transposed = instruction->immediate & IS_TRANSPOSED;
    EMU_EACH_BIT(lane, lanes)
    {
        const uint64_t descriptor = emu_read(step, instruction->sources[0], lane);
        const uint32_t start = (descriptor & 0x3FFF) << 4,
                       line_bytes = line_sizes[descriptor >> 62];
        Chunk chunk = chunk_numbered((uint16_t)instruction->immediate + lane, is_transposed);
        chunk.outer += instruction->immediate & IS_A ? step->warp->index % 4 * WARP_ROWS : 0;
        const uint32_t number = window_of(step->grid, start);
        const uint32_t skew = step->grid->windows.items[number].skew;
        const uint32_t address =
            emu_window_start(number) + skew + ((start - skew) & EMU_SKEW_MASK) +
            chunk_offset(chunk, is_transposed, line_bytes, (descriptor >> 16 & 0x3FFF) << 4,
                         (descriptor >> 32 & 0x3FFF) << 4);
        const uint32_t base_offset = (descriptor >> 49 & 7) << 7;
        emu_lane_set(emu_row(step, instruction->targets[0]), EMU_BANK_WORD, lane,
                     emu_swizzled(address - base_offset, line_bytes) + base_offset);
    }
}

static void load_chunks(EmuDecoder *decoder, EmuOperand descriptor, uint32_t flags, uint32_t count,
                        uint32_t first_row)
{
    for (uint32_t first = 0; first < count; first += EMU_WARP_SIZE) {
        const EmuOperand address = emu_temporary(decoder, EMU_BANK_WORD);
        EmuInstruction *locate = emu_emit(decoder, EMU_OP_PERFORM);
        locate->perform = descriptor_address;
        locate->immediate = flags | first;
        locate->sources[0] = descriptor;
        locate->targets[0] = address;
        emu_emit_row_access(decoder, emu_op_async_load, address, CHUNK_WORDS,
                            first_row + first / EMU_WARP_SIZE * CHUNK_WORDS, count - first);
    }
}

// An operand in shared memory, which takes the op's next input rows.
static EmuMatrix described(EmuDecoder *decoder, EmuMatrixOp *op, EmuElement element,
                           uint32_t position, uint32_t flags)
{
    const uint32_t outer = flags & IS_A ? WARP_ROWS : op->n, count = outer * DEPTH / PER_CHUNK;
    const bool is_transposed = flags & IS_TRANSPOSED;
    EmuMatrix matrix = {element, op->input_rows,
                        emu_round_up(count, EMU_WARP_SIZE) / EMU_WARP_SIZE * CHUNK_WORDS,
                        emu_new_places(decoder, outer * DEPTH)};
    for (uint32_t number = 0; number < count; number++) {
        const Chunk chunk = chunk_numbered(number, is_transposed);
        for (uint32_t i = 0; i < PER_CHUNK; i++) {
            const uint32_t at = chunk.outer + (is_transposed ? i : 0);
            const uint32_t depth = chunk.depth + (is_transposed ? 0 : i);
            matrix.places[flags & IS_A ? at * DEPTH + depth : depth * outer + at] =
                emu_chunk_place(number, CHUNK_WORDS, 2, i);
        }
    }
    load_chunks(decoder, emu_source(decoder, position, EMU_U64), flags, count, matrix.first_row);
    op->input_rows += matrix.row_count;
    return matrix;
}

// d, a, b, use d, scale a, scale b, [transpose a,] transpose b
static void decode_product(EmuDecoder *decoder)
{
    const EmuMatrixForm form = emu_take_matrix_form(decoder);
    const EmuElement element = form.elements[1];
    const PtxOperand d = emu_operand(decoder, 0), a = emu_operand(decoder, 1);
    const bool a_is_described = a.kind != PTX_LIST;
    decoder->failed |= form.m != 4 * WARP_ROWS || form.k != DEPTH || form.element_count != 3 ||
                       (element != EMU_F16 && element != EMU_BF16);
    if (decoder->failed)
        return;
    EmuMatrixOp *op = emu_new_matrix_op(decoder);
    *op = (EmuMatrixOp){.m = WARP_ROWS, .n = form.n, .k = DEPTH, .may_skip_c = true};
    op->negates = emu_operand(decoder, 4).value != emu_operand(decoder, 5).value;
    emu_emit_rendezvous(decoder);
    op->a = a_is_described ? described(decoder, op, element, 1,
                                       IS_A | (emu_operand(decoder, 6).value ? IS_TRANSPOSED : 0))
                           : emu_fragment(decoder, op, EMU_FRAGMENT_A, element, a, false);
    op->b = described(decoder, op, element, 2,
                      emu_operand(decoder, 6 + a_is_described).value ? IS_TRANSPOSED : 0);
    op->c = emu_fragment(decoder, op, EMU_FRAGMENT_C, form.elements[0], d, false);
    op->d = emu_fragment(decoder, op, EMU_FRAGMENT_C, form.elements[0], d, true);
    const EmuOperand uses_d = emu_source(decoder, 3, EMU_PREDICATE);
    const EmuOperand flag = emu_compute(decoder, emu_op_select.u32, EMU_BANK_WORD,
                                        emu_word(decoder, 1), emu_word(decoder, 0), uses_d);
    emu_assign(decoder, emu_outgoing_row(decoder, op->input_rows++), flag);
    emu_emit_guarded(decoder, EMU_OP_PERFORM, emu_op_matrix_begin);
    emu_emit_matrix_op(decoder, op);
    emu_move_from_rows(decoder, d, op->input_rows);
}

void emu_decode_wgmma(EmuDecoder *decoder, const EmuOpcode *opcode EMU_UNUSED)
{
    if (emu_take(decoder, "mma_async")) {
        decode_product(decoder);
        return;
    }
    emu_take(decoder, "sync");
    emu_take(decoder, "aligned");
    emu_emit_rendezvous(decoder);
    if (emu_take(decoder, "fence")) {
        emu_emit_guarded(decoder, EMU_OP_PERFORM, emu_op_async_fence)->immediate = EMU_MATRIX_FENCE;
        return;
    }
    emu_decode_group(decoder, EMU_MATRIX_GROUPS);
    // A warp's product has ended as a whole, so one lane may go on to say so for all.
    emu_emit_rendezvous(decoder);
}
