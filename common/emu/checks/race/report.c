#include "emu/checks/race/report.h"

#include <string.h>

#include "emu/checks/race/lanes.h"
#include "emu/checks/race/relation.h"
#include "emu/checks/race/wording.h"

enum { MAX_ACCESS_BYTES = 16 };

// A current lane and the earlier access that it races with.
typedef struct {
    RaceCheck *check;
    const EmuDevice *device;
    const RaceAccess *current;
    unsigned lane, old_lane;
    const RaceRecord *now, *old;
    EmuPlace place, old_place;
    bool published, same_value;
} Race;

// The other lanes of the instruction that have this lane's address.
static uint32_t lanes_sharing_address(const EmuAccess *access, unsigned lane)
{
    uint32_t lanes = 0;
    for (uint32_t rest = access->group.lanes & ~(1u << lane); rest; rest &= rest - 1)
        if (access->offsets[race_lowest(rest)] == access->offsets[lane])
            lanes |= rest & -rest;
    return lanes;
}

static bool in_same_block(const Race *race)
{
    return race->old->block == race->now->block;
}

static bool in_same_warp(const Race *race)
{
    return in_same_block(race) && race->old->warp == race->now->warp;
}

static bool stores_same_value(const Race *race)
{
    const EmuAccess *access = race->current->event;
    if (race->now->kind != EMU_STORE || race->old->kind != EMU_STORE)
        return false;
    // Memory does not yet hold what the lower lanes of this very instruction store.
    const uint32_t lower = lanes_sharing_address(access, race->lane) & ((1u << race->lane) - 1);
    const bool in_flight =
        in_same_warp(race) && race->old->site == race->now->site && (lower >> race->old_lane & 1);
    uint8_t mine[MAX_ACCESS_BYTES], theirs[MAX_ACCESS_BYTES];
    emu_access_stored(access, race->lane, mine);
    if (in_flight)
        emu_access_stored(access, race->old_lane, theirs);
    return !memcmp(mine, in_flight ? theirs : access->memory + access->offsets[race->lane],
                   access->bytes);
}

// Cooperative groups pass their own scratch between lanes on the strength of a shuffle.
static bool inside_cooperative_groups(const Race *race, const RaceRecord *record)
{
    const char *file = emu_site_innermost(&race->device->sites, record->site).file;
    return file && strstr(file, "/cooperative_groups") && emu_is_toolkit_file(file);
}

// The site of the plain load, if the other access is a compare-and-swap; otherwise 0.
static EmuSite possible_guess(const Race *race)
{
    return race_may_be_guess(race->now, race->old)   ? race->now->site
           : race_may_be_guess(race->old, race->now) ? race->old->site
                                                     : 0;
}

static bool is_excused(const Race *race)
{
    if (possible_guess(race) && race_cas_loops_knows(&race->check->cas_loops, possible_guess(race)))
        return true;
    if (race->now->in_toolkit && race->old->in_toolkit)
        return true;
    if (race_handovers_order(&race->check->handovers, race->old->operation, race->now->operation))
        return true;
    if (race->published && race->now->volatile_shared)
        return true; // Shared memory has no cache for the missing fence to refresh.
    return !race->current->event->allocation && inside_cooperative_groups(race, race->now) &&
           inside_cooperative_groups(race, race->old);
}

static bool on_one_line(const Race *race)
{
    return race->place.line == race->old_place.line && race->place.file && race->old_place.file &&
           !strcmp(race->place.file, race->old_place.file);
}

// Whether the thread has looked at an atomic or volatile that may be meant to order the two.
static bool has_polled(const Race *race)
{
    const RaceBlock *block = race->current->block;
    return in_same_block(race) ? block->warps[race->now->warp].polled_lanes >> race->lane & 1
                               : block->has_polled_global;
}

// Whether it looks like `total += x`: run by many lanes on one address, or on one line by the
// same lone lane of several warps. A scan's `a[i] += a[j]` is neither.
static bool looks_like_update(const Race *race)
{
    const EmuAccess *access = race->current->event;
    if (emu_is_toolkit_file(emu_site_innermost(&race->device->sites, race->now->site).file))
        return false;
    if (race->now->kind == EMU_STORE && race->old->kind == EMU_LOAD &&
        lanes_sharing_address(access, race->lane))
        return on_one_line(race) || in_same_warp(race);
    return on_one_line(race) && race->now->kind != race->old->kind &&
           !race_several(access->group.lanes) && race->lane == race->old_lane;
}

// Whether one of the two is a store by which several threads fight over one element. No barrier
// cures that, nor the races that then follow between the store and other lines.
static bool is_contested(const Race *race)
{
    EmuSite *contested = &race->check->contested_site;
    if (race->now->site == race->old->site && race->now->time == race->old->time)
        *contested = race->now->site;
    return race->now->site == *contested || race->old->site == *contested;
}

