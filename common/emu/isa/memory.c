// Loads, stores and atomics, in all their forms. An instruction's lanes are served a region at a
// time; a lane whose access is not valid is published and left out, and if it was loading it gets
// zero. threaded/ has short cuts for the common forms.
#include "emu/isa/access.h"

// Defines a function that fills in the offsets of all lanes, and returns whether those of the
// `pending` ones are all valid. Shared addresses need only 32 bits, which is faster.
#define DEFINE_LOCATE(name, Address, SignedAddress)                                                \
    EMU_INLINE bool name(const EmuAccess *access, const EmuRegion *region,                         \
                         const Address *restrict bases, uint32_t pending,                          \
                         uint32_t *restrict offsets)                                               \
    {                                                                                              \
        const Address shift = access->instruction->immediate - region->address;                    \
        const Address last = region->bytes - access->bytes;                                        \
        const uint32_t start = region->start, misalignment = region->address;                      \
        Address overruns = last;                                                                   \
        uint32_t low_bits = 0;                                                                     \
        for (int lane = 0; lane < EMU_WARP_SIZE; lane++) {                                         \
            const Address offset = bases[lane] + shift;                                            \
            const Address wanted =                                                                 \
                (SignedAddress)(-(int32_t)((pending & emu_lane_bits[lane]) != 0)) |                \
                -(Address)(pending == EMU_ALL_LANES);                                              \
            overruns |= (offset | (last - offset)) & wanted;                                       \
            low_bits |= ((uint32_t)offset + misalignment) & (uint32_t)wanted;                      \
            offsets[lane] = (uint32_t)offset + start;                                              \
        }                                                                                          \
        return (SignedAddress)overruns >= 0 && !(low_bits & (access->bytes - 1));                  \
    }

DEFINE_LOCATE(locate_words, uint32_t, int32_t)
DEFINE_LOCATE(locate_wides, uint64_t, int64_t)

EMU_INLINE bool locate_all(const EmuAccess *access, const EmuRegion *region, uint32_t pending,
                           uint32_t *offsets)
{
    const EmuOperand base = access->instruction->sources[0];
    const void *bases = emu_row(access->step, base);
    return base.width == EMU_BANK_WORD ? locate_words(access, region, bases, pending, offsets)
                                       : locate_wides(access, region, bases, pending, offsets);
}

// libcu++ makes an atomic of one or two bytes from one of the aligned word around them. Every piece
// of memory has room for that.
static bool is_word_around_last_bytes(const EmuAccess *access, const EmuRegion *region,
                                      uint64_t address)
{
    if (access->order == EMU_PLAIN || access->bytes != 4 || !emu_region_holds(region, address, 1))
        return false;
    const char *file = emu_site_innermost(&access->step->device->sites, access->group.site).file;
    return file && strstr(file, "/cuda/std/") && emu_is_toolkit_file(file);
}

// Fills in the offsets, and returns those `pending` lanes whose accesses to the region are valid.
EMU_INLINE uint32_t locate(const EmuAccess *access, const EmuRegion *region, uint32_t pending,
                           uint32_t *offsets)
{
    uint32_t valid = pending;
    // With a constant for its lanes, the masking compiles away.
    if (!(pending == EMU_ALL_LANES ? locate_all(access, region, EMU_ALL_LANES, offsets)
                                   : locate_all(access, region, pending, offsets))) {
        EMU_EACH_BIT(lane, pending)
        {
            const uint64_t address = emu_lane_address(access->step, access->instruction, lane);
            const bool is_inside = emu_region_holds(region, address, access->bytes) ||
                                   is_word_around_last_bytes(access, region, address);
            if (!is_inside || address & (access->bytes - 1))
                valid &= ~(1u << lane);
        }
    }
    if (region->space == PTX_LOCAL)
        for (uint32_t lane = 0; lane < EMU_WARP_SIZE; lane++)
            offsets[lane] = emu_local_offset(offsets[lane], lane);
    return valid;
}

EMU_INLINE const EmuMuted *muted_for(const EmuStep *step, const EmuRegion *region)
{
    return region->allocation            ? &region->allocation->muted
           : region->space == PTX_SHARED ? &emu_region_owner(step, region)->resident.shared_muted
                                         : &step->warp->local_muted;
}

