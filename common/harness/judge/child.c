#include "harness/judge/child.h"

#include "CycleTimer.h"
#include "harness/judge/ending.h"
#include "harness/judge/process.h"
#include "harness/judge/watch.h"
#include "harness/kit/parallel.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

// harness.mk passes where it builds server/.
#ifndef LAB_SERVER_PROGRAM
#define LAB_SERVER_PROGRAM "lab_server"
#endif

// On the emulator, `run` works in the server's arena, and the driver's own gets only the buffers
// that the contract puts on the host. On a GPU there is no server.
struct LabChild {
    LabProcess driver, server;
    int warden_fd;
    LabRun run;
    bool server_is_up, has_called;
    LabResult served; // What the server says.

    // Of the case in progress.
    LabPrinted printed;
    double own_s; // Running or asleep, over its requests.
    double outside_ms, held_ms;
    double answered_s; // When the last request was.
    LabEnding ending;
};

static bool ask(LabRun *run, LabRequest request);

LabChild *lab_child_start(LabTarget target)
{
    LabChild *child = lab_alloc_sparse(sizeof *child);
    int output[2], warden[2], emulator[2];
    lab_must(pipe2(output, O_CLOEXEC), "make a pipe");
    lab_must(fcntl(output[0], F_SETFL, O_NONBLOCK), "set up a pipe");
    lab_must(pipe2(warden, O_CLOEXEC | O_NONBLOCK), "make a pipe");
    lab_must(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, emulator), "make a socket");
    child->driver = lab_process_start(target.driver, target.emulated,
                                      (LabInheritance){output[1], emulator[0], warden[1]});
    if (target.emulated) {
        const int file = lab_must(open(target.driver, O_RDONLY | O_CLOEXEC), "open the program");
        child->server = lab_process_start(LAB_SERVER_PROGRAM, true,
                                          (LabInheritance){output[1], emulator[1], file});
        close(file);
    }
    child->printed.fd = output[0];
    child->warden_fd = warden[0];
    LabRun *run = &child->run; // Member by member, to leave its pages untouched.
    run->ask = ask;
    run->owner = child;
    run->arena = target.emulated ? child->server.arena : child->driver.arena;
    run->emulated = target.emulated;
    const int theirs[] = {output[1], warden[1], emulator[0], emulator[1]};
    for (int i = 0; i < LAB_COUNT(theirs); i++)
        close(theirs[i]);
    return child;
}

// --- Waiting -------------------------------------------------------------------------------------

// LAB_WAITING, or why to wait no longer. `overdue` is for a driver that has had its time.
static LabWait weigh_wait(const LabChild *child, LabWatch *watch, int limit_s, LabWait overdue)
{
    if (lab_printed_floods(&child->printed))
        return LAB_FLOODED;
    lab_watch_tick(watch);
    if (watch->stopped_itself)
        return LAB_STOPPED_ITSELF;
    if (watch->held_s > LAB_HELD_FACTOR * lab_wall_limit_s())
        return LAB_HELD;
    return watch->own_s > limit_s ? overdue : LAB_WAITING;
}

static bool await_answer(LabChild *child, const LabProcess *from, LabWatch *watch)
{
    struct pollfd watched[] = {{from->socket_fd, POLLIN, 0}, {child->printed.fd, POLLIN, 0}};
    LabWait wait = LAB_WAITING;
    for (char byte; wait == LAB_WAITING;) {
        poll(watched, 2, LAB_WATCH_TICK_MS);
        child->answered_s = cycle_timer_seconds();
        if (!lab_printed_drain(&child->printed))
            watched[1].fd = -1;
        wait = weigh_wait(child, watch, lab_wall_limit_s(), LAB_SLEPT);
        if (watched[0].revents && wait != LAB_FLOODED)
            wait = recv(from->socket_fd, &byte, 1, MSG_DONTWAIT) == 1 ? LAB_ANSWERED : LAB_HUNG_UP;
    }
    child->ending.wait = wait;
    return wait == LAB_ANSWERED;
}

