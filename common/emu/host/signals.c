// The handler calls functions that are not safe in one. Unless it only opens a watched page, the
// program is lost already, and an alarm ends it if they hang.
#include "emu/host/signals.h"

#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "emu/device/memory.h"
#include "emu/host/host.h"
#include "emu/host/watch.h"

enum { HANDLER_STACK_BYTES = 256 * 1024, HANDLER_SECONDS = 20, NULL_PAGE_BYTES = 4096 };

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};

__attribute__((format(printf, 3, 4))) static _Noreturn void
stop(const EmuDevice *device, EmuFinding finding, const char *message, ...)
{
    char text[2 * EMU_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, message);
    vsnprintf(text, sizeof text, message, arguments);
    va_end(arguments);
    finding.severity = EMU_ERROR;
    finding.message = text;
    emu_finding_stop(device->findings, &finding);
}

// x86-64 does not say which address it refused if that is as high as a device's. The address was
// in a register, though. Of several there, one is trusted only if the source line names it.
static bool find_in_registers(const EmuDevice *device, const EmuFault *fault, EmuPlace place,
                              const EmuMemory **found)
{
    const EmuMemory *candidate = NULL;
    bool ambiguous = false;
    for (size_t i = 0; i < EMU_COUNT_OF(fault->registers); i++) {
        const EmuMemory *memory =
            (const EmuMemory *)emu_allocation_find(&device->memory, fault->registers[i]);
        if (!memory || emu_memory_on_host(memory))
            continue;
        char name[128];
        if (emu_memory_name(device, memory, name, sizeof name) &&
            emu_source_mentions(device->sources, place, name)) {
            *found = memory;
            return true;
        }
        ambiguous |= candidate && candidate != memory;
        candidate = memory;
    }
    *found = ambiguous ? NULL : candidate;
    return candidate != NULL;
}

// `memory` is NULL for device memory that could not be told from others.
static _Noreturn void stop_at_cuda_memory(const EmuDevice *device, EmuPlace place,
                                          const EmuMemory *memory)
{
    char what[EMU_MESSAGE_BYTES] = "an allocation";
    if (memory)
        emu_allocation_describe(device, &memory->allocation, what, sizeof what);
    EmuFinding finding = {.kind = EMU_HOST_POINTER, .place = place};
    if (emu_source_mentions(device->sources, place, "free") ||
        emu_source_mentions(device->sources, place, "delete")) {
        finding.fix = "Use cudaFree for cudaMalloc's memory, and cudaFreeHost for pinned memory.";
        stop(device, finding, "the host's allocator is asked to free %s, which CUDA allocated",
             what);
    }
    if (!memory || !emu_memory_on_host(memory)) {
        finding.fix = "Only kernels can dereference a device pointer: use cudaMemcpy on the host.";
        stop(device, finding, "host code touches device memory: %s", what);
    }
    if (memory->allocation.freed) {
        finding.kind = EMU_USE_AFTER_FREE;
        finding.other = emu_host_site_place(memory->freed_at);
        finding.other_message = "it was freed here";
        finding.fix = "Free memory only after its last use.";
        stop(device, finding, "host code touches %s after it was freed", what);
    }
    finding.kind = EMU_OUT_OF_BOUNDS;
    finding.fix = "Compare the index with the size that was allocated, which counts bytes.";
    stop(device, finding, "host code reaches outside %s", what);
}

static _Noreturn void stop_at_bad_access(const EmuDevice *device, EmuPlace place,
                                         const EmuFault *fault, const char *call)
{
    const EmuMemory *memory = emu_memory_find(device, emu_as_pointer(fault->address));
    const bool address_hidden = fault->code == SI_KERNEL;
    if (memory || (address_hidden && find_in_registers(device, fault, place, &memory)))
        stop_at_cuda_memory(device, place, memory);
    const bool null = !address_hidden && fault->address < NULL_PAGE_BYTES;
    stop(device,
         (EmuFinding){.kind = EMU_CRASH,
                      .place = place,
                      .fix = "Check the host pointers and sizes on this line, and that no array "
                             "or recursion is too large for the stack."},
         "%s touches %s", call ? call : "host code",
         null ? "memory through a null pointer" : "host memory that the program does not own");
}

void emu_signals_report(const EmuDevice *device, const EmuFault *fault, EmuPlace place,
                        const char *call)
{
    if (fault->number == SIGSEGV || fault->number == SIGBUS)
        stop_at_bad_access(device, place, fault, call);
    const char *cause =
        fault->number == SIGFPE    ? "divides an integer by zero, or overflows a division"
        : fault->number == SIGABRT ? "aborts: an assertion failed, an exception was not "
                                     "caught, or the heap is damaged"
                                   : "runs an illegal instruction";
    stop(device, (EmuFinding){.kind = EMU_CRASH, .place = place}, "host code %s", cause);
}

// Where the processor does not say, a write passes for a read, which can only hide a race.
static bool is_write(const ucontext_t *context)
{
#ifdef __x86_64__
    return context->uc_mcontext.gregs[REG_ERR] & 2;
#else
    (void)context;
    return false;
#endif
}

static bool opens_watched_page(const void *address, bool writes, void *handler_return_address)
{
    if (!emu_process.watch)
        return false;
    EmuHostThread *thread = emu_take_turn();
    const bool opened = emu_host_watch_admit(emu_process.watch, address, writes,
                                             thread->call.name ? NULL : handler_return_address);
    emu_end_turn(thread);
    return opened;
}

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    if (number == SIGSEGV && info->si_code == SEGV_ACCERR &&
        opens_watched_page(info->si_addr, is_write(context), __builtin_return_address(0)))
        return;
    for (size_t i = 0; i < EMU_COUNT_OF(fatal_signals); i++)
        signal(fatal_signals[i], SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    alarm(HANDLER_SECONDS);

    // A crash may come before the first CUDA call, or beside a real GPU.
    const EmuDevice *device =
        emu_process.runtime.device ? emu_process.runtime.device : emu_device_new(&emu_turing_spec);
    EmuCall *call = emu_this_call();
    EmuHostSite *site =
        call ? emu_call_site(call)
             : emu_host_site_of_signal(device->host_sites, __builtin_return_address(0));
    EmuFault fault = {number, info->si_code, .address = (uintptr_t)info->si_addr};
    memcpy(fault.registers, &((ucontext_t *)context)->uc_mcontext, sizeof fault.registers);
    if (emu_process.client)
        emu_client_fault(emu_process.client, &fault, site, call ? call->name : NULL);
    const EmuPlace place = emu_host_site_place(site);
    if (emu_this_thread_runs_kernel())
        stop(device,
             (EmuFinding){.kind = EMU_UNSUPPORTED,
                          .place = place,
                          .fix = "Unless host code overran one of its own arrays, this is a bug "
                                 "in the emulator: please report it."},
             "the emulator failed while running a kernel (%s)", strsignal(number));
    emu_signals_report(device, &fault, place, call ? call->name : NULL);
}

void emu_signals_install(void)
{
    if (emu_process.catches_signals)
        return;
    emu_process.catches_signals = true;
    // A stack of its own lets the handler report that the program's has overflowed.
    const stack_t stack = {.ss_sp = emu_partly_zeroed(HANDLER_STACK_BYTES, 0),
                           .ss_size = HANDLER_STACK_BYTES};
    sigaltstack(&stack, NULL);
    const struct sigaction action = {.sa_sigaction = on_fatal_signal,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < EMU_COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, NULL);
}
