// A word keeps every access that a later one could still race with, and drops an access only when
// others that it keeps would expose any such race. Dropping one for lack of room can hide a race,
// but can never invent one.
#include "emu/checks/race/history.h"

#include <string.h>

#include "emu/checks/race/cell.h"
#include "emu/checks/race/common_cases.h"
#include "emu/checks/race/relation.h"
#include "emu/checks/race/report.h"

// Some of the current lanes, which all touch the same bytes of one word.
typedef struct {
    RaceRow *row;
    unsigned word, bytes;
    uint32_t lanes;
} WordAccess;

// Settles lane by lane whether `suspects`, lanes of a conflicting access, race with the part.
static void examine(RaceAccess *current, uint32_t lanes, const RaceRecord *old, uint32_t suspects)
{
    const unsigned warp = current->record.warp;
    for (; lanes; lanes &= lanes - 1) {
        const unsigned lane = race_lowest(lanes);
        uint32_t unordered = suspects & ~(old->relation & RACE_SAME_WARP ? 1u << lane : 0);
        if (unordered)
            unordered &= ~race_order_lanes_before(current->block, warp, 1u << lane, old);
        if (!unordered)
            continue;
        const uint32_t unpublished =
            unordered &
            ~race_order_lanes_published(current->block, warp * EMU_WARP_SIZE + lane, old);
        race_report_threads(current, lane, old, race_lowest(unpublished ? unpublished : unordered),
                            !unpublished);
        if (unpublished)
            return;
    }
}

// With no room left, the cell least likely to matter: one that is already ordered before this
// warp, or else one of the loads in turn.
static RaceCell *choose_victim(const RaceAccess *current, WordAccess part)
{
    RaceCell *victim = &part.row->slots->cells[part.word];
    uint32_t loads = 0;
    for (RaceSlot *slot = part.row->slots; slot; slot = slot->next) {
        RaceCell *cell = &slot->cells[part.word];
        const RaceRecord *old = race_relate(current, *cell);
        if (!(cell->lanes & ~old->ordered_lanes))
            return cell;
        if (!race_writes(old) && (uint32_t)current->number % ++loads == 0)
            victim = cell;
    }
    return victim;
}

static inline void remember(const RaceAccess *current, WordAccess part, RaceCell more)
{
    if (!race_shadow_add(&current->check->pool, current->shadow, part.row, part.word, more, false))
        *choose_victim(current, part) = more;
}

// The current access reads a strong write, which is therefore over. A poll, or a signal that a
// fence precedes, is how threads wait for one another, so that write is forgotten. A mere update,
// as of a sum, stays to catch a plain load that takes the result too early.
static void observe(const RaceAccess *current, WordAccess part, RaceCell *cell)
{
    RaceCell write = *cell;
    const RaceRecord *old = race_record_of(current->check, write);
    // With no fence on either side the word is a sum or the like, for which nobody waits.
    if (old->operation != current->block->operation &&
        (old->after_fence || current->block->kernel_has_fences ||
         current->event->order == EMU_ACQUIRE))
        race_handovers_note(&current->check->handovers, old->operation, current->block->operation);
    const bool forget = current->record.kind == EMU_LOAD || old->after_fence;
    if (write.followed && !forget)
        return;
    cell->lanes = 0;
    write.followed = true;
    if (!forget)
        remember(current, part, write);
}

// Without fences, two accesses from different blocks stand for all others like them: nothing later
// in the launch comes after both. So do two from different warps, for their block, until its next
// barrier. Returns a cell that makes such a pair with the current access, the wider kind by
// preference.
static RaceCell *find_witness(const RaceAccess *current, WordAccess part)
{
    RaceCell *witness = NULL;
    for (RaceSlot *slot = part.row->slots; slot; slot = slot->next) {
        RaceCell *cell = &slot->cells[part.word];
        if (!cell->lanes || (part.bytes & ~cell->bytes))
            continue;
        const RaceRecord *old = race_relate(current, *cell);
        if ((old->relation & RACE_MAY_WITNESS) && (!witness || old->block != current->record.block))
            witness = cell;
    }
    return witness;
}

