// What a device tells its observers. Every check and every model is one: it fills in the members
// of EmuEvents that it wants, and subscribes. The device names none of them.
//
// Events arrive in the order executed, and those of overlapping launches interleave. An observer
// may read the device's state and raise findings, but changes only what is marked as its own, so a
// program runs the same whoever watches. One that is disabled, or has no handler for an event, or
// has muted a piece of memory, costs nothing there.
//
// Lane `l` of warp `w` is thread 32 * w + l of its block.
#ifndef EMU_EVENTS_H
#define EMU_EVENTS_H

#include "emu/base/rows.h"
#include "emu/device/launch.h"
#include "emu/ir/site.h"

// The executor's state, for the observers that look into it; see executor.h.
typedef struct EmuStep EmuStep;
typedef struct EmuInstruction EmuInstruction;
typedef struct EmuCollective EmuCollective;
typedef struct EmuOperand EmuOperand;
typedef struct EmuRegion EmuRegion;
typedef struct EmuFlight EmuFlight;

typedef enum { EMU_SCOPE_BLOCK, EMU_SCOPE_DEVICE, EMU_SCOPE_SYSTEM } EmuScope;
typedef enum { EMU_LOAD, EMU_STORE, EMU_ATOMIC } EmuAccessKind;
typedef enum {
    EMU_PLAIN,
    EMU_VOLATILE,
    EMU_RELAXED,
    EMU_ACQUIRE,
    EMU_RELEASE,
    EMU_ACQUIRE_RELEASE,
} EmuOrder;

// Asynchronous work touches no register, and its access to shared memory is published twice; see
// flights.h.
typedef enum { EMU_ORDINARY, EMU_ASYNC_BEGIN, EMU_ASYNC_END } EmuAccessRole;

// A block that is resident. Later blocks, of any launch, reuse it with its `shadows` as they were.
typedef struct EmuResident {
    const EmuLaunch *launch;
    uint64_t index;   // In its grid.
    uint64_t ordinal; // The same, but counted cluster by cluster, as blocks begin.
    double weight;    // How many of the grid's blocks it stands for: 1, unless some are skipped.
    EmuObserverSet tracers; // Those that trace all its warps. One may join at `block_begin`.
    uint32_t shared_bytes;
    EmuMuted shared_muted;            // Empty when a block begins.
    void *shadows[EMU_MAX_OBSERVERS]; // Each observer's own, by id. NULL until it sets it.

    // Rank 0 of its cluster, which begins first. NULL if it can have no dealings with one.
    struct EmuResident *leader;
    uint32_t rank;
} EmuResident;

// A place in an allocation or, where that is NULL, in shared memory: the neighbour's or, where that
// is NULL too, the block's own.
typedef struct {
    EmuAllocation *allocation;
    uint32_t offset;
    EmuResident *neighbour;
} EmuBytesAt;

// Some lanes of one warp at one instruction.
typedef struct {
    EmuResident *block;
    EmuSite site;
    uint32_t warp, lanes;
} EmuGroup;

// One instruction's valid accesses to one piece of memory, sent before they take effect. Stores
// and atomics take effect in lane order, unless they go `backwards`.
typedef struct {
    EmuGroup group;
    uint8_t kind, order, scope; // EmuAccessKind, EmuOrder and EmuScope.
    uint8_t bytes;              // Per lane: 1, 2, 4, 8 or 16. Offsets are multiples of it.
    uint8_t element_bytes;      // A vector has several elements.
    uint8_t role;               // EmuAccessRole
    bool compares;              // The atomic is a compare-and-swap.
    bool updates;               // The store ends a volatile `+=`.
    bool may_be_data;           // A volatile store, or a volatile load that is no poll.
    bool continued;             // A further part of an instruction that spans allocations.
    bool backwards;             // The atomic takes effect from the highest lane down.

    // The access pattern. The warp falls into runs of `span` lanes (32, 16 or 8), and within each,
    // lanes that take part lie `stride` bytes apart for each lane between them. A span of 0
    // promises nothing. The commonest are a broadcast (32, 0) and a coalesced access (32, `bytes`).
    uint32_t span;
    int32_t stride;
    const uint32_t *offsets; // Per lane, into `memory`; junk for lanes that take no part.

    EmuAllocation *allocation; // NULL for shared and local memory.
    EmuResident *neighbour;    // Whose shared memory it is, if not the group's own block's.
    const uint8_t *memory;     // The allocation's, the block's or the warp's bytes.
    const void *values[4];     // For a store, each element's register; see emu_access_stored.
    const EmuStep *step;
    const EmuInstruction *instruction;
} EmuAccess;

// Of some of an access's lanes, at least one: which takes effect first, and which last.
static inline unsigned emu_earliest_lane(const EmuAccess *access, uint32_t lanes)
{
    return access->backwards ? 31 - (unsigned)__builtin_clz(lanes) : (unsigned)__builtin_ctz(lanes);
}

