// Words for findings: threads, variables and allocations as the programmer knows them.
#include "emu/base/source_shapes.h"
#include "emu/device/diagnostic.h"
#include "emu/device/region.h"

#include <inttypes.h>
#include <stdlib.h>

static void describe_index(uint64_t index, const uint32_t *size, char *text, size_t capacity)
{
    const uint64_t x = index % size[0], y = index / size[0] % size[1],
                   z = index / size[0] / size[1];
    if (size[2] > 1)
        snprintf(text, capacity, "(%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", x, y, z);
    else if (size[1] > 1)
        snprintf(text, capacity, "(%" PRIu64 ",%" PRIu64 ")", x, y);
    else
        snprintf(text, capacity, "%" PRIu64, x);
}

void emu_describe_block(const EmuLaunch *launch, uint64_t block, char *text, size_t capacity)
{
    char index[64];
    describe_index(block, launch->grid, index, sizeof index);
    snprintf(text, capacity, "block %s", index);
}

void emu_describe_thread(const EmuLaunch *launch, uint64_t block, uint32_t thread, char *text,
                         size_t capacity)
{
    char thread_text[64], block_text[64];
    describe_index(thread, launch->block, thread_text, sizeof thread_text);
    describe_index(block, launch->grid, block_text, sizeof block_text);
    snprintf(text, capacity, "thread %s of block %s", thread_text, block_text);
}

bool emu_describe_indices(const EmuDevice *device, EmuSite site, const PtxVariable *variable,
                          uint64_t offset, char *text, size_t capacity)
{
    if (!variable || variable->external)
        return false;
    char *name = emu_plain_name(variable->name);
    const EmuShape shape = emu_source_shared_shape(
        device->sources, emu_site_place(&device->sites, site), name, variable->bytes);
    free(name);
    uint64_t stride = variable->bytes;
    for (size_t axis = 0, used = 0; axis < shape.rank && used < capacity;
         axis++, offset %= stride) {
        stride /= shape.sizes[axis];
        used += snprintf(text + used, capacity - used, "[%" PRIu64 "]", offset / stride);
    }
    return shape.rank;
}

void emu_describe_shared_element(const EmuDevice *device, const EmuLaunch *launch, uint32_t site,
                                 uint32_t offset, uint32_t element_bytes, char *text,
                                 size_t capacity)
{
    const EmuKernel *kernel = launch->kernel;
    const EmuWindow *window = &kernel->windows[EMU_DYNAMIC_WINDOW];
    for (uint32_t i = EMU_DYNAMIC_WINDOW + 1; i < kernel->module->window_count; i++) {
        const EmuWindow *other = &kernel->windows[i];
        if (other->variable && offset - other->offset < other->variable->bytes)
            window = other;
    }
    char *name = emu_plain_name(window->variable ? window->variable->name : "shared memory");
    char index[EMU_PHRASE_BYTES] = "";
    offset -= window->offset;
    if (!emu_describe_indices(device, site, window->variable, offset, index, sizeof index) &&
        !(window->variable && window->variable->bytes == element_bytes))
        snprintf(index, sizeof index, "[%u]", offset / element_bytes);
    snprintf(text, capacity, "%s%s", name, index);
    free(name);
}

void emu_describe_lane(const EmuStep *step, uint32_t lanes, char text[EMU_PHRASE_BYTES])
{
    emu_describe_thread(step->grid->launch, step->block->resident.index,
                        EMU_WARP_SIZE * step->warp->index + __builtin_ctz(lanes), text,
                        EMU_PHRASE_BYTES);
}

void emu_describe_region(const EmuDevice *device, const EmuRegion *region, char *text,
                         size_t capacity)
{
    if (region->allocation) {
        emu_allocation_describe(device, region->allocation, text, capacity);
    } else if (region->variable) {
        char *name = emu_plain_name(region->variable->name);
        snprintf(text, capacity, "%s%sshared '%s' (%" PRIu64 " bytes)",
                 region->neighbour ? "another block's " : "",
                 region->variable->external ? "dynamic " : "", name, region->bytes);
        free(name);
    } else {
        snprintf(text, capacity, "%s (%" PRIu64 " bytes)",
                 region->space == PTX_LOCAL ? "a local variable" : "the kernel's parameters",
                 region->bytes);
    }
}
