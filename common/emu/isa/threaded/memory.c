// Handlers for plain loads and stores that are valid in every lane and stay in one region. Any
// other goes to isa/memory.c.
//
// An access mostly has the pattern that it had last time, so there is a handler for each common
// one, which only checks that it holds. The handler for scattered lanes takes whatever does not
// fit, and puts the likeliest handler in its own place.
#include "emu/isa/threaded/halves.h"

// An access leaves a load's first word in the accumulator, and never reads it.
#pragma GCC diagnostic ignored "-Wunused-parameter"

// Ends a handler whose access has been made out of line, and may have been published.
#define FINISH_ACCESS(kind)                                                                        \
    if (step->warp->tracers)                                                                       \
        return SIZED(emu_leave_traced)(op, step);                                                  \
    const Words result = (kind) == EMU_LOAD ? load_words(words + op->rows[0]) : NOTHING;           \
    return NEXT(result)

// A handler for `elements` words a lane, whose halves are broadcasts (stride 0) or coalesced. It
// calls nothing, and so needs no frame; one that somebody listens to is passed on.
#define HALVES(name, is_wide, kind, elements, lane_stride, scattered)                              \
    static __attribute__((noinline)) void publish_##name(                                          \
        EmuOp *op, uint8_t *words, EmuAllocation *allocation, uint64_t offsets, EmuStep *step,     \
        uint32_t lanes)                                                                            \
    {                                                                                              \
        const Attempt attempt = {                                                                  \
            op, step, words, NULL, is_wide, kind, memory_of(step, (is_wide) ? allocation : NULL)}; \
        const Halves halves = {{offsets, offsets >> 32}, lane_stride};                             \
        publish_halves(&attempt, lanes, halves, elements, audience_of(&attempt));                  \
        move_halves(&attempt, lanes, halves, elements);                                            \
    }                                                                                              \
    static __attribute__((noinline))                                                               \
    uint64_t observed_##name(EmuOp *op, uint8_t *words, EmuAllocation *allocation,                 \
                             uint64_t offsets, EmuStep *step, uint32_t lanes)                      \
    {                                                                                              \
        publish_##name(op, words, allocation, offsets, step, lanes);                               \
        uint8_t *wides = step->warp->stacks[EMU_BANK_WIDE];                                        \
        uint8_t *predicates = step->warp->stacks[EMU_BANK_PREDICATE];                              \
        FINISH_ACCESS(kind);                                                                       \
    }                                                                                              \
    static HANDLER(name)                                                                           \
    {                                                                                              \
        Attempt attempt = ATTEMPT(is_wide, kind);                                                  \
        Halves halves = {.stride = (lane_stride)};                                                 \
        if (__builtin_expect(!locate_halves(&attempt, lanes, WORD * (elements), &halves), 0))      \
            return CALL(scattered, op, NOTHING);                                                   \
        if (audience_of(&attempt))                                                                 \
            return observed_##name(op, words, attempt.region.allocation,                           \
                                   (uint64_t)halves.offsets[1] << 32 | halves.offsets[0], step,    \
                                   lanes);                                                         \
        const Words result = move_halves(&attempt, lanes, halves, elements);                       \
        return NEXT(result);                                                                       \
    }

// Fills in the offsets, and returns whether they are valid in all of `lanes`. The other lanes get
// the first one's.
EMU_INLINE bool locate_lanes(const Attempt *attempt, uint32_t lanes, uint32_t bytes,
                             uint32_t *offsets)
{
    const EmuRegion *region = &attempt->region;
    const uint64_t shift = attempt->op->immediate - region->address;
    const uint32_t first = address_in(attempt, __builtin_ctz(lanes)) - region->address;
    const U32 last = splat(region->bytes - bytes);
    U32 faults = {0};
    EACH_PART(i)
    {
        U32 offset, high = {0};
        if (attempt->is_wide) {
            const U64 a = ((const U64 *)attempt->bases)[2 * i] + shift;
            const U64 b = ((const U64 *)attempt->bases)[2 * i + 1] + shift;
            offset = low_words(a, b);
            high = low_words(a >> 32, b >> 32);
        } else {
            offset = ((const U32 *)attempt->bases)[i] + (uint32_t)shift;
        }
        const U32 active = lane_mask(lanes, i);
        faults |= (high | (U32)(offset > last) | (offset & (bytes - 1))) & active;
        ((U32 *)offsets)[i] = choose(active, offset, splat(first)) + region->start;
    }
    return region->bytes >= bytes && !(region->address & (bytes - 1)) && !any_set(faults);
}

