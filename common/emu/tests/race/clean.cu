// Correct ways to synchronise by hand. None may draw a finding, even with strict fences.
#include "support.cuh"

enum { ROUNDS = 12 };

__device__ void add_under_lock(int *lock, int *total)
{
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    *total += 1;
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void lock_per_thread(int *lock, int *total)
{
    add_under_lock(lock, total);
}

__global__ void lock_per_block(int *lock, int *sums)
{
    while (threadIdx.x == 0 && atomicCAS(lock, 0, 1) != 0) {
    }
    __syncthreads();
    __threadfence();
    sums[threadIdx.x] += 1;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0)
        *(volatile int *)lock = 0;
}

__global__ void lock_in_shared(int *totals)
{
    __shared__ int lock, total;
    if (threadIdx.x == 0)
        lock = total = 0;
    __syncthreads();
    for (bool done = false; !done;) {
        if (atomicExch(&lock, 1) == 0) {
            __threadfence_block();
            total++;
            __threadfence_block();
            atomicExch(&lock, 0);
            done = true;
        }
    }
    __syncthreads();
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
}

__global__ void volatile_flag_in_shared(int *out)
{
    __shared__ int message;
    volatile __shared__ int ready;
    if (threadIdx.x == 0)
        ready = 0;
    __syncthreads();
    if (threadIdx.x == 5) {
        message = 42;
        __threadfence_block();
        ready = 1;
    }
    while (!ready) {
    }
    __threadfence_block();
    out[global_index()] = message;
}

__global__ void last_block_sums(unsigned *count, int *values)
{
    __shared__ bool is_last;
    values[global_index()] = 1;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0)
        is_last = atomicInc(count, BLOCKS) == BLOCKS - 1;
    __syncthreads();
    if (!is_last)
        return;
    __threadfence();
    for (int i = threadIdx.x; i < N; i += THREADS)
        atomicAdd(&values[N], values[i]);
    if (threadIdx.x == 0)
        *count = 0;
}

__global__ void ticket_passed_by_shuffle(int *count, int *values)
{
    int ticket = 0;
    if (threadIdx.x == 0) {
        values[blockIdx.x] = 1;
        __threadfence();
        ticket = atomicAdd(count, 1);
    }
    if (__shfl_sync(ALL, ticket, 0) != BLOCKS - 1)
        return;
    __threadfence();
    if (threadIdx.x < BLOCKS)
        atomicAdd(&values[BLOCKS], values[threadIdx.x]);
}

__global__ void last_thread_resets_ticket(int *tickets)
{
    if (atomicAdd(tickets, 1) == N - 1)
        *tickets = -1;
}

// The lanes of a warp alternate between two counters, in shared memory and in global.
__global__ void last_of_each_parity_resets_ticket(int *tickets)
{
    __shared__ int own[2];
    const int parity = threadIdx.x % 2;
    if (threadIdx.x < 2)
        own[parity] = 0;
    __syncthreads();
    if (atomicAdd(&own[parity], 1) == THREADS / 2 - 1)
        own[parity] = -1;
    if (atomicAdd(&tickets[parity], 1) == N / 2 - 1)
        tickets[parity] = -1;
    __syncthreads();
    if (threadIdx.x < 2)
        atomicAdd(&tickets[2], own[parity]);
}

__global__ void swap_loop_starts_with_plain_load(int *total)
{
    int seen = *total, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(total, assumed, assumed + 1);
    } while (seen != assumed);
}

// A word is 4 * sum + 1 for a block's own sum, and 4 * sum + 2 with all the blocks before.
__global__ void look_back_packed(volatile int *words, int *out)
{
    words[blockIdx.x] = 4 + 1;
    int before = 0;
    for (int block = (int)blockIdx.x - 1, word = 0; block >= 0 && word % 4 != 2; block--) {
        while ((word = words[block]) == 0) {
        }
        before += word / 4;
    }
    words[blockIdx.x] = 4 * (before + 1) + 2;
    out[blockIdx.x] = before;
}

