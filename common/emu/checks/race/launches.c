#include "emu/checks/race/launches.h"

static bool continues_run(const RaceLaunches *launches, const EmuResident *block)
{
    const RaceBlockRun *run = &launches->runs.items[launches->runs.count - 1];
    return run->launch.operation == block->launch->operation &&
           block->index - run->first_index == launches->next_number - run->first_number;
}

// No instruction budget lets 2^32 blocks begin.
uint32_t race_launches_number(RaceLaunches *launches, const EmuResident *block)
{
    const uint32_t count = launches->runs.count;
    if (!count || !continues_run(launches, block)) {
        EMU_PUSH(launches->runs,
                 (RaceBlockRun){*block->launch, block->index, launches->next_number});
        launches->runs.items[count].launch.parameters = NULL;
    }
    return launches->next_number++;
}

const RaceBlockRun *race_launches_find(const RaceLaunches *launches, uint32_t number)
{
    uint32_t low = 0, high = launches->runs.count;
    while (high - low > 1) {
        const uint32_t middle = (low + high) / 2;
        if (launches->runs.items[middle].first_number <= number)
            low = middle;
        else
            high = middle;
    }
    return &launches->runs.items[low];
}

void race_launches_forget(RaceLaunches *launches)
{
    launches->runs.count = launches->next_number = 0;
}
