// Asynchronous work on a block's shared memory that has yet to land.
//
// Such work lands as late as it may: when a thread awaits its group, or polls the mbarrier that it
// reports to. So a program that forgets to wait reads old data every time. Its access to shared
// memory is published when it begins and again when it lands, which stands for all the time
// between.
#ifndef EMU_FLIGHTS_H
#define EMU_FLIGHTS_H

#include "emu/ir/ir.h"

// Each thread commits and awaits three kinds of groups, apart from each other.
typedef enum {
    EMU_COPY_GROUPS,
    EMU_BULK_GROUPS,
    EMU_MATRIX_GROUPS,
    EMU_GROUP_KINDS,
    EMU_NO_GROUP = EMU_GROUP_KINDS, // It reports to an mbarrier.
} EmuGroupKind;

typedef enum { EMU_FLIGHT_WRITES, EMU_FLIGHT_READS, EMU_FLIGHT_REPORTS } EmuFlightKind;

// Up to 32 pieces of shared memory, each of a lane's own or all of one lane's.
typedef struct EmuFlight {
    struct EmuFlight *next; // In the order begun.
    EmuFlightKind kind;
    EmuGroupKind group_kind;
    EmuContext *context;
    const EmuInstruction *instruction;
    struct EmuResident *sender; // The block that began it, which may be a neighbour.
    uint32_t warp;
    uint32_t pieces; // A bit for each that has yet to land.
    bool is_bulk;    // Whether `owner` began all of them, rather than lane l piece l.
    uint32_t owner;
    uint32_t bytes;                   // Of each piece.
    uint32_t barrier;                 // The mbarrier's offset, if it has one.
    uint32_t completed_bytes;         // What it reports to that; 0 is an arrival.
    uint32_t offsets[EMU_WARP_SIZE];  // Into the block's memory.
    uint32_t groups[EMU_WARP_SIZE];   // How many its thread had committed before it.
    uint32_t words[4][EMU_WARP_SIZE]; // What it will write, as a store's registers hold it.
} EmuFlight;

typedef struct {
    EmuFlight *first, *last, *spare;
    uint32_t (*committed)[EMU_MAX_BLOCK_THREADS]; // By kind and thread; NULL until needed.
} EmuFlights;

// A zeroed flight, last in order.
EmuFlight *emu_flights_add(EmuFlights *flights);

// Takes out those with no piece left.
void emu_flights_sweep(EmuFlights *flights);

// For a block that has ended: nothing is left that could see them land.
void emu_flights_drop(EmuFlights *flights);
void emu_flights_free(EmuFlights *flights);

// The count of a kind of groups for each of a warp's lanes. Only differences mean anything.
uint32_t *emu_flights_committed(EmuFlights *flights, EmuGroupKind kind, uint32_t warp);

#endif
