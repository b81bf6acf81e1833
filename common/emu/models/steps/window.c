#include "emu/models/steps/window.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Reads the mark and the number after it.
static bool read_after(const char **text, char mark, uint64_t *number)
{
    if (**text != mark || !isdigit((unsigned char)(*text)[1]))
        return false;
    char *end;
    *number = strtoull(*text + 1, &end, 10);
    *text = end;
    return true;
}

bool steps_window_parse(StepsWindow *window, const char *text)
{
    while (*(text += strspn(text, " "))) {
        StepsRange range = {.letter = *text};
        if (read_after(&text, 'F', &window->first_step))
            continue;
        if (!strchr("LBW", range.letter) || !read_after(&text, range.letter, &range.numbers[0]))
            return false;
        range.is_point = range.letter == 'B' && read_after(&text, ',', &range.numbers[1]);
        if (!read_after(&text, range.is_point ? ',' : '-', &range.numbers[1 + range.is_point]))
            return false;
        EMU_PUSH(window->ranges, range);
    }
    return true;
}

bool steps_window_has(const StepsWindow *window, char letter, uint64_t number,
                      const uint32_t *point)
{
    bool is_named = false;
    for (uint32_t i = 0; i < window->ranges.count; i++) {
        const StepsRange *range = &window->ranges.items[i];
        const uint64_t *n = range->numbers;
        if (range->letter != letter)
            continue;
        is_named = true;
        if (range->is_point ? point && n[0] == point[0] && n[1] == point[1] && n[2] == point[2]
                            : n[0] <= number && number <= n[1])
            return true;
    }
    return !is_named;
}