EMU_INLINE void announce(EmuStep *step, EmuAccess *access, const EmuRegion *region)
{
    const EmuAccessKind kind = access->kind;
    const EmuMuted *muted = muted_for(step, region);
    const EmuObserverSet audience =
        access->order != EMU_PLAIN || kind == EMU_ATOMIC
            ? UINT16_MAX
            : step->warp->tracers | ~(kind == EMU_LOAD ? muted->loads : muted->stores);
    if (region->space == PTX_LOCAL) {
        EMU_PUBLISH_TO(step->device, audience, local_access, access);
    } else if (region->space != PTX_PARAM) {
        EMU_PUBLISH_TO(step->device, audience, access, access);
    }
    const uint32_t lane_count = __builtin_popcount(access->group.lanes);
    if (region->space == PTX_GLOBAL) {
        emu_count_traffic(&step->device->counts, region->allocation, kind,
                          lane_count * access->bytes);
        step->device->counts.global_atomics += kind == EMU_ATOMIC ? lane_count : 0;
    }
    if (kind != EMU_STORE && access->order != EMU_PLAIN &&
        (region->space == PTX_GLOBAL || region->space == PTX_SHARED)) {
        step->warp->watch.poll_site = access->group.site;
        step->warp->watch.patience = 0;
    }
}

EMU_INLINE void gather(const EmuAccess *access, EmuOperand target, EmuBank width,
                       const uint8_t *restrict memory, uint32_t bytes, bool is_signed)
{
    const uint32_t *offsets = access->offsets, lanes = access->group.lanes;
    void *restrict row = emu_row(access->step, target);
    if (access->span == EMU_WARP_SIZE && access->stride == 0) {
        emu_fill(access->step, target,
                 emu_read_element(memory + offsets[__builtin_ctz(lanes)], bytes, is_signed), lanes);
    } else if (lanes != EMU_ALL_LANES) {
        EMU_EACH_BIT(lane, lanes)
        emu_lane_set(row, width, lane, emu_read_element(memory + offsets[lane], bytes, is_signed));
    } else if (access->span == EMU_WARP_SIZE && access->stride == (int32_t)bytes) {
        const uint8_t *first = memory + offsets[0];
        for (size_t lane = 0; lane < EMU_WARP_SIZE; lane++)
            emu_lane_set(row, width, lane,
                         emu_read_element(first + lane * bytes, bytes, is_signed));
    } else {
        for (int lane = 0; lane < EMU_WARP_SIZE; lane++)
            emu_lane_set(row, width, lane,
                         emu_read_element(memory + offsets[lane], bytes, is_signed));
    }
}

EMU_INLINE void load(const EmuAccess *access)
{
    const EmuInstruction *instruction = access->instruction;
    const uint32_t bytes = access->element_bytes;
    const bool is_signed = instruction->type.kind == PTX_SIGNED;
    for (uint32_t i = 0; i < instruction->elements; i++) {
        const EmuOperand target = instruction->targets[i];
        const uint8_t *memory = access->memory + i * bytes;
        // Each call with constant arguments becomes a loop of its own.
        if (bytes == 4 && target.width == EMU_BANK_WORD)
            gather(access, target, EMU_BANK_WORD, memory, 4, false);
        else if (bytes == 1 && target.width == EMU_BANK_WORD && !is_signed)
            gather(access, target, EMU_BANK_WORD, memory, 1, false);
        else if (bytes == 2 && target.width == EMU_BANK_WORD && !is_signed)
            gather(access, target, EMU_BANK_WORD, memory, 2, false);
        else if (!target.bank)
            continue;
        else if (bytes == 8)
            gather(access, target, EMU_BANK_WIDE, memory, 8, false);
        else if (bytes == 4)
            gather(access, target, EMU_BANK_WIDE, memory, 4, is_signed);
        else if (bytes == 2)
            gather(access, target, target.width, memory, 2, is_signed);
        else
            gather(access, target, target.width, memory, 1, is_signed);
    }
}

EMU_INLINE bool store(const EmuAccess *access, uint8_t *memory)
{
    const uint32_t bytes = access->element_bytes;
    const uint32_t *offsets = access->offsets, lanes = access->group.lanes;
    bool changed = false;
    for (uint32_t i = 0; i < access->instruction->elements; i++, memory += bytes)
        changed |= bytes == 4   ? emu_scatter(memory, offsets, access->values[i], lanes, 4)
                   : bytes == 8 ? emu_scatter(memory, offsets, access->values[i], lanes, 8)
                   : bytes == 2 ? emu_scatter(memory, offsets, access->values[i], lanes, 2)
                                : emu_scatter(memory, offsets, access->values[i], lanes, 1);
    return changed;
}

static inline uint32_t take_lane(const EmuAccess *access, uint32_t *lanes)
{
    const uint32_t lane = emu_earliest_lane(access, *lanes);
    *lanes ^= 1u << lane;
    return lane;
}

