// The emulator as a server: it makes the CUDA calls of one client (remote/), which runs in another
// process. The server's own code uses emu.h and CUDA's calls as any program does, on the same
// device.
//
// This folder may use all the others, and none uses it. It trusts nothing that the client sends: no
// pointer is followed, every length is checked, and a message that makes no sense is a `crash`.
#ifndef EMU_SERVER_H
#define EMU_SERVER_H

#include "emu/device/sample.h"
#include "emu/emu.h"

typedef struct EmuServer EmuServer;

// `executable` is the client's file, for its line numbers and the architecture that it was built
// for. This comes before any CUDA call, and LAB_DEVICE must choose the emulator. Returns NULL, with
// errno set, if the machine cannot share memory. One thread does all the serving.
EmuServer *emu_server_start(int socket, const char *executable);

// Waits for a request, and carries it out. Returns false if the client has gone instead. If it goes
// in the middle of one, the process exits with EMU_EXIT_CLIENT_GONE.
bool emu_server_serve(EmuServer *server);
enum { EMU_EXIT_CLIENT_GONE = 3 };

// Clears the last error of each of the client's threads, as emu_configure does for its caller.
void emu_server_forget_errors(EmuServer *server);

// The client's work between these two is held to the plan; see device/sampling.h.
void emu_server_begin_sampling(EmuServer *server, const EmuSampling *plan);
EmuSample emu_server_end_sampling(EmuServer *server);

#endif
