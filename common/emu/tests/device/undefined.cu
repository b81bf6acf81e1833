// Values that were never written: when they matter, and when they do not.
#include "support.cuh"

__global__ void add_to_total(int *total)
{
    atomicAdd(total, 1); // error: uninitialized: reaches the host
}

CASE(counter_assumed_zero)
{
    int *d_total = fresh(1);
    add_to_total<<<1, N>>>(d_total);
    fetch(d_total);
}

__global__ void histogram(int *out)
{
    __shared__ int bins[4];
    atomicAdd(&bins[threadIdx.x % 4], 1); // error: uninitialized: shared 'bins'
    __syncthreads();
    if (threadIdx.x < 4)
        atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}

CASE(shared_bins_assumed_zero)
{
    int *d_out = zeroed(4);
    histogram<<<2, N>>>(d_out);
    fetch(d_out);
}

__global__ void test_flags(const int *flags, int *out)
{
    if (flags[threadIdx.x] == 1) // error: uninitialized: element 63
        atomicAdd(out, 1);
}

CASE(last_flag_never_written)
{
    int *d_flags = fresh(N);
    cudaMemset(d_flags, 0, (N - 1) * sizeof(int));
    test_flags<<<1, N>>>(d_flags, zeroed(1));
}

__global__ void look_up(const int *index, const int *values, int *out)
{
    const int i = *index; // error: uninitialized: decides an address
    *out = values[i];
}

CASE(undefined_index)
{
    look_up<<<1, 1>>>(fresh(1), zeroed(N), zeroed(1));
}

__global__ void take_minimum(const float *in, float *out)
{
    const float value = *in; // error: uninitialized: reaches the host
    *out = fminf(value, -5);
}

CASE(minimum_of_negative_numbers)
{
    float *d_out = zeroed<float>(1);
    take_minimum<<<1, 1>>>(fresh<float>(1), d_out);
    fetch(d_out);
}

__global__ void sum_without_start(const int *in, int n, int *out)
{
    int sum;
    for (int i = 0; i < n; i++)
        sum += in[i]; // error: uninitialized: before it is given a value
    *out = sum;
}

CASE(variable_without_a_value)
{
    int *d_out = zeroed(1);
    sum_without_start<<<1, 1>>>(zeroed(N), 3, d_out);
    fetch(d_out);
}

__global__ void tally_locally(int *out, int bin)
{
    int counts[8];
    counts[0] = 0;
    counts[bin]++; // error: uninitialized: a local variable
    *out = counts[bin + *out];
}

CASE(local_array_partly_set)
{
    int *d_out = zeroed(1);
    tally_locally<<<1, 1>>>(d_out, 5);
    fetch(d_out);
}

__global__ void increment(const int *in, int *out)
{
    out[threadIdx.x] = in[threadIdx.x] + 1; // error: uninitialized: reaches the host
}

CASE(followed_through_device_copies)
{
    int *d_in = zeroed(N), *d_out = fresh(N), *d_copy = zeroed(N);
    cudaMemcpy(d_in + 5, fresh(1), sizeof(int), cudaMemcpyDeviceToDevice);
    increment<<<1, N>>>(d_in, d_out);
    cudaMemcpy(d_copy, d_out, BYTES, cudaMemcpyDeviceToDevice);
    fetch(d_copy + 5);
}

CASE(results_that_stay_on_the_device_are_fine)
{
    int *d_in = fresh(N), *d_out = fresh(N);
    cudaMemset(d_in, 0, sizeof(int));
    increment<<<1, N>>>(d_in, d_out);
    EXPECT(fetch(d_out) == 1);
}

__global__ void negate(const int *in, int *out)
{
    *out = -*in; // error: uninitialized: reaches the host
}

CASE(result_in_managed_memory)
{
    int *out;
    cudaMallocManaged(&out, sizeof(int));
    negate<<<1, 1>>>(fresh(1), out);
}

__global__ void print_value(const int *in)
{
    printf("%d\n", *in); // error: uninitialized: is printed
}

CASE(printed_value)
{
    print_value<<<1, 1>>>(fresh(1));
}

__global__ void loop_to(const int *count, int *out)
{
    const int n = *count;       // error: uninitialized: decides a branch
    for (int i = 0; i < n; i++) // note: uninitialized: stops the program
        atomicAdd(out, 1);
}

CASE(junk_loop_bound_ends_early)
{
    loop_to<<<1, 1>>>(fresh(1), zeroed(1));
}

__global__ void scan_with_padding(const int *in, int n, int *out)
{
    __shared__ int sums[N];
    const int t = threadIdx.x;
    if (t < n)
        sums[t] = in[t] + 1;
    for (int span = 1; span < N; span *= 2) {
        __syncthreads();
        const int left = t >= span ? sums[t - span] : 0;
        __syncthreads();
        sums[t] += left;
    }
    out[t] = sums[t];
}

CASE(scan_over_unwritten_padding_is_fine)
{
    int *d_out = fresh(N);
    scan_with_padding<<<1, N>>>(zeroed(N), 37, d_out);
    cudaMemcpy(host, d_out, 37 * sizeof(int), cudaMemcpyDeviceToHost);
    EXPECT(host[36] == 37);
}

__global__ void cancel_own(const int *in, volatile int *scratch, int *out)
{
    const int own = *in; // note: uninitialized: made no difference
    *scratch = own + 5;
    *out = *scratch - own;
}

