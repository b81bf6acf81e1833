// What a host program may ask of the emulator. Nothing else under emu/ is public.
//
// A program needs none of this to run: linking as emu.mk describes is enough, and
// LAB_DEVICE=auto|gpu|emu picks the device at the first CUDA call. On a GPU every function here
// is safe to call, does nothing, and returns zeros.
#ifndef EMU_H
#define EMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    EMU_OUT_OF_BOUNDS,
    EMU_MISALIGNED,
    EMU_USE_AFTER_FREE,
    EMU_UNINITIALIZED,
    EMU_RACE,
    EMU_BARRIER,
    EMU_WARP_MASK,
    EMU_DEADLOCK,
    EMU_HOST_POINTER,
    EMU_API_MISUSE,
    EMU_LEAK,
    EMU_CRASH,       // A failed assert, a trap, or a fatal signal in host code.
    EMU_TIMEOUT,     // The instruction budget ran out.
    EMU_UNSUPPORTED, // The emulator lacks an instruction or a call: no fault of the program's.
} EmuKind;

typedef enum { EMU_NOTE, EMU_WARNING, EMU_ERROR } EmuSeverity;

// A source line. `file` is the path that the compiler saw, or NULL where there is none.
typedef struct {
    const char *file;
    int line;
} EmuPlace;

typedef struct {
    EmuKind kind;
    EmuSeverity severity;
    EmuPlace place;
    const char *message;       // One line: the kernel, the threads, the variable or allocation.
    const char *fix;           // One sentence: what usually fixes it.
    EmuPlace other;            // The other party's line, if any.
    const char *other_message; // What happened there, or NULL.
    uint64_t repeats;          // How many occurrences were folded into this one; at least 1.
} EmuFinding;

// Receives each distinct finding once, no later than the end of the operation that caused it.
// After a finding that the program cannot outlive, the emulator exits with a non-zero status.
typedef void EmuSink(const EmuFinding *finding);

typedef struct {
    EmuSink *sink;               // NULL prints to standard error and makes errors fail the exit.
    uint64_t schedule_seed;      // Varies how resident blocks and warps interleave.
    uint64_t instruction_budget; // Warp instructions allowed from now on; 0 means the default.
    bool strict_fences;          // A fence missing on the reading side alone is an error.
    bool profile;                // Count costs per line, for emu_write_profile.
    bool quick;                  // Look for neither races nor never-written values, and say so.
    bool timing;                 // Record what a prediction of time needs, for emu_write_timing.
    uint64_t sampling_key;       // Chooses the blocks that stand for the others in that record.
} EmuOptions;

// Totals since the program began. All but kernel_ms are the same on every machine.
typedef struct {
    uint64_t launches; // Cooperative ones included.
    uint64_t cooperative_launches;
    uint64_t blocks; // Summed over launches.
    uint64_t warp_instructions;
    uint64_t library_instructions; // Those compiled from Thrust's or CUB's headers.
    uint64_t grid_syncs;           // Times a whole grid passed cooperative groups' grid.sync().
    uint64_t warp_collectives;     // Shuffles, votes and matches, one per warp instruction.
    uint64_t matrix_multiply_adds; // By tensor cores.
    uint64_t global_atomics;       // One per lane.
    uint64_t kernel_bytes_read;    // From global memory, summed over lanes.
    uint64_t kernel_bytes_written;
    uint64_t bytes_to_device; // By copies, and by kernels that load from host-visible memory.
    uint64_t bytes_to_host;   // By copies, and by kernels that store to host-visible memory.
    double kernel_ms;         // Wall time spent interpreting kernels.

    // No total, but the most CUDA memory of all kinds that the program has held at once since
    // emu_configure, its __device__ variables included. Memory is let go when its free is issued.
    uint64_t most_bytes_held;
} EmuCounts;

enum { EMU_LOGGED_KERNELS = 64, EMU_LOGGED_NAME_BYTES = 64 };

