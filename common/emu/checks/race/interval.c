#include "emu/checks/race/interval.h"

#include <stdlib.h>

#include "emu/checks/race/check.h"
#include "emu/checks/race/history.h"
#include "emu/checks/race/lanes.h"
#include "emu/checks/race/report.h"

enum {
    OFFSETS_BYTES = EMU_WARP_SIZE * sizeof(uint32_t),
    LARGEST_ENTRY_BYTES = sizeof(RaceLogged) + OFFSETS_BYTES,
    FIRST_LOG_BYTES = 4 << 10,
    MAX_LOG_BYTES = 1 << 20,
};

static RaceLogged *logged_at(const RaceInterval *interval, uint32_t at)
{
    return (RaceLogged *)(interval->log + at);
}

static uint32_t size_of(const RaceLogged *logged)
{
    return logged->span == EMU_WARP_SIZE ? sizeof *logged : LARGEST_ENTRY_BYTES;
}

// No two logged accesses race, so this raises no finding, and needs none of their data. The block's
// clocks have since moved only by whole warps, which orders more but never only some of a warp.
static void replay(RaceCheck *check, RaceResident *resident, const RaceLogged *logged)
{
    uint32_t offsets[EMU_WARP_SIZE];
    for (unsigned lane = 0; lane < EMU_WARP_SIZE; lane++)
        offsets[lane] = race_logged_offset(logged, lane);
    const EmuAccess event = {
        .group = {.site = logged->site, .warp = logged->warp, .lanes = logged->lanes},
        .kind = logged->kind,
        .order = logged->order,
        .bytes = logged->bytes,
        .compares = logged->compares,
        .backwards = logged->backwards,
        .updates = logged->updates,
        .span = logged->span,
        .stride = logged->stride,
        .offsets = offsets,
    };
    race_history_replay(check, &resident->order, &resident->interval.shadow, &event,
                        resident->order.barrier_time + logged->ticks);
}

void race_interval_leave_fast_path(RaceCheck *check, RaceResident *resident)
{
    RaceInterval *interval = &resident->interval;
    if (interval->filter == RACE_FULL_CHECK)
        return;
    interval->filter = RACE_FULL_CHECK;
    race_shadow_reserve(&interval->shadow, resident->order.shared_bytes);
    for (uint32_t at = 0; at < interval->log_bytes; at += size_of(logged_at(interval, at)))
        replay(check, resident, logged_at(interval, at));
}

static void check_in_full(RaceCheck *check, RaceResident *resident, const EmuAccess *access)
{
    race_interval_leave_fast_path(check, resident);
    race_history_check(check, &resident->order, &resident->interval.shadow, access,
                       access->group.lanes);
}

// Only a pointer that has strayed from other memory can write where the loads are muted.
static void check_proof(RaceCheck *check, RaceResident *resident, const EmuAccess *access)
{
    EmuObserverSet *muted = &access->group.block->shared_muted.loads;
    if (access->kind == EMU_LOAD || !(*muted >> check->observer.id & 1))
        return;
    race_report_stray_store(check, &resident->order, access);
    emu_mute(muted, &check->observer, false);
}

static inline uint32_t origin_of(const EmuAccess *access)
{
    const uint32_t first = race_lowest(access->group.lanes);
    return access->offsets[first] - first * (uint32_t)access->stride;
}

// Writes the access just past the end of the log.
static inline RaceLogged *draft(RaceResident *resident, const EmuAccess *access)
{
    RaceLogged *restrict logged = logged_at(&resident->interval, resident->interval.log_bytes);
    logged->site = access->group.site;
    logged->lanes = access->group.lanes;
    logged->origin = origin_of(access);
    logged->stride = access->stride;
    logged->kind = access->kind;
    logged->order = access->order;
    logged->bytes = access->bytes;
    logged->warp = (uint8_t)access->group.warp;
    logged->span = (uint8_t)access->span;
    logged->compares = access->compares;
    logged->backwards = access->backwards;
    logged->updates = access->updates;
    logged->ticks = (uint16_t)resident->order.warps[access->group.warp].ticks;
    if (access->span != EMU_WARP_SIZE)
        memcpy(logged->offsets, access->offsets, OFFSETS_BYTES);
    return logged;
}

// Gives the filter the whole log afresh, and the draft after it.
static bool restart_filter(RaceResident *resident)
{
    RaceInterval *interval = &resident->interval;
    const uint32_t unit_bytes = 1u << race_lowest(interval->widths);
    const bool by_bitmaps = interval->filter == RACE_BITMAPS;
    if (by_bitmaps)
        race_bitmaps_reset(&interval->bitmaps, resident->order.shared_bytes, unit_bytes);
    else
        race_tags_reset(&interval->tags, resident->order.shared_bytes, unit_bytes);
    for (uint32_t at = 0; at <= interval->log_bytes; at += size_of(logged_at(interval, at)))
        if (!(by_bitmaps ? race_bitmaps_add(&interval->bitmaps, logged_at(interval, at))
                         : race_tags_add(&interval->tags, logged_at(interval, at))))
            return false;
    return true;
}

