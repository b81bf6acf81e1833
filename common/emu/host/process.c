// Chooses the device, starts the emulator, and settles its accounts when the program exits.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "emu/base/delivery.h"
#include "emu/cudart/fatbin.h"
#include "emu/cudart/modules.h"
#include "emu/host/host.h"
#include "emu/host/leaks.h"
#include "emu/host/signals.h"
#include "emu/host/unwritten.h"
#include "emu/host/watch.h"
#include "emu/models/profile/profile.h"
#include "emu/models/steps/steps.h"
#include "emu/models/timing/timing.h"

enum { EXIT_USAGE = 2 };

cudaError_t __real_cudaGetDeviceCount(int *count);
cudaError_t __real_cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device);

EmuProcess emu_process = {
    .choosing = PTHREAD_ONCE_INIT,
    .turn = PTHREAD_MUTEX_INITIALIZER,
    .known_kernels.lock = PTHREAD_MUTEX_INITIALIZER,
    .making_key = PTHREAD_ONCE_INIT,
    .heap_blocks.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
};

static _Noreturn void refuse_setting(const char *name, const char *problem, const char *detail)
{
    fprintf(stderr, "error: %s=%s %s: %s\n", name, getenv(name), problem, detail);
    fflush(NULL);
    _exit(EXIT_USAGE); // Exit handlers could call CUDA, and wait for this very choice.
}

// 0 if it is not set.
static uint64_t number_setting(const char *name)
{
    const char *text = getenv(name);
    if (!text || !*text)
        return 0;
    errno = 0;
    const uint64_t number = strtoull(text, NULL, 10);
    if (errno || text[strspn(text, "0123456789")])
        refuse_setting(name, "is not valid", "give a whole number below 2^64");
    return number;
}

static void apply(const EmuOptions *options)
{
    if (options->quick && !emu_process.has_said_quick)
        fputs("emulator: quick run: races and never-written values are NOT checked\n", stderr);
    emu_process.has_said_quick |= options->quick;
    emu_device_configure(emu_process.runtime.device, options);
    emu_standard_observers_switch(&emu_process.observers);
}

static void on_work_issued(void *process, EmuStreamClock clock, const void *words, size_t bytes,
                           bool is_launch)
{
    EmuHostWatch *watch = ((EmuProcess *)process)->watch;
    if (watch)
        emu_host_watch_add(watch, clock, words, bytes, is_launch);
}

static bool find_host_array(void *process, const void *pointer, size_t *offset, size_t *bytes)
{
    return emu_heap_blocks_find(&((EmuProcess *)process)->heap_blocks, pointer, offset, bytes);
}

static void keep_exit_status(int status, void *unused)
{
    (void)unused;
    emu_process.exit_status = status;
}

static void read_twin_resources(EmuRuntime *runtime)
{
    const char *path = getenv("EMU_RESOURCES");
    if (!path || !*path)
        return;
    runtime->twin_resources = emu_fatbin_resources_in(path, runtime->device->spec->architecture);
    if (!runtime->twin_resources)
        refuse_setting("EMU_RESOURCES", "cannot be read", strerror(errno));
}

static void start_recording(EmuDevice *device)
{
    const char *path = getenv("EMU_STEPS"), *window = getenv("EMU_STEPS_WINDOW");
    if (!path || !*path)
        return;
    FILE *out = fopen(path, "we");
    if (!out)
        refuse_setting("EMU_STEPS", "cannot be written", strerror(errno));
    emu_process.steps = emu_steps_attach(device, out, window ? window : "");
    if (!emu_process.steps)
        refuse_setting("EMU_STEPS_WINDOW", "is not valid", "write it as \"L2-2 B0-3 W1-1 F500\"");
}

