// A launch, and the grid of threads that carries it out. A grid runs in stretches, so that others
// can run in between.
#ifndef EMU_LAUNCH_H
#define EMU_LAUNCH_H

#include "emu/device/operation.h"
#include "emu/ir/kernel.h"

enum { EMU_MAX_CLUSTER_BLOCKS = 16 };

typedef struct {
    EmuOperation operation;
    EmuKernel *kernel;
    uint32_t grid[3], block[3];
    uint32_t dynamic_shared_bytes;
    bool cooperative;
    const uint8_t *parameters; // Laid out as EmuKernelInfo says.
    uint32_t cluster[3];       // In blocks, each dividing the grid's; zeros if none was asked for.
} EmuLaunch;

static inline uint32_t emu_cluster_size(const EmuLaunch *launch, int axis)
{
    return launch->cluster[axis] ? launch->cluster[axis] : 1;
}

// How many blocks must run together.
static inline uint32_t emu_cluster_blocks(const EmuLaunch *launch)
{
    return emu_cluster_size(launch, 0) * emu_cluster_size(launch, 1) * emu_cluster_size(launch, 2);
}

typedef struct EmuGrid EmuGrid;

typedef enum {
    EMU_GRID_FINISHED,
    EMU_GRID_PAUSED,  // It has had its instructions, and can go on.
    EMU_GRID_STALLED, // Every thread waits, until something else adds to the device's epoch.
} EmuGridState;

// The launch must be valid, and must outlive the grid. Adds it to the device's counts.
EmuGrid *emu_grid_start(EmuDevice *device, const EmuLaunch *launch);

// Runs for about that many more warp instructions at most. Where it pauses changes nothing that the
// grid does. Stops the program with `timeout` once the device's budget is spent.
EmuGridState emu_grid_run(EmuGrid *grid, uint64_t instructions);

// The latest volatile or atomic read that a loop repeated with memory unchanged, during the last
// emu_grid_run; 0 if there was none. A grid that polls may be waiting for another.
uint32_t emu_grid_polling_site(const EmuGrid *grid);

// The same whether or not memory changed. Such a loop may be working until it is told to stop.
uint32_t emu_grid_rereading_site(const EmuGrid *grid);

// For a stalled grid that nothing else can help: stops the program with `deadlock`.
_Noreturn void emu_grid_deadlock(EmuGrid *grid);

// Frees a grid that has finished.
void emu_grid_end(EmuGrid *grid);

// The largest block that its __launch_bounds__ and its registers allow a kernel.
uint32_t emu_most_block_threads(const EmuDevice *device, const EmuKernel *kernel);

// How many such blocks one multiprocessor holds at once; 0 if not even one fits.
int emu_blocks_per_sm(const EmuDevice *device, const EmuKernel *kernel, uint32_t threads,
                      uint32_t dynamic_shared_bytes);

// How many its shared memory allows if it prefers that to have this part of the most that it can.
int emu_blocks_in_carveout(const EmuDevice *device, const EmuKernel *kernel,
                           uint32_t dynamic_shared_bytes, int percent);

// The blocks and warps that a device keeps from launch to launch.
struct EmuExecutor *emu_executor_new(void);
void emu_executor_free(struct EmuExecutor *executor);

// Words for a finding: "block 7", "thread (3,1) of block 7", and the shared variable that a site
// touches at an offset, "hit[12]" or "tile[3][4]". PTX gives arrays no element type, so the caller
// says how wide an element is.
void emu_describe_block(const EmuLaunch *launch, uint64_t block, char *text, size_t capacity);
void emu_describe_thread(const EmuLaunch *launch, uint64_t block, uint32_t thread, char *text,
                         size_t capacity);
void emu_describe_shared_element(const EmuDevice *device, const EmuLaunch *launch, uint32_t site,
                                 uint32_t offset, uint32_t element_bytes, char *text,
                                 size_t capacity);

#endif
