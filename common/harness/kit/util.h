// Small things that both sides of the harness need.
#ifndef LAB_UTIL_H
#define LAB_UTIL_H

#include <stdbool.h>
#include <stddef.h>

#define LAB_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define LAB_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

// The exit status for bad flags, sizes that do not fit, and faults of the machine.
enum { LAB_EXIT_USAGE = 2 };

// Prints "PROGRAM: error: ..." and exits with LAB_EXIT_USAGE.
_Noreturn void lab_die(const char *format, ...) LAB_PRINTF(1);

// Zeroed memory, or a clear error.
void *lab_alloc(size_t count, size_t size);

// The same for a large record of which little is ever used, such as a verdict. Its pages cost
// nothing until they are touched, where calloc may write to them all.
void *lab_alloc_sparse(size_t bytes);

// A new string.
char *lab_format(const char *format, ...) LAB_PRINTF(1);

// Adds to the string in `text`, cutting what does not fit.
void lab_append(char *text, size_t capacity, const char *format, ...) LAB_PRINTF(3);

// An environment variable as a whole number, or `fallback` if it is unset or empty.
long long lab_env_number(const char *name, long long fallback);

// Sorts the values, and returns the middle one.
double lab_median(double *values, int count);

#endif
