// Copies, frees, host code that touches the wrong memory, and leaks.
#include "cases.cuh"

// clang-format off
CASE(copy_too_long)
{
    cudaMalloc((void **)&kept, N);
    cudaMemcpy(kept, host, BYTES, cudaMemcpyHostToDevice); // error: out-of-bounds: 'kept' (64 bytes
}

CASE(copy_too_long_for_the_host)
{
    int *from_malloc = (int *)malloc(N), *from_new = new int[N];
    keep_device_array();
    cudaMemcpy(from_malloc, kept, BYTES, cudaMemcpyDefault); // error: out-of-bounds: of 64 bytes
    cudaMemcpy(kept, from_new + 1, BYTES, cudaMemcpyDefault); // error: out-of-bounds: at offset 4
    from_malloc = (int *)realloc(from_malloc, BYTES);
    EXPECT(cudaMemcpy(from_malloc, kept, BYTES, cudaMemcpyDefault) == cudaSuccess);
    free(from_malloc);
    delete[] from_new;
}

CASE(host_array_that_the_c_library_has_grown)
{
    size_t capacity = 8;
    char text[BYTES], *line = (char *)malloc(capacity);
    FILE *file = fmemopen(memset(text, 'x', BYTES), BYTES, "r");
    EXPECT(getline(&line, &capacity, file) == BYTES);
    EXPECT(cudaMemcpy(keep_device_array(), line, BYTES, cudaMemcpyDefault) == cudaSuccess);
    fclose(file);
    free(line);
}

CASE(copy_before_start)
{
    cudaMemset(keep_device_array() - 1, 0, 4); // error: out-of-bounds: at offset -4
}

CASE(overflowed_index_names_its_own_array)
{
    float4 *d_first, *d_second, *d_third;
    cudaMalloc(&d_first, BYTES);
    cudaMalloc(&d_second, BYTES);
    cudaMalloc(&d_third, BYTES);
    cudaMemset(d_second + UINT32_MAX, 0, 16); // error: out-of-bounds: 'd_second'
    cudaMemset(d_second + INT32_MIN, 0, 16);  // error: out-of-bounds: 'd_second'
    cudaDeviceReset();
}

CASE(last_row_too_long)
{
    cudaMemset2D(keep_device_array(), 100, 0, 57, 3); // error: out-of-bounds: 257 bytes
    cudaMemset2D(kept, 100, 0, 56, 3);
}

CASE(symbol_too_short)
{
    cudaMemcpyToSymbol(table, host, 16, 4); // error: out-of-bounds: 'table' (16 bytes)
}

CASE(symbol_used_as_a_pointer)
{
    cudaMemset(table, 0, 16); // error: host-pointer: host code took of 'table'
}

CASE(copy_after_free)
{
    cudaFree(keep_device_array());                         // other
    cudaMemcpy(host, kept, BYTES, cudaMemcpyDeviceToHost); // error: use-after-free: 'kept'
}

CASE(fill_after_queued_free)
{
    cudaFreeAsync(keep_device_array(), 0); // other
    cudaMemsetAsync(kept, 0, BYTES, 0);    // error: use-after-free: 'kept'
}

CASE(double_free)
{
    cudaFree(keep_device_array()); // other
    cudaFree(kept);                // error: use-after-free: a second time
}

CASE(free_of_the_middle)
{
    cudaFree(keep_device_array() + 2); // error: api-misuse: 8 bytes into 'kept'
}

CASE(wrong_directions)
{
    keep_device_array();
    cudaMemcpy(host, kept, 4, cudaMemcpyHostToDevice); // error: host-pointer: destination
    cudaMemcpy(kept, host, 4, cudaMemcpyDeviceToHost); // error: host-pointer: 'kept'
    cudaMemset(host, 0, 4);                            // error: host-pointer: cudaMemset
    cudaMemcpy(kept, kept + 1, 4, cudaMemcpyHostToDevice); // warning: host-pointer: both
}

CASE(wrong_frees)
{
    cudaFree(host);                    // error: host-pointer: CUDA did not allocate
    cudaFreeHost(keep_device_array()); // error: host-pointer: device memory
    int *pinned;
    cudaMallocHost(&pinned, BYTES);
    cudaFree(pinned); // error: host-pointer: 'pinned'
    cudaFreeHost(pinned);
}

CASE(host_reads_device_memory)
{
    int *d_values;
    cudaMalloc(&d_values, BYTES);
    host[0] = d_values[3]; // error: host-pointer: 'd_values'
}

CASE(libc_writes_device_memory)
{
    memset(keep_device_array(), 0, BYTES); // error: host-pointer: 'kept'
}

CASE(free_of_device_memory)
{
    free(keep_device_array()); // error: host-pointer: asked to free 'kept'
}

CASE(free_of_pinned_memory)
{
    cudaMallocHost(&kept, BYTES);
    free(kept); // error: host-pointer: asked to free 'kept'
}

CASE(host_reads_freed_managed_memory)
{
    cudaMallocManaged(&kept, BYTES);
    cudaFree(kept);    // other
    host[0] = kept[0]; // error: use-after-free: 'kept'
}

CASE(host_overruns_managed_memory)
{
    cudaMallocManaged(&kept, BYTES);
    kept[20000] = 1; // error: out-of-bounds: 'kept'
}

CASE(null_pointer)
{
    *kept = 1; // error: crash: null pointer
}

CASE(copy_to_a_wild_host_pointer)
{
    void *wild = (void *)0x10000;
    cudaMemcpy(wild, keep_device_array(), 4, cudaMemcpyDeviceToHost); // error: crash: cudaMemcpy
}

