#include "emu/base/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LINE_BYTES = 64,
    GRANULE_BYTES = 64 << 10, // The C library reuses smaller buffers well by itself.
    HUGE_PAGE_BYTES = 2 << 20,
    MAX_SPARE_BYTES = 256 << 20,
    MAX_SPARES = 64,
};

typedef struct EmuSpareBuffer {
    void *begin;
    size_t bytes;
} Spare;

static size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

static Spare remove_spare(EmuPagePool *pool, uint32_t index)
{
    Spare *spares = pool->spares.items;
    const Spare spare = spares[index];
    memmove(&spares[index], &spares[index + 1], (--pool->spares.count - index) * sizeof spare);
    pool->spare_bytes -= spare.bytes;
    return spare;
}

static void shrink_to(EmuPagePool *pool, size_t bytes)
{
    while (pool->spare_bytes > bytes || pool->spares.count > MAX_SPARES) {
        const Spare oldest = remove_spare(pool, 0);
        munmap(oldest.begin, oldest.bytes);
    }
}

// A huge page costs one fault in place of 512, but only an aligned range can have one. Small pages
// cost least if they are mapped together.
static void *map_fresh(size_t bytes)
{
    const size_t slack = bytes >= HUGE_PAGE_BYTES ? HUGE_PAGE_BYTES : 0;
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (slack ? 0 : MAP_POPULATE);
    char *mapped = mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    if (!slack)
        return mapped;
    const size_t skipped = -(uintptr_t)mapped % HUGE_PAGE_BYTES;
    if (skipped)
        munmap(mapped, skipped);
    munmap(mapped + skipped + bytes, slack - skipped);
    madvise(mapped + skipped, bytes, MADV_HUGEPAGE);
    return mapped + skipped;
}

void *emu_pages_take(EmuPagePool *pool, size_t bytes)
{
    if (bytes < GRANULE_BYTES)
        return aligned_alloc(LINE_BYTES, round_up(bytes ? bytes : 1, LINE_BYTES));
    bytes = round_up(bytes, GRANULE_BYTES);
    for (uint32_t i = pool->spares.count; i--;)
        if (pool->spares.items[i].bytes == bytes)
            return remove_spare(pool, i).begin;
    // Spares make way for the new buffer, so that the pool does not raise the process's peak.
    shrink_to(pool, pool->spare_bytes > bytes ? pool->spare_bytes - bytes : 0);
    return map_fresh(bytes);
}

void emu_pages_give_back(EmuPagePool *pool, void *buffer, size_t bytes)
{
    if (bytes < GRANULE_BYTES) {
        free(buffer);
        return;
    }
    bytes = round_up(bytes, GRANULE_BYTES);
    EMU_PUSH(pool->spares, (Spare){buffer, bytes});
    pool->spare_bytes += bytes;
    shrink_to(pool, MAX_SPARE_BYTES);
}

bool emu_pages_are_mapped(uint64_t address, size_t bytes)
{
    const size_t into_page = address % (size_t)sysconf(_SC_PAGESIZE);
    return msync(emu_as_pointer(address - into_page), into_page + bytes, MS_ASYNC) == 0;
}

void emu_pages_free(EmuPagePool *pool)
{
    shrink_to(pool, 0);
    free(pool->spares.items);
    *pool = (EmuPagePool){0};
}
