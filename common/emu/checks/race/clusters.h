// Blocks that reach each other's shared memory. No barrier of one block wipes the history of such
// memory, so all of it gets the full check, against the clocks of whichever block makes the access.
//
// The memory lasts only as long as its block. So a neighbour's access must also come after a sign
// that the block has begun, and before something that one of its threads waits for.
#ifndef EMU_RACE_CLUSTERS_H
#define EMU_RACE_CLUSTERS_H

#include "emu/checks/race/access.h"

typedef struct RaceResident RaceResident;

// A warp's latest access to a neighbour.
typedef struct {
    RaceRecord record;
    uint32_t lane, offset, bytes;
    uint32_t phase; // The first of the cluster's barrier that it comes before, counting from 1.
} RaceVisit;

// What a block keeps if it is in a cluster. All zeros is fit for race_cluster_begin.
typedef struct {
    RaceResident *leader;
    uint32_t live_threads;
    uint32_t awaited_phases;                                     // By any of its threads.
    uint32_t arrived[EMU_MAX_WARPS], arrived_for[EMU_MAX_WARPS]; // Lanes, and the phase.
    uint32_t visitors[EMU_MAX_CLUSTER_BLOCKS]; // By rank: the warps that have a visit.
    RaceVisit (*visits)[EMU_MAX_WARPS];        // By rank; NULL until the first.

    // For the whole cluster, in its leader.
    uint32_t phases;               // How often the barrier has opened.
    RaceClock *arrivals, *opening; // What has been released to it, by now and by then.
} RaceMember;

// After race_order_begin, and before race_order_end.
void race_cluster_begin(RaceCheck *check, RaceResident *resident, RaceResident *leader);
void race_cluster_end(RaceMember *member);

void race_cluster_barrier(RaceCheck *check, RaceResident *resident, const EmuGroup *group,
                          EmuClusterStep step);

// For an access by `resident` to the shared memory of `owner`, which may be the same.
void race_cluster_check(RaceCheck *check, RaceResident *resident, RaceResident *owner,
                        const EmuAccess *access);

#endif
