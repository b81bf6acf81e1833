// What each PTX instruction means: how it is decoded into the IR, and what it does when it runs.
//
// This folder may use base/, ptx/, ir/ and device/. It knows no check: what a check may want to
// hear of, it publishes as an event. An opcode or modifier that no decoder accepts stops the
// program as `unsupported` when it is reached, and is never skipped. Results are the same, bit for
// bit, on every processor.
#ifndef EMU_ISA_H
#define EMU_ISA_H

#include "emu/device/device.h"

// Whether the host program declared a module's variable __managed__.
typedef bool EmuIsManaged(const void *closure, const char *name);

// Parses PTX and allocates its variables; `is_managed` may be NULL. Text that it cannot read stops
// the program as `unsupported`. Functions are decoded when first called. The module is for this
// device alone, and the caller frees it after the device.
EmuModule *emu_module_load(EmuDevice *device, const char *ptx, EmuIsManaged *is_managed,
                           const void *closure);

// Its own copy of the PTX.
const char *emu_module_text(const EmuModule *module);

// By mangled name; NULL if absent.
EmuAllocation *emu_module_variable(const EmuModule *module, const char *name);

#endif
