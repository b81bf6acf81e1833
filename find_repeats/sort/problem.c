#include "problem.h"

#include "harness/kit/parallel.h"
#include "sort.h"

#include <limits.h>
#include <stdatomic.h>

enum { RANDOM, EQUAL, FEW, SPARSE, DENSE, ONE_BIT, RISING, FALLING, EXAMPLE };
enum { FEW_VALUES = 5 };

// However short the input, the host may read each pass's totals, and hand back the places that
// they give, with the arguments of all the scans' launches that follow.
enum { TOTALS_BYTES = 8 << 10, ARGUMENT_BYTES = 32 << 10 };

static const LabOption options[] = {
    // It does not shrink: two or three keys that are out of order do not show why they are.
    {.name = "arraysize",
     .letter = 'n',
     .type = LAB_INTEGER,
     .value_name = "N",
     .fallback = "10M",
     .emu_fallback = "10k",
     .min = 1,
     .max = 1 << 30,
     .help = "keys"},
    LAB_INPUT_OPTION("random|equal|few|sparse|dense|one_bit|rising|falling|example",
                     "few has five values; a bit is set one time in eight in sparse, and clear as "
                     "rarely in dense; in one_bit each key differs from one other in a single bit; "
                     "example repeats 5 2 7 0 3 2 6 1"),
    {0},
};

static LabPlan plan(const LabCase *test)
{
    const int n = lab_case_int(test, "arraysize");
    const uint64_t bytes = sizeof(unsigned) * n;
    const LabPlan plan = {
        .function = "sort",
        .sizes = {n},
        .buffers[IN] = {"in", LAB_INPUT, LAB_UNSIGNED, .count = n},
        .buffers[OUT] = {"out", LAB_OUTPUT, LAB_UNSIGNED, .count = n},
        // Enough for 32 scans that finish the totals of tiles of 128 on the host. A host that
        // might read all the keys could not be told from one that sorts them.
        .allowance = {bytes / 2 + TOTALS_BYTES, bytes / 2 + ARGUMENT_BYTES},
        .least_bytes = 2 * bytes,
        .traffic = "one read and one write a key",
    };
    return lab_title(plan, "sort of %d", n);
}

static double scale_down(LabCase *test, int factor)
{
    const int n = lab_case_int(test, "arraysize"), fewer = ceil_div(n, factor);
    *test = lab_case_with_integer(test, "arraysize", fewer);
    return (double)n / fewer;
}

static unsigned sparse_key(uint64_t seed, size_t i)
{
    const uint64_t bits = lab_random(seed, i);
    return (unsigned)(bits & bits >> 32 & lab_public_random(bits, 0));
}

static unsigned rising_key(const LabData *data, size_t i)
{
    const unsigned step = UINT_MAX / (unsigned)data->plan.sizes[0];
    return (unsigned)(i * step + lab_random(data->seed, i) % step);
}

// Pairs come with the greater key first, and take the bits in turn. No pass can then be left out.
static unsigned one_bit_key(uint64_t seed, size_t i)
{
    const unsigned key = (unsigned)lab_random(seed, i / 2), bit = 1u << i / 2 % 32;
    return i % 2 ? key & ~bit : key | bit;
}

static double key_at(const LabData *data, size_t i)
{
    static const unsigned example[] = {5, 2, 7, 0, 3, 2, 6, 1};
    const uint64_t seed = data->seed;
    switch (data->kind) {
    case EQUAL: return (unsigned)lab_random(seed, 0);
    case FEW: return (unsigned)lab_random(seed + 1, lab_random(seed, i) % FEW_VALUES);
    case SPARSE: return sparse_key(seed, i);
    case DENSE: return ~sparse_key(seed, i);
    case ONE_BIT: return one_bit_key(seed, i);
    case RISING: return rising_key(data, i);
    case FALLING: return ~rising_key(data, i);
    case EXAMPLE: return example[i % LAB_COUNT(example)];
    default: return (unsigned)lab_random(seed, i);
    }
}

static void make_inputs(const LabData *data)
{
    lab_fill(data, IN, key_at);
}

// The output must rise, and its keys' hashes must add up to the same as the input's. That takes a
// small part of the time of a sort. The hash is keyed, so no wrong output can be fitted to it.
typedef struct {
    const unsigned *in, *out;
    uint64_t hash_key;
    _Atomic uint64_t difference;
    atomic_bool falls;
} Check;

static void check_part(size_t begin, size_t end, void *context)
{
    Check *check = context;
    uint64_t difference = 0;
    bool falls = false;
    for (size_t i = begin; i < end; i++) {
        difference += lab_public_random(check->hash_key, check->out[i]) -
                      lab_public_random(check->hash_key, check->in[i]);
        falls |= i > 0 && check->out[i] < check->out[i - 1];
    }
    check->difference += difference;
    if (falls)
        check->falls = true;
}

static void judge(const LabData *data, LabVerdict *verdict)
{
    Check check = {data->before[IN], data->after[OUT], .hash_key = lab_random(~data->seed, 0)};
    lab_parallel((size_t)data->plan.sizes[0], LAB_GRAIN, check_part, &check);
    if (check.falls || check.difference != 0)
        sort_report(data, verdict);
}

void lab_call(LabCall *call)
{
    sort(call->buffers[IN], call->sizes[0], call->buffers[OUT]);
}

const LabProblem lab_problem = {
    .summary = "Runs your sort over your own scan, checks it, and times it.",
    .options = options,
    .plan = plan,
    .make_inputs = make_inputs,
    .judge = judge,
    .scale_down = scale_down,
};