static inline unsigned emu_latest_lane(const EmuAccess *access, uint32_t lanes)
{
    return access->backwards ? (unsigned)__builtin_ctz(lanes) : 31 - (unsigned)__builtin_clz(lanes);
}

// The block whose memory an access to shared memory touches.
static inline EmuResident *emu_access_owner(const EmuAccess *access)
{
    return access->neighbour ? access->neighbour : access->group.block;
}

// Copies out the `bytes` bytes that one lane of a store writes.
static inline void emu_access_stored(const EmuAccess *access, uint32_t lane, uint8_t *bytes)
{
    const uint32_t size = access->element_bytes, pitch = size == 8 ? 8 : 4;
    for (uint32_t i = 0; i * size < access->bytes; i++)
        memcpy(bytes + i * size, (const uint8_t *)access->values[i] + lane * pitch, size);
}

// One lane's access that is not valid. It is dropped, and a load gives 0.
typedef struct {
    const EmuStep *step;
    const EmuInstruction *instruction;
    const EmuRegion *region; // Where the pointer came from.
    EmuAccessKind kind;
    uint64_t address;
    uint32_t lane, bytes;
    bool explained; // An observer sets this if it knows the cause, so that later ones stay silent.
} EmuBadAccess;

// A block's barrier that is about to open.
typedef struct {
    EmuResident *block;
    EmuSite site;          // Of the last arrival.
    uint32_t number;       // 0 for __syncthreads.
    const uint32_t *lanes; // By warp: those that took part, or had exited.
    uint32_t warps;
    bool whole_block; // Every thread that has not exited waits in it.
    bool one_site;    // They all came by the same instruction.
    bool counted;     // It was given a number of threads.
} EmuBarrierOpening;

// What some lanes do at their cluster's barrier. When it opens, the group is only the leader.
typedef enum {
    EMU_CLUSTER_ARRIVES,  // And orders nothing that no fence has.
    EMU_CLUSTER_RELEASES, // Arrives, in the usual way.
    EMU_CLUSTER_EXITS,    // Which counts as that.
    EMU_CLUSTER_OPENS,
    EMU_CLUSTER_PASSES,
} EmuClusterStep;

// fence.proxy.async, and wgmma.fence.
typedef enum { EMU_PROXY_FENCE, EMU_MATRIX_FENCE } EmuAsyncFence;

typedef struct EmuObserver EmuObserver;

