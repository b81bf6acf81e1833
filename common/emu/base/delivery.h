// Where findings go, for whoever owns them. Those who raise findings need only findings.h.
#ifndef EMU_DELIVERY_H
#define EMU_DELIVERY_H

#include "emu/base/findings.h"

// They start without a sink, and so are printed.
EmuFindings *emu_findings_new(void);
void emu_findings_free(EmuFindings *findings);

// Delivers and forgets the findings raised so far, and sends later ones to `sink`.
void emu_findings_restart(EmuFindings *findings, EmuSink *sink);

// Has emu_finding_stop call `settle` first, so that likely causes come before their effect.
void emu_findings_before_stop(EmuFindings *findings, void (*settle)(void *closure), void *closure);

// Has `watch` hear of each distinct finding at the moment that it is raised, and of NULL just
// before emu_finding_stop ends the program.
typedef void EmuFindingWatcher(void *closure, const EmuFinding *finding);
void emu_findings_watch(EmuFindings *findings, EmuFindingWatcher *watch, void *closure);

// Whether an error was printed for want of a sink.
bool emu_findings_printed_error(const EmuFindings *findings);

// Prints a finding as a compiler would: to the file that EMU_REPORT names, or to standard error.
void emu_finding_print(const EmuFinding *finding);

// The path to show a person: relative to the current directory if it lies beneath it.
const char *emu_path_for_display(const char *path);

#endif
