#include "emu/models/steps/output.h"

#include "emu/base/json.h"

#include <inttypes.h>

static void put(StepsOutput *out, char character)
{
    putc_unlocked(character, out->file);
    out->bytes++;
}

static void begin_item(StepsOutput *out)
{
    if (out->follows)
        put(out, ',');
    out->follows = true;
}

void steps_begin_list(StepsOutput *out)
{
    begin_item(out);
    put(out, '[');
    out->follows = false;
}

void steps_end_list(StepsOutput *out)
{
    put(out, ']');
    out->follows = true;
}

void steps_begin_record(StepsOutput *out, const char *kind)
{
    out->follows = false;
    steps_begin_list(out);
    steps_put_text(out, kind);
}

void steps_end_record(StepsOutput *out)
{
    steps_end_list(out);
    put(out, '\n');
}

void steps_put_number(StepsOutput *out, int64_t number)
{
    begin_item(out);
    out->bytes += fprintf(out->file, "%" PRId64, number);
}

void steps_put_numbers(StepsOutput *out, const uint32_t *numbers, uint32_t count)
{
    steps_begin_list(out);
    for (uint32_t i = 0; i < count; i++)
        steps_put_number(out, numbers[i]);
    steps_end_list(out);
}

void steps_put_text(StepsOutput *out, const char *text)
{
    begin_item(out);
    emu_json_string(out->file, text);
    out->bytes += strlen(text ? text : "") + 2;
}

void steps_put_base64(StepsOutput *out, const uint8_t *bytes, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    begin_item(out);
    put(out, '"');
    for (size_t at = 0; at < count; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++)
            group = group << 8 | (i < count ? bytes[i] : 0);
        for (size_t i = 0; i < 4; i++)
            put(out, at + i <= count ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
    put(out, '"');
}

void steps_put_address(StepsOutput *out, uint64_t address)
{
    steps_put_numbers(out, (const uint32_t[]){address, address >> 32}, 2);
}

void steps_put_row(StepsOutput *out, const uint32_t words[EMU_WARP_SIZE], uint32_t lanes)
{
    const int first = __builtin_ctz(lanes);
    const uint32_t rest = lanes & (lanes - 1);
    const int gap = rest ? __builtin_ctz(rest) - first : 0;
    const int32_t stride = gap ? (int32_t)(words[first + gap] - words[first]) / gap : 0;
    const uint32_t start = words[first] - (uint32_t)first * stride;
    bool is_even = true;
    EMU_EACH_BIT(lane, lanes)
    is_even &= words[lane] == start + lane * stride;
    if (is_even && !stride) {
        steps_put_number(out, start);
        return;
    }
    steps_begin_list(out);
    if (is_even && __builtin_popcount(lanes) > 2) {
        steps_put_number(out, start);
        steps_put_number(out, stride);
    } else {
        EMU_EACH_BIT(lane, lanes)
        steps_put_number(out, words[lane]);
    }
    steps_end_list(out);
}