// Any member may be NULL.
typedef struct {
    // The device is being freed. Like `freeing`, it comes to disabled observers too.
    void (*destroy)(EmuObserver *self);

    // The queue is about to begin or resume a piece of work.
    void (*queue_running)(EmuObserver *self, const EmuDevice *device);
    // The host has waited for some work, if only for work that had already ended.
    void (*host_waited)(EmuObserver *self, const EmuDevice *device);

    // Global memory, outside kernels. A transfer is published after its bytes have moved.
    void (*allocated)(EmuObserver *self, EmuAllocation *allocation);
    void (*transfer)(EmuObserver *self, const EmuTransfer *transfer);
    void (*freeing)(EmuObserver *self, EmuAllocation *allocation);

    // A launch stays valid from its beginning to its end. Blocks begin in index order, but a
    // cluster's begin together, and end when the last of them has exited.
    void (*launch_begin)(EmuObserver *self, const EmuLaunch *launch);
    void (*launch_end)(EmuObserver *self, const EmuLaunch *launch);
    void (*block_begin)(EmuObserver *self, EmuResident *block);
    void (*block_end)(EmuObserver *self, EmuResident *block);
    // One of the block's turns is over, in which it ran so many warp instructions.
    void (*turn_end)(EmuObserver *self, EmuResident *block, uint64_t instructions);

    // To shared, global or constant memory; and to the threads' own stacks.
    void (*access)(EmuObserver *self, const EmuAccess *access);
    void (*local_access)(EmuObserver *self, const EmuAccess *access);
    // After each lane of an atomic, with what it found. It is muted as a load is.
    void (*atomic_applied)(EmuObserver *self, const EmuAccess *access, uint32_t lane, uint64_t old);

    // Asynchronous work on shared memory begins, and some of its pieces are about to land.
    void (*flight_begin)(EmuObserver *self, EmuResident *block, const EmuFlight *flight);
    void (*flight_end)(EmuObserver *self, EmuResident *block, const EmuFlight *flight,
                       uint32_t pieces);
    // Where the bytes that such work will write come from; NULL for zeros.
    void (*copy)(EmuObserver *self, const EmuStep *step, EmuBytesAt to, const EmuBytesAt *from,
                 uint32_t bytes);
    // The warp's next instruction is a wgmma's product.
    void (*async_product)(EmuObserver *self, const EmuStep *step);
    void (*async_fence)(EmuObserver *self, const EmuStep *step, EmuAsyncFence fence);

    void (*fence)(EmuObserver *self, const EmuGroup *group, EmuScope scope);
    void (*barrier)(EmuObserver *self, const EmuBarrierOpening *opening);
    void (*cluster_barrier)(EmuObserver *self, const EmuGroup *group, EmuClusterStep step);
    // These lanes met at __syncwarp.
    void (*warp_sync)(EmuObserver *self, const EmuGroup *group);
    // These lanes met in a shuffle, vote or match, which passes values but orders no memory.
    void (*warp_exchange)(EmuObserver *self, const EmuGroup *group);

    // The step's lanes are in a fresh frame that has variables without a value, which hold junk.
    void (*frame_begin)(EmuObserver *self, const EmuStep *step);
    // Before each instruction of a warp that the observer traces; see emu_trace_warp. `lanes` have
    // passed its guard.
    void (*instruction)(EmuObserver *self, const EmuStep *step, const EmuInstruction *instruction,
                        uint32_t lanes);
    // A shuffle, vote or match whose results are about to be stored, if the warp is traced or a
    // lane read an absent one. Each party is one split of the warp.
    void (*collective)(EmuObserver *self, const EmuStep *parties, uint32_t count,
                       const EmuCollective *collective);
    // printf reads an argument from these bytes.
    void (*print)(EmuObserver *self, const EmuStep *step, EmuSite site, uint32_t lane,
                  uint64_t address, uint32_t bytes, uint64_t value);
    // printf or malloc gives a lane of a traced warp one word of its result.
    void (*external_result)(EmuObserver *self, const EmuStep *step, const EmuOperand *result,
                            uint32_t lane);

    // Things that a correct program never does.
    void (*bad_access)(EmuObserver *self, EmuBadAccess *access);
    void (*bad_free)(EmuObserver *self, const EmuStep *step, EmuSite site, uint32_t lane,
                     uint64_t address);
    // Lanes come to a collective that they cannot hold by themselves, and perhaps rightly wait.
    void (*collective_wait)(EmuObserver *self, const EmuStep *step, uint32_t lanes);
    // The step waits in a collective that can never complete, and is about to be let go.
    void (*collective_stuck)(EmuObserver *self, const EmuStep *step);

    // Only these lanes of a warp are at a matrix instruction.
    void (*partial_warp)(EmuObserver *self, const EmuStep *step, EmuSite site, uint32_t lanes);

    // The program cannot go on. An observer may stop it with better words than the device's own.
    void (*deadlock)(EmuObserver *self, EmuGrid *grid);
    void (*timeout)(EmuObserver *self, const EmuStep *step);
    void (*trap)(EmuObserver *self, const EmuStep *step, EmuSite site, uint32_t lanes);
} EmuEvents;

// An observer's own state begins with this.
struct EmuObserver {
    EmuEvents on;
    EmuDevice *device;
    uint32_t id;
    bool traces_all; // It gets `instruction` for every warp.
};

// Observers hear of an event in the order subscribed. One starts enabled, and may be switched only
// while no launch is running.
void emu_subscribe(EmuDevice *device, EmuObserver *observer);
void emu_observer_enable(EmuObserver *observer, bool enabled);

// A new observer with no state of its own, which is freed with the device.
EmuObserver *emu_subscribe_stateless(EmuDevice *device, EmuEvents handlers);

static inline void emu_mute(EmuObserverSet *muted, const EmuObserver *observer, bool mute)
{
    *muted = (*muted & ~(1u << observer->id)) | (uint32_t)mute << observer->id;
}

// The rest is for the device.

#define EMU_EVENT_NUMBER(event) (offsetof(EmuEvents, event) / sizeof(void (*)(void)))

typedef struct {
    EmuObserver *all[EMU_MAX_OBSERVERS];
    uint32_t count;
    EmuObserverSet tracing_all;
    EmuObserverSet listening[sizeof(EmuEvents) / sizeof(void (*)(void))]; // By event.
} EmuObservers;

#define EMU_LISTENERS(device, event) ((device)->observers.listening[EMU_EVENT_NUMBER(event)])

// Tells those of a set that listen, or all that do.
#define EMU_PUBLISH_TO(device, set, event, ...)                                                    \
    EMU_EACH_BIT(listener, EMU_LISTENERS(device, event) & (set))                                   \
    (device)->observers.all[listener]->on.event((device)->observers.all[listener], __VA_ARGS__)
#define EMU_PUBLISH(device, event, ...) EMU_PUBLISH_TO(device, UINT16_MAX, event, __VA_ARGS__)

// Sends `destroy`.
void emu_observers_destroy(EmuDevice *device);

#endif
