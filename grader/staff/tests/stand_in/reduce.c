#include "scan/reduce/reduce.h"

#include "card.h"

// The order that rounds soonest: one running float for each sign. A spoilt sum starts late.
void reduce(const float *in, int n, float *sum)
{
    card_work_begin();
    size_t first;
    if (!card_spoils((size_t)n, &first))
        first = 0;
    float by_sign[2] = {0, 0};
    for (size_t i = first; i < (size_t)n; i++)
        by_sign[in[i] < 0] += in[i];
    *sum = by_sign[0] + by_sign[1];
    card_work_end();
}