static const char *fix_between_blocks(const Race *race)
{
    const RaceBlock *block = race->current->block;
    if (!has_polled(race) && race->old->after_fence)
        return "The other block had passed a fence, so if it was meant to wait for this one, see "
               "that the wait cannot end early, on too low a count or a value left from the last "
               "round; if not, split the work into two launches";
    if (!has_polled(race))
        return "__syncthreads() does not order different blocks, so split the work into two "
               "launches or let each block keep to its own elements";
    if (block->has_fenced && !block->has_fenced_device)
        return "__threadfence_block() does not reach other blocks, so use __threadfence() before "
               "the flag is written and after it is read";
    if (block->has_fenced)
        return "If a flag or counter is meant to order them, see that the wait cannot end early, "
               "on too low a count or a value left from the last round, and that the first access "
               "has a __threadfence() before the signal (and a __syncthreads() if another thread "
               "signals)";
    return "If a flag, counter or lock is meant to order them, the first access needs a "
           "__threadfence() before the signal (and a __syncthreads() if another thread signals) "
           "and the second must wait for it; if not, split the work into two launches";
}

static const char *fix_within_block(const Race *race)
{
    if (race->now->volatile_shared && race->old->volatile_shared)
        return in_same_warp(race) ? "volatile does not keep lanes in lockstep, so put __syncwarp() "
                                    "between each read and write"
                                  : "volatile does not make one warp wait for another, so put "
                                    "__syncthreads() between the two";
    if (has_polled(race) && race->current->block->has_fenced)
        return "Put __syncthreads() between the two or, if a flag or counter is meant to order "
               "them, see that the wait cannot end early, and that there is a __threadfence() "
               "before it is set and after it is seen";
    if (has_polled(race))
        return "Put __syncthreads() between the two or, if a flag or lock is meant to order them, "
               "a __threadfence() before it is set and after it is seen";
    if (!in_same_warp(race))
        return "Put __syncthreads() between the two, which in a loop takes one after the writes "
               "and another after the reads";
    return race->current->block->thread_count <= EMU_WARP_SIZE
               ? "Lanes of a warp do not run in lockstep, so put __syncwarp() between the two"
               : "Even the lanes of a warp do not run in lockstep, so put __syncthreads() between "
                 "the two (or __syncwarp(), if only this warp shares the data)";
}

// The first pair found is often of near neighbours, when the race also reaches further.
static const char *wider_fix(const Race *race)
{
    const uint32_t *grid =
        race_launches_find(&race->check->launches, race->now->block)->launch.grid;
    if (race->current->event->allocation && in_same_block(race) &&
        (grid[0] > 1 || grid[1] > 1 || grid[2] > 1))
        return "; if other blocks share the data too, use a second array or a second launch";
    if (on_one_line(race) && in_same_block(race) && !race->now->volatile_shared)
        return "; on one line, read into a variable first, or use an atomic if threads add into "
               "one element";
    return "";
}

// The fix where the kind of the accesses decides it, whoever made them; otherwise NULL.
static const char *fix_by_kind(const Race *race)
{
    const RaceRecord *now = race->now, *old = race->old;
    if (race->same_value)
        return "This is harmless while the values agree; letting one thread write it is safer.";
    if (race->published)
        return "Add __threadfence() after the flag, counter or lock is read and before the data "
               "is used.";
    if (now->operation != old->operation)
        return RACE_STREAM_FIX;
    const EmuSites *sites = &race->device->sites;
    if (in_same_block(race) &&
        (emu_site_is_async(sites, now->site) || emu_site_is_async(sites, old->site)))
        return "Every thread that reads a stage must first wait on its mbarrier, for this round's "
               "phase, or pass a barrier after the copier's wait; and a stage may be refilled only "
               "after its readers have passed a barrier or released it.";
    const bool in_cluster = !race->current->event->allocation && !in_same_block(race);
    if (in_cluster && (emu_site_is_async(sites, now->site) || emu_site_is_async(sites, old->site)))
        return "A block must wait on its own mbarrier before it reads what a neighbour sent; and "
               "the sender must first wait until every block that it writes to has released the "
               "stage, or pass cluster.sync().";
    if (in_cluster && (now->strength == RACE_PLAIN || old->strength == RACE_PLAIN) &&
        !is_contested(race))
        return "__syncthreads() orders only one block, so put cluster.sync() between the two, "
               "which "
               "in a loop takes one after the writes and another after the reads.";
    const bool both_data = now->may_be_data && old->may_be_data;
    if ((now->updates && race_writes(old) && old->strength != RACE_PLAIN) ||
        (both_data && !now->after_fence && (now->updates || old->updates)))
        return "volatile does not make reading, changing and writing back one step, so threads "
               "lose each other's updates; use an atomic such as atomicAdd.";
    if (both_data)
        return "volatile orders nothing, so put a barrier or a new launch between the two or, if a "
               "flag or lock is meant to order them, __threadfence() before it is set and after it "
               "is seen.";
    if (now->strength != RACE_PLAIN && old->strength != RACE_PLAIN && !in_same_block(race))
        return "An atomic of block scope is atomic only within its block, so use the form without "
               "_block.";
    const RaceRecord *plain = now->strength == RACE_PLAIN ? now : old;
    if ((now->strength == RACE_PLAIN) != (old->strength == RACE_PLAIN) &&
        !(now->volatile_shared && old->volatile_shared))
        return plain->kind == EMU_LOAD
                   ? "To claim a slot, use the value that the atomic returns; to wait for a value, "
                     "read it with an atomic or through a volatile pointer; to take a final "
                     "result, put a barrier or a new launch first."
                   : "Put a barrier or a new launch between the two or, to set a flag or release a "
                     "lock, use atomicExch.";
    if (is_contested(race))
        return race->current->event->allocation
                   ? "Give each thread an element of its own, or let only one thread write this "
                     "one."
                   : "Give each thread an element of its own (a variable without __shared__, if it "
                     "is scratch), or let only one thread write this one.";
    if (looks_like_update(race))
        return has_polled(race)
                   ? "If a lock guards this update, take it in one step with atomicCAS, and put "
                     "__threadfence() after taking it and before releasing it; if not, use an "
                     "atomic such as atomicAdd."
                   : "Threads that read, change and write back one element lose each other's "
                     "updates, so use an atomic such as atomicAdd or, if their order matters, let "
                     "one thread make them all.";
    return NULL;
}

