// Needs sm_80.
//
// Says which device it gets beside a made-up card, whose compute capability is its argument. It is
// linked so that these two calls take the place of the toolkit's.
#include <stdio.h>
#include <stdlib.h>

#include "emu/emu.h"

static int capability;

cudaError_t count_cards(int *count) asm("cudaGetDeviceCount");
cudaError_t describe_card(int *value, cudaDeviceAttr attribute, int) asm("cudaDeviceGetAttribute");

cudaError_t count_cards(int *count)
{
    *count = 1;
    return cudaSuccess;
}

cudaError_t describe_card(int *value, cudaDeviceAttr attribute, int)
{
    *value = attribute == cudaDevAttrComputeCapabilityMajor ? capability / 10 : capability % 10;
    return cudaSuccess;
}

int main(int, char **argv)
{
    capability = atoi(argv[1]);
    puts(emu_active() ? "emulator" : "card");
}
