// The CRC-32 of each of many packets: bit by bit, and by tables that the data indexes.
#include "corpus.h"

enum { PACKETS = 32768, LENGTH = 240, BLOCK = 256, SLICES = 4 };

static __constant__ unsigned constant_table[256];

static __host__ __device__ unsigned shift_byte(unsigned crc)
{
    for (int bit = 0; bit < 8; bit++)
        crc = crc & 1 ? crc >> 1 ^ 0xedb88320u : crc >> 1;
    return crc;
}

static __device__ void by_table(const unsigned char *bytes, int length, const unsigned *table,
                                unsigned *out)
{
    const int packet = blockIdx.x * BLOCK + threadIdx.x;
    unsigned crc = ~0u;
    for (int k = 0; k < length; k++)
        crc = table[(crc ^ bytes[packet * length + k]) & 255] ^ crc >> 8;
    out[packet] = ~crc;
}

__global__ void crc_bit_by_bit(const unsigned char *bytes, int length, unsigned *out)
{
    const int packet = blockIdx.x * BLOCK + threadIdx.x;
    unsigned crc = ~0u;
    for (int k = 0; k < length; k++)
        crc = shift_byte(crc ^ bytes[packet * length + k]);
    out[packet] = ~crc;
}

__global__ void crc_constant_table(const unsigned char *bytes, int length, unsigned *out)
{
    by_table(bytes, length, constant_table, out);
}

__global__ void crc_shared_table(const unsigned char *bytes, int length, unsigned *out)
{
    __shared__ unsigned table[256];
    table[threadIdx.x] = shift_byte(threadIdx.x);
    __syncthreads();
    by_table(bytes, length, table, out);
}

__global__ void crc_four_slices(const uint4 *vectors, int count, unsigned *out)
{
    __shared__ unsigned tables[SLICES][256];
    const int packet = blockIdx.x * BLOCK + threadIdx.x;
    unsigned shifted = threadIdx.x, crc = ~0u;
    for (int slice = 0; slice < SLICES; slice++)
        tables[slice][threadIdx.x] = shifted = shift_byte(shifted);
    __syncthreads();
    for (int k = 0; k < count; k++) {
        const uint4 vector = vectors[packet * count + k];
        const unsigned words[] = {vector.x, vector.y, vector.z, vector.w};
        for (int w = 0; w < 4; w++) {
            crc ^= words[w];
            crc = tables[3][crc & 255] ^ tables[2][crc >> 8 & 255] ^ tables[1][crc >> 16 & 255] ^
                  tables[0][crc >> 24];
        }
    }
    out[packet] = ~crc;
}

int main(void)
{
    const unsigned char *d_bytes = random_integers<unsigned char>(PACKETS * LENGTH, 256);
    unsigned table[256];
    for (int byte = 0; byte < 256; byte++)
        table[byte] = shift_byte(byte);
    require(cudaMemcpyToSymbol(constant_table, table, sizeof table));
    Output<unsigned> out = output<unsigned>(PACKETS);
    crc_bit_by_bit<<<PACKETS / BLOCK, BLOCK>>>(d_bytes, LENGTH, out.d);
    AGREE(out);
    crc_constant_table<<<PACKETS / BLOCK, BLOCK>>>(d_bytes, LENGTH, out.d);
    AGREE(out);
    crc_shared_table<<<PACKETS / BLOCK, BLOCK>>>(d_bytes, LENGTH, out.d);
    AGREE(out);
    crc_four_slices<<<PACKETS / BLOCK, BLOCK>>>((const uint4 *)d_bytes, LENGTH / 16, out.d);
    AGREE(out);
    return finish();
}
