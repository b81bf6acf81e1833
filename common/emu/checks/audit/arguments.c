// What the host says by the way that it asks: a launch's shape and parameters, and a copy's places.
#include <stdlib.h>

#include "emu/checks/audit/ledger.h"

static AuditRoutine *find_routine(Audit *audit, const void *first, const void *second)
{
    for (uint32_t i = 0; i < AUDIT_ROUTINES; i++)
        if (audit->routines[i].first == first && audit->routines[i].second == second)
            return &audit->routines[i];
    AuditRoutine *oldest = &audit->routines[audit->routine_count++ % AUDIT_ROUTINES];
    free(oldest->habit.words);
    *oldest = (AuditRoutine){.first = first, .second = second};
    return oldest;
}

// Goes on to this routine. Returns whether the one before led to it last time too, since the choice
// of a kernel can say as much as its arguments.
static bool follows_as_before(Audit *audit, const void *first, const void *second)
{
    AuditRoutine *before = audit->latest;
    audit->latest = find_routine(audit, first, second);
    const bool as_before = !before || before->follower == audit->latest;
    if (before)
        before->follower = audit->latest;
    return as_before;
}

static EmuNovelty rate_number(Audit *audit, uint32_t word)
{
    if (emu_is_round(word))
        return EMU_FAMILIAR;
    for (uint32_t i = 0; i < AUDIT_RECENT_WORDS; i++)
        if (audit->recent[i] == word)
            return EMU_FAMILIAR;
    audit->recent[audit->recent_count++ % AUDIT_RECENT_WORDS] = word;
    return emu_corpus_has(&audit->granted, word) ? EMU_FAMILIAR : EMU_NOVEL;
}

// Of a pointer into an allocation, only the distance from the start is news, counted in words.
static EmuNovelty rate_parameter(Audit *audit, const EmuLaunch *launch, uint32_t position,
                                 uint32_t word)
{
    uint64_t address = 0;
    const size_t at = position / 2 * sizeof address;
    if (at + sizeof address <= emu_kernel_info(launch->kernel)->parameter_bytes)
        memcpy(&address, launch->parameters + at, sizeof address);
    const EmuAllocation *found = emu_allocation_find(&audit->observer.device->memory, address);
    if (!found || address - found->address > found->bytes)
        return rate_number(audit, word);
    return position % 2 ? EMU_FAMILIAR
                        : rate_number(audit, (address - found->address) / AUDIT_WORD_BYTES);
}

static void count(Audit *audit, EmuNovelty novelty, EmuOperation operation)
{
    if (audit_is_informed(audit))
        audit_count(audit, novelty, operation, &audit->argument_bytes);
}

void audit_launch_arguments(Audit *audit, const EmuLaunch *launch)
{
    const uint32_t shape[] = {launch->grid[0],
                              launch->grid[1],
                              launch->grid[2],
                              launch->block[0],
                              launch->block[1],
                              launch->block[2],
                              launch->dynamic_shared_bytes,
                              launch->cluster[0] << 16 | launch->cluster[1] << 8 |
                                  launch->cluster[2]};
    const uint32_t bytes = emu_kernel_info(launch->kernel)->parameter_bytes;
    const uint32_t words = (bytes + AUDIT_WORD_BYTES - 1) / AUDIT_WORD_BYTES;
    const uint32_t positions = words + EMU_COUNT_OF(shape);
    bool reshaped = !follows_as_before(audit, launch->kernel, NULL);
    EmuHabit *habit = &audit->latest->habit;
    for (uint32_t i = 0; i < EMU_COUNT_OF(shape); i++)
        reshaped |= !emu_habit_expects(habit, positions, words + i, shape[i]);
    if (reshaped)
        count(audit, EMU_FAMILIAR, launch->operation);
    for (uint32_t i = 0; i < words; i++) {
        const uint32_t at = i * AUDIT_WORD_BYTES;
        uint32_t word = 0;
        memcpy(&word, launch->parameters + at, bytes - at < sizeof word ? bytes - at : sizeof word);
        if (!emu_habit_expects(habit, positions, i, word))
            count(audit, rate_parameter(audit, launch, i, word), launch->operation);
    }
}

void audit_transfer_arguments(Audit *audit, const EmuTransfer *transfer)
{
    const uint32_t words[] = {transfer->to_offset, transfer->from_offset, transfer->bytes};
    bool moved = !follows_as_before(audit, transfer->to, transfer->from);
    EmuHabit *habit = &audit->latest->habit;
    for (uint32_t i = 0; i < EMU_COUNT_OF(words); i++)
        moved |= !emu_habit_expects(habit, EMU_COUNT_OF(words), i, words[i]);
    if (moved)
        count(audit, EMU_FAMILIAR, transfer->operation);
}
