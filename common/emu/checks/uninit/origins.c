#include "emu/checks/uninit/origins.h"

#include "emu/base/source_variables.h"
#include "emu/device/diagnostic.h"
#include "emu/device/junk.h"

#include <inttypes.h>

// Junk as a loop's bound would use up the whole budget, so this many uses end the program.
enum { MAX_USES = 1 << 17 };

typedef enum { FROM_MEMORY, FROM_REGISTER, FROM_SHUFFLE } Source;

typedef struct UninitOriginRecord {
    Source source;
    EmuSite site;
    EmuOperation operation;
    bool in_library;
    char thread[EMU_PHRASE_BYTES];
    EmuRegion region;               // For a load,
    uint32_t offset, element_bytes; // with the first element that it found unwritten.
    uint32_t lane, mask;            // For a shuffle.

    // The latest use, so that repeats cost little.
    EmuOperation use_operation;
    EmuSite use_site;
    bool use_confirmed;
    uint32_t use_count;

    enum { UNASKED, SETS_BIT_FIELD, SETS_NONE } line_says;
} Record;

static Record *record_of(const UninitCheck *check, EmuOrigin origin)
{
    return &check->origins.items[(origin & ~EMU_CALCULATED) - 1];
}

// Finds the origin for a site and a variable. Returns its record if that is new, to be completed.
static Record *intern(UninitCheck *check, const EmuStep *step, const EmuInstruction *instruction,
                      uint32_t lane, Source source, uint64_t variable, EmuOrigin *origin)
{
    static const char *const names[] = {"memory", "register", "shuffle"};
    const EmuSite site = emu_site_of(step, instruction);
    const uint64_t key = variable + site * 0x9E3779B97F4A7C15u;
    *origin = emu_table_get(&check->origin_numbers, emu_text(names[source]), key);
    if (*origin)
        return NULL;
    EMU_PUSH(check->origins,
             (Record){
                 .source = source,
                 .site = site,
                 .operation = step->grid->launch->operation,
                 .in_library = step->context->in_library || instruction->weight > EMU_WEIGHT_ANY,
             });
    *origin = check->origins.count;
    emu_table_set(&check->origin_numbers, emu_text(names[source]), key, *origin);
    emu_describe_lane(step, 1u << lane, check->origins.items[*origin - 1].thread);
    return &check->origins.items[*origin - 1];
}

EmuOrigin emu_origin_of_load(UninitCheck *check, const EmuAccess *access, uint32_t lane)
{
    const EmuStep *step = access->step;
    const EmuRegion region =
        access->allocation ? emu_allocation_region(access->allocation)
                           : emu_region_of(step, emu_lane_address(step, access->instruction, lane));
    EmuOrigin origin;
    Record *record =
        intern(check, step, access->instruction, lane, FROM_MEMORY, region.address, &origin);
    if (record) {
        record->region = region;
        record->offset = access->offsets[lane] - region.start;
        record->element_bytes = access->element_bytes;
    }
    return origin;
}

EmuOrigin emu_origin_of_register(UninitCheck *check, const EmuStep *step,
                                 const EmuInstruction *reader)
{
    EmuOrigin origin;
    intern(check, step, reader, __builtin_ctz(step->split->lanes), FROM_REGISTER, 0, &origin);
    return origin;
}

EmuOrigin emu_origin_of_shuffle(UninitCheck *check, const EmuStep *step, uint32_t lane,
                                uint32_t source, uint32_t mask)
{
    EmuOrigin origin;
    Record *record =
        intern(check, step, emu_split_instruction(step->split), lane, FROM_SHUFFLE, 0, &origin);
    if (record) {
        record->lane = source;
        record->mask = mask;
    }
    return origin;
}

// A variable with no value is first "read" by a move that the compiler put somewhere before, so
// the first calculation takes the blame instead.
EmuOrigin emu_origin_calculated(UninitCheck *check, const EmuStep *step,
                                const EmuInstruction *instruction, EmuOrigin origin)
{
    const Record *record = record_of(check, origin);
    if (record->source == FROM_REGISTER && !record->in_library &&
        !emu_site_innermost_in_toolkit(&step->device->sites, emu_site_of(step, instruction)))
        origin = emu_origin_of_register(check, step, instruction);
    return origin | EMU_CALCULATED;
}

