// What one case asks of the student's code: which function, on which buffers, of what sizes.
//
// A plan is public. It follows from the case's flags alone, and says nothing of the inputs' values.
#ifndef LAB_PLAN_H
#define LAB_PLAN_H

#include "harness/kit/call.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    LAB_INPUT,   // Must be unchanged after the call.
    LAB_OUTPUT,  // Starts poisoned.
    LAB_IN_OUT,  // Starts as an input, and is judged as an output.
    LAB_SCRATCH, // Starts poisoned, and is not read back.
    LAB_GIVEN,   // An input that is not read back.
} LabRole;

// A word is 64 bits that are not a number. Describe records as their bytes or their ints.
typedef enum { LAB_INT, LAB_UNSIGNED, LAB_BYTE, LAB_FLOAT, LAB_HALF, LAB_WORD } LabType;

typedef enum {
    LAB_ON_DEVICE,
    LAB_ON_HOST,
    LAB_PINNED,
    LAB_BY_VALUE, // On the host, for lab_call to pass as an argument or to fill with a result.
} LabMemory;

// What a cell holds until it is written. Floats, halves and bytes are all ones, which is a NaN.
// That is too likely a sum, or a row of truth values, so the other types have their own.
enum { LAB_POISON_BYTE = 0xff, LAB_POISON_WORD_BYTE = 0xa5 };
#define LAB_POISON_INT (-559038737)

typedef struct {
    const char *name; // As the contract calls it.
    LabRole role;
    LabType type;
    union {
        size_t count;   // Of an array,
        size_t columns; // or of each row of a dense, row-major matrix.
    };
    size_t rows; // 0 for an array.
    size_t room; // Cells to allocate, if the contract promises padding after the last.
    LabMemory memory;

    // A float or half output may be off by relative * |expected| + absolute, plus its cell's own.
    double relative, absolute;

    const char *copy_of;    // An output that starts as a copy of this buffer, and not as poison.
    const char *counted_by; // An output that is as long as this by-value int says.
    const char *label;      // In the emulator's findings; by default d_NAME.
    bool host_may_read;     // An input that only describes the work, such as a circuit's netlist.

    // For the stepping view: an array's cells to a row, and whether each is a pixel of four floats.
    size_t shown_columns;
    bool is_picture;
} LabBuffer;

// Where the line runs between honest work on the host and an answer that is the host's; see
// rules.h. Most problems leave it out. Zeros stand for a quarter and a sixteenth of the largest
// buffer.
typedef struct {
    uint64_t to_host_bytes;   // A host that has read no more than this of the device's work
    uint64_t to_device_bytes; // may hand back so many bytes of its own making.
    uint64_t kernel_read_bytes, kernel_written_bytes; // The least.
} LabAllowance;

typedef struct {
    const char *function; // The student's. Findings with no better line point at it.
    char title[96];       // "scan of 5": see lab_title.
    int sizes[LAB_MAX_SIZES];
    LabBuffer buffers[LAB_MAX_BUFFERS]; // Up to the first with no name.
    LabAllowance allowance;

    // What any solution must read and write in device memory, which is the floor on its time, and
    // the arithmetic that it must do. With `traffic`, a run on a GPU prints its GB/s.
    uint64_t least_bytes, operations;
    bool may_move_less;  // On some inputs, so that least_bytes is only a guide.
    const char *traffic; // "one read and one write a cell".

    size_t sampled_rows; // For a costly reference: compare about this many rows, chosen in secret.
    size_t host_bytes;   // What the problem's own code needs, beyond the buffers.
    bool self_timed;     // lab_call sets the time,
    bool times_kernels;  // which is that of the kernels alone. Else the whole call's is predicted.
} LabPlan;

// Returns the plan with this title.
LabPlan lab_title(LabPlan plan, const char *format, ...) __attribute__((format(printf, 2, 3)));

int lab_buffer_count(const LabPlan *plan);

// The index of the buffer, or -1 for NULL. Exits with a clear error if there is none of that name.
int lab_buffer_named(const LabPlan *plan, const char *name);

size_t lab_type_bytes(LabType type);
size_t lab_buffer_cells(const LabBuffer *buffer);
size_t lab_buffer_bytes(const LabBuffer *buffer);
size_t lab_buffer_room(const LabBuffer *buffer);
size_t lab_buffer_room_bytes(const LabBuffer *buffer);

static inline bool lab_role_has_input(LabRole role)
{
    return role == LAB_INPUT || role == LAB_IN_OUT || role == LAB_GIVEN;
}

static inline bool lab_role_is_read_back(LabRole role)
{
    return role == LAB_INPUT || role == LAB_IN_OUT || role == LAB_OUTPUT;
}

// How many of `most` cells an output has, whose counter says this.
static inline size_t lab_counted(int said, size_t most)
{
    return said < 0 ? 0 : (size_t)said > most ? most : (size_t)said;
}

#endif