EMU_INLINE void gather_words(const Attempt *attempt, uint32_t lanes, uint32_t elements,
                             const uint32_t *offsets)
{
    for (uint32_t element = 0; element < elements; element++) {
        const uint8_t *memory = attempt->region.memory + element * WORD;
        uint32_t *row = (uint32_t *)(attempt->words + attempt->op->rows[element]);
        Words result;
        if (!(lanes & (lanes - 1)))
            result = splat_words(emu_read_element(memory + offsets[0], WORD, false));
        else
            EACH_PART(i) result.part[i] = gather_part(memory, offsets + i * PART_LANES, 1);
        if (lanes == EMU_ALL_LANES)
            store_words(row, result);
        else
            blend_words(row, result, lanes);
    }
}

EMU_INLINE void scatter_words(const Attempt *attempt, uint32_t lanes, uint32_t elements,
                              const uint32_t *offsets)
{
    bool changed = false;
    for (uint32_t element = 0; element < elements; element++)
        changed |= emu_scatter(attempt->region.memory + element * WORD, offsets,
                               attempt->words + attempt->op->rows[element], lanes, WORD);
    attempt->step->device->epoch += changed;
}

static EmuHandler likeliest_handler(bool is_wide, EmuAccessKind kind, uint32_t elements,
                                    uint32_t stride);

// Chooses the handler for next time, going by a few lanes.
EMU_INLINE void adapt(const Attempt *attempt, uint32_t elements)
{
    EmuOp *op = attempt->op;
    const EmuRegion *region = &attempt->region;
    const uint64_t first = address_in(attempt, 0), stride = address_in(attempt, 1) - first;
    const uint32_t extent = extent_of(WORD * elements, stride);
    const bool is_regular = stride <= WORD && emu_region_holds(region, first, extent) &&
                            emu_region_holds(region, address_in(attempt, HALF), extent) &&
                            address_in(attempt, HALF - 1) - first == (HALF - 1) * stride;
    op->handler = likeliest_handler(attempt->is_wide, attempt->kind, elements,
                                    is_regular ? stride : UINT32_MAX);
    if (attempt->is_wide || !is_regular)
        return;
    op->window.shift = op->immediate - region->address;
    op->window.last =
        region->variable->external ? 1 << (EMU_WINDOW_BITS - 2) : region->bytes - extent;
    op->window.start = region->start;
}

// Makes the access if it can, and returns whether it did.
EMU_INLINE bool move_scattered(Attempt *attempt, uint32_t lanes)
{
    _Alignas(EMU_VECTOR_BYTES) uint32_t offsets[EMU_WARP_SIZE];
    const uint32_t elements = instruction_of(attempt->step, attempt->op)->elements;
    if (!find_region(attempt, address_in(attempt, __builtin_ctz(lanes))) ||
        !locate_lanes(attempt, lanes, WORD * elements, offsets))
        return false;
    THROUGH_MEMORY(offsets);
    adapt(attempt, elements);
    const EmuObserverSet audience = audience_of(attempt);
    if (audience) {
        EmuAccess access;
        describe(attempt, lanes, elements, offsets, &access);
        emu_find_pattern(&access);
        EMU_PUBLISH_TO(attempt->step->device, audience, access, &access);
    }
    count(attempt, __builtin_popcount(lanes) * WORD * elements);
    if (attempt->kind == EMU_LOAD)
        gather_words(attempt, lanes, elements, offsets);
    else
        scatter_words(attempt, lanes, elements, offsets);
    return true;
}

