// Undefined values in kernels' loads, stores and atomics.
#include "emu/checks/uninit/origins.h"
#include "emu/checks/uninit/taint.h"
#include "emu/device/junk.h"
#include "emu/isa/ops.h"

// An access, with the shadow of the memory that it touches: NULL if all of that is defined.
typedef struct {
    UninitCheck *check;
    const EmuAccess *access;
    EmuShadow *shadow;
    EmuMuted *muted;
    bool is_local;
} Target;

void uninit_on_block_begin(EmuObserver *self, EmuResident *block)
{
    UninitCheck *check = (UninitCheck *)self;
    if (!block->shared_bytes)
        return;
    if (!block->shadows[self->id]) {
        block->shadows[self->id] = emu_zeroed(1, sizeof(EmuShadow));
        EMU_PUSH(check->shared_shadows, block->shadows[self->id]);
    }
    EmuShadow *shadow = block->shadows[self->id];
    if (shadow->bytes != block->shared_bytes)
        emu_shadow_free(shadow);
    emu_shadow_grow(shadow, block->shared_bytes);
    uninit_fresh(check, shadow, 0, block->shared_bytes);
    uninit_set_muted(check, &block->shared_muted, !shadow->undefined_bytes);
}

static Target target_of(EmuObserver *self, const EmuAccess *access)
{
    Target target = {.check = (UninitCheck *)self, .access = access};
    if (access->allocation) {
        UninitAllocation *state = access->allocation->shadows[self->id];
        target.shadow = state ? &state->shadow : NULL;
        target.muted = &access->allocation->muted;
    } else {
        target.shadow = emu_access_owner(access)->shadows[self->id];
        target.muted = &emu_access_owner(access)->shared_muted;
    }
    return target;
}

static EmuShadow *writable_shadow(Target *target)
{
    EmuAllocation *allocation = target->access->allocation;
    if (!target->shadow) {
        UninitAllocation *state = uninit_allocation(target->check, allocation);
        if (emu_allocation_on_host(allocation))
            uninit_expose(target->check, state, target->access->group.block->launch);
        target->shadow = &state->shadow;
    }
    return target->shadow;
}

// One write anywhere makes pinned or managed memory count as written. The rest may be padding, and
// nothing shows whether the host goes on to read the results that come of it.
static void judge_first_use(const Target *target, UninitAllocation *state)
{
    const EmuAccess *access = target->access;
    const size_t bytes = access->allocation->bytes;
    uninit_expose(target->check, state, access->group.block->launch);
    // The host may well have written a byte or two that happen to equal the fill.
    if (access->kind == EMU_STORE || access->bytes < sizeof(uint32_t) ||
        !emu_host_fill_remains(access->memory, bytes))
        emu_shadow_define(&state->shadow, 0, bytes);
}

// Whether the lanes of each run touch one stretch of bytes, which some of them may share.
static bool is_dense(const EmuAccess *access)
{
    return access->span >= 16 && (access->stride == 0 || access->stride == access->bytes);
}

// Whether all lanes touch the same local variable, each in its own stack.
static bool is_column(const Target *target)
{
    return target->is_local && target->access->span == EMU_WARP_SIZE &&
           target->access->stride == EMU_LOCAL_PIECE_BYTES &&
           target->access->offsets[__builtin_ctz(target->access->group.lanes)] /
                   EMU_LOCAL_PIECE_BYTES % EMU_WARP_SIZE ==
               (uint32_t)__builtin_ctz(target->access->group.lanes);
}

static uint32_t column_offset(const EmuAccess *access)
{
    const uint32_t lane = __builtin_ctz(access->group.lanes);
    return access->offsets[lane] - emu_local_offset(0, lane);
}

// The lanes of one run of a dense access, and the bytes from the first's to the last's.
typedef struct {
    uint32_t lanes, offset, bytes;
} Run;

static inline Run take_run(const EmuAccess *access, uint32_t *rest)
{
    const uint32_t first = __builtin_ctz(*rest);
    const uint32_t lanes = access->span == 16 && first < 16 ? *rest & 0xFFFF : *rest;
    *rest &= ~lanes;
    return (Run){lanes, access->offsets[first],
                 (31 - __builtin_clz(lanes) - first) * access->stride + access->bytes};
}

