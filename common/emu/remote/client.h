// What the parts of the client share.
#ifndef EMU_CLIENT_H
#define EMU_CLIENT_H

#include "emu/remote/mirrors.h"
#include "emu/remote/remote.h"

typedef struct {
    uint32_t count;
    uint32_t *bytes;
} EmuParameterSizes;

struct EmuClient {
    int socket;
    EmuRuntime *runtime;
    uint32_t thread_count;
    EmuMirrors mirrors;
    EMU_ARRAY(EmuParameterSizes) kernels;
    EmuTable kernel_numbers; // From a host function to an index + 1.

    // Last, since they start unset.
    _Alignas(EMU_PART_ALIGNMENT) uint8_t body[EMU_MAX_BODY_BYTES];
    EmuMessage received;
};

// A request's header, with the thread and its stack.
EmuHeader emu_client_header(EmuClient *client, EmuCall *call, EmuMessageKind kind);

// Makes a request, and does what the server asks meanwhile. The answer lasts until the next.
const EmuMessage *emu_client_request(EmuClient *client, const EmuHeader *header, const void *body);

#endif
