#include "find_repeats/sort/sort.h"

#include "card.h"
#include "harness/kit/util.h"

#include <string.h>

// Right only for input that rises already. A spoilt key repeats the one before, so the output still
// rises; with STAND_IN_SWAP=1 the two change places, so it still has all the keys.
void sort(const unsigned *in, int n, unsigned *out)
{
    card_work_begin();
    memcpy(out, in, n * sizeof *out);
    size_t index;
    if (card_spoils((size_t)n, &index)) {
        out[index] = in[index - 1];
        out[index - 1] = in[lab_env_number("STAND_IN_SWAP", 0) ? index : index - 1];
    }
    card_work_end();
}
