// Begins and lands flights.
#include "emu/isa/access.h"
#include "emu/isa/async.h"

EmuFlight *emu_flight_new(EmuStep *step, EmuBlock *target, const EmuInstruction *instruction,
                          EmuFlightKind kind, EmuGroupKind group_kind)
{
    EmuFlights *flights = &target->flights;
    EmuFlight *flight = emu_flights_add(flights);
    flight->sender = &step->block->resident;
    flight->kind = kind;
    flight->group_kind = group_kind;
    flight->context = step->context;
    flight->instruction = instruction;
    flight->warp = step->warp->index;
    if (group_kind != EMU_NO_GROUP)
        memcpy(flight->groups, emu_flights_committed(flights, group_kind, flight->warp),
               sizeof flight->groups);
    // A thread that sleeps on the mbarrier must poll again, since only that lands the flight.
    step->device->epoch += group_kind == EMU_NO_GROUP;
    return flight;
}

// An access by the flight's thread, whichever thread brings it about.
static EmuAccess access_of(const EmuStep *step, EmuBlock *target, const EmuFlight *flight,
                           EmuAccessRole role)
{
    const uint32_t pc = flight->instruction - flight->context->function->code;
    return (EmuAccess){
        .group = {flight->sender, emu_site_at(flight->context, pc), flight->warp, 0},
        .kind = flight->kind == EMU_FLIGHT_WRITES ? EMU_STORE : EMU_LOAD,
        .scope = EMU_SCOPE_DEVICE,
        .role = role,
        .bytes = flight->bytes,
        .element_bytes = sizeof(uint32_t),
        .offsets = flight->offsets,
        .neighbour = flight->sender == &target->resident ? NULL : &target->resident,
        .memory = target->shared,
        .values = {flight->words[0], flight->words[1], flight->words[2], flight->words[3]},
        .step = step,
        .instruction = flight->instruction,
    };
}

static void publish(const EmuStep *step, EmuBlock *target, const EmuFlight *flight, uint32_t pieces,
                    EmuAccessRole role)
{
    EmuAccess access = access_of(step, target, flight, role);
    if (!flight->is_bulk) {
        access.group.lanes = pieces;
        emu_find_pattern(&access);
        EMU_PUBLISH(step->device, access, &access);
        return;
    }
    uint32_t offsets[EMU_WARP_SIZE] = {0}, words[4][EMU_WARP_SIZE];
    access.group.lanes = 1u << flight->owner;
    access.offsets = offsets;
    emu_find_pattern(&access);
    EMU_EACH_BIT(piece, pieces)
    {
        offsets[flight->owner] = flight->offsets[piece];
        for (int i = 0; i < 4; i++) {
            words[i][flight->owner] = flight->words[i][piece];
            access.values[i] = words[i];
        }
        EMU_PUBLISH(step->device, access, &access);
    }
}

void emu_flight_begin(EmuStep *step, EmuBlock *target, EmuFlight *flight)
{
    if (!flight->pieces)
        return;
    publish(step, target, flight, flight->pieces, EMU_ASYNC_BEGIN);
    EMU_PUBLISH(step->device, flight_begin, &target->resident, flight);
}

// The update releases all that the flight's thread has done, its landed copies included.
static void report(const EmuStep *step, const EmuFlight *flight, uint32_t pieces)
{
    uint8_t *word = step->block->shared + flight->barrier;
    EmuAccess access = access_of(step, step->block, flight, EMU_ASYNC_END);
    access.group.lanes = pieces;
    access.kind = EMU_ATOMIC;
    access.order = EMU_RELEASE;
    access.bytes = access.element_bytes = sizeof(uint64_t);
    emu_find_pattern(&access);
    EMU_PUBLISH(step->device, access, &access);
    for (; pieces; pieces &= pieces - 1) {
        const uint64_t in[] = {emu_read_element(word, 8, false), !flight->completed_bytes,
                               -(uint64_t)flight->completed_bytes};
        const uint64_t state = emu_mbarrier_update(flight->instruction, in);
        memcpy(word, &state, sizeof state);
    }
}

