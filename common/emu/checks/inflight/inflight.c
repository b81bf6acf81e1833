// The shared memory that flights own, and the writes that no proxy fence has shown to them.
#include "emu/checks/inflight/inflight.h"

#include "emu/checks/inflight/state.h"
#include "emu/isa/async.h"

#include <stdlib.h>

enum { WORD_BYTES = 4 };

static void set_muted(const EmuObserver *self, EmuMuted *muted, bool mute)
{
    emu_mute(&muted->loads, self, mute);
    emu_mute(&muted->stores, self, mute);
}

static void on_allocated(EmuObserver *self, EmuAllocation *allocation)
{
    set_muted(self, &allocation->muted, true);
}

static bool needs_proxy_fences(const EmuResident *block)
{
    return block->launch->kernel->info.reads_by_async_proxy;
}

static void on_block_begin(EmuObserver *self, EmuResident *block)
{
    InflightMemory *memory = block->shadows[self->id];
    if (memory && (memory->pieces || needs_proxy_fences(block)))
        memory->pieces = memory->words.count = memory->fenced_warps = 0;
    set_muted(self, &block->shared_muted, !needs_proxy_fences(block));
}

InflightMemory *inflight_memory(EmuObserver *self, EmuResident *block)
{
    if (!block->shadows[self->id]) {
        block->shadows[self->id] = emu_zeroed(1, sizeof(InflightMemory));
        EMU_PUSH(((InflightCheck *)self)->memories, block->shadows[self->id]);
    }
    InflightMemory *memory = block->shadows[self->id];
    while (memory->words.count * WORD_BYTES < block->shared_bytes)
        EMU_PUSH(memory->words, (InflightWord){0});
    return memory;
}

static void count(EmuObserver *self, EmuResident *block, const EmuFlight *flight, uint32_t pieces,
                  int change)
{
    InflightMemory *memory = inflight_memory(self, block);
    EMU_EACH_BIT(piece, pieces)
    {
        for (uint32_t at = 0; at < flight->bytes; at += WORD_BYTES)
            memory->words.items[(flight->offsets[piece] + at) / WORD_BYTES].flights[flight->kind] +=
                change;
        memory->pieces += change;
    }
    set_muted(self, &block->shared_muted, !memory->pieces && !needs_proxy_fences(block));
}

static void on_flight_begin(EmuObserver *self, EmuResident *block, const EmuFlight *flight)
{
    count(self, block, flight, flight->pieces, 1);
}

static void on_flight_end(EmuObserver *self, EmuResident *block, const EmuFlight *flight,
                          uint32_t pieces)
{
    count(self, block, flight, pieces, -1);
}

static const EmuFlight *flight_at(const EmuBlock *block, EmuFlightKind kind, uint32_t offset)
{
    const EmuFlight *flight = block->flights.first;
    for (; flight->next; flight = flight->next) {
        EMU_EACH_BIT(piece, flight->kind == kind ? flight->pieces : 0)
        {
            if (offset - flight->offsets[piece] < flight->bytes)
                return flight;
        }
    }
    return flight;
}

static EmuSite site_of(const EmuFlight *flight)
{
    return emu_site_at(flight->context, flight->instruction - flight->context->function->code);
}

// Describing an element is slow, so it waits until the finding is known to be new.
static bool is_repeat(const EmuAccess *access, EmuPlace other)
{
    return emu_finding_repeats(access->step->device->findings, EMU_RACE, EMU_ERROR,
                               emu_blame(access->step->grid, access->group.site), other);
}

static void describe_element(const EmuAccess *access, uint32_t offset, char text[EMU_PHRASE_BYTES])
{
    emu_describe_shared_element(access->step->device, access->group.block->launch,
                                access->group.site, offset, access->element_bytes, text,
                                EMU_PHRASE_BYTES);
}

static void report_access(const EmuAccess *access, uint32_t lane, uint32_t offset,
                          EmuFlightKind kind)
{
    static const char *const fixes[] = {
        [EMU_COPY_GROUPS] =
            "Commit the copy and wait for its group, leaving in flight only groups "
            "that fill other stages; if another thread made it, a barrier must follow.",
        [EMU_BULK_GROUPS] = "Commit the copy and wait for its group before you reuse the buffer.",
        [EMU_MATRIX_GROUPS] = "Wait for the wgmma's group before you release or refill its stage.",
        [EMU_NO_GROUP] = "Wait on the copy's mbarrier first, for the right phase, and have it "
                         "expect all of the copy's bytes.",
    };
    const EmuStep *step = access->step;
    const EmuFlight *flight = flight_at((const EmuBlock *)emu_access_owner(access), kind, offset);
    const EmuPlace began = emu_blame(step->grid, site_of(flight));
    if (is_repeat(access, began))
        return;
    char element[EMU_PHRASE_BYTES];
    describe_element(access, offset, element);
    emu_diagnose(step, access->group.site, 1u << lane,
                 (EmuDiagnostic){EMU_RACE, .fix = fixes[flight->group_kind], .other = began,
                                 .other_message = "it began here"},
                 "%s %s%s, which %s may still be %s, since nothing has waited for it",
                 access->kind == EMU_LOAD ? "reads" : "writes",
                 access->neighbour ? "another block's " : "", element,
                 flight->group_kind == EMU_MATRIX_GROUPS ? "a wgmma" : "an asynchronous copy",
                 kind == EMU_FLIGHT_WRITES ? "writing" : "reading");
}

