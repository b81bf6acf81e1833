// How a judge and a driver talk, apart from standard output.
//
// They share an arena: a LabArena, and behind it a slot for each buffer, so that large arrays
// cross without a pipe and findings outlive a crash. The judge writes its order there and sends one
// byte, a LabRequest. The driver does it and answers with one byte. When the judge hangs up, the
// driver exits. A driver that a person runs makes the same requests of itself.
//
// On the emulator the judge talks in the same way, over another arena, to the driver's server.
#ifndef LAB_CHANNEL_H
#define LAB_CHANNEL_H

#include "harness/kit/result.h"
#include "harness/kit/sample.h"

enum {
    LAB_SOCKET_FD = 3,
    LAB_ARENA_FD = 4,
    LAB_EMULATOR_FD = 5, // Between a driver and its server.
    LAB_WARDEN_FD = 6,   // In a driver: see client/confine.c.
    LAB_DRIVER_FD = 6,   // In a server: the driver's file, for its line numbers.
    LAB_LAST_FD = 6,
    LAB_PAGE_BYTES = 4096,
};

// Address space, not memory: pages cost nothing until they are written.
#define LAB_ARENA_BYTES ((size_t)32 << 30)

// See client/clock.h.
#define LAB_CLOCK_NAMES "host|events|cold"

typedef enum {
    LAB_OPEN,  // Begin a case, and allocate its buffers. The inputs have not been made yet.
    LAB_LOAD,  // Set the chosen buffers from their slots, to poison, or to a copy.
    LAB_CALL,  // Call the student's code, and wait for the whole device.
    LAB_FETCH, // Read inputs, outputs and guards back.
    LAB_CLOSE, // Free the buffers.
    LAB_READY, // Only for a server that predicts: a call is about to be made.
} LabRequest;

// A LabBuffer as the driver needs it, with no pointer.
typedef struct {
    char label[32];
    LabRole role;
    LabType type;
    LabMemory memory;
    size_t bytes, room_bytes;
    size_t offset;           // Of its slot, from the arena's start.
    int copy_of, counted_by; // Other buffers, or -1.
    bool guarded, host_may_read;
} LabSlot;

// Two equal cases may fill a cache or a double buffer; what two more add is a leak.
typedef enum { LAB_LEAK_NOTHING, LAB_LEAK_MARK, LAB_LEAK_CHECK } LabLeakStep;

// All zero on a GPU.
typedef struct {
    uint64_t schedule_seed, instruction_budget;
    bool strict_fences, profile, quick, audit;
    LabLeakStep leak_step; // At LAB_CLOSE.
    LabPrediction prediction;
} LabEmulation;

typedef struct {
    char function[64], clock[8];
    int sizes[LAB_MAX_SIZES];
    int slot_count;
    LabSlot slots[LAB_MAX_BUFFERS];
    size_t arena_bytes, host_bytes; // What the case takes, in the arena and in all.
    bool self_timed;
    int time_limit_s;
    LabAllowance allowance;
    LabEmulation emulation;

    unsigned chosen; // For LAB_LOAD and LAB_FETCH: a bit for each buffer.
    int step;        // For LAB_CALL.
    bool timed;
} LabOrder;

typedef struct {
    LabOrder order;
    LabResult result;
} LabArena;

// Processor seconds that a driver may spend on one case.
static inline int lab_time_limit_s(void)
{
    return (int)lab_env_number("LAB_TIME_LIMIT", 30);
}

// Whether it is an input that the answer is computed from, and not a size or a description.
static inline bool lab_slot_holds_data(const LabSlot *slot)
{
    return lab_role_has_input(slot->role) && slot->bytes > 0 && slot->memory != LAB_BY_VALUE &&
           !slot->host_may_read;
}

// Whether a buffer is loaded from its slot. A fill of bytes cannot make an int's poison.
static inline bool lab_slot_is_uploaded(const LabSlot *slot)
{
    return lab_role_has_input(slot->role) ||
           (slot->copy_of < 0 && (slot->type == LAB_INT || slot->type == LAB_UNSIGNED));
}

#endif
