#include "emu/base/source_shapes.h"

#include <math.h>
#include <stdlib.h>

#include "emu/base/source_scan.h"

enum { MAX_DEPTH = 16, MAX_STEPS = 256, MAX_VALUE = 1 << 20, MAX_UNKNOWN = 1024 };

// A size, as a + b x, where x is the unknown name's value.
typedef struct {
    double a, b;
} Size;

typedef struct {
    const EmuSources *sources;
    EmuText unknown;
    int depth, steps;
    bool failed;
} Reader;

static Size read_sum(Reader *reader, const char **at);

// Where the value stands, if the file has exactly one `#define NAME value` or `NAME = value`.
static const char *definition_of(const EmuSources *sources, EmuText name)
{
    const char *value = NULL;
    int count = 0;
    for (const char *at = sources->directives + 1; *at; at++)
        if (stands_at(at, name) && emu_text_is(word_ending(last_before(at)), "define")) {
            value = at + name.length;
            count++;
        }
    for (const char *at = sources->code + 1; *at; at++) {
        const char *next = stands_at(at, name) ? skip_space(at + name.length) : "";
        if (next[0] == '=' && next[1] != '=' && next[strcspn(next, ",;}>")] != '>') {
            value = next + 1;
            count++;
        }
    }
    return count == 1 ? value : NULL;
}

static Size read_name(Reader *reader, EmuText name)
{
    const char *value = definition_of(reader->sources, name);
    if (value)
        return read_sum(reader, &value);
    reader->failed |=
        !name.length || (reader->unknown.length && !stands_at(name.start, reader->unknown));
    reader->unknown = name;
    return (Size){0, 1};
}

static Size read_factor(Reader *reader, const char **at)
{
    *at = skip_space(*at);
    if (**at == '(') {
        ++*at;
        const Size inner = read_sum(reader, at);
        reader->failed |= **at != ')';
        *at += **at == ')';
        return inner;
    }
    const EmuText word = word_at(*at);
    *at += word.length;
    return isdigit((unsigned char)*word.start) ? (Size){(double)strtol(word.start, NULL, 0), 0}
                                               : read_name(reader, word);
}

static bool is_small(Size size)
{
    return size.a > -MAX_VALUE && size.a < MAX_VALUE && size.b > -MAX_VALUE && size.b < MAX_VALUE;
}

static Size read_product(Reader *reader, const char **at)
{
    Size left = read_factor(reader, at);
    while (!reader->failed && is_small(left) && *(*at = skip_space(*at)) && strchr("*/", **at)) {
        const bool divides = *(*at)++ == '/';
        const Size right = read_factor(reader, at);
        reader->failed |= !is_small(right) || (divides ? right.b || !right.a : left.b && right.b);
        if (!reader->failed)
            left = divides ? (Size){trunc(left.a / right.a), left.b / right.a}
                           : (Size){left.a * right.a, left.a * right.b + left.b * right.a};
    }
    reader->failed |= !is_small(left);
    return reader->failed ? (Size){0} : left;
}

// sum = product {("+" | "-") product};  product = factor {("*" | "/") factor}
static Size read_sum(Reader *reader, const char **at)
{
    reader->failed |= reader->depth == MAX_DEPTH || ++reader->steps > MAX_STEPS;
    if (reader->failed)
        return (Size){0};
    reader->depth++;
    Size sum = read_product(reader, at);
    while (!reader->failed && **at && strchr("+-", **at)) {
        const int sign = *(*at)++ == '+' ? 1 : -1;
        const Size term = read_product(reader, at);
        sum = (Size){sum.a + sign * term.a, sum.b + sign * term.b};
    }
    reader->failed |= **at && strchr("<>?%&|(", **at);
    reader->depth--;
    return sum;
}

// 0 for a type that is none of these.
static uint32_t bytes_of_type(const char *start, const char *end)
{
    static const char *const types[] = {
        " char int8_t uint8_t bool ",
        " short half __half __nv_bfloat16 int16_t uint16_t ",
        " double long size_t int64_t uint64_t float2 int2 ",
        " float4 int4 uint4 ",
        " float int unsigned int32_t uint32_t half2 __half2 uchar4 ",
    };
    static const uint32_t sizes[] = {1, 2, 8, 16, 4};
    for (size_t i = 0; i < EMU_COUNT_OF(types); i++)
        if (mentions_any(start, end, types[i]))
            return sizes[i];
    return 0;
}

// `name` stands in a declaration.
static EmuShape shape_declared(const EmuSources *sources, EmuText name, uint32_t bytes)
{
    Reader reader = {.sources = sources};
    Size sizes[EMU_MAX_SHAPE_RANK];
    EmuShape shape = {0};
    const char *at = skip_space(name.start + name.length);
    for (; *at == '[' && shape.rank < EMU_MAX_SHAPE_RANK; at = skip_space(at + 1)) {
        at++;
        sizes[shape.rank++] = read_sum(&reader, &at);
        if (reader.failed || *at != ']')
            return (EmuShape){0};
    }
    const uint32_t type_bytes = bytes_of_type(statement_start(name.start), name.start);
    const int64_t tries = !reader.unknown.length ? 1 : type_bytes ? MAX_UNKNOWN : 0;
    for (int64_t x = 1; x <= tries && shape.rank > 1 && *at != '['; x++) {
        uint32_t rest = bytes;
        for (uint32_t axis = 0; axis < shape.rank; axis++) {
            const int64_t size = (int64_t)(sizes[axis].a + sizes[axis].b * (double)x);
            shape.sizes[axis] = size;
            rest = size > 0 && rest % size == 0 ? rest / size : 0;
        }
        shape.element_bytes = rest;
        if (rest && (!type_bytes || rest == type_bytes))
            return shape;
    }
    return (EmuShape){0};
}

// The last declaration before the place that fits, or else the first after it.
EmuShape emu_source_shared_shape(EmuSources *sources, EmuPlace place, const char *name,
                                 uint32_t bytes)
{
    const char *line = emu_source_line(sources, place);
    EmuShape best = {0};
    const EmuText wanted = emu_text(name);
    for (const char *at = line ? sources->code + 1 : ""; *at && (at < line || !best.rank); at++) {
        if (!stands_at(at, wanted) || !mentions_any(statement_start(at), at, " __shared__ "))
            continue;
        const EmuShape shape = shape_declared(sources, (EmuText){at, wanted.length}, bytes);
        best = shape.rank ? shape : best;
    }
    return best;
}
