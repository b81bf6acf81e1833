// The edit distance of each pair of words. The variants differ in where the table's last row lives.
#include "corpus.h"

enum { PAIRS = 12288, LENGTH = 32, BLOCK = 64 };

// Column j + 1 of the table is at row[j * STRIDE]; column 0 is known without storing it.
template <int STRIDE, int UNROLL>
static __device__ void compare(const char *a, const char *b, int *row, int *out)
{
    const int pair = blockIdx.x * BLOCK + threadIdx.x;
    a += pair * LENGTH;
    b += pair * LENGTH;
#pragma unroll UNROLL
    for (int j = 0; j < LENGTH; j++)
        row[j * STRIDE] = j + 1;
#pragma unroll 1
    for (int i = 0; i < LENGTH; i++) {
        const char letter = a[i];
        int diagonal = i, left = i + 1;
#pragma unroll UNROLL
        for (int j = 0; j < LENGTH; j++) {
            const int above = row[j * STRIDE];
            left = min(min(left, above) + 1, diagonal + (letter != b[j]));
            row[j * STRIDE] = left;
            diagonal = above;
        }
    }
    out[pair] = row[(LENGTH - 1) * STRIDE];
}

__global__ void edit_global_rows(const char *a, const char *b, int *rows, int *out)
{
    compare<1, 4>(a, b, rows + (blockIdx.x * BLOCK + threadIdx.x) * LENGTH, out);
}

__global__ void edit_shared_rows(const char *a, const char *b, int *out)
{
    __shared__ int rows[BLOCK][LENGTH];
    compare<1, 4>(a, b, rows[threadIdx.x], out);
}

__global__ void edit_shared_columns(const char *a, const char *b, int *out)
{
    __shared__ int rows[LENGTH * BLOCK];
    compare<BLOCK, 4>(a, b, rows + threadIdx.x, out);
}

__global__ void edit_in_registers(const char *a, const char *b, int *out)
{
    int row[LENGTH];
    compare<1, LENGTH>(a, b, row, out);
}

int main(void)
{
    const char *d_a = random_integers<char>(PAIRS * LENGTH, 4);
    const char *d_b = random_integers<char>(PAIRS * LENGTH, 4);
    int *d_rows = device_array<int>(PAIRS * LENGTH);
    Output<int> out = output<int>(PAIRS);
    edit_global_rows<<<PAIRS / BLOCK, BLOCK>>>(d_a, d_b, d_rows, out.d);
    AGREE(out);
    edit_shared_rows<<<PAIRS / BLOCK, BLOCK>>>(d_a, d_b, out.d);
    AGREE(out);
    edit_shared_columns<<<PAIRS / BLOCK, BLOCK>>>(d_a, d_b, out.d);
    AGREE(out);
    edit_in_registers<<<PAIRS / BLOCK, BLOCK>>>(d_a, d_b, out.d);
    AGREE(out);
    return finish();
}
