#include "emu/cudart/fill_values.h"

#include <stdarg.h>
#include <string.h>

#include "emu/base/source_variables.h"

__attribute__((format(printf, 3, 4))) static void warn(EmuCall *call, int value, const char *cause,
                                                       ...)
{
    char words[EMU_PHRASE_BYTES], message[EMU_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, cause);
    vsnprintf(words, sizeof words, cause, arguments);
    va_end(arguments);
    snprintf(message, sizeof message, "%s sets every byte to 0x%02x, %s", call->name,
             (uint8_t)value, words);
    emu_finding_raise(
        call->device->findings,
        &(EmuFinding){
            .kind = EMU_API_MISUSE,
            .severity = EMU_WARNING,
            .place = emu_host_site_place(emu_call_site(call)),
            .message = message,
            .fix = "Give it one byte and then the size; to fill elements, launch a kernel.",
        });
}

static uint32_t word_of(int value)
{
    return (uint8_t)value * 0x01010101u;
}

// 0x3f3f3f3f gives just what it says.
static bool fits_a_byte(int value)
{
    return (value >= INT8_MIN && value <= UINT8_MAX) || (uint32_t)value == word_of(value);
}

// These make every int 0, -1, or a very large number of either sign.
static bool is_idiom(uint8_t byte)
{
    return byte == 0 || byte == 0xFF || byte == 0x3F || byte == 0x7F || byte == 0x80;
}

static void check_source(EmuCall *call, int value, size_t bytes)
{
    const bool may_be_flag = bytes <= sizeof(int); // Any value but 0 raises one.
    EmuSources *sources = call->device->sources;
    const EmuPlace place = emu_host_site_place(emu_call_site(call));
    const EmuArgumentKind kind =
        emu_source_argument_kind(sources, place, call->name, strstr(call->name, "2D") ? 2 : 1);
    if (kind == EMU_ARGUMENT_REAL || (kind == EMU_ARGUMENT_REAL_NAME && value))
        warn(call, value, "and so fills nothing with the floating-point value that it is given");
    else if (kind == EMU_ARGUMENT_DECIMAL && !is_idiom(value) && !may_be_flag &&
             emu_source_argument_kind(sources, place, call->name, 0) == EMU_ARGUMENT_WIDE_POINTER)
        warn(call, value, "so each 32-bit word becomes %u, and no element becomes %d",
             word_of(value), value);
}

// Finding the line is slow, so a site is looked at once for each value, and the commonest value
// only if the runtime's owner has time for it.
void emu_fill_value_check(EmuCall *call, const EmuTransferRequest *fill)
{
    EmuRuntime *runtime = call->runtime;
    const int value = fill->fill;
    if ((!value && !runtime->reads_source_of_zero_fills) || (runtime->has_client && !call->far))
        return;
    const uint64_t key = (uintptr_t)emu_call_site(call) ^ (uint64_t)value * 0x9E3779B97F4A7C15u;
    if (emu_table_get(&runtime->fills_checked, emu_text(""), key))
        return;
    emu_table_set(&runtime->fills_checked, emu_text(""), key, 1);
    if (fits_a_byte(value))
        check_source(call, value, fill->width * fill->rows);
    else
        warn(call, value, "which is all that it keeps of the value %d%s", value,
             fill->width ? "" : " (are the value and the size swapped?)");
}