// As move_scattered, for a load of 16 bits. Each lane reads the aligned word around its own, which
// lies in the same page.
EMU_INLINE bool move_shorts(Attempt *attempt, uint32_t lanes)
{
    _Alignas(EMU_VECTOR_BYTES) uint32_t offsets[EMU_WARP_SIZE], words[EMU_WARP_SIZE];
    if (!find_region(attempt, address_in(attempt, __builtin_ctz(lanes))) ||
        (uintptr_t)attempt->region.memory % WORD || !locate_lanes(attempt, lanes, SHORT, offsets))
        return false;
    EACH_PART(i)((U32 *)words)[i] = ((const U32 *)offsets)[i] / WORD;
    THROUGH_MEMORY(words);
    const EmuObserverSet audience = audience_of(attempt);
    if (audience) {
        EmuAccess access;
        describe(attempt, lanes, 1, offsets, &access);
        access.bytes = access.element_bytes = SHORT;
        emu_find_pattern(&access);
        EMU_PUBLISH_TO(attempt->step->device, audience, access, &access);
    }
    count(attempt, __builtin_popcount(lanes) * SHORT);
    Words result;
    EACH_PART(i)
    {
        const U32 around = gather_part(attempt->region.memory, words + i * PART_LANES, WORD);
        result.part[i] = choose((U32)((((const U32 *)offsets)[i] & SHORT) != 0), around >> 16,
                                around & UINT16_MAX);
    }
    blend_words((uint32_t *)(attempt->words + attempt->op->rows[0]), result, lanes);
    return true;
}

// Whether all of `lanes` have the first one's address.
EMU_INLINE bool is_one_address(const Attempt *attempt, uint32_t lanes)
{
    const uint64_t first = ((const uint64_t *)attempt->bases)[__builtin_ctz(lanes)];
    U32 differences = {0};
    EACH_PART(i)
    {
        const U64 a = ((const U64 *)attempt->bases)[2 * i] ^ first;
        const U64 b = ((const U64 *)attempt->bases)[2 * i + 1] ^ first;
        differences |= low_words(a | a >> 32, b | b >> 32) & lane_mask(lanes, i);
    }
    return !any_set(differences);
}

// `column` is the word in lane 0's stack.
EMU_INLINE void move_column(EmuAccessKind kind, uint8_t *column, uint32_t *row, uint32_t lanes)
{
    static const uint32_t numbers[] = LANE_NUMBERS;
    if (kind == EMU_LOAD) {
        Words result;
        EACH_PART(i)
        result.part[i] = gather_part(column + i * PART_LANES * EMU_LOCAL_PIECE_BYTES, numbers,
                                     EMU_LOCAL_PIECE_BYTES);
        blend_words(row, result, lanes);
    } else if (lanes == EMU_ALL_LANES) {
        _Pragma("GCC unroll 32") for (size_t lane = 0; lane < EMU_WARP_SIZE; lane++)
            memcpy(column + lane * EMU_LOCAL_PIECE_BYTES, &row[lane], WORD);
    } else {
        EMU_EACH_BIT(lane, lanes)
        memcpy(column + lane * EMU_LOCAL_PIECE_BYTES, &row[lane], WORD);
    }
}

