// Instructions of compute capability 8.0 and 9.0, as functions, for the cases here and the
// conformance programs.
#pragma once

#include <cuda.h>
#include <stdint.h>

#define DEVICE static __device__ __forceinline__

DEVICE unsigned shared_address(const void *pointer)
{
    return __cvta_generic_to_shared(pointer);
}

DEVICE void copy_async(void *to, const void *from, int bytes_read = 16)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                 "l"(from), "r"(bytes_read)
                 : "memory");
}

#define COMMIT() asm volatile("cp.async.commit_group;" ::: "memory")
#define WAIT_FOR_ALL_BUT(groups) asm volatile("cp.async.wait_group " #groups ";" ::: "memory")

DEVICE void barrier_init(uint64_t *barrier, unsigned count)
{
    asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(count)
                 : "memory");
    asm volatile("fence.proxy.async;" ::: "memory");
}

DEVICE void barrier_arrive(uint64_t *barrier)
{
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(barrier)) : "memory");
}

DEVICE void barrier_expect(uint64_t *barrier, unsigned bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
                 "r"(bytes)
                 : "memory");
}

// A card gives up after a while, so that a slip in a test cannot hang it.
DEVICE bool barrier_test(uint64_t *barrier, unsigned parity)
{
    unsigned done;
    asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2;"
                 "selp.u32 %0, 1, 0, p;}"
                 : "=r"(done)
                 : "r"(shared_address(barrier)), "r"(parity)
                 : "memory");
    return done;
}

DEVICE void barrier_wait(uint64_t *barrier, unsigned parity)
{
    for (int tries = 0; !barrier_test(barrier, parity); tries++)
        if (tries > 1 << 16)
            __trap();
}

// Those that a case marks are macros, so that a finding names the case's line.
#define WAIT_FOR_PHASE(barrier, parity)                                                            \
    asm volatile("{.reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;"          \
                 "@!p bra again;}" ::"r"(shared_address(barrier)),                                 \
                 "r"(parity)                                                                       \
                 : "memory")

#define COPY_BULK(to, from, bytes, barrier)                                                        \
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "              \
                 "[%0], [%1], %2, [%3];" ::"r"(shared_address(to)),                                \
                 "l"(from), "r"((unsigned)(bytes)), "r"(shared_address(barrier))                   \
                 : "memory")

#define STORE_BULK(to, from, bytes)                                                                \
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"                     \
                 "cp.async.bulk.commit_group;" ::"l"(to),                                          \
                 "r"(shared_address(from)), "r"((unsigned)(bytes))                                 \
                 : "memory")

// The address of the same place in the cluster's block `rank`.
DEVICE unsigned address_in(const void *pointer, unsigned rank)
{
    unsigned address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(address)
        : "r"(shared_address(pointer)), "r"(rank));
    return address;
}

#define ARRIVE_IN(barrier, rank)                                                                   \
    asm volatile("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(             \
                     address_in(barrier, rank))                                                    \
                 : "memory")

#define MULTICAST(to, from, bytes, barrier, ranks)                                                 \
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"               \
                 ".multicast::cluster [%0], [%1], %2, [%3], %4;" ::"r"(shared_address(to)),        \
                 "l"(from), "r"((unsigned)(bytes)), "r"(shared_address(barrier)),                  \
                 "h"((unsigned short)(ranks))                                                      \
                 : "memory")

#define SEND_BULK(to, from, bytes, barrier, rank)                                                  \
    asm volatile("cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes "         \
                 "[%0], [%1], %2, [%3];" ::"r"(address_in(to, rank)),                              \
                 "r"(shared_address(from)), "r"((unsigned)(bytes)), "r"(address_in(barrier, rank)) \
                 : "memory")

#define SEND_WORD(to, value, barrier, rank)                                                        \
    asm volatile(                                                                                  \
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" ::"r"(    \
            address_in(to, rank)),                                                                 \
        "r"(value), "r"(address_in(barrier, rank))                                                 \
        : "memory")

#define CLUSTER_ARRIVE(order) asm volatile("barrier.cluster.arrive" order ";" ::: "memory")
#define CLUSTER_WAIT() asm volatile("barrier.cluster.wait;" ::: "memory")

#define WAIT_FOR_STORES() asm volatile("cp.async.bulk.wait_group 0;" ::: "memory")
#define FENCE_FOR_ASYNC() asm volatile("fence.proxy.async;" ::: "memory")

// `swizzle` is 0 for none, and 1, 2 and 3 for 128, 64 and 32 bytes.
DEVICE uint64_t descriptor(const void *tile, uint64_t leading, uint64_t stride, uint64_t swizzle)
{
    return (shared_address(tile) & 0x3FFFF) >> 4 | leading >> 4 << 16 | stride >> 4 << 32 |
           swizzle << 62;
}

#define WGMMA_FENCE() asm volatile("wgmma.fence.sync.aligned;" ::: "memory")
#define WGMMA_COMMIT() asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory")
#define WGMMA_WAIT() asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory")

// d += a b, for 64 x 8 x 16 halves.
#define WGMMA_8(d, a, b)                                                                           \
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, "    \
                 "1, 1, 1, 0, 0;"                                                                  \
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                                  \
                 : "l"(a), "l"(b)                                                                  \
                 : "memory")

// Keeps the compiler from using the registers before this point.
template <int COUNT> DEVICE void pin(float (&values)[COUNT])
{
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        asm volatile("" : "+f"(values[i])::"memory");
}

#if CUDART_VERSION >= 12050
#define DRIVER_ENTRY_POINT(name, function)                                                         \
    cudaGetDriverEntryPointByVersion(name, function, 12000, cudaEnableDefault)
#else
#define DRIVER_ENTRY_POINT(name, function)                                                         \
    cudaGetDriverEntryPoint(name, function, cudaEnableDefault)
#endif

static inline decltype(&cuTensorMapEncodeTiled) tensor_map_encoder(void)
{
    void *function = NULL;
    const cudaError_t status = DRIVER_ENTRY_POINT("cuTensorMapEncodeTiled", &function);
    return status == cudaSuccess ? (decltype(&cuTensorMapEncodeTiled))function : NULL;
}