CASE(failed_assertion)
{
    assert(host[0] == 1); // error: crash: aborts
}

CASE(leak_at_exit)
{
    int *d_lost, *pinned;
    for (int i = 0; i < 3; i++)
        cudaMalloc(&d_lost, 100); // warning: leak: 300 bytes allocated here for 'd_lost'
    cudaMemset(d_lost, 0, 100);
    store<<<1, 1>>>(d_lost, 1);
    cudaMallocHost(&pinned, 8); // warning: leak: 'pinned'
}

CASE(memory_that_statics_lead_to_is_no_leak)
{
    int *d_inner, *d_other;
    cudaMalloc(&d_inner, BYTES);
    cudaMalloc(&d_other, BYTES);
    cudaMemcpy(keep_device_array(), &d_inner, sizeof d_inner, cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(kept_on_device, &d_other, sizeof d_other);
    kept += 5;
}

CASE(growth_between_calls)
{
    for (int call = 0; call < 3; call++) {
        if (call == 1)
            emu_leak_mark();
        cudaFree(kept); // A scratch buffer that is replaced does not grow.
        keep_device_array();
        int *d_lost;
        cudaMalloc(&d_lost, 10); // error: leak: 20 bytes
    }
    emu_leak_check();
    cudaDeviceReset();
}

CASE(steady_memory_is_no_leak)
{
    keep_device_array();
    emu_leak_mark();
    cudaFreeAsync(kept, 0);
    cudaMalloc(&kept, BYTES);
    emu_leak_check();
}

__global__ void allocate_briefly(int times, const int *first)
{
    for (int i = 0; i < times; i++) {
        void *brief = malloc(4);
        if (!brief || brief == first)
            __trap();
        free(brief);
    }
}

// There are 522,240 addresses. A kernel uses up most, since a client pays dearly for each call.
CASE(more_allocations_than_addresses)
{
    const int *first = keep_device_array();
    allocate_briefly<<<1, 32>>>(520000 / 32, first);
    EXPECT(cudaDeviceSynchronize() == cudaSuccess);
    for (int i = 0; i < 80000; i++) {
        int *d_brief = NULL;
        EXPECT(cudaMalloc(&d_brief, 4) == cudaSuccess && d_brief != first);
        cudaFree(d_brief);
    }
    for (int i = 0; i < 1000; i++) {
        int *pinned;
        cudaMallocHost(&pinned, 4);
        *pinned = i;
        cudaFreeHost(pinned);
    }
}

CASE(memory_is_finite)
{
    size_t free_bytes, total_bytes;
    keep_device_array();
    cudaMemGetInfo(&free_bytes, &total_bytes);
    EXPECT(total_bytes == (size_t)4 << 30 && free_bytes == total_bytes - BYTES);
    void *d_rest;
    EXPECT(cudaMalloc(&d_rest, free_bytes + 1) == cudaErrorMemoryAllocation);
}
// clang-format on

__global__ void allocate_in_kernel(void)
{
    kept_on_device = (int *)malloc(BYTES);
}

CASE(memory_from_a_kernel_is_not_the_hosts_to_use)
{
    allocate_in_kernel<<<1, 1>>>();
    cudaMemcpyFromSymbol(&kept, kept_on_device, sizeof kept);
    cudaMemset(kept, 0, 4); // error: api-misuse: only kernels may use
    cudaFree(kept);         // error: host-pointer: only a kernel may free
}

__global__ void lose_in_kernel(void);

CASE(memory_from_a_kernel_leaks)
{
    lose_in_kernel<<<1, 1>>>();
}

__global__ void lose_in_kernel(void)
{
    for (int i = 0; i < 3; i++)
        kept_on_device = new int[2]; // warning: leak: 16 bytes
}

CASE(volume_is_filled_and_copied_in_part)
{
    const cudaExtent whole = {16, 3, 4}, part = {8, 2, 2};
    cudaPitchedPtr volume;
    cudaMalloc3D(&volume, whole);
    cudaMemset3D(volume, 0, whole);
    for (int i = 0; i < 8; i++)
        host[i] = i + 1;
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = {host, 8, 8, 2};
    copy.dstPtr = volume;
    copy.dstPos = {4, 1, 2};
    copy.extent = part;
    copy.kind = cudaMemcpyDefault;
    cudaMemcpy3D(&copy);
    cudaMemcpy2D(host, 16, volume.ptr, volume.pitch, 16, 12, cudaMemcpyDefault);
    EXPECT(host[28] == 0 && host[29] == 1 && host[34] == 4 && host[37] == 0 && host[46] == 8);
    cudaMemset3D(volume, 0, {16, 3, 5}); // error: out-of-bounds: 'volume'
    cudaFree(volume.ptr);
}

CASE(managed_memory_attaches_to_a_stream)
{
    cudaMallocManaged(&kept, BYTES);
    EXPECT(cudaStreamAttachMemAsync(cudaStreamPerThread, kept) == cudaSuccess);
    EXPECT(cudaStreamAttachMemAsync(cudaStreamPerThread, host) == cudaErrorInvalidValue);
}

CASE(queued_free_must_wait_for_other_streams)
{
    cudaStream_t user, freer;
    cudaStreamCreate(&user);
    cudaStreamCreate(&freer);
    cudaMemsetAsync(keep_device_array(), 0, 4, user); // other
    cudaFreeAsync(kept, freer);                       // error: use-after-free: 'kept'
}
