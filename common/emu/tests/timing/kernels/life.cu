// One generation of the Game of Life on a torus, with a byte for each cell.
#include "corpus.h"

enum { WIDTH = 2048, HEIGHT = 1024, TILE = 16 };

typedef unsigned char Cell;

// `nine` counts the cell itself along with its neighbours.
static __device__ Cell survives(int own, int nine)
{
    return nine == 3 || (own && nine == 4);
}

static __device__ int wrapped(int at, int side)
{
    return at < 0 ? side - 1 : at == side ? 0 : at;
}

__global__ void life_blocks_of_16(const Cell *in, int width, int height, Cell *out)
{
    const int x = blockIdx.x * 4 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
    int nine = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            nine += in[wrapped(y + dy, height) * width + wrapped(x + dx, width)];
    out[y * width + x] = survives(in[y * width + x], nine);
}

__global__ void life_modulo(const Cell *in, int width, int height, Cell *out)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x, x = i % width, y = i / width;
    int nine = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            nine += in[(y + dy + height) % height * width + (x + dx + width) % width];
    out[i] = survives(in[i], nine);
}

__global__ void life_shared(const Cell *in, int width, int height, Cell *out)
{
    __shared__ Cell tile[TILE + 2][TILE + 2];
    const int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x, y = threadIdx.y;
    for (int i = y * TILE + x; i < (TILE + 2) * (TILE + 2); i += TILE * TILE) {
        const int row = i / (TILE + 2), column = i % (TILE + 2);
        tile[row][column] =
            in[wrapped(top + row - 1, height) * width + wrapped(left + column - 1, width)];
    }
    __syncthreads();
    int nine = 0;
    for (int dy = 0; dy < 3; dy++)
        for (int dx = 0; dx < 3; dx++)
            nine += tile[y + dy][x + dx];
    out[(top + y) * width + left + x] = survives(tile[y + 1][x + 1], nine);
}

// No count passes 9, so the four bytes of a word add without carries.
__global__ void life_four_cells(const unsigned *in, int words, int height, unsigned *out)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    unsigned nines = 0, next = 0;
    for (int dy = -1; dy <= 1; dy++) {
        const unsigned *row = in + wrapped(y + dy, height) * words;
        nines += row[x] + (row[x] << 8 | row[wrapped(x - 1, words)] >> 24) +
                 (row[x] >> 8 | row[wrapped(x + 1, words)] << 24);
    }
    for (int shift = 0; shift < 32; shift += 8)
        next |= survives(in[y * words + x] >> shift & 1, nines >> shift & 255) << shift;
    out[y * words + x] = next;
}

int main(void)
{
    const Cell *d_in = random_integers<Cell>(WIDTH * HEIGHT, 2);
    Output<Cell> out = output<Cell>(WIDTH * HEIGHT);
    life_blocks_of_16<<<dim3(WIDTH / 4, HEIGHT / 4), dim3(4, 4)>>>(d_in, WIDTH, HEIGHT, out.d);
    AGREE(out);
    life_modulo<<<WIDTH * HEIGHT / 256, 256>>>(d_in, WIDTH, HEIGHT, out.d);
    AGREE(out);
    life_shared<<<dim3(WIDTH / TILE, HEIGHT / TILE), dim3(TILE, TILE)>>>(d_in, WIDTH, HEIGHT,
                                                                         out.d);
    AGREE(out);
    life_four_cells<<<dim3(WIDTH / 4 / 256, HEIGHT), 256>>>((const unsigned *)d_in, WIDTH / 4,
                                                            HEIGHT, (unsigned *)out.d);
    AGREE(out);
    return finish();
}
