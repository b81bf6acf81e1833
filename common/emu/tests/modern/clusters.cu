// Needs sm_90.
//
// Clusters of two blocks, which reach each other's shared memory.
#include "support.cuh"

#define PAIRED __global__ void __cluster_dims__(2, 1, 1)
#define OWN_RANK cg::this_cluster().block_rank()
#define CLUSTER_SYNC() cg::this_cluster().sync()
#define NEIGHBOURS(pointer) cg::this_cluster().map_shared_rank(pointer, OWN_RANK ^ 1)
#define RESULT out[blockIdx.x * blockDim.x + threadIdx.x]

// Two clusters, with input as for expect_sum.
static void expect_of_pairs(void (*kernel)(const int *, int *), int expected)
{
    expect_sum(kernel, THREADS, expected, 4);
}

template <bool SYNCS> PAIRED read_neighbour(const int *in, int *out)
{
    __shared__ int cells[THREADS];
    cells[threadIdx.x] = 0;
    CLUSTER_SYNC();
    if (OWN_RANK == 0)
        cells[threadIdx.x] = in[threadIdx.x]; // error: race: which thread 0 of block 1 reads
    SYNCS ? CLUSTER_SYNC() : __syncthreads();
    RESULT = OWN_RANK ? NEIGHBOURS(cells)[threadIdx.x] : 1;
    CLUSTER_SYNC();
}

CASE(neighbour_read_after_a_block_barrier)
{
    expect_of_pairs(read_neighbour<false>, 1);
}

CASE(neighbour_read_after_a_cluster_barrier)
{
    expect_of_pairs(read_neighbour<true>, 1);
}

// One block has gone when it is read, and the other only might have.
template <bool STAYS, int READER> PAIRED leave_early(const int *in, int *out)
{
    __shared__ int cells[THREADS];
    cells[threadIdx.x] = in[threadIdx.x];
    CLUSTER_SYNC();
    RESULT = 1;
    if (READER == 0 && OWN_RANK == 0)
        RESULT = NEIGHBOURS(cells)[threadIdx.x]; // error: race: may have exited
    if (READER == 1 && OWN_RANK == 1)
        RESULT = NEIGHBOURS(cells)[threadIdx.x]; // error: race: may have exited
    if (STAYS)
        CLUSTER_SYNC();
}

CASE(neighbour_read_as_it_exits)
{
    expect_of_pairs(leave_early<false, 0>, 1);
    expect_of_pairs(leave_early<false, 1>, 1);
}

CASE(neighbour_kept_by_a_last_barrier)
{
    expect_of_pairs(leave_early<true, 0>, 1);
    expect_of_pairs(leave_early<true, 1>, 1);
}

// An arrival that orders no memory still shows that a block has begun, or keeps it there.
template <bool WAITS> PAIRED write_at_once(const int *in, int *out)
{
    __shared__ int cells[THREADS];
    if (WAITS) {
        CLUSTER_ARRIVE(".relaxed");
        CLUSTER_WAIT();
    }
    NEIGHBOURS(cells)[threadIdx.x] = in[threadIdx.x]; // error: race: may not have begun
    CLUSTER_SYNC();
    RESULT = NEIGHBOURS(cells)[threadIdx.x];
    CLUSTER_ARRIVE(".relaxed");
    CLUSTER_WAIT();
}

CASE(neighbour_written_before_it_has_begun)
{
    expect_of_pairs(write_at_once<false>, 1);
}

CASE(neighbour_written_once_it_has_begun)
{
    expect_of_pairs(write_at_once<true>, 1);
}

template <bool READS_FIRST> PAIRED split_barrier(const int *in, int *out)
{
    __shared__ int cells[THREADS];
    cells[threadIdx.x] = in[threadIdx.x];
    CLUSTER_SYNC();
    if (READS_FIRST)
        RESULT = NEIGHBOURS(cells)[threadIdx.x];
    CLUSTER_ARRIVE("");
    if (!READS_FIRST)
        RESULT = NEIGHBOURS(cells)[threadIdx.x]; // error: race: may have exited
    CLUSTER_WAIT();
}

CASE(neighbour_read_between_arrival_and_wait)
{
    expect_of_pairs(split_barrier<false>, 1);
}

CASE(neighbour_read_before_the_arrival)
{
    expect_of_pairs(split_barrier<true>, 1);
}

template <bool IS_ATOMIC> PAIRED count_in_leader(const int *in, int *out)
{
    __shared__ int total;
    int *leaders = cg::this_cluster().map_shared_rank(&total, 0);
    if (threadIdx.x == 0)
        total = 0;
    CLUSTER_SYNC();
    IS_ATOMIC ? atomicAdd(leaders, *in) : atomicAdd_block(leaders, *in); // error: race: total
    CLUSTER_SYNC();
    RESULT = total;
}

CASE(cluster_counter_with_block_atomics)
{
    expect_of_pairs(count_in_leader<false>, 2 * THREADS);
}

CASE(cluster_counter_with_atomics)
{
    expect_of_pairs(count_in_leader<true>, 2 * THREADS);
}

