// Needs sm_90.
//
// The fences that bulk copies and wgmma need.
#include "support.cuh"

enum ProxyFence { NO_FENCE, BEFORE_THE_WRITES, BY_EACH_WRITER, BY_THE_SENDER };

template <ProxyFence FENCE> __global__ void store_tile(const int *in, int *out)
{
    __shared__ __align__(16) int tile[2][THREADS / 2];
    if (FENCE == BEFORE_THE_WRITES)
        FENCE_FOR_ASYNC();
    __syncthreads();
    tile[threadIdx.x / 32][threadIdx.x % 32] = in[threadIdx.x];
    if (FENCE == BY_EACH_WRITER)
        FENCE_FOR_ASYNC();
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    if (FENCE == BY_THE_SENDER)
        FENCE_FOR_ASYNC();
    if (FENCE == NO_FENCE)
        STORE_BULK(out, tile[1], 128); // error: race: read tile[1][0], with no fence.proxy
    else
        STORE_BULK(out, tile, sizeof tile); // error: race: read tile[0][0], with no fence.proxy
    WAIT_FOR_STORES();
}

CASE(bulk_store_with_no_proxy_fence)
{
    expect_sum(store_tile<NO_FENCE>, THREADS, 1);
    expect_sum(store_tile<BEFORE_THE_WRITES>, THREADS, 1);
}

CASE(bulk_store_after_a_proxy_fence)
{
    expect_sum(store_tile<BY_EACH_WRITER>, THREADS, 1);
    expect_sum(store_tile<BY_THE_SENDER>, THREADS, 1);
}

enum Omission { NOTHING, PROXY_FENCE, FIRST_FENCE, SECOND_FENCE };

// The products stand on a line for each omission, so that each is marked apart.
template <Omission OMITS> __global__ void double_between_products(const int *, int *out)
{
    __shared__ __align__(1024) unsigned tile[512];
    float sums[4] = {0};
    for (int i = threadIdx.x; i < 512; i += blockDim.x)
        tile[i] = 0x3c003c00; // Two ones.
    if (OMITS != PROXY_FENCE)
        FENCE_FOR_ASYNC();
    __syncthreads();
    const uint64_t ones = descriptor(tile, 128, 256, 0);
    for (int round = 0; round < 2; round++) {
        if (OMITS != (round ? SECOND_FENCE : FIRST_FENCE))
            WGMMA_FENCE();
        if (OMITS == PROXY_FENCE)
            WGMMA_8(sums, ones, ones); // error: race: has a wgmma read tile[
        else if (OMITS == FIRST_FENCE)
            WGMMA_8(sums, ones, ones); // error: race: before any wgmma.fence
        else
            WGMMA_8(sums, ones, ones); // error: race: changed since the last wgmma.fence
        WGMMA_COMMIT();
        WGMMA_WAIT();
        pin(sums);
        sums[0] *= 2;
        pin(sums);
    }
    out[threadIdx.x] = sums[0];
}

CASE(wgmma_with_a_fence_missing)
{
    expect_sum(double_between_products<PROXY_FENCE>, 128, 96);
    expect_sum(double_between_products<FIRST_FENCE>, 128, 96);
    expect_sum(double_between_products<SECOND_FENCE>, 128, 96);
}

CASE(wgmma_with_all_its_fences)
{
    expect_sum(double_between_products<NOTHING>, 128, 96);
}