// The commonest atomic, when nobody follows it lane by lane.
static void add_words(const EmuAccess *access, uint8_t *memory)
{
    const EmuOperand target = access->instruction->targets[0];
    const uint32_t *addends = emu_row(access->step, access->instruction->sources[1]);
    uint32_t unwanted[EMU_WARP_SIZE], changes = 0;
    uint32_t *results = target.bank ? emu_row(access->step, target) : unwanted;
    for (uint32_t lanes = access->group.lanes; lanes;) {
        const uint32_t lane = take_lane(access, &lanes);
        uint8_t *at = memory + access->offsets[lane];
        const uint32_t old = emu_read_element(at, sizeof old, false), sum = old + addends[lane];
        memcpy(at, &sum, sizeof sum);
        changes |= addends[lane];
        results[lane] = old;
    }
    access->step->device->epoch += changes != 0;
}

static void update(const EmuAccess *access, const EmuRegion *region)
{
    const EmuStep *step = access->step;
    const EmuInstruction *instruction = access->instruction;
    const EmuOperand target = instruction->targets[0];
    EmuDevice *device = step->device;
    const EmuObserverSet audience = EMU_LISTENERS(device, atomic_applied) &
                                    (step->warp->tracers | ~muted_for(step, region)->loads);
    const bool in_workspace = region->allocation && region->allocation == step->grid->workspace;
    if (!audience && !in_workspace && emu_adds_integers(instruction) && access->bytes == 4) {
        add_words(access, region->memory);
        return;
    }
    for (uint32_t lanes = access->group.lanes; lanes;) {
        const uint32_t lane = take_lane(access, &lanes);
        uint8_t *at = region->memory + access->offsets[lane];
        const uint64_t in[4] = {emu_read_element(at, access->bytes, false),
                                emu_read(step, instruction->sources[1], lane),
                                emu_read(step, instruction->sources[2], lane)};
        const uint64_t value =
            emu_low_bits(instruction->lane_compute(instruction, in), 8 * access->bytes);
        memcpy(at, &value, access->bytes);
        device->epoch += value != in[0];
        EMU_PUBLISH_TO(device, audience, atomic_applied, access, lane, in[0]);
        if (target.bank)
            emu_lane_set(emu_row(step, target), target.width, lane, in[0]);

        // The last block to reach grid.sync() flips the top bit of the workspace's counter.
        if (in_workspace)
            device->counts.grid_syncs += (value ^ in[0]) >> 31 & 1;
    }
}

static void refuse(const EmuAccess *access, const EmuRegion *region, uint64_t address,
                   uint32_t lane)
{
    const EmuStep *step = access->step;
    EmuBadAccess bad = {step, access->instruction, region, access->kind, address,
                        lane, access->bytes,       false};
    EMU_PUBLISH(step->device, bad_access, &bad);
    for (int i = 0; i < EMU_MAX_TARGETS; i++) {
        const EmuOperand target = access->instruction->targets[i];
        if (target.bank)
            emu_lane_set(emu_row(step, target), target.width, lane, 0);
    }
}

EMU_INLINE void access_memory(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes,
                              EmuAccessKind kind)
{
    _Alignas(32) uint32_t offsets[EMU_WARP_SIZE];
    EmuAccess access;
    emu_access_begin(&access, step, instruction, kind);
    access.offsets = offsets;
    while (lanes) {
        const uint32_t first = __builtin_ctz(lanes);
        const uint64_t address = emu_lane_address(step, instruction, first);
        const EmuRegion region = emu_region_of(step, address);
        access.group.lanes = locate(&access, &region, lanes, offsets);
        if (!(access.group.lanes >> first & 1) ||
            (kind != EMU_LOAD && emu_region_read_only(&region)) ||
            (kind == EMU_ATOMIC && region.space == PTX_LOCAL)) {
            refuse(&access, &region, address, first);
            lanes &= lanes - 1;
            continue;
        }
        if (region.neighbour)
            emu_require_cluster_form(step, instruction, first);
        access.allocation = region.allocation;
        access.neighbour = region.neighbour;
        access.memory = region.memory;
        emu_find_pattern(&access);
        announce(step, &access, &region);
        if (kind == EMU_LOAD)
            load(&access);
        else if (kind == EMU_STORE)
            step->device->epoch += store(&access, region.memory) && region.space != PTX_LOCAL;
        else
            update(&access, &region);
        lanes &= ~access.group.lanes;
        access.continued = true;
    }
}

EMU_VECTORISED void emu_op_load(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    access_memory(step, instruction, lanes, EMU_LOAD);
}

EMU_VECTORISED void emu_op_store(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    access_memory(step, instruction, lanes, EMU_STORE);
}

EMU_VECTORISED void emu_op_atomic(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    access_memory(step, instruction, lanes, EMU_ATOMIC);
}

void emu_op_fence(EmuStep *step, const EmuInstruction *instruction, uint32_t lanes)
{
    const EmuGroup group = emu_group(step, instruction, lanes);
    EMU_PUBLISH(step->device, fence, &group, instruction->scope);
}
