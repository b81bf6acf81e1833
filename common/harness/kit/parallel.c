#include "harness/kit/parallel.h"

#include "harness/kit/util.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum { MAX_THREADS = 16 }; // More would only queue for memory.

typedef struct {
    size_t count, grain;
    LabPart *work;
    void *context;
    atomic_size_t next;
} Job;

int lab_thread_count(void)
{
    cpu_set_t cores;
    const int usable = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    const long long wanted = lab_env_number("LAB_THREADS", usable);
    return wanted < 1 ? 1 : wanted > MAX_THREADS ? MAX_THREADS : (int)wanted;
}

static void *take_parts(void *argument)
{
    Job *job = argument;
    for (size_t begin; (begin = atomic_fetch_add(&job->next, job->grain)) < job->count;) {
        const size_t end = job->count - begin > job->grain ? begin + job->grain : job->count;
        job->work(begin, end, job->context);
    }
    return NULL;
}

void lab_parallel(size_t count, size_t grain, LabPart *work, void *context)
{
    Job job = {count, grain, work, context, 0};
    const size_t most = count > grain ? (size_t)lab_thread_count() : 1;
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    while (started + 1 < most && (started + 1) * grain < count &&
           pthread_create(&helpers[started], NULL, take_parts, &job) == 0)
        started++;
    take_parts(&job);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

typedef struct {
    const char *a, *b;
    atomic_bool differ;
} Pair;

static void compare_part(size_t begin, size_t end, void *context)
{
    Pair *pair = context;
    if (!pair->differ && memcmp(pair->a + begin, pair->b + begin, end - begin) != 0)
        pair->differ = true;
}

bool lab_same_bytes(const void *a, const void *b, size_t bytes)
{
    Pair pair = {a, b, false};
    lab_parallel(bytes, (size_t)4 << 20, compare_part, &pair);
    return !pair.differ;
}

typedef struct {
    char *to;
    const char *from;
} Copy;

static void copy_part(size_t begin, size_t end, void *context)
{
    const Copy *copy = context;
    memcpy(copy->to + begin, copy->from + begin, end - begin);
}

void lab_copy_bytes(void *to, const void *from, size_t bytes)
{
    lab_parallel(bytes, (size_t)4 << 20, copy_part, &(Copy){to, from});
}

static void map_part(size_t begin, size_t end, void *memory)
{
    enum { POPULATE_WRITE = 23 }; // MADV_POPULATE_WRITE, which glibc names from 2.35 on.
    madvise((char *)memory + begin, end - begin, POPULATE_WRITE);
}

void lab_map_ahead(void *memory, size_t bytes)
{
    lab_parallel(bytes, (size_t)4 << 20, map_part, memory);
}

typedef struct {
    int *cells;
    int value;
} Filling;

static void fill_part(size_t begin, size_t end, void *context)
{
    const Filling filling = *(const Filling *)context;
    for (size_t i = begin; i < end; i++)
        filling.cells[i] = filling.value;
}

void lab_fill_ints(int *cells, size_t count, int value)
{
    lab_parallel(count, (size_t)4 * LAB_GRAIN, fill_part, &(Filling){cells, value});
}