// Drops what the current access and a witness stand for, and notes when further loads need no look
// at all.
static void thin_out(const RaceAccess *current, WordAccess part)
{
    const RaceCell *witness = find_witness(current, part);
    if (!witness)
        return;
    const RaceRecord *now = &current->record, *other = race_record_of(current->check, *witness);
    const bool pair_is_wide = other->block != now->block || !current->event->allocation;
    bool read_shared = pair_is_wide && !race_writes(now) && now->strength == RACE_PLAIN &&
                       part.bytes == RACE_WHOLE_WORD;
    for (RaceSlot *slot = part.row->slots; slot; slot = slot->next) {
        RaceCell *cell = &slot->cells[part.word];
        if (!cell->lanes)
            continue;
        const RaceRecord *old = race_relate(current, *cell);
        if (race_writes(old))
            read_shared &= old->operation != now->operation && old->ordered_lanes == EMU_ALL_LANES;
        if (cell != witness && old->operation == now->operation &&
            (pair_is_wide || old->block == now->block) && (old->relation & RACE_SUPERSEDED) &&
            race_stands_for(other, old) && (cell->followed || !witness->followed))
            race_cell_remove(cell, EMU_ALL_LANES, part.bytes);
    }
    if (part.row->read_shared_in != now->operation)
        part.row->read_shared_words = 0;
    part.row->read_shared_in = now->operation;
    if (read_shared)
        current->shadow->read_shared_in = now->operation;
    part.row->read_shared_words |= (uint32_t)read_shared << part.word;
}

// Whether some thread polls the word, or updates it atomically. Volatile accesses to any other
// word of global memory are to data, which needs ordering as plain data does.
static bool is_flag(const RaceAccess *current, WordAccess part)
{
    for (const RaceSlot *slot = part.row->slots; slot; slot = slot->next) {
        const RaceCell cell = slot->cells[part.word];
        const RaceRecord *old = cell.lanes ? race_record_of(current->check, cell) : NULL;
        if (old && old->strength != RACE_PLAIN && !old->may_be_data)
            return true;
    }
    return false;
}

// Checks the part against one cell that overlaps it, and drops what the part supersedes.
// Returns the cell's relation, with RACE_READ_BACK only if that holds for the whole part.
static inline unsigned compare(RaceAccess *current, WordAccess part, RaceCell *cell,
                               unsigned conflicts)
{
    const RaceRecord *old = race_relate(current, *cell);
    const unsigned relation = old->relation;
    // Most cells of a long history are other warps' loads, which mean nothing to one more.
    if (!(relation & (conflicts | RACE_SAME_WARP | RACE_OBSERVED)) && !old->ordered_lanes)
        return relation;
    const uint32_t own = relation & RACE_SAME_WARP ? part.lanes : 0;
    const uint32_t harmless = old->ordered_lanes | (race_several(own) ? 0 : own);
    // Whoever draws the last ticket from a counter may reset it with a plain store.
    if ((relation & conflicts) && (cell->lanes & ~harmless) &&
        !(cell->followed && current->record.strength == RACE_PLAIN &&
          race_writes(&current->record)))
        examine(current, part.lanes, old, race_cell_lanes_at(*cell, part.bytes) & ~harmless);

    if (relation & RACE_SUPERSEDED)
        race_cell_remove(cell, old->ordered_lanes | own, part.bytes);
    else if (own == cell->lanes && !cell->spread && !(part.bytes & ~cell->bytes) &&
             (relation & RACE_READ_BACK))
        return relation;
    if ((relation & RACE_OBSERVED) && cell->lanes)
        observe(current, part, cell);
    return relation & ~RACE_READ_BACK;
}

