// Names as the programmer knows them.
#include "emu/ir/ir.h"

// From the C++ runtime, which every CUDA program links.
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

static char *name_of(const char *mangled, size_t most_argument_bytes)
{
    char *full = strncmp(mangled, "_Z", 2) == 0 ? __cxa_demangle(mangled, NULL, NULL, NULL) : NULL;
    if (!full)
        return emu_copy_of(mangled);

    // Keep the last identifier that stands outside all brackets.
    char *start = full, *end = full;
    int depth = 0;
    for (char *c = full; *c; c++) {
        depth += strchr("<([{", *c) != NULL;
        if (depth == 0 && *c != ':' && *c != ' ') {
            start = c == end ? start : c;
            end = c + 1;
        }
        depth -= strchr(">)]}", *c) != NULL;
    }
    char *close = end;
    for (depth = 0; *close == '<' || (depth && *close); close++)
        depth += (*close == '<') - (*close == '>');
    end = (size_t)(close - end) <= most_argument_bytes ? close : end;
    *end = '\0';
    memmove(full, start, end - start + 1);
    return full;
}

char *emu_plain_name(const char *mangled)
{
    return name_of(mangled, 0);
}

char *emu_instance_name(const char *mangled)
{
    enum { MOST_ARGUMENT_BYTES = 48 }; // A library's run to thousands.
    return name_of(mangled, MOST_ARGUMENT_BYTES);
}