CASE(sum_minus_own_is_a_note)
{
    int *d_out = fresh(1);
    cancel_own<<<1, 1>>>(fresh(1), fresh(1), d_out);
    EXPECT(fetch(d_out) == 5);
}

struct alignas(16) Padded {
    char tag;
    double value;
};

__device__ __noinline__ Padded retagged(Padded item)
{
    item.tag++;
    return item;
}

__global__ void copy_padded(Padded *items)
{
    __shared__ Padded staged[2];
    items[0].tag = 1;
    items[0].value = 2;
    staged[0] = items[0];
    memcpy(&staged[1], &staged[0], sizeof(Padded));
    items[1] = retagged(staged[1]);
    *(int4 *)&items[2] = *(int4 *)&items[1];
}

CASE(copying_a_padded_struct_is_fine)
{
    Padded *d_items = fresh<Padded>(3);
    copy_padded<<<1, 1>>>(d_items);
    EXPECT(fetch(d_items + 2).tag == 2 && fetch(d_items + 2).value == 2);
}

struct Bits {
    unsigned low : 4, high : 28;
};

__global__ void set_bit_fields(Bits *bits, int *out)
{
    bits->low = 3;
    if (((volatile Bits *)bits)->low == 3)
        *out = 1;
}

CASE(a_written_bit_field_is_fine)
{
    int *d_out = zeroed(1);
    set_bit_fields<<<1, 1>>>(fresh<Bits>(1), d_out);
    EXPECT(fetch(d_out) == 1);
}

__global__ void broadcast(float *out)
{
    __shared__ float partial[32];
    float value;
    if (threadIdx.x == 0)
        partial[0] = value = 2;
    __syncwarp();
    const float spare = expf(partial[threadIdx.x] - 2);
    out[threadIdx.x] = __shfl_sync(ALL, value, 0) + __shfl_sync(ALL, spare, 0);
}

CASE(spare_lanes_may_hold_anything)
{
    float *d_out = fresh<float>(32);
    broadcast<<<1, 32>>>(d_out);
    EXPECT(fetch(d_out + 31) == 3);
}

__global__ void read_one_word_further(int *out, int shift)
{
    __shared__ int words[64];
    words[threadIdx.x] = 1;
    __syncthreads();
    out[threadIdx.x] += words[threadIdx.x + shift]; // error: uninitialized: shared 'words'
}

CASE(only_the_last_lane_reads_an_unwritten_word)
{
    int *d_out = zeroed(32);
    read_one_word_further<<<1, 32>>>(d_out, 1);
    int out[32];
    cudaMemcpy(out, d_out, sizeof out, cudaMemcpyDeviceToHost);
}

__global__ void all_read_one_word(int *out, int index)
{
    __shared__ int words[64];
    words[threadIdx.x] = 1;
    __syncthreads();
    if (words[index] == 1) // error: uninitialized: shared 'words'
        out[threadIdx.x] = 1;
}

CASE(every_lane_reads_one_unwritten_word)
{
    all_read_one_word<<<1, 32>>>(zeroed(32), 32);
}

__global__ void transform_whole_tile(float *out, int count)
{
    __shared__ float tile[32];
    const int t = threadIdx.x;
    if (t < count)
        tile[t] = 0;
    tile[t] = sinf(tile[t]) + powf(tile[t], count) + exp((double)tile[t]);
    __syncthreads();
    if (t < count)
        out[t] = tile[count - 1 - t];
}

CASE(math_library_on_spare_lanes)
{
    float *d_out = fresh<float>(32);
    transform_whole_tile<<<1, 32>>>(d_out, 20);
    EXPECT(fetch(d_out + 19) == 1);
}

__global__ void compare_with_sine(const float *in, int *out)
{
    if (*in > sinf(*out)) // error: uninitialized: decides a branch
        atomicAdd(out, 1);
}

CASE(branch_beside_a_call_to_the_math_library)
{
    compare_with_sine<<<1, 1>>>(fresh<float>(1), zeroed(1));
}

struct Packed {
    unsigned kind : 3, count : 9, spare : 20;
};

__global__ void set_bit_fields(Packed *records)
{
    records[threadIdx.x].kind = threadIdx.x & 7;
    records[threadIdx.x].count = 511;
}

CASE(bit_fields_set_in_fresh_memory)
{
    Packed *d_records = fresh<Packed>(32);
    set_bit_fields<<<1, 32>>>(d_records);
    EXPECT(fetch(d_records + 5).kind == 5);
}

__global__ void add_flags(int2 *flags)
{
    flags[0].x |= 1;             // error: uninitialized: reaches the host
    flags[1].x = flags[1].x | 1; // error: uninitialized: reaches the host
}

CASE(flag_added_to_a_member_that_was_never_cleared)
{
    int4 *d_flags = fresh<int4>(1);
    add_flags<<<1, 1>>>((int2 *)d_flags);
    fetch(d_flags);
}

#define TILE_ROWS (2 * 2)

template <int COLUMNS> __global__ void stray_in_tile(int *out, int row)
{
    __shared__ int tile[TILE_ROWS][COLUMNS + 1];
    tile[row][threadIdx.x] = 1;
    *out = 2 * tile[row][COLUMNS];  // error: uninitialized: element [2][8] of shared 'tile'
    tile[row + 2][threadIdx.x] = 1; // error: out-of-bounds: (element [4][0])
}

CASE(element_of_a_tile_has_both_its_indices)
{
    int *d_out = zeroed(1);
    stray_in_tile<8><<<1, 1>>>(d_out, 2);
    fetch(d_out);
}
