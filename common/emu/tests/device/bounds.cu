// Accesses outside a variable or allocation, and pointers that a kernel may not use.
#include <cuda/atomic>

#include "support.cuh"

__global__ void read_left(const int *in, int *out)
{
    const int i = threadIdx.x;
    out[i] = in[i - 1]; // error: out-of-bounds: (element -1)
}

CASE(global_before_start)
{
    read_left<<<1, N>>>(zeroed(N), zeroed(N));
}

__global__ void wrap_index(int *out, int stride)
{
    const int i = threadIdx.x * stride;
    if (i < N)
        out[i] = 1; // error: out-of-bounds: before its start
}

CASE(index_overflows_32_bits)
{
    wrap_index<<<1, 4>>>(zeroed(N), 1 << 30);
}

__global__ void overrun_into_neighbour(int *out, int shift)
{
    __shared__ int first[32], second[32];
    second[threadIdx.x] = 0;
    first[threadIdx.x] = 0;
    __syncthreads();
    first[threadIdx.x + shift] = 1; // error: out-of-bounds: shared 'first' (128 bytes)
    __syncthreads();
    out[threadIdx.x] = first[threadIdx.x] + second[threadIdx.x];
}

CASE(shared_overrun_into_neighbour)
{
    overrun_into_neighbour<<<1, 32>>>(zeroed(N), 1);
}

__device__ void fill_list(int *list, int count)
{
    for (int i = 0; i < count; i++)
        list[i] = i; // error: out-of-bounds: dynamic shared 'list_memory' (64 bytes)
}

__global__ void use_dynamic(int count)
{
    extern __shared__ int list_memory[];
    fill_list(list_memory, count);
}

CASE(dynamic_shared_sized_in_elements)
{
    use_dynamic<<<1, 1, N>>>(N);
}

__global__ void overrun_local(int *out, int count)
{
    int near[4] = {0}, far[4] = {0};
    near[count] = 1; // error: out-of-bounds: a local variable (16 bytes)
    far[count - 1] = 2;
    *out = near[count - 2] + far[count - 3];
}

CASE(local_overrun_into_neighbour)
{
    overrun_local<<<1, 1>>>(zeroed(1), 4);
}

__constant__ int weights[4] = {1, 2, 3, 4};

__global__ void read_weights(int *out)
{
    out[threadIdx.x] = weights[threadIdx.x]; // error: out-of-bounds: weights
}

CASE(constant_overrun)
{
    read_weights<<<1, 5>>>(zeroed(N));
}

__global__ void write_through(int *target)
{
    *target = 1; // error: out-of-bounds: may only read
}

CASE(store_to_constant)
{
    int *d_weights;
    cudaGetSymbolAddress((void **)&d_weights, weights);
    write_through<<<1, 1>>>(d_weights);
}

__global__ void count_into(int *bins)
{
    atomicAdd(&bins[threadIdx.x], 1); // error: out-of-bounds: atomically updates
}

CASE(atomic_overrun_names_the_caller)
{
    count_into<<<1, 9>>>(zeroed(8));
}

__global__ void write_null(int *out)
{
    out[3] = 1; // error: out-of-bounds: at byte 12 from a null pointer
}

CASE(null_pointer)
{
    write_null<<<1, 1>>>(NULL);
}

struct List {
    int *items;
};

__global__ void read_list(const List *list, int *out)
{
    *out = list->items[0]; // error: host-pointer: host memory
}

CASE(host_pointer_inside_a_copied_struct)
{
    const List list = {host};
    List *d_list = fresh<List>(1);
    cudaMemcpy(d_list, &list, sizeof list, cudaMemcpyHostToDevice);
    read_list<<<1, 1>>>(d_list, zeroed(1));
}

__global__ void carve_shared(double *out, int flags)
{
    extern __shared__ char bytes[];
    double *sum = (double *)(bytes + flags);
    *sum = *out; // error: misaligned: 8 bytes at byte 3
}

CASE(misaligned_shared)
{
    carve_shared<<<1, 1, 64>>>(zeroed<double>(1), 3);
}

__global__ void write_stale(int *out)
{
    *out = 1; // error: use-after-free: has been freed
}

CASE(use_after_free_and_a_new_allocation)
{
    int *d_old = zeroed(N);
    cudaFree(d_old);
    zeroed(N);
    write_stale<<<1, 1>>>(d_old);
}

__global__ void reach_three_spaces(int *out)
{
    __shared__ int shared[32];
    int local[2] = {0, 0};
    const int t = threadIdx.x;
    int *const places[] = {out + 32 + t, shared + t, local + 2};
    int *place = places[t % 3] - (t % 3 == 2);
    *place = t;
    out[t] = *place;
}

CASE(one_instruction_reaches_three_spaces)
{
    int *d_out = zeroed(N);
    reach_three_spaces<<<1, 32>>>(d_out);
    EXPECT(fetch(d_out + 3) == 3 && fetch(d_out + 4) == 4 && fetch(d_out + 5) == 5);
}

__global__ void increment(int *counter)
{
    ++*counter; // error: host-pointer: host code took of 'table'
}

CASE(device_variable_passed_by_the_host)
{
    increment<<<1, 1>>>(table + 1);
}

__global__ void count_in_local(int *out, bool wants_local)
{
    int own = 0;
    int *volatile counter = wants_local ? &own : out;
    atomicAdd(counter, 1); // error: out-of-bounds: which atomics cannot reach
}

CASE(atomic_on_a_local_variable)
{
    count_in_local<<<1, 1>>>(zeroed(1), true);
}

__global__ void count_in_last(unsigned char *bytes, unsigned short *shorts)
{
    cuda::atomic_ref<unsigned char, cuda::thread_scope_device>(bytes[4]).fetch_add(1);
    cuda::atomic_ref<unsigned short, cuda::thread_scope_device>(shorts[2]).fetch_add(1);
}

CASE(small_atomic_at_the_end_of_an_allocation)
{
    unsigned char *d_bytes = zeroed<unsigned char>(5);
    unsigned short *d_shorts = zeroed<unsigned short>(3);
    count_in_last<<<2, 32>>>(d_bytes, d_shorts);
    EXPECT(fetch(d_bytes + 4) == 64 && fetch(d_shorts + 2) == 64);
}

__global__ void count_in_word(int *words)
{
    atomicAdd(&words[1], 1); // error: out-of-bounds: past its end
}

CASE(whole_atomic_over_the_end_of_an_allocation)
{
    count_in_word<<<1, 1>>>((int *)zeroed<char>(5));
}
