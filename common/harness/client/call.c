#include "harness/client/call.h"

#include "cuda_check.h"
#include "device_info.h"
#include "harness/client/buffers.h"
#include "harness/client/clock.h"
#include "harness/client/emulation.h"
#include "harness/client/holdup.h"
#include "harness/client/recording.h"
#include "harness/client/source.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/time.h>
#include <unistd.h>

static LabArena *arena;
static LabResult *result; // In the arena.
static LabCall call;
static void (*chosen_call)(LabCall *) = lab_call;
static bool serving, student_has_run, failed;
static int time_limit_s, wall_limit_s;

void lab_call_report(const LabFinding *finding)
{
    LabFinding placed = *finding;
    if (!placed.place.file[0])
        placed.place = result->entry;
    failed |= placed.severity == EMU_ERROR;
    const int known = result->seen.count;
    lab_verdict_add(&result->seen, &placed);
    if (!serving && (result->seen.count > known || known == LAB_MAX_FINDINGS))
        lab_finding_print(&placed, stderr);
}

void lab_call_forget(void)
{
    result->seen.count = 0;
}

bool lab_call_failed(void)
{
    return failed;
}

static void on_emulator_finding(const EmuFinding *from)
{
    const LabFinding finding = lab_finding_from_emulator(from);
    lab_call_report(&finding);
}

// The machine cannot run the case. Once student code has run, it may be that code's doing.
static _Noreturn void refuse(const char *why)
{
    if (!student_has_run)
        lab_append(result->refusal, sizeof result->refusal, "%s", why);
    lab_die("%s", why);
}

static void on_cuda_failure(const char *message, const char *file, int line)
{
    if (!student_has_run)
        refuse(message);
    LabFinding finding = lab_error("api-misuse", message);
    finding.place = lab_place(file, line);
    lab_recording_report(&finding, &result->entry);
    lab_call_report(&finding);
}

static void on_time_limit(int signal_number)
{
    (void)signal_number;
    // The process ends here, so it does no harm that these calls are not safe in a handler.
    const LabFinding finding = lab_out_of_time(time_limit_s);
    lab_call_report(&finding);
    _exit(EXIT_FAILURE);
}

static void limit_time(int cpu_seconds)
{
    time_limit_s = cpu_seconds;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_time_limit}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = cpu_seconds}, NULL);
}

static void on_wall_limit(int signal_number)
{
    (void)signal_number;
    if (lab_holdup_take_stop()) { // As after Ctrl-Z: the call gets its time afresh.
        alarm((unsigned)wall_limit_s);
        return;
    }
    LabFinding finding = lab_error("timeout", "");
    lab_append(finding.message, sizeof finding.message, "the call has not finished after %d s",
               wall_limit_s);
    lab_advise(&finding, "Some thread may wait for one that cannot run. `make check` tries more "
                         "cases on the emulator, which says who waits where. LAB_TIME_LIMIT sets "
                         "the seconds, and 0 waits for ever.");
    lab_call_report(&finding);
    _exit(EXIT_FAILURE); // Not exit, whose clean-up would wait for the kernel.
}

void lab_call_limit_wall_time(int seconds)
{
    wall_limit_s = seconds;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_wall_limit, .sa_flags = SA_RESTART},
              NULL);
}

LabArena *lab_call_open(int arena_fd)
{
    lab_holdup_prepare();
    serving = student_has_run = arena_fd >= 0; // Its constructors come next.
    const int sharing = serving ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS;
    arena =
        mmap(NULL, LAB_ARENA_BYTES, PROT_READ | PROT_WRITE, sharing | MAP_NORESERVE, arena_fd, 0);
    if (arena == MAP_FAILED)
        lab_die("cannot reserve address space for results (is `ulimit -v` set?): %s",
                strerror(errno));
    result = &arena->result;
    cuda_check_set_handler(on_cuda_failure);
    return arena;
}

void lab_call_leave_constructors(void)
{
    student_has_run = emu_has_used_gpu() || !__libc_single_threaded;
}

