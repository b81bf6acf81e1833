// What the files of this check share.
#ifndef INFLIGHT_STATE_H
#define INFLIGHT_STATE_H

#include "emu/device/diagnostic.h"

typedef struct {
    uint32_t flights[2]; // By EmuFlightKind.

    // The latest ordinary write, and how many proxy fences its block had passed; none if 0.
    EmuSite written_at;
    uint32_t fences_before;
} InflightWord;

// Of a block.
typedef struct {
    EMU_ARRAY(InflightWord) words;
    uint64_t pieces; // In flight.
    uint32_t proxy_fences;
    uint32_t fenced_warps; // Have passed a wgmma.fence.
} InflightMemory;

// The product that a register's value comes from; none if `site` is 0.
typedef struct {
    EmuSite site;
    uint32_t group;
    bool has_ended;     // And no wgmma.fence has come since.
    EmuSite changed_at; // Since it ended; or 0.
} InflightProduct;

// By row of the warp's stack of words.
typedef EMU_ARRAY(InflightProduct) InflightRegisters;

typedef struct {
    EmuObserver observer;
    EMU_ARRAY(InflightMemory *) memories;
    EMU_ARRAY(InflightRegisters *) warps;
} InflightCheck;

// inflight.c: made when first asked for.
InflightMemory *inflight_memory(EmuObserver *self, EmuResident *block);

// products.c

void inflight_on_product(EmuObserver *self, const EmuStep *step);
void inflight_on_matrix_fence(EmuObserver *self, const EmuStep *step);
void inflight_on_instruction(EmuObserver *self, const EmuStep *step,
                             const EmuInstruction *instruction, uint32_t lanes);

#endif
