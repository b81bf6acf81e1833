#include "emu/checks/race/clusters.h"

#include <stdlib.h>

#include "emu/checks/race/check.h"
#include "emu/checks/race/history.h"
#include "emu/checks/race/lanes.h"
#include "emu/checks/race/wording.h"

void race_cluster_begin(RaceCheck *check, RaceResident *resident, RaceResident *leader)
{
    resident->member.leader = leader;
    resident->member.live_threads = resident->order.thread_count;
    resident->order.in_cluster = true;
    race_interval_leave_fast_path(check, resident);
}

void race_cluster_end(RaceMember *member)
{
    race_clock_assign(&member->arrivals, NULL);
    race_clock_assign(&member->opening, NULL);
    free(member->visits);
    *member = (RaceMember){0};
}

static void report_visit(RaceCheck *check, const RaceResident *owner, const RaceVisit *visit,
                         const char *problem, const char *fix)
{
    const EmuDevice *device = check->observer.device;
    const RaceRecord *record = &visit->record;
    const EmuPlace place = race_place_of(check, record);
    if (emu_finding_repeats(device->findings, EMU_RACE, EMU_ERROR, place, (EmuPlace){0}))
        return;
    char thread[RACE_NAME_BYTES], location[RACE_NAME_BYTES], message[RACE_SENTENCE_BYTES];
    race_name_thread(check, record, visit->lane, thread);
    race_name_shared(check, record, owner->order.number, visit->offset, visit->bytes, location);
    snprintf(message, sizeof message, "in %s, %s %s %s, and that block %s",
             emu_site_kernel_name(&device->sites, record->site), thread, race_verb_of(record),
             location, problem);
    emu_finding_raise(device->findings,
                      &(EmuFinding){EMU_RACE, EMU_ERROR, place, message, fix, .repeats = 1});
}

static void report_late_visit(RaceCheck *check, const RaceResident *owner, const RaceVisit *visit)
{
    report_visit(check, owner, visit, "may have exited by then",
                 "A block's shared memory ends with the block, so call cluster.sync() after the "
                 "last such access, before any block can exit.");
}

static void check_visits_at_exit(RaceCheck *check, const RaceResident *owner)
{
    const RaceMember *member = &owner->member;
    for (uint32_t rank = 0; rank < EMU_MAX_CLUSTER_BLOCKS; rank++) {
        EMU_EACH_BIT(warp, member->visitors[rank])
        {
            const RaceVisit *visit = &member->visits[rank][warp];
            if (visit->phase > member->awaited_phases &&
                !race_order_has_heard_of(&owner->order, &visit->record, visit->lane))
                report_late_visit(check, owner, visit);
        }
    }
}

static void note_arrival(RaceMember *member, const EmuGroup *group)
{
    const uint32_t phase = member->leader->member.phases + 1, warp = group->warp;
    member->arrived[warp] =
        group->lanes | (member->arrived_for[warp] == phase ? member->arrived[warp] : 0);
    member->arrived_for[warp] = phase;
}

void race_cluster_barrier(RaceCheck *check, RaceResident *resident, const EmuGroup *group,
                          EmuClusterStep step)
{
    RaceMember *member = &resident->member, *cluster = &member->leader->member;
    if (step == EMU_CLUSTER_OPENS) {
        cluster->phases++;
        race_clock_assign(&cluster->opening, cluster->arrivals);
    } else if (step == EMU_CLUSTER_PASSES) {
        member->awaited_phases = cluster->phases;
        race_order_acquire(&resident->order, group->warp, group->lanes, cluster->opening);
    } else {
        note_arrival(member, group);
        race_order_arrive(&resident->order, group->warp, group->lanes, step != EMU_CLUSTER_ARRIVES,
                          &cluster->arrivals);
    }
    if (step == EMU_CLUSTER_EXITS && !(member->live_threads -= __builtin_popcount(group->lanes)))
        check_visits_at_exit(check, resident);
}

static RaceVisit visit_of(const RaceResident *visitor, const EmuAccess *access)
{
    const RaceBlock *block = &visitor->order;
    const RaceMember *member = &visitor->member;
    const uint32_t warp = access->group.warp, lane = race_lowest(access->group.lanes);
    const uint32_t phase = member->leader->member.phases + 1;
    const bool has_arrived =
        member->arrived_for[warp] == phase && member->arrived[warp] >> lane & 1;
    return (RaceVisit){
        {block->operation, block->number, race_order_now(block, warp), access->group.site,
         (uint8_t)warp, access->kind,
         .strength = race_is_plain(access) ? RACE_PLAIN : RACE_STRONG_DEVICE},
        lane,
        access->offsets[lane],
        access->role == EMU_ORDINARY ? access->bytes : access->element_bytes,
        phase + has_arrived,
    };
}

// A copy ends when its target awaits it, and checks/inflight/ sees that it does.
static void note_visit(RaceCheck *check, const RaceResident *visitor, RaceResident *owner,
                       const EmuAccess *access)
{
    const RaceVisit visit = visit_of(visitor, access);
    const uint32_t rank = access->group.block->rank;
    RaceMember *member = &owner->member;
    if (!visitor->member.awaited_phases && !visitor->order.has_polled_global)
        report_visit(check, owner, &visit, "may not have begun yet",
                     "Call cluster.sync() before the first access to another block's shared "
                     "memory, and after that block has filled it.");
    if (access->role != EMU_ORDINARY)
        return;
    if (!member->live_threads)
        report_late_visit(check, owner, &visit);
    if (!member->visits)
        member->visits = emu_zeroed(EMU_MAX_CLUSTER_BLOCKS, sizeof *member->visits);
    member->visits[rank][access->group.warp] = visit;
    member->visitors[rank] |= 1u << access->group.warp;
}

// A signal that the owner has polled is over, whether or not it released anything.
static void forget_signals_seen(RaceMember *member, const EmuAccess *poll)
{
    for (uint32_t rank = 0; rank < EMU_MAX_CLUSTER_BLOCKS; rank++) {
        EMU_EACH_BIT(warp, member->visitors[rank])
        {
            const RaceVisit *visit = &member->visits[rank][warp];
            const bool signals =
                visit->record.strength != RACE_PLAIN && visit->record.kind != EMU_LOAD;
            EMU_EACH_BIT(lane, signals ? poll->group.lanes : 0)
            member->visitors[rank] &= ~((uint32_t)(poll->offsets[lane] == visit->offset) << warp);
        }
    }
}

void race_cluster_check(RaceCheck *check, RaceResident *resident, RaceResident *owner,
                        const EmuAccess *access)
{
    const bool polls = !race_is_plain(access) && (access->kind == EMU_LOAD || access->compares);
    if (owner != resident && access->role != EMU_ASYNC_END)
        note_visit(check, resident, owner, access);
    else if (owner == resident && polls)
        forget_signals_seen(&owner->member, access);
    race_history_check_shared(check, &resident->order, &owner->order, &owner->interval.shadow,
                              access);
}