void lab_call_choose(void (*function)(LabCall *))
{
    chosen_call = function;
}

// A server does this for its client.
static void require_memory(const LabOrder *order)
{
    if (serving && emu_active())
        return;
    size_t free_bytes, total_bytes;
    CUDA_CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    const char *shortage = lab_buffers_shortage(order, free_bytes);
    if (shortage)
        refuse(shortage);
}

static LabPlace place_of(const char *function)
{
    LabPlace place = lab_place(lab_source_file, 1);
    for (const LabSourceNote *note = lab_source_functions; note->file; note++)
        if (strcmp(note->text, function) == 0)
            place.line = note->line;
    return place;
}

static void open_case(const LabOrder *order)
{
    memset(result, 0, offsetof(LabResult, seen.findings));
    result->entry = place_of(order->function);
    result->emulated = device_info()->emulated;
    result->peak_gb_per_s = device_info()->peak_gb_per_s;
    result->l2_bytes = device_info()->l2_bytes;
    lab_clock_choose(order->clock);
    if (serving)
        limit_time(order->time_limit_s);
    lab_emulation_open(order, on_emulator_finding);
    require_memory(order);
    memcpy(call.sizes, order->sizes, sizeof call.sizes);
    lab_buffers_allocate(arena, call.buffers);
}

static void close_case(const LabOrder *order)
{
    emu_take_launch_log(&result->launches);
    lab_buffers_free(arena, call.buffers);
    lab_emulation_close(order);
}

static void report_cuda_error(const char *kind, EmuSeverity severity, const char *what,
                              cudaError_t status)
{
    LabFinding finding = lab_error(kind, what);
    finding.severity = severity;
    lab_append(finding.message, sizeof finding.message, " failed with %s (%s)",
               cudaGetErrorName(status), cudaGetErrorString(status));
    if (!emu_active())
        lab_advise(&finding, "Run it with LAB_DEVICE=emu, or run `make sanitize`, for the line.");
    lab_call_report(&finding);
}

static void report_errors(cudaError_t status)
{
    if (status != cudaSuccess) {
        report_cuda_error("crash", EMU_ERROR, "a kernel", status);
        exit(EXIT_FAILURE);
    }
    // Only the emulator can tell whether the student's code saw this error and dealt with it.
    const cudaError_t earlier = emu_active() ? cudaSuccess : cudaGetLastError();
    if (earlier != cudaSuccess)
        report_cuda_error("api-misuse", EMU_WARNING, "a call or a launch", earlier);
}

// Between two waits for the whole device, so that no earlier work is timed and no later escapes.
static void call_student(const LabOrder *order)
{
    CUDA_CHECK(cudaDeviceSynchronize());
    student_has_run = true;
    if (wall_limit_s > 0)
        alarm((unsigned)wall_limit_s);
    call.step = order->step;
    const EmuCounts counts_before = emu_counts();
    lab_holdup_begin();
    lab_clock_start();

    chosen_call(&call);

    emu_settle();
    double elapsed_ms;
    const cudaError_t status = lab_clock_stop(&elapsed_ms);
    if (wall_limit_s > 0)
        alarm(0);
    result->held_ms += lab_holdup_end_ms();
    lab_emulation_count(&result->counts, &counts_before);
    if (order->timed)
        result->elapsed_ms += order->self_timed ? call.elapsed_ms : elapsed_ms;
    report_errors(status);
}

void lab_call_perform(LabRequest request)
{
    switch (request) {
    case LAB_OPEN: open_case(&arena->order); break;
    case LAB_LOAD:
        lab_buffers_load(arena, call.buffers);
        lab_emulation_begin_audit(arena);
        break;
    case LAB_CALL: call_student(&arena->order); break;
    case LAB_FETCH:
        lab_emulation_end_audit(arena, call.buffers);
        lab_buffers_fetch(arena, call.buffers);
        break;
    case LAB_CLOSE: close_case(&arena->order); break;
    case LAB_READY: break;
    }
}