PAIRED stray(const int *in, int *out)
{
    __shared__ int cells[THREADS], unwritten[THREADS];
    const cg::cluster_group cluster = cg::this_cluster();
    cells[threadIdx.x] = in[threadIdx.x];
    cluster.sync();
    int *next = cluster.map_shared_rank(cells, OWN_RANK + 1);
    int sum = next[0];                         // error: out-of-bounds: its cluster of 2 blocks
    sum += NEIGHBOURS(cells)[threadIdx.x + 1]; // error: out-of-bounds: another block's shared
    sum += NEIGHBOURS(unwritten)[threadIdx.x]; // error: uninitialized: another block's shared
    RESULT = sum;
    cluster.sync();
}

CASE(neighbour_that_is_missing_short_or_unwritten)
{
    int *d_out = zeroed(WORDS);
    stray<<<2, THREADS>>>(zeroed(WORDS), d_out);
    fetch(d_out);
}

PAIRED wait_twice(const int *, int *)
{
    CLUSTER_SYNC();
    CLUSTER_WAIT(); // error: barrier: without having arrived
}

CASE(cluster_wait_with_no_arrival)
{
    expect_of_pairs(wait_twice, 0);
}

template <bool ALL_COME> PAIRED sync_in_a_branch(const int *in, int *out)
{
    if (ALL_COME || threadIdx.x < 32)
        CLUSTER_SYNC();
    __syncthreads(); // error: deadlock: 128 threads at the cluster's barrier
    RESULT = *in;
}

CASE(cluster_barrier_in_a_branch)
{
    expect_of_pairs(sync_in_a_branch<false>, 1);
}

CASE(cluster_barrier_for_all)
{
    expect_of_pairs(sync_in_a_branch<true>, 1);
}

static void launch_three(void)
{
    sync_in_a_branch<true><<<3, THREADS>>>(NULL, NULL); // error: api-misuse: no multiple of its
}

CASE(grid_that_is_no_multiple_of_its_clusters)
{
    launch_three();
}

// Rank 1 fills a stage for both, and must hear from both that they have read it.
template <int RELEASERS> PAIRED share_stage(const int *in, int *out)
{
    __shared__ __align__(16) int stage[WORDS];
    __shared__ uint64_t full, empty;
    if (threadIdx.x == 0) {
        barrier_init(&full, 1);
        barrier_init(&empty, RELEASERS * THREADS);
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    CLUSTER_ARRIVE(".relaxed");
    CLUSTER_WAIT();
    int sum = 0;
    for (int round = 0; round < 2; round++) {
        if (threadIdx.x == 0 && OWN_RANK == 1) {
            if (round)
                WAIT_FOR_PHASE(&empty, 0);
            MULTICAST(stage, in, sizeof stage, &full, 3); // error: race: writes stage[
        }
        if (threadIdx.x == 0)
            barrier_expect(&full, sizeof stage);
        WAIT_FOR_PHASE(&full, round);
        sum += stage[threadIdx.x];
        if (!round && (RELEASERS == 2 || OWN_RANK == 1))
            ARRIVE_IN(&empty, 1);
        CLUSTER_ARRIVE(".relaxed"); // Keeps the blocks in step, and orders nothing.
        CLUSTER_WAIT();
    }
    RESULT = sum;
}

CASE(multicast_over_a_stage_that_a_neighbour_reads)
{
    expect_of_pairs(share_stage<1>, 2);
}

CASE(multicast_once_both_have_released)
{
    expect_of_pairs(share_stage<2>, 2);
}

template <bool BOTH_WAIT> PAIRED send_to_both(const int *in, int *out)
{
    __shared__ __align__(16) int stage[WORDS];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) {
        barrier_init(&full, 1);
        barrier_expect(&full, sizeof stage);
    }
    CLUSTER_SYNC();
    if (threadIdx.x == 0 && OWN_RANK == 0)
        MULTICAST(stage, in, sizeof stage, &full, 3); // error: race: exits without waiting
    if (BOTH_WAIT || OWN_RANK == 0) {
        WAIT_FOR_PHASE(&full, 0);
        RESULT = stage[threadIdx.x];
    }
}

CASE(multicast_to_a_block_that_does_not_wait)
{
    expect_of_pairs(send_to_both<false>, 1);
}

CASE(multicast_to_blocks_that_wait)
{
    expect_of_pairs(send_to_both<true>, 1);
}

// A block that has seen a signal may leave with no barrier, even if the signal released nothing.
template <bool WAITS_AT_HOME> PAIRED signal_neighbour(const int *in, int *out)
{
    __shared__ uint64_t done;
    if (threadIdx.x == 0)
        barrier_init(&done, THREADS);
    CLUSTER_SYNC();
    asm volatile(
        "mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(address_in(&done, OWN_RANK ^ 1)));
    uint64_t *awaited = WAITS_AT_HOME ? &done : NEIGHBOURS(&done);
    WAIT_FOR_PHASE(awaited, 0); // error: out-of-bounds: reaches only its own
    RESULT = *in;
}

CASE(wait_on_a_neighbours_mbarrier)
{
    expect_of_pairs(signal_neighbour<false>, 1);
}

CASE(wait_for_a_neighbours_arrivals)
{
    expect_of_pairs(signal_neighbour<true>, 1);
}
