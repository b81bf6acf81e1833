// One host thread as the runtime sees it: the call that it is making, and what its calls leave.
#ifndef EMU_CALL_H
#define EMU_CALL_H

#include "emu/cudart/cudart.h"

// Launches nest when one's arguments call a function that makes another.
enum { EMU_MAX_NESTED_LAUNCHES = 16 };

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    bool cooperative;
    EmuHostSite *chevrons; // The `<<<...>>>`, if that is how it was written.
    uint32_t cluster[3];   // Zeros if none was asked for.
} EmuLaunchConfiguration;

// A stream's host function. One of the two functions is set.
typedef struct {
    cudaHostFn_t function;
    cudaStreamCallback_t callback;
    cudaStream_t stream;
    void *data;
} EmuHostFunction;

void emu_host_function_run(const EmuHostFunction *host);

// A program that runs in another process. No pointer that it gives may be followed but through
// this, so a call that takes a `void *` must treat it as a number.
typedef struct EmuFarProgram EmuFarProgram;
struct EmuFarProgram {
    void (*read)(EmuFarProgram *self, void *to, const void *far, size_t bytes);
    void (*write)(EmuFarProgram *self, void *far, const void *from, size_t bytes);
    void (*run)(EmuFarProgram *self, const EmuHostFunction *host);
};

// All zeros is a thread that has made no call.
typedef struct {
    EmuRuntime *runtime;
    EmuDevice *device; // The runtime's.

    const char *name; // NULL between calls.
    void *return_address;
    EmuHostSite *site;  // Taken on demand, by emu_call_site.
    bool per_thread;    // Stream 0 means the thread's own.
    bool chevrons;      // It is the second half of a `<<<...>>>`, which returns nothing.
    bool may_ignore;    // Its status needs no finding, or has had one already.
    bool repeats_error; // Its status is that of an earlier call.
    char reason[EMU_MESSAGE_BYTES];

    // These last from call to call.
    EmuFarProgram *far; // NULL for a thread of this process.
    cudaError_t last_error;
    char last_reason[EMU_MESSAGE_BYTES];
    uint32_t number; // By which a server knows a client's thread; 0 before its first call.
    EmuStream *own_stream;
    enum cudaStreamCaptureMode capture_mode;
    EmuLaunchConfiguration pushed[EMU_MAX_NESTED_LAUNCHES];
    int pushed_count;
    EmuHostSite *popped_chevrons;
} EmuCall;

// These two enclose every call. The second returns `status`.
void emu_call_begin(EmuCall *call, EmuRuntime *runtime, const char *name, void *return_address,
                    bool per_thread);
cudaError_t emu_call_end(EmuCall *call, cudaError_t status);

EmuHostSite *emu_call_site(EmuCall *call);

// Returns `status`, and keeps the reason for the finding that follows if nobody looks at it.
__attribute__((format(printf, 3, 4))) cudaError_t emu_call_fail(EmuCall *call, cudaError_t status,
                                                                const char *reason, ...);

// Raises an error at the call's line, whether or not the program looks at the status returned.
// `finding` gives the kind, the fix and the other party.
__attribute__((format(printf, 3, 4))) cudaError_t emu_call_fault(EmuCall *call, EmuFinding finding,
                                                                 const char *message, ...);

// Stops the program because the emulator lacks `what`, as in "a cluster launch".
_Noreturn void emu_call_unsupported(EmuCall *call, const char *what);

// Stops the program because a stream's host function makes this call.
_Noreturn void emu_call_refuse_nesting(EmuCall *call);

// Keeps a failed call's status as the thread's last error; see api_errors.c.
void emu_call_keep_error(EmuCall *call, cudaError_t status);

#endif