typedef struct {
    int count;
    struct {
        char name[EMU_LOGGED_NAME_BYTES]; // Without template arguments; empty if unknown.
        uint64_t most_threads;            // In one launch.
    } kernels[EMU_LOGGED_KERNELS];
} EmuLaunchLog;

// The kernels launched since this was last called. Unlike the rest, it works on a GPU too.
void emu_take_launch_log(EmuLaunchLog *log);

// Whether CUDA calls go to the emulator. Makes the choice if no call has made it yet.
bool emu_active(void);

// These two choose instead of LAB_DEVICE, and must come before any constructor has run. The first
// makes the program a client: its CUDA calls go over the socket to a server (server/server.h),
// which alone has the options, the findings and the counts. Those functions do nothing in a client.
void emu_connect(int socket);
void emu_use_gpu(void);

// After emu_use_gpu: whether a CUDA call, or any function here, has been called since.
bool emu_has_used_gpu(void);

// Replaces the options, and forgets which findings were already delivered. Call it at any time.
void emu_configure(const EmuOptions *options);

EmuCounts emu_counts(void);

// For when a function under test has returned. Waits for all that it issued, and raises `race` if
// that includes kernels which the default stream does not wait for.
void emu_settle(void);

// An audit tells how much of a computation was the host's doing; checks/audit/audit.h says how.
typedef struct {
    uint64_t told_bytes; // What the host was given of the input, or took from the device.
    uint64_t made_bytes; // What it then made up, and kernels or the result took from it.
    uint32_t operation;  // For emu_audit_place.
} EmuAudit;

// Whatever is in memory at the beginning counts as given.
void emu_audit_begin(void);
// The host holds these bytes, and may pass them on freely. With `is_input`, they count as told.
void emu_audit_grant(const void *data, size_t bytes, bool is_input);
// The result lies in CUDA's memory at this address; or the host hands in these bytes as the result.
void emu_audit_result(const void *address, size_t bytes);
void emu_audit_host_result(const void *data, size_t bytes);
EmuAudit emu_audit_end(void);
// The line by which most of what the host made came, if one did. Slow.
EmuPlace emu_audit_place(const EmuAudit *audit);

// Why this thread's last failed call failed, in more words than its status; empty if unknown.
const char *emu_last_failure(void);

// The kind as design and JSON spell it, such as "out-of-bounds".
const char *emu_kind_name(EmuKind kind);

// Findings call an allocation after the variable on the line that made it, or else by this name.
void emu_name_allocation(const void *memory, const char *name);

// Leak checking over repeated calls: mark, repeat equal work, then check. If more memory is live
// than at the mark, the lines that allocated the excess are reported.
void emu_leak_mark(void);
void emu_leak_check(void);

// Writes the costs counted so far, per kernel and per source line, as one JSON object.
void emu_write_profile(FILE *out);

// The record of timing holds the work since the last mark; what came before has only warmed the
// caches. It is one JSON object, which emu/predict/ reads. Both first run whatever is queued.
void emu_timing_mark(void);
void emu_write_timing(FILE *out);

// For the stepping view, whose recording goes to the file that EMU_STEPS names. Without one, these
// three do nothing.
typedef struct {
    char kind; // 'i'nt, 'u'nsigned, 'f'loat, 'h'alf, or 'x' for bits.
    uint32_t number_bytes;
    size_t columns;  // Of a matrix or a picture; 0 for a plain array.
    bool is_picture; // Each cell is red, green, blue and alpha.
    bool is_poison;  // What it holds now counts as never written.
} EmuArrayShape;
void emu_steps_describe(const void *memory, const EmuArrayShape *shape);

// The next emu_steps_report is of this cell: in CUDA's memory, or in a copy that the host took.
void emu_steps_point_at(const void *cell);

// An error that the host program has found. `detail` is lines to show as they are.
void emu_steps_report(const char *kind, EmuPlace place, const char *message, const char *fix,
                      const char *detail);

#ifdef __cplusplus
}
#endif

#endif