static inline void check_word(RaceAccess *current, WordAccess part)
{
    const bool is_data = current->record.may_be_data && !is_flag(current, part);
    const unsigned conflicts = RACE_CONFLICTS | (is_data ? RACE_CONFLICTS_AS_DATA : 0);
    unsigned relations = 0;
    for (RaceSlot *slot = part.row->slots; slot; slot = slot->next) {
        RaceCell *cell = &slot->cells[part.word];
        if (cell->lanes && (cell->bytes & part.bytes))
            relations |= compare(current, part, cell, conflicts);
    }
    if (race_writes(&current->record))
        part.row->read_shared_words &= ~(1u << part.word);
    if (relations & RACE_READ_BACK)
        return;
    if ((relations & RACE_MAY_WITNESS) && !current->block->kernel_has_fences)
        thin_out(current, part);
    remember(current, part,
             (RaceCell){.lanes = part.lanes, .record = current->record_index, .bytes = part.bytes});
}

static bool have_one_history(const RaceRow *row, unsigned first, unsigned words)
{
    for (const RaceSlot *slot = row->slots; slot; slot = slot->next)
        for (unsigned word = first + 1; word < first + words; word++)
            if (memcmp(&slot->cells[first], &slot->cells[word], sizeof(RaceCell)) != 0)
                return false;
    return true;
}

// The words of a float4 have mostly had the same past, and then the first speaks for all.
static void check_words(RaceAccess *current, WordAccess part, unsigned words)
{
    RaceRow *row = part.row;
    const bool alike = words > 1 && have_one_history(row, part.word, words);
    for (unsigned i = 0; i < (alike ? 1 : words); i++)
        check_word(current, (WordAccess){row, part.word + i, part.bytes, part.lanes});
    if (!alike)
        return;
    for (RaceSlot *slot = row->slots; slot; slot = slot->next)
        for (unsigned i = 1; i < words; i++)
            slot->cells[part.word + i] = slot->cells[part.word];
    const uint32_t all = ((1u << words) - 1) << part.word;
    row->read_shared_words = row->read_shared_words >> part.word & 1
                                 ? row->read_shared_words | all
                                 : row->read_shared_words & ~all;
}

// The lanes among `lanes` that follow its earliest and have the same address, that one included.
static inline uint32_t run_at_same_address(const EmuAccess *access, uint32_t lanes)
{
    const uint32_t offset = access->offsets[emu_earliest_lane(access, lanes)];
    uint32_t rest = lanes;
    while (rest && access->offsets[emu_earliest_lane(access, rest)] == offset)
        rest ^= 1u << emu_earliest_lane(access, rest);
    return lanes & ~rest;
}

// Loads of one address go together. Stores go one by one, and so meet each other. Of atomics only
// the last goes apart, to follow the others.
static inline uint32_t next_lanes(const EmuAccess *access, uint32_t rest)
{
    if (access->kind == EMU_STORE)
        return rest & -rest;
    const uint32_t run = race_is_broadcast(access) ? rest : run_at_same_address(access, rest);
    const bool splits = access->kind == EMU_ATOMIC && race_several(run);
    return splits ? run ^ 1u << emu_latest_lane(access, run) : run;
}

static RaceStrength strength_of(const RaceAccess *current)
{
    const EmuAccess *access = current->event;
    if (race_is_plain(access))
        return RACE_PLAIN;
    if (access->allocation)
        return access->scope == EMU_SCOPE_BLOCK ? RACE_STRONG_BLOCK : RACE_STRONG_DEVICE;
    // A warp that fills a volatile shared array is moving data, not raising a flag.
    const bool fills_array =
        access->order == EMU_VOLATILE && access->kind == EMU_STORE && !current->block->has_fenced &&
        run_at_same_address(access, access->group.lanes) != access->group.lanes;
    const bool reaches_cluster = current->block->in_cluster && access->scope != EMU_SCOPE_BLOCK;
    return fills_array ? RACE_PLAIN : reaches_cluster ? RACE_STRONG_DEVICE : RACE_STRONG_BLOCK;
}