// When either goes, the other follows. The server first runs what was still queued.
static LabWait await_exit(LabChild *child)
{
    shutdown(child->driver.socket_fd, SHUT_RDWR);
    LabWatch watch = lab_watch_begin(child->driver.pid, child->server.pid);
    LabWait wait = LAB_WAITING;
    for (; wait == LAB_WAITING; usleep(500)) {
        const bool driver_has_gone = lab_process_has_exited(&child->driver);
        if (driver_has_gone && lab_process_has_exited(&child->server))
            return LAB_HUNG_UP;
        lab_printed_drain(&child->printed);
        wait = driver_has_gone ? weigh_wait(child, &watch, lab_wall_limit_s(), LAB_SLEPT)
                               : weigh_wait(child, &watch, LAB_EXIT_WAIT_S, LAB_LINGERED);
    }
    return wait;
}

static void reap(LabChild *child)
{
    LabEnding *ending = &child->ending;
    lab_process_reap(&child->driver);
    lab_process_reap(&child->server);
    lab_printed_drain(&child->printed);
    ending->server_status = child->server.status;
    ending->server_failed_to_start = child->run.emulated && !child->server_is_up;
    ending->has_word = read(child->warden_fd, &ending->driver_status, sizeof(int)) == sizeof(int);
    if (!ending->has_word)
        ending->driver_status = child->driver.status;
}

// --- Requests ------------------------------------------------------------------------------------

static bool request_of(LabChild *child, const LabProcess *process, LabRequest request,
                       LabWatch *watch)
{
    send(process->socket_fd, &(unsigned char){request}, 1, MSG_NOSIGNAL);
    return await_answer(child, process, watch);
}

static unsigned on_device(const LabOrder *order)
{
    unsigned buffers = 0;
    for (int i = 0; i < order->slot_count; i++)
        buffers |= (unsigned)(order->slots[i].memory == LAB_ON_DEVICE) << i;
    return buffers;
}

static bool ask_server(LabChild *child, LabRequest request, LabWatch *watch)
{
    child->server_is_up = child->server_is_up || await_answer(child, &child->server, watch);
    LabOrder *order = &child->server.arena->order;
    *order = child->run.order;
    order->chosen &= on_device(order);
    return child->server_is_up && request_of(child, &child->server, request, watch);
}

// The chosen buffers that lie on the host, on their way to the driver or back.
static void carry_slots(const LabChild *child, bool back)
{
    const LabOrder *order = &child->run.order;
    const unsigned chosen = order->chosen & ~on_device(order);
    char *theirs = (char *)child->driver.arena, *ours = (char *)child->server.arena;
    for (int i = 0; i < order->slot_count; i++) {
        const LabSlot *slot = &order->slots[i];
        if (chosen >> i & 1 &&
            (back ? lab_role_is_read_back(slot->role) : lab_slot_is_uploaded(slot)))
            lab_copy_bytes((back ? ours : theirs) + slot->offset,
                           (back ? theirs : ours) + slot->offset, slot->room_bytes);
    }
}

// The server sets things up before the driver's turn, and takes stock after it.
static bool ask_both(LabChild *child, LabRequest request, LabWatch *watch)
{
    const bool server_first = request == LAB_OPEN || request == LAB_LOAD;
    if (server_first && !ask_server(child, request, watch))
        return false;
    if (request == LAB_CALL && child->run.predicting && !ask_server(child, LAB_READY, watch))
        return false;
    LabArena *theirs = child->driver.arena;
    theirs->order = child->run.order;
    theirs->order.chosen &= ~on_device(&child->run.order);
    theirs->order.emulation = (LabEmulation){0};
    if (request == LAB_LOAD)
        carry_slots(child, false);
    if (!request_of(child, &child->driver, request, watch))
        return false;
    if (request == LAB_OPEN)
        memcpy(child->server.arena->result.addresses, theirs->result.addresses,
               sizeof theirs->result.addresses);
    if (request == LAB_FETCH)
        carry_slots(child, true);
    return server_first || ask_server(child, request, watch);
}

static void begin_case(LabChild *child)
{
    memset(&child->driver.arena->result, 0, offsetof(LabResult, seen.findings));
    child->printed = (LabPrinted){.fd = child->printed.fd};
    child->own_s = child->outside_ms = child->held_ms = 0;
}

