// Counts the places where a pattern of 8 letters starts, in a text over four letters.
#include "corpus.h"

enum { PLACES = 4 << 20, LENGTH = 8, BLOCK = 256, CHUNK = 512 };

typedef unsigned long long Window; // Eight letters, the first in the lowest byte.

static __device__ bool starts_with(const char *text, const char *pattern, int length)
{
    int k = 0;
    while (k < length && text[k] == pattern[k])
        k++;
    return k == length;
}

__global__ void find_in_chunks(const char *text, const char *pattern, int length, int *count)
{
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) * CHUNK;
    for (int i = first; i < first + CHUNK; i++)
        if (starts_with(text + i, pattern, length))
            atomicAdd(count, 1);
}

__global__ void find_thread_per_place(const char *text, const char *pattern, int length, int *count)
{
    if (starts_with(text + blockIdx.x * BLOCK + threadIdx.x, pattern, length))
        atomicAdd(count, 1);
}

__global__ void find_shared_no_exit(const char *text, const char *pattern, int *count)
{
    __shared__ char near_text[BLOCK + LENGTH], near_pattern[LENGTH];
    const int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    near_text[t] = text[i];
    if (t < LENGTH) {
        near_text[BLOCK + t] = text[i + BLOCK];
        near_pattern[t] = pattern[t];
    }
    __syncthreads();
    int differences = 0;
    for (int k = 0; k < LENGTH; k++)
        differences |= near_text[t + k] ^ near_pattern[k];
    if (!differences)
        atomicAdd(count, 1);
}

__global__ void find_sliding_window(const Window *text, const Window *pattern, int *count)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    const Window wanted = *pattern;
    Window window = text[i], next = text[i + 1];
    int found = 0;
    for (int k = 0; k < LENGTH; k++) {
        found += window == wanted;
        window = window >> 8 | next << 56;
        next >>= 8;
    }
    if (found)
        atomicAdd(count, found);
}

int main(void)
{
    const char *d_text = random_integers<char>(PLACES + LENGTH, 4);
    const char *d_pattern = random_integers<char>(LENGTH, 4);
    Output<int> out = output<int>(1);
    find_in_chunks<<<PLACES / CHUNK / 64, 64>>>(d_text, d_pattern, LENGTH, out.d);
    AGREE(out);
    find_thread_per_place<<<PLACES / BLOCK, BLOCK>>>(d_text, d_pattern, LENGTH, out.d);
    AGREE(out);
    find_shared_no_exit<<<PLACES / BLOCK, BLOCK>>>(d_text, d_pattern, out.d);
    AGREE(out);
    find_sliding_window<<<PLACES / LENGTH / BLOCK, BLOCK>>>((const Window *)d_text,
                                                            (const Window *)d_pattern, out.d);
    AGREE(out);
    return finish();
}