static void make_record(RaceAccess *current, uint32_t time)
{
    RaceCheck *check = current->check;
    const EmuAccess *access = current->event;
    current->number = ++check->access_count;
    current->record = (RaceRecord){
        .operation = current->block->operation,
        .block = current->block->number,
        .time = time,
        .site = access->group.site,
        .warp = (uint8_t)access->group.warp,
        .kind = access->kind,
        .strength = strength_of(current),
        .volatile_shared = !access->allocation && access->order == EMU_VOLATILE,
        .after_fence = current->block->has_fenced || race_order_releases(access),
        .compares = access->compares,
        .updates = access->updates,
        .may_be_data = access->allocation && access->may_be_data,
        .in_toolkit = emu_site_in_toolkit(&check->observer.device->sites, access->group.site),
    };
    current->record_index =
        race_pool_intern(&check->pool, check->observer.device->findings, &current->record);
}

// The tiles of a matrix product have long histories, which outgrow the processor's cache. Walking
// all the lanes' together lets their misses overlap.
static void fetch_histories(const RaceAccess *current, uint32_t lanes)
{
    const uint32_t *offsets = current->event->offsets;
    const RaceSlot *slots[EMU_WARP_SIZE];
    EMU_EACH_BIT(lane, lanes)
    slots[lane] = current->shadow->rows[offsets[lane] / RACE_ROW_BYTES].slots;
    while (lanes) {
        EMU_EACH_BIT(lane, lanes)
        {
            if (!slots[lane]) {
                lanes ^= 1u << lane;
                continue;
            }
            const RaceCell *cells =
                &slots[lane]->cells[offsets[lane] / RACE_WORD_BYTES % RACE_ROW_WORDS];
            __builtin_prefetch(cells);
            __builtin_prefetch(cells + 3);
            slots[lane] = slots[lane]->next;
        }
    }
}

static void check_lanes(RaceAccess *current, uint32_t lanes)
{
    const EmuAccess *access = current->event;
    const unsigned words = (access->bytes + RACE_WORD_BYTES - 1) / RACE_WORD_BYTES;
    if (words == 4 && lanes == EMU_ALL_LANES && !access->allocation)
        fetch_histories(current, lanes);
    for (uint32_t rest = race_check_common_cases(current, lanes); rest;) {
        const uint32_t offset = access->offsets[emu_earliest_lane(access, rest)];
        const WordAccess part = {
            .row = &current->shadow->rows[offset / RACE_ROW_BYTES],
            .word = offset / RACE_WORD_BYTES % RACE_ROW_WORDS,
            .bytes = race_bytes_in_word(offset, access->bytes),
            .lanes = next_lanes(access, rest),
        };
        check_words(current, part, words);
        rest &= ~part.lanes;
    }
}

static void check_now(RaceAccess *current, uint32_t lanes)
{
    make_record(current, race_order_now(current->block, current->event->group.warp));
    // After the record, since a release moves time on; before the check, since an acquire orders
    // it.
    if (current->record.strength != RACE_PLAIN)
        race_order_communicate(current->block, current->owner, current->event);
    check_lanes(current, lanes);
}

void race_history_check(RaceCheck *check, RaceBlock *block, RaceShadow *shadow,
                        const EmuAccess *access, uint32_t lanes)
{
    lanes &= ~race_read_shared_lanes(block, shadow, access, lanes);
    if (lanes)
        check_now(&(RaceAccess){access, check, block, block, .shadow = shadow}, lanes);
}

void race_history_check_shared(RaceCheck *check, RaceBlock *block, RaceBlock *owner,
                               RaceShadow *shadow, const EmuAccess *access)
{
    check_now(&(RaceAccess){access, check, block, owner, .shadow = shadow}, access->group.lanes);
}

void race_history_replay(RaceCheck *check, RaceBlock *block, RaceShadow *shadow,
                         const EmuAccess *access, uint32_t time)
{
    const uint32_t lanes =
        access->group.lanes & ~race_read_shared_lanes(block, shadow, access, access->group.lanes);
    RaceAccess current = {access, check, block, block, .shadow = shadow};
    make_record(&current, time);
    check_lanes(&current, lanes);
}
