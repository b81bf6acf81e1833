#include "emu/cudart/fatbin.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emu/base/heap.h"
#include "emu/cudart/cubin.h"

#define WRAPPER_MAGIC 0x466243B1u
#define CONTAINER_MAGIC 0xBA55ED50u

enum { ENTRY_PTX = 1, ENTRY_CUBIN = 2 };

typedef struct {
    uint32_t magic, version;
    const uint8_t *container;
} Wrapper;

// Entries follow the header, and a payload follows each entry's header.
typedef struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t entries_bytes;
} Container;

typedef struct {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t payload_bytes;
    uint32_t compressed_bytes; // 0 if the payload is plain.
    uint32_t unread[2];
    uint32_t architecture;
} Entry;

// What is left of a container's entries.
typedef struct {
    const uint8_t *at;
    uint64_t bytes;
} Entries;

static Entries entries_of(const void *wrapper_bytes)
{
    const Wrapper *wrapper = wrapper_bytes;
    Container container = {0};
    if (wrapper->magic == WRAPPER_MAGIC)
        memcpy(&container, wrapper->container, sizeof container);
    return container.magic == CONTAINER_MAGIC
               ? (Entries){wrapper->container + container.header_bytes, container.entries_bytes}
               : (Entries){0};
}

// The payload of the next uncompressed entry of this kind; NULL if there is none.
static const uint8_t *next_entry(Entries *rest, int kind, Entry *entry)
{
    while (rest->bytes >= sizeof *entry) {
        memcpy(entry, rest->at, sizeof *entry);
        if (entry->header_bytes < sizeof *entry || entry->header_bytes > rest->bytes ||
            entry->payload_bytes > rest->bytes - entry->header_bytes)
            break;
        const uint8_t *payload = rest->at + entry->header_bytes;
        rest->at = payload + entry->payload_bytes;
        rest->bytes -= entry->header_bytes + entry->payload_bytes;
        if (entry->kind == kind && !entry->compressed_bytes)
            return payload;
    }
    return NULL;
}

static void write_resources(FILE *out, Entries entries, int architecture)
{
    Entry entry;
    for (const uint8_t *cubin; (cubin = next_entry(&entries, ENTRY_CUBIN, &entry));)
        if (entry.architecture == (uint32_t)architecture)
            emu_cubin_write_resources(out, cubin, entry.payload_bytes, architecture);
}

// Returns the payload of the entry that it chose, or NULL.
static const uint8_t *find_ptx(Entries entries, uint32_t wanted, Entry *best)
{
    const uint8_t *chosen = NULL;
    *best = (Entry){.architecture = UINT32_MAX};
    Entry entry;
    for (const uint8_t *text; (text = next_entry(&entries, ENTRY_PTX, &entry));)
        if (best->architecture != wanted &&
            (entry.architecture == wanted || entry.architecture < best->architecture)) {
            *best = entry;
            chosen = text;
        }
    return chosen;
}

static int oldest_ptx(Entries entries)
{
    Entry entry;
    return find_ptx(entries, 0, &entry) ? (int)entry.architecture : 0;
}

char *emu_fatbin_ptx(const void *wrapper, int architecture)
{
    Entry entry;
    const uint8_t *payload = find_ptx(entries_of(wrapper), architecture, &entry);
    char *resources = NULL;
    size_t length;
    FILE *out = payload ? open_memstream(&resources, &length) : NULL;
    if (!out)
        return NULL;
    write_resources(out, entries_of(wrapper), architecture);
    fclose(out);

    // Not through the stream, which would copy a long text again each time that it doubled.
    const size_t ptx_bytes = strnlen((const char *)payload, entry.payload_bytes);
    char *text = emu_partly_zeroed(ptx_bytes + length + 1, 0);
    memcpy(mempcpy(text, payload, ptx_bytes), resources, length + 1);
    free(resources);
    return text;
}

int emu_fatbin_architecture(const void *wrapper)
{
    return oldest_ptx(entries_of(wrapper));
}

// --- Containers in a file ------------------------------------------------------------------------

// Returns false if the file cannot be read.
static bool visit_containers(const char *path, void (*visit)(void *, Entries), void *closure)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const size_t file_bytes = lseek(file, 0, SEEK_END);
    uint8_t *whole = mmap(NULL, file_bytes, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (whole == MAP_FAILED)
        return false;
    size_t bytes;
    const uint8_t *data = emu_elf_section(whole, file_bytes, ".nv_fatbin", &bytes);
    Container container;
    for (size_t at = 0; at + sizeof container <= bytes; at += _Alignof(Container)) {
        memcpy(&container, data + at, sizeof container);
        if (container.magic != CONTAINER_MAGIC || container.header_bytes != sizeof container ||
            container.entries_bytes > bytes - at - sizeof container)
            continue;
        visit(closure, (Entries){data + at + sizeof container, container.entries_bytes});
        at += container.entries_bytes & -_Alignof(Container);
    }
    munmap(whole, file_bytes);
    return true;
}

typedef struct {
    FILE *out;
    int architecture;
} Listing;

static void list_resources(void *closure, Entries entries)
{
    const Listing *listing = closure;
    write_resources(listing->out, entries, listing->architecture);
}

char *emu_fatbin_resources_in(const char *path, int architecture)
{
    char *text = NULL;
    size_t length;
    Listing listing = {open_memstream(&text, &length), architecture};
    if (!listing.out)
        return NULL;
    const bool was_read = visit_containers(path, list_resources, &listing);
    fclose(listing.out);
    if (was_read)
        return text;
    free(text);
    return NULL;
}

static void raise_architecture(void *closure, Entries entries)
{
    int *needed = closure;
    if (oldest_ptx(entries) > *needed)
        *needed = oldest_ptx(entries);
}

int emu_fatbin_architecture_in(const char *path)
{
    int needed = 0;
    visit_containers(path, raise_architecture, &needed);
    return needed;
}
