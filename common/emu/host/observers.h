// The observers that every program gets. A new check or model is added here, and nowhere else.
#ifndef EMU_OBSERVERS_H
#define EMU_OBSERVERS_H

#include "emu/device/device.h"

// Those that are switched or asked for something later. The device owns them all.
typedef struct {
    EmuObserver *race, *inflight, *uninit, *profile, *timing;
} EmuStandardObservers;

// Subscribes them, switched as for the device's options.
EmuStandardObservers emu_standard_observers_attach(EmuDevice *device);

// Switches them anew, after emu_device_configure.
void emu_standard_observers_switch(const EmuStandardObservers *observers);

#endif