static void describe_read(const EmuDevice *device, const Record *record,
                          char text[EMU_MESSAGE_BYTES])
{
    char region[EMU_PHRASE_BYTES];
    if (record->source == FROM_SHUFFLE) {
        snprintf(text, EMU_MESSAGE_BYTES, "%s shuffles a value from lane %u, which %s 0x%08x",
                 record->thread, record->lane,
                 record->mask >> record->lane & 1
                     ? "has exited or does not exist, though it is in the mask"
                     : "is outside the mask",
                 record->mask);
    } else if (record->source == FROM_REGISTER) {
        snprintf(text, EMU_MESSAGE_BYTES, "a variable is read before it is given a value");
    } else {
        emu_describe_region(device, &record->region, region, sizeof region);
        char element[EMU_PHRASE_BYTES];
        if (!emu_describe_indices(device, record->site, record->region.variable, record->offset,
                                  element, sizeof element))
            snprintf(element, sizeof element, "%u", record->offset / record->element_bytes);
        if (record->region.space == PTX_LOCAL)
            snprintf(text, EMU_MESSAGE_BYTES, "%s reads a part of %s that was never written",
                     record->thread, region);
        else
            snprintf(text, EMU_MESSAGE_BYTES, "%s reads element %s of %s, which was never written",
                     record->thread, element, region);
    }
}

static bool is_from_host_memory(const Record *record)
{
    return record->region.allocation && emu_allocation_on_host(record->region.allocation);
}

static const char *fix_for(const Record *record)
{
    if (record->source == FROM_SHUFFLE)
        return "Keep every lane in the shuffle, giving spare ones a neutral value, or ignore what "
               "comes from absent lanes.";
    if (record->source == FROM_REGISTER || record->region.space == PTX_LOCAL)
        return "Give the variable a starting value on every path.";
    if (record->region.space == PTX_SHARED)
        return "Write every slot that will be read, with a barrier in between, or read only the "
               "written ones; shared memory does not start at zero.";
    if (record->region.allocation && record->region.allocation->from_heap)
        return "Write the memory first; malloc and new do not zero it.";
    if (is_from_host_memory(record))
        return "Fill or clear the memory before the launch; pinned and managed memory need not "
               "start at zero.";
    return "Copy to, clear or write the memory first, or read only the written part; cudaMalloc "
           "does not zero it.";
}

static void report(const EmuDevice *device, const Record *record, const char *use, EmuPlace other,
                   const char *other_message, bool confirmed)
{
    char read[EMU_MESSAGE_BYTES], message[2 * EMU_MESSAGE_BYTES];
    const EmuFinding finding = {
        .kind = record->source == FROM_SHUFFLE ? EMU_WARP_MASK : EMU_UNINITIALIZED,
        .severity = confirmed ? EMU_ERROR : EMU_NOTE,
        .place = emu_blame_in(device, record->operation, record->site),
        .message = message,
        .fix = fix_for(record),
        .other = other,
        .other_message = other_message,
    };
    if (emu_finding_repeats(device->findings, finding.kind, finding.severity, finding.place, other))
        return;
    describe_read(device, record, read);
    snprintf(message, sizeof message, "in kernel '%.200s', %s, and a value read here %s%s",
             emu_site_kernel_name(&device->sites, record->site), read, use,
             confirmed ? "" : ", though it made no difference in this run");
    emu_finding_raise(device->findings, &finding);
}

// Counts an operation's uses from its first confirmed one.
static bool is_new_use(Record *record, EmuOperation operation, EmuSite site, bool confirmed)
{
    const bool same_operation = record->use_operation == operation;
    record->use_count = same_operation && record->use_count ? record->use_count + 1 : confirmed;
    if (record->use_count && !confirmed)
        return false;
    if (same_operation && record->use_site == site && record->use_confirmed == confirmed)
        return false;
    record->use_operation = operation;
    record->use_site = site;
    record->use_confirmed = confirmed;
    return true;
}