// Two copies to one place are left to the race check, which knows if they bring the same bytes.
static void check_against_flights(const InflightMemory *memory, const EmuAccess *access)
{
    const bool writes = access->kind != EMU_LOAD;
    EMU_EACH_BIT(lane, access->group.lanes)
    {
        for (uint32_t at = 0; at < access->bytes; at += WORD_BYTES) {
            const uint32_t offset = access->offsets[lane] + at;
            const uint32_t *flights = memory->words.items[offset / WORD_BYTES].flights;
            const bool is_early =
                flights[EMU_FLIGHT_WRITES] && (!writes || access->role == EMU_ORDINARY);
            if (is_early || (writes && flights[EMU_FLIGHT_READS])) {
                report_access(access, lane, offset,
                              is_early ? EMU_FLIGHT_WRITES : EMU_FLIGHT_READS);
                return;
            }
        }
    }
}

static void report_unfenced(const EmuAccess *access, uint32_t lane, uint32_t offset, EmuSite write)
{
    const EmuStep *step = access->step;
    const EmuPlace written = emu_blame(step->grid, write);
    if (is_repeat(access, written))
        return;
    char element[EMU_PHRASE_BYTES];
    describe_element(access, offset, element);
    emu_diagnose(step, access->group.site, 1u << lane,
                 (EmuDiagnostic){EMU_RACE,
                                 .fix =
                                     "A barrier does not show ordinary writes to the copy engine "
                                     "or to wgmma, so have each writer call fence.proxy.async "
                                     "before the barrier.",
                                 .other = written, .other_message = "it was written here"},
                 "has %s read %s, with no fence.proxy.async since that was written",
                 access->role == EMU_ORDINARY ? "a wgmma" : "a bulk copy", element);
}

static void check_proxy(InflightMemory *memory, const EmuAccess *access)
{
    const bool reads = access->kind == EMU_LOAD;
    if (reads && access->role != EMU_ASYNC_BEGIN &&
        access->instruction->perform != emu_op_async_load)
        return;
    const EmuSite writer =
        access->role == EMU_ORDINARY && !access->neighbour ? access->group.site : 0;
    EMU_EACH_BIT(lane, access->group.lanes)
    {
        for (uint32_t at = 0; at < access->bytes; at += WORD_BYTES) {
            const uint32_t offset = access->offsets[lane] + at;
            InflightWord *word = &memory->words.items[offset / WORD_BYTES];
            if (!reads) {
                word->written_at = writer;
                word->fences_before = memory->proxy_fences;
            } else if (word->written_at && word->fences_before == memory->proxy_fences) {
                report_unfenced(access, lane, offset, word->written_at);
                return;
            }
        }
    }
}

static void on_access(EmuObserver *self, const EmuAccess *access)
{
    if (access->allocation || access->role == EMU_ASYNC_END)
        return;
    EmuResident *owner = emu_access_owner(access);
    const InflightMemory *memory = owner->shadows[self->id];
    if (memory && memory->pieces)
        check_against_flights(memory, access);
    if (needs_proxy_fences(owner))
        check_proxy(inflight_memory(self, owner), access);
}

static void on_async_fence(EmuObserver *self, const EmuStep *step, EmuAsyncFence fence)
{
    if (fence == EMU_MATRIX_FENCE)
        inflight_on_matrix_fence(self, step);
    else
        inflight_memory(self, &step->block->resident)->proxy_fences++;
}

// The memory goes to another block, and a neighbour's copy would land there.
static void on_block_end(EmuObserver *self EMU_UNUSED, EmuResident *resident)
{
    const EmuBlock *block = (const EmuBlock *)resident;
    for (const EmuFlight *flight = block->flights.first; flight; flight = flight->next) {
        if (flight->sender == resident || flight->kind != EMU_FLIGHT_WRITES || !flight->pieces)
            continue;
        EmuBlock *sender = (EmuBlock *)flight->sender;
        EmuWarp *warp = sender->warps[flight->warp];
        const EmuStep step = emu_step(sender, warp, warp->splits);
        char target[EMU_PHRASE_BYTES];
        emu_describe_block(resident->launch, resident->index, target, sizeof target);
        emu_diagnose(&step, site_of(flight), 1u << flight->owner,
                     (EmuDiagnostic){EMU_RACE, .fix =
                                                   "Have every block that is sent a copy wait on "
                                                   "its own mbarrier for all of the bytes."},
                     "starts a copy to %s, which exits without waiting for it", target);
        return;
    }
}

static void on_destroy(EmuObserver *self)
{
    InflightCheck *check = (InflightCheck *)self;
    for (uint32_t i = 0; i < check->memories.count; i++) {
        free(check->memories.items[i]->words.items);
        free(check->memories.items[i]);
    }
    for (uint32_t i = 0; i < check->warps.count; i++) {
        free(check->warps.items[i]->items);
        free(check->warps.items[i]);
    }
    free(check->memories.items);
    free(check->warps.items);
    free(check);
}

EmuObserver *emu_inflight_check_attach(EmuDevice *device)
{
    InflightCheck *check = emu_zeroed(1, sizeof *check);
    check->observer.on = (EmuEvents){
        .destroy = on_destroy,
        .allocated = on_allocated,
        .block_begin = on_block_begin,
        .flight_begin = on_flight_begin,
        .flight_end = on_flight_end,
        .access = on_access,
        .block_end = on_block_end,
        .async_product = inflight_on_product,
        .async_fence = on_async_fence,
        .instruction = inflight_on_instruction,
    };
    emu_subscribe(device, &check->observer);
    return &check->observer;
}