// The driver's word, with what the judge and the server know better put in its place.
static void take_result(LabChild *child)
{
    LabResult *result = &child->run.result, *served = &child->served;
    lab_result_copy_untrusted(result, &child->driver.arena->result);
    result->finished = false;
    result->emulated = child->run.emulated;
    result->outside_ms = child->outside_ms;
    if (child->held_ms > 0) // A driver cannot tell that it was frozen.
        result->held_ms = child->held_ms;
    if (child->run.emulated)
        lab_result_copy_untrusted(served, &child->server.arena->result);
    result->counts = served->counts;
    result->host_work = served->host_work;
    result->sample = served->sample;
    result->record_bytes = served->record_bytes;
    result->stray_launches = served->stray_launches;
    if (child->run.emulated || child->has_called)
        memcpy(result->refusal, served->refusal, sizeof result->refusal);
}

// Every request of every case passes through here.
static bool ask(LabRun *run, LabRequest request)
{
    LabChild *child = run->owner;
    if (request == LAB_OPEN)
        begin_case(child);
    child->has_called |= request == LAB_CALL;
    if (!run->emulated)
        run->arena->order = run->order;
    LabWatch watch = lab_watch_begin(child->driver.pid, child->server.pid);
    watch.own_s = child->own_s;
    const bool answered = run->emulated ? ask_both(child, request, &watch)
                                        : request_of(child, &child->driver, request, &watch);
    child->own_s = watch.own_s;

    const double waited_ms = 1e3 * (child->answered_s - watch.began_s);
    child->outside_ms += request == LAB_CALL && run->order.timed ? waited_ms : 0;
    child->held_ms += request == LAB_CALL && watch.was_held ? waited_ms : 0;
    if (child->ending.wait == LAB_HUNG_UP)
        child->ending.wait = await_exit(child);
    if (!answered)
        reap(child);
    take_result(child);
    return answered;
}

LabRun *lab_child_run(LabChild *child)
{
    return &child->run;
}

// A driver can own up to these. Any other kind, such as one that would excuse it, is not its to
// find.
static bool is_confession(const LabFinding *finding)
{
    return !strcmp(finding->kind, "api-misuse") || !strcmp(finding->kind, "crash") ||
           !strcmp(finding->kind, "timeout");
}

void lab_child_report(LabChild *child, LabVerdict *verdict)
{
    const LabResult *result = &child->run.result;
    for (int i = 0; i < child->served.seen.count; i++)
        lab_verdict_add(verdict, &child->served.seen.findings[i]);
    for (int i = 0; i < result->seen.count; i++)
        if (is_confession(&result->seen.findings[i]))
            lab_verdict_add(verdict, &result->seen.findings[i]);
    if (child->run.lost && result->refusal[0])
        lab_find(verdict, "machine", "%s", result->refusal);
    else if (child->run.lost)
        lab_ending_explain(&child->ending, &child->printed, "before it handed back a result",
                           verdict);
}

// In a verdict of its own at first, since no error of an earlier case explains this ending.
static void report_last_words(const LabChild *child, LabVerdict *verdict)
{
    LabVerdict *own = lab_alloc_sparse(sizeof *own);
    lab_ending_explain(&child->ending, &child->printed, "after its last case", own);
    for (int i = 0; i < own->count; i++)
        lab_verdict_add(verdict, &own->findings[i]);
    free(own);
}

static void release(const LabProcess *process)
{
    if (!process->arena)
        return;
    close(process->socket_fd);
    munmap(process->arena, LAB_ARENA_BYTES);
}

void lab_child_stop(LabChild *child, LabVerdict *verdict)
{
    if (child->driver.pid) {
        child->ending.wait = verdict ? await_exit(child) : LAB_HUNG_UP;
        reap(child);
        if (verdict && (child->ending.wait != LAB_HUNG_UP || child->ending.driver_status != 0))
            report_last_words(child, verdict);
    }
    lab_run_free(&child->run);
    release(&child->driver);
    release(&child->server);
    close(child->printed.fd);
    close(child->warden_fd);
    free(child);
}
