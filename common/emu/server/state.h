// What the parts of the server share.
#ifndef EMU_SERVER_STATE_H
#define EMU_SERVER_STATE_H

#include "emu/remote/calls.h"
#include "emu/remote/wire.h"
#include "emu/server/server.h"

// A __managed__ variable, whose address the client is told once its module is loaded.
typedef struct {
    void *address; // Set by the runtime.
    void *far_pointer;
} EmuManagedVariable;

struct EmuServer {
    EmuFarProgram far; // First, so that either pointer converts to the other.
    EmuHostMapper mapper;
    int socket;
    const char *executable;
    EmuRuntime *runtime;
    EmuDevice *device;

    EmuCall *threads[EMU_MAX_CLIENT_THREADS];
    bool knows_arrays; // The client does, during the call that is being served.
    EmuTable modules;  // By handle.
    EMU_ARRAY(EmuManagedVariable *) untold;
    EMU_ARRAY(struct EmuWindowRange) ranges; // Those in use, sorted.

    // Last, since they start unset.
    EmuMessage request, reply; // The client's request, and its reply to one of the server's.
    uint8_t answer[EMU_MAX_BODY_BYTES];
};

// server.c

_Noreturn void emu_server_reject(const EmuServer *server);
EmuHostSite *emu_server_site(const EmuServer *server, const EmuHeader *header);
void emu_server_answer(EmuServer *server, const EmuHeader *done, const void *body);

// Makes a request of the client, and returns the words of its reply.
const uint64_t *emu_server_ask(EmuServer *server, const EmuHeader *header, const void *body);

// The thread's record, with a call begun at the header's stack.
EmuCall *emu_server_begin_call(EmuServer *server, const EmuHeader *header, const char *name,
                               bool per_thread);

// dispatch.c: these answer the request.

void emu_server_make_call(EmuServer *server);
void emu_server_tell_parameters(EmuServer *server);

// far_program.c and window.c: these fill in `far` and `mapper`.

void emu_server_reach_program(EmuServer *server);
bool emu_server_open_window(EmuServer *server);

#endif