// Tries this filter and those after it.
static void move_to(RaceFilter filter, RaceCheck *check, RaceResident *resident,
                    const EmuAccess *access)
{
    RaceInterval *interval = &resident->interval;
    for (; filter < RACE_FULL_CHECK; filter++) {
        interval->filter = filter;
        if (restart_filter(resident)) {
            interval->log_bytes += size_of(logged_at(interval, interval->log_bytes));
            return;
        }
    }
    check_in_full(check, resident, access);
}

static void log_access(RaceCheck *check, RaceResident *resident, const EmuAccess *access)
{
    RaceInterval *interval = &resident->interval;
    const RaceLogged *logged = draft(resident, access);
    const bool is_narrowest = !(interval->widths & (2 * access->bytes - 1));
    interval->widths |= access->bytes;
    if (interval->filter == RACE_NO_FILTER) {
        interval->kinds |= 1u << access->kind;
        if (interval->kinds == 1u << EMU_LOAD || interval->kinds == 1u << EMU_ATOMIC)
            interval->log_bytes += size_of(logged);
        else
            move_to(RACE_BITMAPS, check, resident, access);
    } else if (is_narrowest) {
        move_to(interval->filter, check, resident, access);
    } else if (interval->filter == RACE_BITMAPS ? race_bitmaps_add(&interval->bitmaps, logged)
                                                : race_tags_add(&interval->tags, logged)) {
        interval->log_bytes += size_of(logged);
    } else {
        move_to(interval->filter + 1, check, resident, access);
    }
}

static bool has_room(const RaceInterval *interval)
{
    return interval->log_bytes + LARGEST_ENTRY_BYTES <= interval->log_capacity;
}

// An atomic or volatile access can be logged like any other so long as it carries no signal.
__attribute__((noinline)) static void check_any(RaceCheck *check, RaceResident *resident,
                                                const EmuAccess *access)
{
    RaceInterval *interval = &resident->interval;
    RaceBlock *block = &resident->order;
    check_proof(check, resident, access);
    if (!has_room(interval) && interval->log_capacity < MAX_LOG_BYTES) {
        const uint32_t capacity = interval->log ? 2 * interval->log_capacity : FIRST_LOG_BYTES;
        interval->log = emu_resized(interval->log, interval->log_capacity, capacity);
        interval->log_capacity = capacity;
    }
    const bool may_signal = !race_is_plain(access) &&
                            (access->order > EMU_RELAXED || block->has_fenced || block->threads);
    if (interval->filter == RACE_FULL_CHECK || !has_room(interval) || may_signal) {
        check_in_full(check, resident, access);
        return;
    }
    if (!race_is_plain(access))
        race_order_note_poll(block, access);
    log_access(check, resident, access);
}

// Whether the bitmaps, as they stand, clear a plain access of a whole run.
static inline bool bitmaps_clear(RaceBitmaps *bitmaps, const EmuAccess *access, uint32_t origin)
{
    const uint32_t lanes = access->group.lanes, stores = -(uint32_t)(access->kind == EMU_STORE);
    const int32_t unit = 1 << bitmaps->unit_bits;
    if (access->stride == unit && access->bytes == unit)
        return race_bitmaps_add_run(bitmaps, (uint32_t)((int32_t)origin >> bitmaps->unit_bits),
                                    access->group.warp, lanes, stores);
    return !access->stride && access->bytes >= unit && race_several(lanes) &&
           race_bitmaps_add_address(bitmaps, origin, access->bytes, lanes, stores);
}

// Does what check_any would, in the cases that make up most of a kernel. What the bitmaps refuse
// here they refuse there too.
EMU_VECTORISED void race_interval_check(RaceCheck *check, RaceResident *resident,
                                        const EmuAccess *access)
{
    RaceInterval *interval = &resident->interval;
    if (!race_is_plain(access) || access->span != EMU_WARP_SIZE || !has_room(interval)) {
        check_any(check, resident, access);
        return;
    }
    const uint32_t origin = origin_of(access);
    if (interval->filter == RACE_NO_FILTER && access->kind == EMU_LOAD &&
        interval->kinds <= 1u << EMU_LOAD) {
        interval->kinds = 1u << EMU_LOAD;
        interval->widths |= access->bytes;
    } else if (interval->filter != RACE_BITMAPS ||
               !bitmaps_clear(&interval->bitmaps, access, origin)) {
        check_any(check, resident, access);
        return;
    }
    *logged_at(interval, interval->log_bytes) = (RaceLogged){
        access->group.site,
        access->group.lanes,
        origin,
        access->stride,
        access->kind,
        access->bytes,
        (uint8_t)access->group.warp,
        .span = EMU_WARP_SIZE,
        .ticks = (uint16_t)resident->order.warps[access->group.warp].ticks,
    };
    interval->log_bytes += sizeof(RaceLogged);
}

void race_interval_free(RaceInterval *interval, RacePool *pool)
{
    race_shadow_destroy(pool, &interval->shadow);
    race_bitmaps_free(&interval->bitmaps);
    free(interval->tags.storage);
    free(interval->log);
}
