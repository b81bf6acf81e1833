// One level of a breadth-first search. The vertices reached and their number are compared; their
// order in the next queue is free.
#include "corpus.h"

enum { VERTICES = 256 * 1024, BLOCK = 256, CURRENT = 3, LEVELS = 8, SHARED_QUEUE = 2048 };

// A vertex whose level is above CURRENT has not been visited.
struct Search {
    const int *starts, *targets, *levels, *frontier;
    int frontier_size;
    int *reached, *queue, *queue_size;
};

static __device__ bool claim(Search search, int vertex)
{
    return search.levels[vertex] > CURRENT && atomicExch(&search.reached[vertex], 1) == 0;
}

static __device__ void expand(Search search, int vertex, int lane, int lanes)
{
    for (int edge = search.starts[vertex] + lane; edge < search.starts[vertex + 1]; edge += lanes) {
        const int target = search.targets[edge];
        if (claim(search, target))
            search.queue[atomicAdd(search.queue_size, 1)] = target;
    }
}

__global__ void bfs_blocks_of_1(Search search)
{
    expand(search, search.frontier[blockIdx.x], 0, 1);
}

__global__ void bfs_every_vertex(Search search)
{
    const int vertex = blockIdx.x * BLOCK + threadIdx.x;
    if (search.levels[vertex] == CURRENT)
        expand(search, vertex, 0, 1);
}

__global__ void bfs_warp_per_vertex(Search search)
{
    const int i = (blockIdx.x * BLOCK + threadIdx.x) / 32;
    if (i < search.frontier_size)
        expand(search, search.frontier[i], threadIdx.x % 32, 32);
}

__global__ void bfs_shared_queue(Search search)
{
    __shared__ int queue[SHARED_QUEUE], size, base;
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (threadIdx.x == 0)
        size = 0;
    __syncthreads();
    if (i < search.frontier_size) {
        const int vertex = search.frontier[i], end = search.starts[vertex + 1];
        for (int edge = search.starts[vertex]; edge < end; edge++) {
            const int target = search.targets[edge];
            if (!claim(search, target))
                continue;
            const int slot = atomicAdd(&size, 1);
            if (slot < SHARED_QUEUE)
                queue[slot] = target;
            else
                search.queue[atomicAdd(search.queue_size, 1)] = target;
        }
    }
    __syncthreads();
    const int kept = min(size, SHARED_QUEUE);
    if (threadIdx.x == 0)
        base = atomicAdd(search.queue_size, kept);
    __syncthreads();
    for (int slot = threadIdx.x; slot < kept; slot += BLOCK)
        search.queue[base + slot] = queue[slot];
}

int main(void)
{
    int *starts = host_array<int>(VERTICES + 1), *levels = host_array<int>(VERTICES);
    int *frontier = host_array<int>(VERTICES), size = 0;
    for (int vertex = 0; vertex < VERTICES; vertex++) {
        starts[vertex + 1] = starts[vertex] + (next_below(200) ? 2 + next_below(16) : 80);
        levels[vertex] = next_below(LEVELS);
        if (levels[vertex] == CURRENT)
            frontier[size++] = vertex;
    }
    Output<int> out = output<int>(VERTICES + 1);
    const Search search = {upload(starts, VERTICES + 1),
                           random_integers(starts[VERTICES], VERTICES),
                           upload(levels, VERTICES),
                           upload(frontier, size),
                           size,
                           out.d,
                           device_array<int>(VERTICES),
                           out.d + VERTICES};
    bfs_blocks_of_1<<<size, 1>>>(search);
    AGREE(out);
    bfs_every_vertex<<<VERTICES / BLOCK, BLOCK>>>(search);
    AGREE(out);
    bfs_warp_per_vertex<<<blocks_for(size * 32, BLOCK), BLOCK>>>(search);
    AGREE(out);
    bfs_shared_queue<<<blocks_for(size, BLOCK), BLOCK>>>(search);
    AGREE(out);
    return finish();
}