// The lanes whose accesses touch an undefined byte.
static inline uint32_t lanes_touching_undefined(const Target *target)
{
    const EmuAccess *access = target->access;
    uint32_t suspects = access->group.lanes, lanes = 0;
    if (access->span == EMU_WARP_SIZE && access->stride == 0) {
        const uint32_t offset = access->offsets[__builtin_ctz(suspects)];
        return emu_shadow_bits(target->shadow, offset, access->bytes) ? suspects : 0;
    }
    if (is_column(target))
        return emu_shadow_column(target->shadow, column_offset(access), access->bytes) & suspects;
    for (uint32_t rest = is_dense(access) ? suspects : 0; rest;) {
        const Run run = take_run(access, &rest);
        if (emu_shadow_is_defined(target->shadow, run.offset, run.bytes))
            suspects &= ~run.lanes;
    }
    EMU_EACH_BIT(lane, suspects)
    {
        if (emu_shadow_bits(target->shadow, access->offsets[lane], access->bytes))
            lanes |= 1u << lane;
    }
    return lanes;
}

// The taint of one element that a lane reads. Never-written bytes get their origin here.
static EmuTaint read_taint(const Target *target, uint32_t lane, uint32_t element, uint64_t value)
{
    const EmuAccess *access = target->access;
    const uint32_t bytes = access->element_bytes, offset = access->offsets[lane] + element * bytes;
    if (!target->shadow || !emu_shadow_bits(target->shadow, offset, bytes))
        return (EmuTaint){0, {value, value, value}};
    EmuTaint taint = emu_shadow_get(target->shadow, offset, bytes, value);
    if (!taint.origin)
        taint.origin = emu_origin_of_load(target->check, access, lane);
    return taint;
}

// The targets' old taint went when the instruction was traced.
static void taint_targets(const Target *target, uint32_t touching)
{
    const EmuAccess *access = target->access;
    const EmuInstruction *instruction = access->instruction;
    const uint32_t bytes = access->element_bytes;
    for (uint32_t i = 0; i < instruction->elements; i++) {
        EMU_EACH_BIT(lane, instruction->targets[i].bank ? touching : 0)
        {
            uint64_t value = 0;
            memcpy(&value, access->memory + access->offsets[lane] + i * bytes, bytes);
            EmuTaint taint = read_taint(target, lane, i, value);
            for (int fill = 0; fill < EMU_SHADOW_VALUES && instruction->type.kind == PTX_SIGNED;
                 fill++)
                taint.shadow_values[fill] = emu_sign_extend(taint.shadow_values[fill], 8 * bytes);
            if (taint.origin)
                emu_taint_set(target->check, access->step, instruction->targets[i], lane, &taint);
        }
    }
}

static void define_stored(const Target *target)
{
    const EmuAccess *access = target->access;
    uint32_t singles = access->group.lanes;
    if (is_column(target)) {
        emu_shadow_define_column(target->shadow, column_offset(access), access->bytes, singles);
        return;
    }
    for (uint32_t rest = is_dense(access) ? singles : 0; rest;) {
        const Run run = take_run(access, &rest);
        if (run.lanes & (run.lanes + (run.lanes & -run.lanes)))
            continue; // It has gaps.
        emu_shadow_define(target->shadow, run.offset, run.bytes);
        singles &= ~run.lanes;
    }
    EMU_EACH_BIT(lane, singles)
    emu_shadow_define_one(target->shadow, access->offsets[lane], access->bytes);
}

// Whether a higher lane stores to the same place, and so has the last word.
static bool is_overwritten(const EmuAccess *access, uint32_t lane)
{
    if (access->span == EMU_WARP_SIZE && access->stride)
        return false;
    EMU_EACH_BIT(other, access->group.lanes & ~1u << lane)
    {
        if (access->offsets[other] == access->offsets[lane])
            return true;
    }
    return false;
}

static void store_taint(Target *target)
{
    const EmuAccess *access = target->access;
    const uint32_t bytes = access->element_bytes;
    for (uint32_t i = 0; i < access->instruction->elements; i++) {
        const EmuOperand source = access->instruction->sources[1 + i];
        EMU_EACH_BIT(lane,
                     emu_tainted_lanes(target->check, access->step, source) & access->group.lanes)
        {
            const EmuTaint taint = emu_taint_get(target->check, access->step, source, lane);
            if (!is_overwritten(access, lane))
                emu_shadow_put(writable_shadow(target), access->offsets[lane] + i * bytes, bytes,
                               emu_read(access->step, source, lane), &taint);
        }
    }
}

static inline __attribute__((always_inline)) void follow(Target *target)
{
    const EmuAccess *access = target->access;
    const bool has_undefined = target->shadow && target->shadow->undefined_bytes;
    if (access->kind == EMU_LOAD && has_undefined) {
        const uint32_t touching = lanes_touching_undefined(target);
        if (touching)
            taint_targets(target, touching);
        return;
    }
    if (access->kind == EMU_STORE && has_undefined)
        define_stored(target);
    if (access->kind == EMU_STORE && emu_warp_is_tainted(target->check, access->step->warp))
        store_taint(target);
    uninit_set_muted(target->check, target->muted,
                     !target->shadow || !target->shadow->undefined_bytes);
}

