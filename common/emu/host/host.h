// The emulator as part of a program's process: how CUDA calls get in, which device takes them,
// which checks watch it, and the checks that concern host code itself (fatal signals, leaks, memory
// that is touched too early, and copies that overrun an array).
//
// This folder may use all the others, and none uses it. Only it knows all the observers by name.
//
// `emu_process` is the library's one mutable global. It must exist because CUDA's entry points,
// signal handlers and malloc take no argument to find it by. Whoever uses what hangs from it holds
// the turn, unless a member says otherwise.
#ifndef EMU_HOST_H
#define EMU_HOST_H

#include <pthread.h>
#include <stdatomic.h>

#include "emu/cudart/call.h"
#include "emu/host/heap_blocks.h"
#include "emu/host/launch_log.h"
#include "emu/host/observers.h"
#include "emu/remote/remote.h"

typedef enum { EMU_UNCHOSEN, EMU_ON_GPU, EMU_ON_EMULATOR } EmuChoice;

typedef struct {
    pthread_once_t choosing;
    _Atomic EmuChoice choice;
    int client_architecture; // In a server: what the client's PTX needs.
    bool must_use_gpu;

    pthread_mutex_t turn;
    pthread_once_t making_key;
    atomic_bool has_key;
    pthread_key_t thread_key; // To each thread's EmuHostThread.

    EmuClient
        *client; // Not NULL if the emulator is in a server; the runtime here then runs nothing.
    EmuRuntime runtime;
    EmuObserver *audit; // NULL until the first audit begins.
    EmuDeviceSpec spec;
    EmuObserver *steps; // NULL unless EMU_STEPS is set.
    EmuStandardObservers observers;
    struct EmuHostWatch *_Atomic watch;     // NULL unless host code is watched. Set once.
    struct EmuUnwritten *_Atomic unwritten; // Likewise.
    EmuHeapBlocks heap_blocks;              // Has a lock of its own.
    EmuKnownKernels known_kernels;          // Likewise.
    struct {
        struct EmuLeakTally *tallies; // What was live at emu_leak_mark, negated.
        uint32_t count;
    } leak_mark;

    bool catches_signals, has_said_quick;
    int exit_status;
} EmuProcess;

extern EmuProcess emu_process;

// Whether the emulator runs in this very process. Makes the choice, as emu_active does.
bool emu_is_here(void);

typedef struct {
    EmuCall call;
    uint32_t turns_held;
} EmuHostThread;

// The calling thread's record; NULL if it has never taken the turn. Safe in malloc and in a
// handler.
EmuHostThread *emu_this_thread(void);

// Threads take turns with the emulator. One may take the turn again while it holds it.
EmuHostThread *emu_take_turn(void);
void emu_end_turn(EmuHostThread *thread);

// The CUDA call that this thread is in, or NULL; and whether it is running a kernel's instructions.
EmuCall *emu_this_call(void);
bool emu_this_thread_runs_kernel(void);

#endif