__global__ void look_back_with_fences(volatile int *flags, int *own, int *inclusive)
{
    own[blockIdx.x] = 1;
    __threadfence();
    flags[blockIdx.x] = 1;
    int before = 0;
    for (int block = (int)blockIdx.x - 1, flag = 0; block >= 0 && flag != 2; block--) {
        while ((flag = flags[block]) == 0) {
        }
        __threadfence();
        before += flag == 2 ? inclusive[block] : own[block];
    }
    inclusive[blockIdx.x] = before + 1;
    __threadfence();
    flags[blockIdx.x] = 2;
}

typedef enum { COUNTER, FENCED_BY_ALL, GENERATION, FLAG_PER_BLOCK } Barrier;

__device__ void wait_at_counter(int *count, int round)
{
    atomicAdd(count, 1);
    while (*(volatile int *)count < BLOCKS * (round + 1)) {
    }
}

// The counter is reset by a plain store, and the generation first read by a plain load.
__device__ void wait_for_generation(int *count, int *generation)
{
    const int mine = *generation;
    __threadfence();
    if (atomicAdd(count, 1) == BLOCKS - 1) {
        *count = 0;
        __threadfence();
        atomicAdd(generation, 1);
    }
    while (*(volatile int *)generation == mine) {
    }
}

__device__ void grid_barrier(Barrier kind, int *state, int round)
{
    if (kind == FENCED_BY_ALL)
        __threadfence();
    __syncthreads();
    if (kind == FENCED_BY_ALL) {
        if (threadIdx.x == 0)
            wait_at_counter(state, round);
    } else if (threadIdx.x < (kind == FLAG_PER_BLOCK ? BLOCKS : 1)) {
        __threadfence();
        if (kind == COUNTER)
            wait_at_counter(state, round);
        if (kind == GENERATION)
            wait_for_generation(state, state + 1);
        if (kind == FLAG_PER_BLOCK && threadIdx.x == 0)
            atomicExch(&state[blockIdx.x], round + 1);
        while (kind == FLAG_PER_BLOCK && atomicOr(&state[threadIdx.x], 0) <= round) {
        }
        __threadfence();
    }
    __syncthreads();
    if (kind == FENCED_BY_ALL)
        __threadfence();
}

__global__ void rotate_rounds(Barrier kind, int *state, int *data)
{
    const int i = global_index();
    for (int round = 0; round < ROUNDS; round++) {
        const int *from = data + round % 2 * N;
        data[(round + 1) % 2 * N + i] = from[(i + 77) % N] + from[0] - from[N - 1] + 1;
        grid_barrier(kind, state, round);
    }
}

__global__ void neighbouring_bytes(char *chars, short *shorts)
{
    __shared__ bool flags[THREADS];
    const int i = global_index(), scrambled = i * 7 % N;
    flags[threadIdx.x] = i % 3;
    chars[i] += flags[threadIdx.x];
    chars[N + scrambled] = 1;
    shorts[scrambled] += 1;
}

__global__ void exit_before_barrier(int *out)
{
    __shared__ int cells[THREADS];
    cells[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x >= WARP + 3)
        return;
    const unsigned stayed = threadIdx.x < WARP ? ALL : 7;
    cells[threadIdx.x] = 2;
    __syncwarp(stayed);
    out[global_index()] = cells[threadIdx.x / WARP * WARP + 2];
}

static void lock_across_streams(void)
{
    int *d_lock = buffer(0), *d_total = buffer(1);
    cudaStream_t streams[2];
    for (cudaStream_t &stream : streams) {
        cudaStreamCreate(&stream);
        lock_per_thread<<<BLOCKS, 1, 0, stream>>>(d_lock, d_total);
    }
    expect("lock_across_streams", d_total, 2 * BLOCKS);
    for (cudaStream_t stream : streams)
        cudaStreamDestroy(stream);
}

__global__ void add_one(const int *in, int *out)
{
    out[global_index()] = in[global_index()] + 1;
}

__global__ void raise_flag(int *flag)
{
    atomicExch(flag, 1);
}

__global__ void await_flag(int *flag)
{
    while (!atomicAdd(flag, 0)) {
    }
    __threadfence();
}