// As move_scattered, for one local variable in every lane's own stack.
EMU_INLINE bool move_local(Attempt *attempt, uint32_t lanes, uint64_t address)
{
    EmuStep *step = attempt->step;
    const uint32_t elements = instruction_of(step, attempt->op)->elements;
    attempt->region = emu_local_region(step, address);
    if (address & (WORD * elements - 1) ||
        !emu_region_holds(&attempt->region, address, WORD * elements) ||
        !is_one_address(attempt, lanes))
        return false;
    const uint32_t column = emu_region_offset(&attempt->region, address, 0);
    const EmuMuted *muted = &step->warp->local_muted;
    const EmuObserverSet audience = ~(attempt->kind == EMU_LOAD ? muted->loads : muted->stores);
    if (EMU_LISTENERS(step->device, local_access) & audience) {
        _Alignas(EMU_VECTOR_BYTES) uint32_t offsets[EMU_WARP_SIZE];
        EACH_PART(i)
        ((U32 *)offsets)[i] = lane_numbers(i) * (uint32_t)EMU_LOCAL_PIECE_BYTES + column;
        EmuAccess access;
        describe(attempt, lanes, elements, offsets, &access);
        access.span = EMU_WARP_SIZE;
        access.stride = EMU_LOCAL_PIECE_BYTES;
        EMU_PUBLISH_TO(step->device, audience, local_access, &access);
    }
    for (uint32_t element = 0; element < elements; element++)
        move_column(attempt->kind, attempt->region.memory + column + element * WORD,
                    (uint32_t *)(attempt->words + attempt->op->rows[element]), lanes);
    return true;
}

EMU_INLINE bool move_anywhere(Attempt *attempt, uint32_t lanes)
{
    const uint64_t address = address_in(attempt, __builtin_ctz(lanes));
    return address >> 60 == EMU_LOCAL_TAG ? move_local(attempt, lanes, address)
                                          : move_scattered(attempt, lanes);
}

#define SCATTERED(name, is_wide, kind, move)                                                       \
    static __attribute__((noinline)) bool try_##name(EmuOp *op, uint8_t *words, uint8_t *wides,    \
                                                     EmuStep *step, uint32_t lanes)                \
    {                                                                                              \
        Attempt attempt = ATTEMPT(is_wide, kind);                                                  \
        return move(&attempt, lanes);                                                              \
    }                                                                                              \
    static __attribute__((noinline)) HANDLER(name)                                                 \
    {                                                                                              \
        if (!try_##name(op, words, wides, step, lanes))                                            \
            return CALL(SIZED(emu_general), op, NOTHING);                                          \
        FINISH_ACCESS(kind);                                                                       \
    }

#define ACCESSES(name, is_wide)                                                                    \
    SCATTERED(load_short_##name, is_wide, EMU_LOAD, move_shorts)                                   \
    SCATTERED(load_##name, is_wide, EMU_LOAD, move_anywhere)                                       \
    SCATTERED(store_##name, is_wide, EMU_STORE, move_anywhere)                                     \
    HALVES(broadcast_##name, is_wide, EMU_LOAD, 1, 0, load_##name)                                 \
    HALVES(broadcast_two_##name, is_wide, EMU_LOAD, 2, 0, load_##name)                             \
    HALVES(broadcast_four_##name, is_wide, EMU_LOAD, 4, 0, load_##name)                            \
    HALVES(load_coalesced_##name, is_wide, EMU_LOAD, 1, WORD, load_##name)                         \
    HALVES(store_coalesced_##name, is_wide, EMU_STORE, 1, WORD, store_##name)

ACCESSES(shared, false)
ACCESSES(generic, true)

EMU_INLINE EmuHandler likeliest_handler(bool is_wide, EmuAccessKind kind, uint32_t elements,
                                        uint32_t stride)
{
#define EITHER(name) ENTRY(is_wide ? name##_generic : name##_shared)
    const bool is_coalesced = stride == WORD && elements == 1;
    if (kind == EMU_STORE)
        return is_coalesced ? EITHER(store_coalesced) : EITHER(store);
    if (stride)
        return is_coalesced ? EITHER(load_coalesced) : EITHER(load);
    return elements == 1   ? EITHER(broadcast)
           : elements == 2 ? EITHER(broadcast_two)
                           : EITHER(broadcast_four);
}

const EmuMemoryHandlers SIZED(emu_memory_handlers) = {
    .load = {[EMU_BANK_WORD] = ENTRY(load_shared), ENTRY(load_generic)},
    .load_short = {[EMU_BANK_WORD] = ENTRY(load_short_shared), ENTRY(load_short_generic)},
    .store = {[EMU_BANK_WORD] = ENTRY(store_shared), ENTRY(store_generic)},
};
