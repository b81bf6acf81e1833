// Findings, as the emulator and the judges make them and as people and the grader read them.
#ifndef LAB_VERDICT_H
#define LAB_VERDICT_H

#include "emu/emu.h"
#include "harness/kit/util.h"

// No pointers, here or in the verdict, so that both can cross between processes.
typedef struct {
    char file[512];
    int line;
} LabPlace;

typedef struct {
    char kind[24];
    EmuSeverity severity;
    LabPlace place; // With no file, the student's entry function is meant.
    char message[1024];
    char fix[512];
    LabPlace other;
    char other_message[512];
    char detail[2048]; // Lines to show as they are, such as the input with wrong cells marked.
    char replay[1024]; // The command that shows it again.
} LabFinding;

enum { LAB_MAX_FINDINGS = 24 };

typedef struct {
    int count;
    LabFinding findings[LAB_MAX_FINDINGS];
} LabVerdict;

// Adds an error, and returns it for the caller to fill in `fix` and `detail`.
LabFinding *lab_find(LabVerdict *verdict, const char *kind, const char *format, ...) LAB_PRINTF(3);
#define lab_wrong_answer(verdict, ...) lab_find(verdict, "wrong-answer", __VA_ARGS__)

// Tells the stepping view which cell, of those that were read back, a wrong answer is about.
void lab_point_at(const void *cell);
extern void (*lab_on_point)(const void *cell); // NULL but in a driver that records its steps.

// Append to a finding's advice and to its detail.
#define lab_advise(finding, ...) lab_append((finding)->fix, sizeof(finding)->fix, __VA_ARGS__)
#define lab_detail(finding, ...) lab_append((finding)->detail, sizeof(finding)->detail, __VA_ARGS__)

// Whether there is a finding of this one's kind and severity for the same places.
bool lab_verdict_holds(const LabVerdict *verdict, const LabFinding *finding);

// Adds a finding unless the verdict holds it. In a full verdict it takes a milder one's place.
void lab_verdict_add(LabVerdict *verdict, const LabFinding *finding);

// The first error of that kind, or of any kind for NULL; NULL if there is none.
LabFinding *lab_verdict_error(LabVerdict *verdict, const char *kind);

LabPlace lab_place(const char *file, int line);
const char *lab_severity_name(EmuSeverity severity);

// As a compiler would, so that editors can jump to it.
void lab_finding_print(const LabFinding *finding, FILE *out);

#endif