static const EmuDeviceSpec *wanted_spec(void)
{
    enum { MOST_MULTIPROCESSORS = 1024 };
    const uint64_t named = number_setting("EMU_ARCHITECTURE");
    if (named && (uint64_t)emu_spec_for((int)named)->architecture != named)
        refuse_setting("EMU_ARCHITECTURE", "is not emulated", "write 75, 80 or 90");
    EmuDeviceSpec *spec = &emu_process.spec;
    const int architecture = named ? (int)named : emu_process.client_architecture;
    *spec = *(architecture ? emu_spec_for(architecture) : emu_modules_spec(&emu_process.runtime));
    const uint64_t multiprocessors = number_setting("EMU_MULTIPROCESSORS");
    if (multiprocessors > MOST_MULTIPROCESSORS)
        refuse_setting("EMU_MULTIPROCESSORS", "is too many", "the most is 1024");
    spec->sm_count = multiprocessors ? multiprocessors : spec->sm_count;
    return spec;
}

static void start_emulator(void)
{
    EmuHostThread *thread = emu_take_turn();
    EmuDevice *device = emu_device_new(wanted_spec());
    if (getenv("EMU_VECTOR_BYTES"))
        device->most_vector_bytes = number_setting("EMU_VECTOR_BYTES");
    start_recording(device);
    emu_process.observers = emu_standard_observers_attach(device);
    emu_runtime_start(&emu_process.runtime, device,
                      (EmuRuntimeHooks){&emu_process, on_work_issued, find_host_array});
    read_twin_resources(&emu_process.runtime);
    apply(&(EmuOptions){
        .schedule_seed = number_setting("EMU_SEED"),
        .instruction_budget = number_setting("EMU_BUDGET"),
        .strict_fences = number_setting("EMU_STRICT_FENCES") != 0,
        .profile = getenv("EMU_PROFILE") != NULL,
        .quick = number_setting("EMU_QUICK") != 0,
        .timing = getenv("EMU_TIMING") != NULL,
    });
    emu_signals_install();
    if (number_setting("EMU_WATCH_HOST")) {
        emu_process.watch = emu_host_watch_attach(device);
        emu_process.unwritten = emu_unwritten_attach(device, emu_process.observers.uninit);
        emu_process.runtime.reads_source_of_zero_fills = true;
    }
    on_exit(keep_exit_status, NULL);
    emu_end_turn(thread);
}

// Says so if the card is older than the program's PTX. A program for 7.5 has the card's code too.
static bool card_is_too_old(bool is_required)
{
    int major = 0, minor = 0;
    const int needed = emu_modules_spec(&emu_process.runtime)->architecture;
    if (needed == emu_turing_spec.architecture ||
        __real_cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) ||
        __real_cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0) ||
        10 * major + minor >= needed)
        return false;
    char why[EMU_PHRASE_BYTES];
    snprintf(why, sizeof why, "this program needs compute capability %d.%d, and the card has %d.%d",
             needed / 10, needed % 10, major, minor);
    if (is_required)
        refuse_setting("LAB_DEVICE", "but the card is too old", why);
    fprintf(stderr, "note: %s, so it runs on the emulator\n", why);
    return true;
}

static EmuChoice wanted_device(void)
{
    if (emu_process.must_use_gpu)
        return EMU_ON_GPU;
    const char *wish = getenv("LAB_DEVICE");
    if (!wish || !*wish)
        wish = "auto";
    if (!strcmp(wish, "emu"))
        return EMU_ON_EMULATOR;
    if (strcmp(wish, "auto") != 0 && strcmp(wish, "gpu") != 0)
        refuse_setting("LAB_DEVICE", "is not a device", "write auto, gpu or emu");
    int cards = 0;
    const cudaError_t status = __real_cudaGetDeviceCount(&cards);
    if (status == cudaSuccess && cards > 0)
        return card_is_too_old(!strcmp(wish, "gpu")) ? EMU_ON_EMULATOR : EMU_ON_GPU;
    if (!strcmp(wish, "gpu"))
        refuse_setting("LAB_DEVICE", "but no GPU can be used",
                       status == cudaErrorInsufficientDriver
                           ? "the NVIDIA driver is missing, or older than this CUDA toolkit"
                           : cudaGetErrorString(status ? status : cudaErrorNoDevice));
    return EMU_ON_EMULATOR;
}

static void choose_device(void)
{
    const EmuChoice choice = wanted_device();
    if (choice == EMU_ON_EMULATOR)
        start_emulator();
    emu_process.choice = choice;
}

bool emu_active(void)
{
    if (emu_process.choice == EMU_UNCHOSEN)
        pthread_once(&emu_process.choosing, choose_device);
    return emu_process.choice == EMU_ON_EMULATOR;
}

