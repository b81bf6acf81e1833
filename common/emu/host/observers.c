#include "emu/host/observers.h"

#include "emu/checks/bounds/bounds.h"
#include "emu/checks/convergence/convergence.h"
#include "emu/checks/inflight/inflight.h"
#include "emu/checks/progress/progress.h"
#include "emu/checks/race/race.h"
#include "emu/checks/uninit/uninit.h"
#include "emu/models/profile/profile.h"
#include "emu/models/timing/timing.h"

EmuStandardObservers emu_standard_observers_attach(EmuDevice *device)
{
    EmuStandardObservers observers = {.race = emu_race_check_attach(device)};
    // Before the bounds check: a bad address is often just a pointer that was never given a value.
    observers.uninit = emu_uninit_check_attach(device);
    emu_bounds_check_attach(device);
    observers.inflight = emu_inflight_check_attach(device);
    emu_convergence_check_attach(device);
    emu_progress_check_attach(device);
    observers.profile = emu_profile_attach(device);
    observers.timing = emu_timing_attach(device);
    emu_standard_observers_switch(&observers);
    return observers;
}

void emu_standard_observers_switch(const EmuStandardObservers *observers)
{
    const EmuOptions *options = &observers->race->device->options;
    emu_observer_enable(observers->race, !options->quick);
    emu_observer_enable(observers->inflight, !options->quick);
    emu_observer_enable(observers->profile, options->profile);
    emu_observer_enable(observers->timing, options->timing);
}
