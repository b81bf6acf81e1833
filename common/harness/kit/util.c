#include "harness/kit/util.h"

#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void lab_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fprintf(stderr, "%s: error: ", program_invocation_short_name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(LAB_EXIT_USAGE);
}

// Mapping a large array in small pages takes longer than filling it. The kernel may decline.
static void ask_for_huge_pages(char *memory, size_t bytes)
{
    const size_t huge = (size_t)2 << 20, skipped = -(uintptr_t)memory % huge;
    if (bytes >= 4 * huge)
        madvise(memory + skipped, (bytes - skipped) / huge * huge, MADV_HUGEPAGE);
}

void *lab_alloc(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        lab_die("the host has no memory left for %zu elements of %zu bytes", count, size);
    ask_for_huge_pages(memory, count * size);
    return memory;
}

void *lab_alloc_sparse(size_t bytes)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), whole = (bytes + page - 1) / page * page;
    void *memory = aligned_alloc(page, whole);
    if (!memory)
        lab_die("the host has no memory left for %zu bytes", bytes);
    return madvise(memory, whole, MADV_DONTNEED) == 0 ? memory : memset(memory, 0, whole);
}

char *lab_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        lab_die("the host has no memory left");
    return text;
}

void lab_append(char *text, size_t capacity, const char *format, ...)
{
    const size_t used = strnlen(text, capacity - 1);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, capacity - used, format, arguments);
    va_end(arguments);
}

long long lab_env_number(const char *name, long long fallback)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return fallback;
    char *end;
    errno = 0;
    const long long value = strtoll(text, &end, 10);
    if (*end || errno || value < 0)
        lab_die("%s must be a whole number, not '%s'", name, text);
    return value;
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double lab_median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
