// The emulator, in a process of its own that a judge starts beside each driver. It serves that
// driver's CUDA calls, and does the device's half of the judge's requests (kit/channel.h), in an
// arena that the driver cannot reach. So inputs, outputs, findings and counts never pass through
// the student's process. It knows no exercise, no secret and no expected value.
#include "emu/server/server.h"
#include "cuda_check.h"
#include "harness/client/buffers.h"
#include "harness/client/emulation.h"
#include "harness/server/prediction.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

static LabArena *arena;
static EmuServer *server;
static EmuCounts counted; // What the client has been credited with, and the server's own copies.
static bool has_called;

static void on_emulator_finding(const EmuFinding *from)
{
    const LabFinding finding = lab_finding_from_emulator(from);
    lab_verdict_add(&arena->result.seen, &finding);
}

// The student's code has freed or spoilt a buffer that was the caller's.
static void on_cuda_failure(const char *message, const char *file, int line)
{
    LabFinding finding = lab_error("api-misuse", message);
    finding.place = lab_place(file, line);
    lab_verdict_add(&arena->result.seen, &finding);
}

static void on_time_limit(int signal_number)
{
    (void)signal_number;
    // The process ends here, so it does no harm that these calls are not safe in a handler.
    const LabFinding finding = lab_out_of_time(arena->order.time_limit_s);
    lab_verdict_add(&arena->result.seen, &finding);
    _exit(EXIT_FAILURE);
}

static void open_case(const LabOrder *order)
{
    static bool is_first = true; // Then the result holds what was found in the constructors.
    if (!is_first)
        memset(&arena->result, 0, offsetof(LabResult, seen.findings));
    is_first = false;
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = order->time_limit_s}, NULL);
    lab_emulation_open(order, on_emulator_finding);
    emu_server_forget_errors(server);

    size_t free_bytes, total_bytes;
    CUDA_CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    const char *shortage = has_called ? NULL : lab_buffers_shortage(order, total_bytes);
    if (shortage) {
        lab_append(arena->result.refusal, sizeof arena->result.refusal, "%s", shortage);
        _exit(EXIT_FAILURE);
    }
}

static void *address_of(int buffer)
{
    void *address;
    memcpy((void *)&address, &arena->result.addresses[buffer], sizeof address);
    return address;
}

// The addresses are the client's word. The runtime refuses any that is not an allocation's, which
// leaves those that the client could read.
static void *device_buffer(int index)
{
    void *address = address_of(index);
    struct cudaPointerAttributes attributes;
    CUDA_CHECK(cudaPointerGetAttributes(&attributes, address));
    if (attributes.type == cudaMemoryTypeHost || attributes.type == cudaMemoryTypeManaged) {
        lab_find(&arena->result.seen, "crash", "the program has tampered with the tests' buffers");
        _exit(EXIT_FAILURE);
    }
    return address;
}

// The host's buffers are known here by their slots.
static void find_buffers(void **buffers)
{
    for (int i = 0; i < arena->order.slot_count; i++) {
        const LabSlot *slot = &arena->order.slots[i];
        buffers[i] =
            slot->memory == LAB_ON_DEVICE ? device_buffer(i) : (char *)arena + slot->offset;
        if (slot->memory == LAB_ON_DEVICE || slot->memory == LAB_PINNED)
            emu_name_allocation(address_of(i), slot->label);
    }
}

static void perform(LabRequest request)
{
    void *buffers[LAB_MAX_BUFFERS];
    if (request == LAB_CALL)
        lab_prediction_end_call(server, arena);
    else
        lab_prediction_between_calls(arena);
    // Kernels count whenever the client issued them, so none can hide between two calls.
    if (request != LAB_OPEN)
        lab_emulation_count(&arena->result.counts, &counted);
    if (request == LAB_LOAD || request == LAB_FETCH || request == LAB_READY)
        find_buffers(buffers);
    switch (request) {
    case LAB_OPEN: open_case(&arena->order); break;
    case LAB_LOAD:
        lab_buffers_load(arena, buffers);
        lab_emulation_begin_audit(arena);
        break;
    case LAB_READY: lab_prediction_begin_call(server, arena, buffers); break;
    case LAB_CALL: has_called = true; break;
    case LAB_FETCH:
        lab_emulation_end_audit(arena, buffers);
        lab_buffers_fetch(arena, buffers);
        break;
    case LAB_CLOSE: lab_emulation_close(&arena->order); break;
    }
    counted = emu_counts();
}

static bool answer_judge(void)
{
    return send(LAB_SOCKET_FD, "", 1, MSG_NOSIGNAL) == 1;
}

// Until either of the others hangs up.
static void serve(void)
{
    struct pollfd watched[] = {{LAB_SOCKET_FD, POLLIN, 0}, {LAB_EMULATOR_FD, POLLIN, 0}};
    for (unsigned char request;;) {
        if (poll(watched, LAB_COUNT(watched), -1) <= 0)
            continue;
        if (watched[1].revents && !emu_server_serve(server))
            return;
        if (!watched[0].revents)
            continue;
        if (recv(LAB_SOCKET_FD, &request, 1, 0) != 1)
            return;
        perform((LabRequest)request);
        if (!answer_judge())
            return;
    }
}

int main(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); // A hung server must not outlive its judge.
    const char *multiprocessors = getenv("LAB_MULTIPROCESSORS");
    if (multiprocessors)
        setenv("EMU_MULTIPROCESSORS", multiprocessors, 1);
    arena = mmap(NULL, LAB_ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                 LAB_ARENA_FD, 0);
    if (arena != MAP_FAILED)
        server = emu_server_start(LAB_EMULATOR_FD, lab_format("/proc/self/fd/%d", LAB_DRIVER_FD));
    if (!server)
        lab_die("cannot reserve address space (is `ulimit -v` set?): %s", strerror(errno));
    setvbuf(stdout, NULL, _IOLBF, 0); // What kernels printed before a crash should reach the judge.
    cuda_check_set_handler(on_cuda_failure);
    emu_configure(&(EmuOptions){.sink = on_emulator_finding});
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_time_limit}, NULL);
    if (answer_judge()) // Whatever fails from here on is not the machine.
        serve();
    return EXIT_SUCCESS; // The emulator now runs what is still queued, and reports ignored errors.
}
