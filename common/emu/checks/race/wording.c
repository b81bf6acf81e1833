#include "emu/checks/race/wording.h"

#include <string.h>

const char *race_verb_of(const RaceRecord *record)
{
    return record->kind == EMU_LOAD    ? "reads"
           : record->kind == EMU_STORE ? "writes"
                                       : "atomically updates";
}

EmuPlace race_place_of(const RaceCheck *check, const RaceRecord *record)
{
    const EmuSites *sites = &check->observer.device->sites;
    return emu_site_in_toolkit(sites, record->site)
               ? emu_operation_place(check->observer.device, record->operation)
               : emu_site_place(sites, record->site);
}

void race_name_thread(const RaceCheck *check, const RaceRecord *record, unsigned lane,
                      char text[RACE_NAME_BYTES])
{
    const RaceBlockRun *run = race_launches_find(&check->launches, record->block);
    emu_describe_thread(&run->launch, run->first_index + (record->block - run->first_number),
                        record->warp * EMU_WARP_SIZE + lane, text, RACE_NAME_BYTES);
}

void race_name_launch(const RaceCheck *check, const RaceRecord *record, char text[RACE_NAME_BYTES])
{
    const EmuPlace place = emu_operation_place(check->observer.device, record->operation);
    text[0] = '\0';
    if (place.file)
        snprintf(text, RACE_NAME_BYTES, "launched at %s:%d, ", basename(place.file), place.line);
}

void race_name_global(const RaceCheck *check, const EmuAllocation *allocation, size_t offset,
                      unsigned width, char text[RACE_NAME_BYTES])
{
    const int used = snprintf(text, RACE_NAME_BYTES, "%s %zu of ", width == 1 ? "byte" : "element",
                              offset / width);
    emu_allocation_describe(check->observer.device, allocation, text + used,
                            RACE_NAME_BYTES - (size_t)used);
}

void race_name_shared(const RaceCheck *check, const RaceRecord *record, uint32_t owner,
                      uint32_t offset, unsigned width, char text[RACE_NAME_BYTES])
{
    const RaceBlockRun *run = race_launches_find(&check->launches, owner);
    emu_describe_shared_element(check->observer.device, &run->launch, record->site, offset, width,
                                text, RACE_NAME_BYTES);
    if (owner == record->block)
        return;
    char block[RACE_NAME_BYTES];
    emu_describe_block(&run->launch, run->first_index + (owner - run->first_number), block,
                       sizeof block);
    const size_t used = strlen(text);
    snprintf(text + used, RACE_NAME_BYTES - used, " of %s", block);
}

void race_name_location(const RaceCheck *check, const RaceRecord *record, const EmuAccess *access,
                        unsigned lane, char text[RACE_NAME_BYTES])
{
    // A copy moves bytes, and its pieces say nothing of the size of an element.
    const uint32_t bytes = access->role == EMU_ORDINARY ? access->bytes : access->element_bytes;
    const RaceResident *neighbour =
        access->neighbour ? access->neighbour->shadows[check->observer.id] : NULL;
    if (access->allocation)
        race_name_global(check, access->allocation, access->offsets[lane], bytes, text);
    else
        race_name_shared(check, record, neighbour ? neighbour->order.number : record->block,
                         access->offsets[lane], bytes, text);
}
