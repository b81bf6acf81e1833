// How the hardware splits one warp's memory instruction into transactions.
#ifndef EMU_TRANSACTIONS_H
#define EMU_TRANSACTIONS_H

#include "emu/device/events.h"

typedef struct {
    unsigned actual;
    unsigned ideal; // Had the same data been laid out in the best way.
} EmuTransactions;

// The 32-byte sectors of global memory that a load or store touches.
EmuTransactions emu_count_sectors(const EmuAccess *access);

// The passes over shared memory's 32 banks that a load or store takes.
EmuTransactions emu_count_wavefronts(const EmuAccess *access);

#endif