// Flags alone put each stream after the fill and the launches of the streams before it.
static void flags_chain_streams(void)
{
    int *d_flags = buffer(0), *d_data = buffer(1, 1);
    cudaStream_t streams[3];
    for (int i = 0; i < 3; i++) {
        cudaStreamCreate(&streams[i]);
        if (i == 0)
            cudaMemsetAsync(d_data, 0, N * sizeof(int), streams[i]);
        else
            await_flag<<<1, 1, 0, streams[i]>>>(d_flags + i - 1);
        add_one<<<BLOCKS, THREADS, 0, streams[i]>>>(d_data, d_data + (i + 1) * N);
        add_one<<<BLOCKS, THREADS, 0, streams[i]>>>(d_data + N, d_data + (i + 4) * N);
        raise_flag<<<1, 1, 0, streams[i]>>>(d_flags + i);
    }
    cudaMemcpyAsync(d_data, d_data + 4 * N, sizeof(int), cudaMemcpyDefault, streams[2]);
    expect("flags_chain_streams", d_data, 2);
    for (cudaStream_t stream : streams)
        cudaStreamDestroy(stream);
}

// Only the thread whose turn it is adds, so no update is lost, though many poll and no fence
// orders.
__global__ void turns_through_volatile(volatile int *state)
{
    const int mine = atomicAdd((int *)&state[0], 1);
    while (state[1] != mine) {
    }
    state[1] += 1;
}

__global__ void everyone_raises_volatile_flag(volatile int *flag)
{
    if (!*flag)
        *flag = 1;
    *flag |= 1;
}

int main(void)
{
    int *d_out;
    turns_through_volatile<<<BLOCKS, THREADS>>>(d_out = buffer(1));
    expect("turns_through_volatile", d_out + 1, N);
    everyone_raises_volatile_flag<<<BLOCKS, THREADS>>>(buffer(1));
    expect("everyone_raises_volatile_flag", d_out, 1);
    lock_per_thread<<<BLOCKS, THREADS>>>(buffer(0), d_out = buffer(1));
    expect("lock_per_thread", d_out, N);
    lock_per_block<<<BLOCKS, THREADS>>>(buffer(0), buffer(1));
    expect("lock_per_block", d_out + 40, BLOCKS);
    lock_in_shared<<<BLOCKS, THREADS>>>(buffer(1));
    expect("lock_in_shared", d_out, THREADS);
    lock_across_streams();
    flags_chain_streams();
    volatile_flag_in_shared<<<BLOCKS, THREADS>>>(buffer(1));
    expect("volatile_flag_in_shared", d_out + N - 1, 42);
    last_block_sums<<<BLOCKS, THREADS>>>((unsigned *)buffer(0), buffer(1));
    expect("last_block_sums", d_out + N, N);
    ticket_passed_by_shuffle<<<BLOCKS, WARP>>>(buffer(0), buffer(1));
    expect("ticket_passed_by_shuffle", d_out + BLOCKS, BLOCKS);
    last_thread_resets_ticket<<<BLOCKS, THREADS>>>(buffer(1));
    expect("last_thread_resets_ticket", d_out, -1);
    last_of_each_parity_resets_ticket<<<BLOCKS, THREADS>>>(buffer(1));
    expect("last_of_each_parity_resets_ticket", d_out + 1, -1);
    expect("last_of_each_parity_resets_ticket", d_out + 2, -2 * BLOCKS);
    swap_loop_starts_with_plain_load<<<BLOCKS, THREADS>>>(buffer(1));
    expect("swap_loop_starts_with_plain_load", d_out, N);
    look_back_packed<<<N, 1>>>(buffer(0), buffer(1));
    expect("look_back_packed", d_out + N - 1, N - 1);
    look_back_with_fences<<<N, 1>>>(buffer(0), buffer(2), buffer(1));
    expect("look_back_with_fences", d_out + N - 1, N);
    for (int kind = COUNTER; kind <= FLAG_PER_BLOCK; kind++) {
        rotate_rounds<<<BLOCKS, THREADS>>>((Barrier)kind, buffer(0), buffer(1));
        expect("rotate_rounds", d_out + 5, ROUNDS);
    }
    neighbouring_bytes<<<BLOCKS, THREADS>>>((char *)buffer(0), (short *)buffer(1));
    expect("neighbouring_bytes", d_out, 0x10001);
    exit_before_barrier<<<BLOCKS, THREADS>>>(buffer(1));
    expect("exit_before_barrier", d_out + WARP, 2);
}
