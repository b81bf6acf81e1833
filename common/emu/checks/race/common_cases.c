#include "emu/checks/race/common_cases.h"

#include "emu/checks/race/relation.h"

static inline uint32_t if_read_shared(const RaceBlock *block, const RaceShadow *shadow,
                                      RacePiece piece)
{
    const RaceRow *row = &shadow->rows[piece.row];
    return row->read_shared_in == block->operation && !(piece.words & ~row->read_shared_words)
               ? piece.lanes
               : 0;
}

uint32_t race_read_shared_lanes(const RaceBlock *block, const RaceShadow *shadow,
                                const EmuAccess *access, uint32_t lanes)
{
    if (access->kind != EMU_LOAD || access->order != EMU_PLAIN || block->kernel_has_fences ||
        shadow->read_shared_in != block->operation)
        return 0;
    uint32_t shared = 0;
    if (!access->span || access->stride > access->bytes) {
        EMU_EACH_BIT(lane, lanes)
        shared |= if_read_shared(block, shadow, race_piece_of_lane(access, lane));
        return shared;
    }
    while (lanes) {
        const RacePiece piece = race_next_piece(access, lanes);
        shared |= if_read_shared(block, shadow, piece);
        lanes &= ~piece.lanes;
    }
    return shared;
}

static inline bool is_empty_from(const RaceSlot *slot, unsigned word)
{
    while (slot && !slot->cells[word].lanes)
        slot = slot->next;
    return !slot;
}

static inline bool check_exclusive_word(const RaceAccess *current, RaceSlot *slot, unsigned word,
                                        RaceCell mine)
{
    RaceCell *cell = &slot->cells[word];
    if (!is_empty_from(slot->next, word))
        return false;
    if (cell->lanes) {
        const RaceRecord *old = race_relate(current, *cell);
        const bool own = (old->relation & RACE_SAME_WARP) && cell->lanes == mine.lanes;
        if (!own && (cell->lanes & ~old->ordered_lanes))
            return false;
        if (!(old->relation & RACE_SUPERSEDED))
            return own && (old->relation & RACE_READ_BACK) && cell->bytes == RACE_WHOLE_WORD;
    }
    *cell = mine;
    return true;
}

// Whether the cell is of an atomic that differs from the current one only in its thread and site.
static inline bool is_like_update(const RaceAccess *current, RaceCell cell)
{
    const RaceRecord *old = race_record_of(current->check, cell), *now = &current->record;
    return cell.lanes && cell.bytes == RACE_WHOLE_WORD && old->kind == EMU_ATOMIC &&
           old->operation == now->operation && old->strength == now->strength &&
           old->in_toolkit == now->in_toolkit;
}

// A counter has two cells: its latest atomic, and an earlier one. One of them stays as the witness
// (see history.c), and the current access takes the other's place.
static inline bool check_counter_word(const RaceAccess *current, RaceSlot *slot, unsigned word,
                                      RaceCell mine)
{
    if (!slot->next || !is_empty_from(slot->next->next, word))
        return false;
    RaceCell *first = &slot->cells[word], *second = &slot->next->cells[word];
    if (first->followed == second->followed || !is_like_update(current, *first) ||
        !is_like_update(current, *second))
        return false;
    const RaceRecord *now = &current->record;
    RaceCell *witness =
        race_record_of(current->check, *second)->block != now->block                     ? second
        : race_record_of(current->check, *first)->block != now->block || first->followed ? first
                                                                                         : second;
    const RaceRecord *other = race_record_of(current->check, *witness);
    if (other->block == now->block &&
        (other->warp == now->warp || other->time < current->block->barrier_time))
        return false;
    witness->followed = true;
    *(witness == first ? second : first) = mine;
    return true;
}

// Neither state is that of a read-shared word, so `read_shared_words` stays right.
static inline __attribute__((always_inline)) uint32_t
check_lanes(const RaceAccess *current, uint32_t lanes, unsigned words, bool atomic)
{
    RaceRow *const rows = current->shadow->rows;
    const uint32_t *const offsets = current->event->offsets;
    RaceCell mine = {.record = current->record_index, .bytes = RACE_WHOLE_WORD};
    uint32_t others = 0;
    for (; lanes; lanes ^= mine.lanes) {
        const unsigned lane =
            atomic ? emu_earliest_lane(current->event, lanes) : race_lowest(lanes);
        const uint32_t first = offsets[lane] / RACE_WORD_BYTES;
        RaceRow *row = &rows[first / RACE_ROW_WORDS];
        RaceSlot *slot =
            row->slots ? row->slots : race_shadow_open(&current->check->pool, current->shadow, row);
        mine.lanes = 1u << lane;
        unsigned done = 0;
        while (done < words && (atomic ? check_counter_word : check_exclusive_word)(
                                   current, slot, first % RACE_ROW_WORDS + done, mine))
            done++;
        others |= done < words ? mine.lanes : 0;
    }
    return others;
}

uint32_t race_check_common_cases(const RaceAccess *current, uint32_t lanes)
{
    const EmuAccess *access = current->event;
    const unsigned words = access->bytes / RACE_WORD_BYTES;
    if (!words)
        return lanes;
    if (current->record.strength == RACE_PLAIN && !race_is_broadcast(access))
        return words == 1 ? check_lanes(current, lanes, 1, false)
                          : check_lanes(current, lanes, words, false);
    const bool meets_all_its_kind =
        !access->allocation || current->record.strength == RACE_STRONG_DEVICE;
    if (access->kind != EMU_ATOMIC || !meets_all_its_kind || current->block->kernel_has_fences)
        return lanes;
    if (race_is_broadcast(access)) // Each lane would only take the place of the one before.
        return check_lanes(current, 1u << emu_latest_lane(access, lanes), words, true) ? lanes : 0;
    return check_lanes(current, lanes, words, true);
}