static void land(const EmuStep *step, EmuFlight *flight, uint32_t pieces)
{
    if (!pieces)
        return;
    flight->pieces &= ~pieces;
    step->device->epoch += flight->kind != EMU_FLIGHT_READS;
    if (flight->kind == EMU_FLIGHT_REPORTS) {
        report(step, flight, pieces);
        return;
    }
    EMU_PUBLISH(step->device, flight_end, &step->block->resident, flight, pieces);
    publish(step, step->block, flight, pieces, EMU_ASYNC_END);
    EMU_EACH_BIT(piece, flight->kind == EMU_FLIGHT_WRITES ? pieces : 0)
    {
        for (uint32_t i = 0; 4 * i < flight->bytes; i++)
            memcpy(step->block->shared + flight->offsets[piece] + 4 * i, &flight->words[i][piece],
                   4);
    }
}

void emu_op_commit_group(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    uint32_t *committed =
        emu_flights_committed(&step->block->flights, instruction->immediate, step->warp->index);
    EMU_EACH_BIT(lane, lanes)
    committed[lane]++;
}

void emu_op_wait_group(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    EmuFlights *flights = &step->block->flights;
    const uint32_t *committed =
        emu_flights_committed(flights, instruction->immediate, step->warp->index);
    const uint32_t kept = emu_read(step, instruction->sources[0], __builtin_ctz(lanes));
    for (EmuFlight *flight = flights->first; flight; flight = flight->next) {
        if (flight->warp != step->warp->index || flight->group_kind != instruction->immediate)
            continue;
        uint32_t awaited = 0;
        EMU_EACH_BIT(lane, lanes)
        awaited |= (uint32_t)(committed[lane] - flight->groups[lane] > kept) << lane;
        land(step, flight,
             flight->pieces & (flight->is_bulk ? -(awaited >> flight->owner & 1) : awaited));
    }
    emu_flights_sweep(flights);
}

// An arrival is for all the copies that its threads began before it.
static void land_copies_before(const EmuStep *step, const EmuFlight *arrival)
{
    for (EmuFlight *copy = step->block->flights.first; copy != arrival; copy = copy->next)
        if (copy->warp == arrival->warp && copy->group_kind == EMU_COPY_GROUPS)
            land(step, copy, copy->pieces & arrival->pieces);
}

static void await_barrier(const EmuStep *step, uint32_t barrier, uint32_t parity)
{
    const uint8_t *word = step->block->shared + barrier;
    for (EmuFlight *flight = step->block->flights.first;
         flight && emu_mbarrier_phase(emu_read_element(word, 8, false)) == parity;
         flight = flight->next) {
        if (flight->group_kind != EMU_NO_GROUP || flight->barrier != barrier)
            continue;
        if (flight->kind == EMU_FLIGHT_REPORTS && !flight->completed_bytes)
            land_copies_before(step, flight);
        land(step, flight, flight->pieces);
    }
    emu_flights_sweep(&step->block->flights);
}

// A bad address is left to the load that follows.
void emu_op_await_barrier(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    uint64_t latest = 0;
    EMU_EACH_BIT(lane, step->block->flights.first ? lanes : 0)
    {
        const uint64_t address = emu_lane_address(step, instruction, lane);
        const EmuRegion region = emu_region_of(step, address);
        if (address != latest && region.space == PTX_SHARED && !region.neighbour &&
            emu_region_holds(&region, address, 8))
            await_barrier(step, emu_region_offset(&region, address, lane),
                          emu_read(step, instruction->sources[1], lane) & 1);
        latest = address;
    }
}

void emu_op_async_load(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    EmuFlight *flight =
        emu_flight_new(step, step->block, instruction, EMU_FLIGHT_READS, EMU_MATRIX_GROUPS);
    flight->bytes = instruction->elements * sizeof(uint32_t);
    EMU_EACH_BIT(lane, lanes)
    {
        const uint64_t address = emu_lane_address(step, instruction, lane);
        const EmuRegion region = emu_shared_region(step, address);
        flight->offsets[lane] = emu_region_offset(&region, address, lane);
        flight->pieces |= (uint32_t)emu_region_holds(&region, address, flight->bytes) << lane;
    }
    emu_op_load(step, instruction, lanes);
    EMU_PUBLISH(step->device, flight_begin, &step->block->resident, flight);
}

void emu_op_async_fence(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes EMU_UNUSED)
{
    EMU_PUBLISH(step->device, async_fence, step, (EmuAsyncFence)instruction->immediate);
}

void emu_op_matrix_begin(EmuStep *step, const EmuInstruction *instruction EMU_UNUSED,
                         uint32_t lanes EMU_UNUSED)
{
    EMU_PUBLISH(step->device, async_product, step);
}