void uninit_on_access(EmuObserver *self, const EmuAccess *access)
{
    Target target = target_of(self, access);
    UninitAllocation *state = access->allocation ? access->allocation->shadows[self->id] : NULL;
    if (state && state->awaits_first_use)
        judge_first_use(&target, state);
    if (access->role == EMU_ORDINARY)
        follow(&target);
}

// An asynchronous copy's shadow moves when it begins: to touch its target sooner is a race anyway.
void uninit_on_copy(EmuObserver *self, const EmuStep *step, EmuBytesAt to, const EmuBytesAt *from,
                    uint32_t bytes)
{
    EmuAccess written = {.group.block = &step->block->resident,
                         .allocation = to.allocation,
                         .neighbour = to.neighbour};
    EmuAccess read = {.group = written.group,
                      .allocation = from ? from->allocation : NULL,
                      .neighbour = from ? from->neighbour : NULL};
    Target target = target_of(self, &written);
    const EmuShadow *source = from ? target_of(self, &read).shadow : NULL;
    if (source && !emu_shadow_is_defined(source, from->offset, bytes)) {
        const uint8_t *data = from->allocation ? from->allocation->data
                                               : ((EmuBlock *)emu_access_owner(&read))->shared;
        emu_shadow_copy(writable_shadow(&target), to.offset, source, from->offset,
                        data + from->offset, bytes);
    } else if (target.shadow) {
        emu_shadow_define(target.shadow, to.offset, bytes);
    }
    uninit_set_muted(target.check, target.muted, !target.shadow || !target.shadow->undefined_bytes);
}

void uninit_on_local_access(EmuObserver *self, const EmuAccess *access)
{
    UninitCheck *check = (UninitCheck *)self;
    EmuWarp *warp = access->step->warp;
    follow(&(Target){check, access, &uninit_warp(check, warp)->local, &warp->local_muted, true});
}

void uninit_on_atomic_applied(EmuObserver *self, const EmuAccess *access, uint32_t lane,
                              uint64_t old)
{
    Target target = target_of(self, access);
    const EmuInstruction *instruction = access->instruction;
    const EmuStep *step = access->step;
    const uint32_t offset = access->offsets[lane];
    if (!emu_warp_is_tainted(target.check, step->warp) &&
        (!target.shadow || !emu_shadow_bits(target.shadow, offset, access->bytes)))
        return;
    const EmuTaint found = read_taint(&target, lane, 0, old);
    const EmuTaint b = emu_taint_get(target.check, step, instruction->sources[1], lane);
    const EmuTaint c = emu_taint_get(target.check, step, instruction->sources[2], lane);
    EmuTaint written = {.origin = found.origin ? found.origin : b.origin ? b.origin : c.origin};
    emu_taint_clear(target.check, step, instruction->targets[0], 1u << lane);
    if (!written.origin)
        return;
    if (found.origin)
        emu_taint_set(target.check, step, instruction->targets[0], lane, &found);

    uint64_t value = 0;
    memcpy(&value, access->memory + offset, access->bytes);
    for (int fill = 0; fill < EMU_SHADOW_VALUES; fill++) {
        const uint64_t in[] = {found.shadow_values[fill], b.shadow_values[fill],
                               c.shadow_values[fill]};
        written.shadow_values[fill] =
            emu_low_bits(instruction->lane_compute(instruction, in), 8 * access->bytes);
    }
    if (instruction->lane_compute == emu_atomic_add)
        written.origin |= EMU_CALCULATED;
    EmuShadow *shadow = writable_shadow(&target);
    if (emu_taint_differences(&written, value))
        emu_shadow_put(shadow, offset, access->bytes, value, &written);
    else
        emu_shadow_define(shadow, offset, access->bytes);
    uninit_set_muted(target.check, target.muted, !shadow->undefined_bytes);
}

// The compiler passes printf's arguments in a local variable.
void uninit_on_print(EmuObserver *self, const EmuStep *step, EmuSite site, uint32_t lane,
                     uint64_t address, uint32_t bytes, uint64_t value)
{
    UninitCheck *check = (UninitCheck *)self;
    const EmuRegion region = emu_region_of(step, address);
    if (region.space != PTX_LOCAL || !emu_region_holds(&region, address, bytes))
        return;
    const EmuTaint taint = emu_shadow_get(&uninit_warp(check, step->warp)->local,
                                          emu_region_offset(&region, address, lane), bytes, value);
    if (taint.origin)
        emu_origin_used(check, step, site, lane, taint.origin, EMU_IS_PRINTED,
                        emu_taint_differences(&taint, value) != 0);
}
