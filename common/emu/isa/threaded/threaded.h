// The fast way to run a warp that nobody traces: direct-threaded code.
//
// translate.c turns the IR of one context into an array of ops. Each op points at a handler, which
// does its work on whole vectors and jumps straight to the next op's. The word that was computed
// last stays in the processor's registers from one handler to the next, as an accumulator.
//
// The handlers are compiled once for each vector width (vectors.h), and the widest that the
// processor has is chosen when a module is loaded. Whatever they do not cover goes to the same
// functions that the reference interpreter calls.
//
// The invariant: a run here leaves memory, live registers, counts and events exactly as
// emu_interpret would, and ends at the same instruction.
#ifndef EMU_THREADED_H
#define EMU_THREADED_H

#include "emu/isa/ops.h"

// A handler's real type depends on the vector width.
typedef void (*EmuHandler)(void);

// What `rows` holds: offsets into the warp's stacks, or a word itself where the form says so.
enum { EMU_TARGET, EMU_A, EMU_B, EMU_C, EMU_EXTRA, EMU_OP_ROWS };
enum { EMU_ADDRESS = EMU_EXTRA };                      // An access's values are in the first four.
enum { EMU_GUARD = EMU_TARGET, EMU_NEGATE, EMU_JUMP }; // A jump is in bytes, from its own op.

typedef struct {
    EmuHandler handler; // An access changes its own, to suit the pattern that it last had.
    uint32_t rows[EMU_OP_ROWS];
    uint32_t pc;
    uint64_t immediate; // A wide constant, an access's offset, or the weight that a jump skips.

    // For an access to shared memory, the variable that it last reached.
    struct {
        uint32_t shift; // From a register's value to an offset into the variable.
        uint32_t last;  // The last such offset at which half a warp's access may start.
        uint32_t start; // Of the variable, in the block's memory.
    } window;
} EmuOp;

// A context has two translations: one for when all of a warp's live lanes run together, and one
// that spares the other lanes' registers and looks out for the point where they wait.
enum { EMU_CONVERGED, EMU_DIVERGED, EMU_STREAMS };

typedef struct {
    EmuOp *ops[EMU_STREAMS]; // For a leader, its first op in each stream.
    uint64_t weight_before;  // Of all the instructions at lower pcs.
} EmuEntry;

typedef struct EmuTranslation {
    uint32_t op_count;
    EmuEntry entries[]; // By pc, and one more. The ops follow.
} EmuTranslation;

// Where a computation's sources are. With none of these, they are all rows.
enum {
    EMU_A_IN_ACCUMULATOR = 1,
    EMU_B_CONSTANT = 2,
    EMU_C_CONSTANT = 4,
    EMU_C_IN_ACCUMULATOR = 8,
    EMU_FORMS = 12,
};

// The handlers of one computation, by form; NULL where there is none.
typedef struct {
    EmuCompute *const *compute;
    const EmuHandler *forms;
    const EmuHandler *swapped; // The same with A and B changing places, or NULL.
} EmuComputeHandlers;

typedef struct {
    const EmuComputeHandlers *computations; // Ends with one that has no `compute`.
    // These three are by width. A blend moves the running lanes of row A to the target.
    EmuHandler fill[EMU_BANK_COUNT], blend[EMU_BANK_COUNT], parameter[EMU_BANK_COUNT];
    EmuHandler scale_unsigned, scale_signed; // mul.wide by 2 to the power of B.
    EmuHandler thread_id, block_id, launch_size;
} EmuArithmeticHandlers;

// For plain accesses, by the width of the address.
typedef struct {
    EmuHandler load[EMU_BANK_COUNT], store[EMU_BANK_COUNT];
    EmuHandler load_short[EMU_BANK_COUNT]; // One element of 16 bits, with no sign.
} EmuMemoryHandlers;

typedef struct {
    EmuHandler general, leader, branch, jump, latch, control, barrier, shuffle;
} EmuControlHandlers;

// Translates the context, with handlers that are all of one vector width.
EmuTranslation *emu_translate(const EmuContext *context, const EmuArithmeticHandlers *arithmetic,
                              const EmuMemoryHandlers *memory, const EmuControlHandlers *control);

// By the bytes in a vector. Only x86-64 has the wider two.
uint64_t emu_run_threaded_16(EmuStep *step);
uint64_t emu_run_threaded_32(EmuStep *step);
uint64_t emu_run_threaded_64(EmuStep *step);

#endif
