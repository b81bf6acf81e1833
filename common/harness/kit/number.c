#include "harness/kit/number.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

enum {
    SIGN = 0x8000,
    INFINITE = 0x7c00,
    QUIET_NAN = 0x7e00,
    FRACTION_BITS = 10,
    LEAST_POWER = -14
};

double lab_from_half(LabHalf half)
{
    const int exponent = (half & INFINITE) >> FRACTION_BITS, one = 1 << FRACTION_BITS;
    const int fraction = half & (one - 1);
    const double steps = exponent ? (double)(one + fraction) * (1 << (exponent - 1)) : fraction;
    const double size = (half & INFINITE) != INFINITE ? steps * 0x1p-24 : fraction ? NAN : INFINITY;
    return half & SIGN ? -size : size;
}

static float half_table[UINT16_MAX + 1];

static void tabulate_halves(void)
{
    for (int half = 0; half <= UINT16_MAX; half++)
        half_table[half] = (float)lab_from_half((LabHalf)half);
}

const float *lab_half_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate_halves);
    return half_table;
}

LabHalf lab_to_half(double value)
{
    const int sign = signbit(value) ? SIGN : 0;
    const double size = fabs(value);
    if (!(size < 0x1p16))
        return (LabHalf)(sign | (isnan(value) ? QUIET_NAN : INFINITE));
    // The leading one, and a carry out of the fraction, each add 1 to the exponent's field.
    const int power = size < 0x1p-14 ? LEAST_POWER : ilogb(size);
    const int steps = (int)lrint(ldexp(size, FRACTION_BITS - power));
    return (LabHalf)(sign | (((power - LEAST_POWER) << FRACTION_BITS) + steps));
}

bool lab_cell_is_unwritten(LabType type, const void *cells, size_t index)
{
    const size_t bytes = lab_type_bytes(type);
    const int whole = LAB_POISON_INT;
    unsigned char poison[sizeof(uint64_t)];
    memset(poison, type == LAB_WORD ? LAB_POISON_WORD_BYTE : LAB_POISON_BYTE, sizeof poison);
    if (type == LAB_INT || type == LAB_UNSIGNED)
        memcpy(poison, &whole, sizeof whole);
    return type != LAB_BYTE && memcmp((const char *)cells + index * bytes, poison, bytes) == 0;
}