void emu_connect(int socket)
{
    emu_process.runtime.device = emu_device_new(&emu_turing_spec); // For its table of stacks.
    emu_process.runtime.hooks = (EmuRuntimeHooks){&emu_process, NULL, find_host_array};
    emu_process.client = emu_client_connect(socket, &emu_process.runtime);
    emu_process.choice = EMU_ON_EMULATOR;
    emu_signals_install();
}

void emu_use_gpu(void)
{
    emu_process.must_use_gpu = true;
}

bool emu_has_used_gpu(void)
{
    return emu_process.choice == EMU_ON_GPU;
}

bool emu_is_here(void)
{
    return emu_active() && !emu_process.client;
}

// Under emurun, a crash before the first CUDA call gets its line too.
__attribute__((constructor)) static void start_early(void)
{
    if (getenv("EMU_REPORT"))
        emu_signals_install();
}

void emu_configure(const EmuOptions *options)
{
    if (!emu_is_here())
        return;
    EmuHostThread *thread = emu_take_turn();
    emu_runtime_report_ignored_errors(&emu_process.runtime);
    thread->call.last_error = cudaSuccess;
    apply(options);
    emu_end_turn(thread);
}

EmuCounts emu_counts(void)
{
    if (!emu_is_here())
        return (EmuCounts){0};
    EmuHostThread *thread = emu_take_turn();
    emu_runtime_report_ignored_errors(&emu_process.runtime);
    const EmuCounts now = emu_process.runtime.device->counts;
    emu_end_turn(thread);
    return now;
}

void emu_settle(void)
{
    if (!emu_active())
        return;
    EmuHostThread *thread = emu_take_turn();
    if (emu_process.client)
        emu_client_settle(emu_process.client);
    else
        emu_runtime_settle(&emu_process.runtime);
    emu_end_turn(thread);
}

const char *emu_last_failure(void)
{
    const EmuHostThread *thread = emu_this_thread();
    return thread ? thread->call.last_reason : "";
}

void emu_write_profile(FILE *out)
{
    EmuHostThread *thread = emu_take_turn();
    emu_profile_write(emu_process.observers.profile, out);
    emu_end_turn(thread);
}

void emu_timing_mark(void)
{
    if (!emu_is_here())
        return;
    EmuHostThread *thread = emu_take_turn();
    emu_timing_forget(emu_process.observers.timing);
    emu_end_turn(thread);
}

void emu_write_timing(FILE *out)
{
    if (!emu_is_here())
        return;
    EmuHostThread *thread = emu_take_turn();
    emu_timing_write(emu_process.observers.timing, out);
    emu_end_turn(thread);
}

// To the file that the setting names, if it is set.
static void write_file(const char *setting, void (*write_to)(FILE *))
{
    const char *path = getenv(setting);
    if (!path)
        return;
    FILE *out = fopen(path, "w");
    if (!out)
        refuse_setting(setting, "cannot be written", strerror(errno));
    write_to(out);
    fclose(out);
}

// Runs after the program's exit handlers and C++ destructors, which may still free memory.
__attribute__((destructor)) static void finish(void)
{
    if (emu_process.choice != EMU_ON_EMULATOR || emu_process.client)
        return;
    EmuHostThread *thread = emu_take_turn();
    EmuDevice *device = emu_process.runtime.device;
    emu_runtime_wait_for_all(&emu_process.runtime); // Work that nothing waited for can be faulty.
    emu_runtime_report_ignored_errors(&emu_process.runtime);
    // A program that gives up halfway is not expected to tidy up.
    if (emu_process.exit_status == EXIT_SUCCESS && number_setting("EMU_LEAKS_AT_EXIT"))
        emu_leaks_report_unreachable(device);
    write_file("EMU_PROFILE", emu_write_profile);
    write_file("EMU_TIMING", emu_write_timing);
    if (emu_process.steps)
        emu_steps_finish(emu_process.steps);
    emu_end_turn(thread);
    if (emu_process.exit_status == EXIT_SUCCESS && emu_findings_printed_error(device->findings)) {
        fflush(NULL);
        _exit(EXIT_FAILURE);
    }
}
