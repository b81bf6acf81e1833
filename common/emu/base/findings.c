// Folds repeated findings, and hands each distinct one to the sink.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "emu/base/delivery.h"
#include "emu/base/heap.h"

enum { BUCKETS = 256 };

typedef struct Record {
    EmuFinding finding; // Owns its strings.
    struct Record *same_bucket;
} Record;

struct EmuFindings {
    EmuSink *sink;
    Record *buckets[BUCKETS];
    EMU_ARRAY(Record *) records; // In the order raised.
    uint32_t delivered_count;
    bool printed_error;
    void (*settle)(void *closure);
    void *closure;
    EmuFindingWatcher *watch;
    void *watch_closure;
};

EmuFindings *emu_findings_new(void)
{
    return emu_zeroed(1, sizeof(EmuFindings));
}

const char *emu_kind_name(EmuKind kind)
{
    static const char *const names[] = {
        [EMU_OUT_OF_BOUNDS] = "out-of-bounds",
        [EMU_MISALIGNED] = "misaligned",
        [EMU_USE_AFTER_FREE] = "use-after-free",
        [EMU_UNINITIALIZED] = "uninitialized",
        [EMU_RACE] = "race",
        [EMU_BARRIER] = "barrier",
        [EMU_WARP_MASK] = "warp-mask",
        [EMU_DEADLOCK] = "deadlock",
        [EMU_HOST_POINTER] = "host-pointer",
        [EMU_API_MISUSE] = "api-misuse",
        [EMU_LEAK] = "leak",
        [EMU_CRASH] = "crash",
        [EMU_TIMEOUT] = "timeout",
        [EMU_UNSUPPORTED] = "unsupported",
    };
    return (size_t)kind < EMU_COUNT_OF(names) ? names[kind] : "unknown";
}

bool emu_same_place(EmuPlace a, EmuPlace b)
{
    return a.line == b.line && (a.file && b.file ? !strcmp(a.file, b.file) : a.file == b.file);
}

static Record **bucket_of(EmuFindings *findings, EmuKind kind, EmuPlace place, EmuPlace other)
{
    return &findings->buckets[((unsigned)place.line + (unsigned)other.line + 31u * kind) % BUCKETS];
}

bool emu_finding_repeats(EmuFindings *findings, EmuKind kind, EmuSeverity severity, EmuPlace place,
                         EmuPlace other)
{
    for (Record *record = *bucket_of(findings, kind, place, other); record;
         record = record->same_bucket) {
        EmuFinding *known = &record->finding;
        if (known->kind != kind || known->severity != severity)
            continue;
        // Which of two lines came first depends on the schedule, so either order is a repeat.
        if ((emu_same_place(known->place, place) && emu_same_place(known->other, other)) ||
            (emu_same_place(known->place, other) && emu_same_place(known->other, place))) {
            known->repeats++;
            return true;
        }
    }
    return false;
}

void emu_finding_raise(EmuFindings *findings, const EmuFinding *finding)
{
    if (emu_finding_repeats(findings, finding->kind, finding->severity, finding->place,
                            finding->other))
        return;
    Record *record = emu_zeroed(1, sizeof *record);
    EmuFinding *copy = &record->finding;
    *copy = *finding;
    copy->place.file = emu_copy_of(finding->place.file);
    copy->other.file = emu_copy_of(finding->other.file);
    copy->message = emu_copy_of(finding->message);
    copy->fix = emu_copy_of(finding->fix);
    copy->other_message = emu_copy_of(finding->other_message);
    copy->repeats = finding->repeats ? finding->repeats : 1;

    Record **bucket = bucket_of(findings, finding->kind, finding->place, finding->other);
    record->same_bucket = *bucket;
    *bucket = record;
    EMU_PUSH(findings->records, record);
    if (findings->watch)
        findings->watch(findings->watch_closure, copy);
}

void emu_findings_flush(EmuFindings *findings)
{
    while (findings->delivered_count < findings->records.count) {
        const EmuFinding *finding = &findings->records.items[findings->delivered_count++]->finding;
        if (findings->sink) {
            findings->sink(finding);
        } else {
            emu_finding_print(finding);
            findings->printed_error |= finding->severity == EMU_ERROR;
        }
    }
}

void emu_finding_stop(EmuFindings *findings, const EmuFinding *finding)
{
    void (*settle)(void *) = findings->settle;
    findings->settle = NULL; // It may itself have to stop.
    if (settle)
        settle(findings->closure);
    emu_finding_raise(findings, finding);
    emu_findings_flush(findings);
    if (findings->watch)
        findings->watch(findings->watch_closure, NULL);
    // The program's exit handlers may call CUDA, which is in the middle of an operation.
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

static void free_record(Record *record)
{
    free((char *)record->finding.place.file);
    free((char *)record->finding.other.file);
    free((char *)record->finding.message);
    free((char *)record->finding.fix);
    free((char *)record->finding.other_message);
    free(record);
}

void emu_findings_restart(EmuFindings *findings, EmuSink *sink)
{
    emu_findings_flush(findings);
    for (uint32_t i = 0; i < findings->records.count; i++)
        free_record(findings->records.items[i]);
    memset(findings->buckets, 0, sizeof findings->buckets);
    findings->records.count = findings->delivered_count = 0;
    findings->sink = sink;
}

void emu_findings_free(EmuFindings *findings)
{
    emu_findings_restart(findings, NULL);
    free(findings->records.items);
    free(findings);
}

void emu_findings_before_stop(EmuFindings *findings, void (*settle)(void *closure), void *closure)
{
    findings->settle = settle;
    findings->closure = closure;
}

void emu_findings_watch(EmuFindings *findings, EmuFindingWatcher *watch, void *closure)
{
    findings->watch = watch;
    findings->watch_closure = closure;
}

bool emu_findings_printed_error(const EmuFindings *findings)
{
    return findings->printed_error;
}