// Thrust and CUB work on the unwritten ends of their own tiles, and the math library branches on
// whatever a spare lane holds. Either is judged only by what comes out.
static bool is_excused(UninitCheck *check, const Record *record, EmuSite site, EmuUse use,
                       bool confirmed)
{
    if (record->in_library && (!record->region.allocation || !confirmed))
        return true;
    if (use == EMU_DECIDES_BRANCH &&
        emu_site_innermost_in_toolkit(&check->observer.device->sites, site))
        return true;
    return use != EMU_IS_PRINTED && uninit_site_may_be_math(check, site);
}

void emu_origin_used(UninitCheck *check, const EmuStep *step, EmuSite site, uint32_t lane,
                     EmuOrigin origin, EmuUse use, bool confirmed)
{
    static const char *const uses[] = {"decides a branch", "decides an address", "is printed"};
    Record *record = record_of(check, origin);
    if (is_excused(check, record, site, use, confirmed))
        return;
    if (is_new_use(record, step->grid->launch->operation, site, confirmed)) {
        char thread[EMU_PHRASE_BYTES], other_message[EMU_MESSAGE_BYTES];
        emu_describe_lane(step, 1u << lane, thread);
        snprintf(other_message, sizeof other_message, "it %s here, in %s", uses[use], thread);
        report(check->observer.device, record, uses[use], emu_blame(step->grid, site),
               other_message, confirmed);
    }
    if (record->use_count > MAX_USES)
        emu_stop(step, site, 1u << lane,
                 (EmuDiagnostic){record->source == FROM_SHUFFLE ? EMU_WARP_MASK : EMU_UNINITIALIZED,
                                 .is_note = true, .fix = fix_for(record)},
                 "stops the program, now that an undefined value has been used more than %d times",
                 MAX_USES);
}

// Whether a byte is still the fill, under every fill, as the padding of a copied struct is.
static bool is_mere_copy(const UninitCheck *check, uint8_t byte, const EmuTaint *taint)
{
    const bool is_fill = is_from_host_memory(record_of(check, taint->origin))
                             ? emu_host_fill_has_byte(byte)
                             : byte == (uint8_t)EMU_JUNK;
    return !(taint->origin & EMU_CALCULATED) && is_fill && taint->shadow_values[0] == 0 &&
           taint->shadow_values[1] <= 1 && taint->shadow_values[2] == (uint8_t)emu_shadow_fills[2];
}

// The compiler sets a bit-field by loading its word and masking. To the PTX that is `flags |= 1`,
// but the other fields are only carried along, as padding is.
static bool is_beside_bit_field(const EmuDevice *device, Record *record, EmuOrigin origin)
{
    if (origin & EMU_CALCULATED || record->source == FROM_SHUFFLE)
        return false;
    if (record->line_says == UNASKED)
        record->line_says =
            emu_source_assigns_member(device->sources, emu_site_place(&device->sites, record->site))
                ? SETS_BIT_FIELD
                : SETS_NONE;
    return record->line_says == SETS_BIT_FIELD;
}

void emu_origins_reach_host(UninitCheck *check, const UninitAllocation *state, uint64_t offset,
                            size_t bytes, EmuOperation operation)
{
    const EmuAllocation *allocation = state->allocation;
    const EmuShadow *shadow = &state->shadow;
    const uint64_t end = offset + bytes;
    for (; (offset = emu_shadow_next_stored(shadow, offset, end)) < end; offset++) {
        const uint8_t byte = allocation->data[offset];
        const EmuTaint taint = emu_shadow_get(shadow, offset, 1, byte);
        const bool confirmed = emu_taint_differences(&taint, byte) != 0;
        Record *record = record_of(check, taint.origin);
        if ((is_mere_copy(check, byte, &taint) && record->source != FROM_SHUFFLE) ||
            is_beside_bit_field(check->observer.device, record, taint.origin) ||
            (record->in_library && !confirmed) || !is_new_use(record, operation, 0, confirmed))
            continue;
        char name[EMU_PHRASE_BYTES], other_message[EMU_MESSAGE_BYTES];
        emu_allocation_describe(check->observer.device, allocation, name, sizeof name);
        snprintf(other_message, sizeof other_message,
                 "the result reaches the host here, in byte %" PRIu64 " of %s", offset, name);
        report(check->observer.device, record, "goes into a result that reaches the host",
               emu_operation_place(check->observer.device, operation), other_message, confirmed);
    }
}