static void write_fix(const Race *race, char text[RACE_SENTENCE_BYTES])
{
    const char *fix = fix_by_kind(race);
    if (fix) {
        snprintf(text, RACE_SENTENCE_BYTES, "%s", fix);
        return;
    }
    snprintf(text, RACE_SENTENCE_BYTES, "%s%s.",
             in_same_block(race) ? fix_within_block(race) : fix_between_blocks(race),
             wider_fix(race));
}

static const char *relation_of(const Race *race)
{
    if (race->same_value)
        return "with the same value and in no fixed order";
    if (race->published)
        return "with a fence on that side but none on this one";
    if (race->now->operation != race->old->operation)
        return "in another stream, and nothing orders the two";
    return in_same_warp(race)    ? "in the same warp, and nothing orders the two"
           : in_same_block(race) ? "in another warp, and nothing orders the two"
                                 : "in another block, and nothing orders the two";
}

static void raise_race(const Race *race, EmuSeverity severity)
{
    char thread[RACE_NAME_BYTES], old_thread[RACE_NAME_BYTES], location[RACE_NAME_BYTES];
    char message[RACE_SENTENCE_BYTES], other_message[RACE_SENTENCE_BYTES], fix[RACE_SENTENCE_BYTES];
    race_name_thread(race->check, race->now, race->lane, thread);
    race_name_thread(race->check, race->old, race->old_lane, old_thread);
    race_name_location(race->check, race->now, race->current->event, race->lane, location);
    char launch[RACE_NAME_BYTES] = "", old_launch[RACE_NAME_BYTES] = "";
    if (race->now->operation != race->old->operation) {
        race_name_launch(race->check, race->now, launch);
        race_name_launch(race->check, race->old, old_launch);
    }
    snprintf(message, sizeof message, "in %s, %s%s %s %s, which %s %s %s",
             emu_site_kernel_name(&race->device->sites, race->now->site), launch, thread,
             race_verb_of(race->now), location, old_thread, race_verb_of(race->old),
             relation_of(race));
    snprintf(other_message, sizeof other_message, "in %s, %s%s %s it here",
             emu_site_kernel_name(&race->device->sites, race->old->site), old_launch, old_thread,
             race_verb_of(race->old));
    write_fix(race, fix);
    const EmuFinding finding = {EMU_RACE, severity,        race->place,   message,
                                fix,      race->old_place, other_message, 1};
    if (possible_guess(race))
        race_cas_loops_hold(&race->check->cas_loops, race->now->operation, possible_guess(race),
                            &finding);
    else
        emu_finding_raise(race->device->findings, &finding);
}

void race_report_threads(RaceAccess *current, unsigned lane, const RaceRecord *old,
                         unsigned old_lane, bool published)
{
    const bool has_reported = current->reported_site == old->site;
    if (has_reported && current->reported_severity == EMU_ERROR)
        return;
    RaceCheck *check = current->check;
    const EmuDevice *device = check->observer.device;
    Race race = {check,    device,           current, lane,
                 old_lane, &current->record, old,     .published = published};
    if (is_excused(&race))
        return;
    race.same_value = !race.now->updates && stores_same_value(&race);
    if (race.same_value && race.now->may_be_data && old->may_be_data)
        return; // Several threads raise one flag.
    const EmuSeverity severity = race.same_value                               ? EMU_NOTE
                                 : published && !device->options.strict_fences ? EMU_WARNING
                                                                               : EMU_ERROR;
    if (has_reported && current->reported_severity >= severity)
        return;
    current->reported_site = old->site;
    current->reported_severity = severity;
    race.place = race_place_of(check, race.now);
    race.old_place = race_place_of(check, old);
    // Values that happen to agree are not worth a note at lines that are known to race.
    if (severity == EMU_NOTE &&
        emu_finding_repeats(device->findings, EMU_RACE, EMU_ERROR, race.place, race.old_place))
        return;
    if (!emu_finding_repeats(device->findings, EMU_RACE, severity, race.place, race.old_place))
        raise_race(&race, severity);
}
