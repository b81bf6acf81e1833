// The conversation with the server, and all requests but a CUDA call's.
#include "emu/remote/client.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emu/cudart/fatbin.h"

// The server has said why. The program's exit handlers could make calls, so they do not run.
static _Noreturn void give_up(void)
{
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

static void tell(const EmuClient *client, const EmuHeader *header, const void *body)
{
    if (!emu_wire_send(client->socket, header, body))
        give_up();
}

// Reads nothing, since another thread may be in the middle of a request.
static _Noreturn void tell_last(const EmuClient *client, const EmuHeader *header, const void *body)
{
    fflush(NULL);
    tell(client, header, body);
    while (poll(&(struct pollfd){.fd = client->socket}, 1, -1) < 0 && errno == EINTR)
        continue;
    give_up();
}

EmuClient *emu_client_connect(int socket, EmuRuntime *runtime)
{
    const int window = emu_wire_receive_window(socket);
    if (window < 0 || !emu_wire_map_window(window, PROT_NONE) ||
        mprotect(emu_as_pointer(EMU_WINDOW_ADDRESS), EMU_TRAY_BYTES, PROT_READ | PROT_WRITE)) {
        fputs("error: cannot share memory with the emulator's server\n", stderr);
        give_up();
    }
    close(window);
    EmuClient *client = emu_partly_zeroed(sizeof *client, offsetof(EmuClient, body));
    client->socket = socket;
    client->runtime = runtime;
    return client;
}

static void run_host_function(EmuClient *client)
{
    EmuHostFunction host;
    memcpy(&host, client->received.body, sizeof host);
    emu_mirrors_pull(&client->mirrors);
    emu_host_function_run(&host);
    emu_mirrors_push(&client->mirrors);
}

static void find_array(const EmuRuntimeHooks *hooks, const void *pointer, uint64_t *answer)
{
    size_t offset = 0, bytes = 0;
    answer[0] = hooks->find_host_array(hooks->closure, pointer, &offset, &bytes);
    answer[1] = offset;
    answer[2] = bytes;
}

// A bad pointer of the program's faults here, inside the call that gave it.
static void oblige(EmuClient *client, uint64_t *answer)
{
    const uint64_t *words = client->received.header.words;
    void *address = emu_as_pointer(words[0]), *tray = emu_as_pointer(EMU_WINDOW_ADDRESS);
    switch (client->received.header.kind) {
    case EMU_READ: memcpy(tray, address, words[1]); break;
    case EMU_WRITE: memcpy(address, tray, words[1]); break;
    case EMU_PROTECT:
        mprotect(address, words[1], words[2] ? PROT_READ | PROT_WRITE : PROT_NONE);
        break;
    case EMU_MIRROR:
        emu_mirrors_add(&client->mirrors, address, words[1], emu_as_pointer(words[2]));
        break;
    case EMU_DROP_MIRROR: emu_mirrors_drop(&client->mirrors, address); break;
    case EMU_RUN: run_host_function(client); break;
    case EMU_FIND_ARRAY: find_array(&client->runtime->hooks, address, answer); break;
    case EMU_HAS_ADDRESS: answer[0] = emu_pages_are_mapped(words[0], 1); break;
    default: give_up();
    }
}

const EmuMessage *emu_client_request(EmuClient *client, const EmuHeader *header, const void *body)
{
    emu_mirrors_push(&client->mirrors);
    tell(client, header, body);
    for (;;) {
        if (emu_wire_receive(client->socket, &client->received) != EMU_RECEIVED)
            give_up();
        if (client->received.header.kind == EMU_DONE)
            break;
        EmuHeader done = {.kind = EMU_DONE};
        oblige(client, done.words);
        tell(client, &done, NULL);
    }
    emu_mirrors_pull(&client->mirrors);
    return &client->received;
}

EmuHeader emu_client_header(EmuClient *client, EmuCall *call, EmuMessageKind kind)
{
    if (!call->number)
        call->number = ++client->thread_count;
    EmuHeader header = {.kind = kind, .thread = (call->number - 1) % EMU_MAX_CLIENT_THREADS};
    header.depth = emu_host_site_export(emu_call_site(call), header.frames);
    return header;
}

void emu_client_begin(EmuClient *client, EmuCall *call, const char *name, void *return_address)
{
    const bool nested = call->name != NULL;
    call->name = NULL;
    emu_call_begin(call, client->runtime, name, return_address, false);
    if (nested) {
        const EmuHeader header = emu_client_header(client, call, EMU_NESTED_CALL);
        tell_last(client, &header, NULL);
    }
}

void emu_client_add_module(EmuClient *client, const void *handle, const void *fatbin)
{
    char *ptx = emu_fatbin_ptx(fatbin, emu_fatbin_architecture(fatbin));
    const EmuHeader header = {EMU_ADD_MODULE,
                              .words = {(uintptr_t)handle, (uintptr_t)ptx, ptx ? strlen(ptx) : 0}};
    emu_client_request(client, &header, NULL);
    free(ptx);
}

void emu_client_declare(EmuClient *client, const void *handle, EmuSymbolDeclaration symbol)
{
    const EmuHeader header = {EMU_DECLARE, .body_bytes = strnlen(symbol.name, EMU_MAX_BODY_BYTES),
                              .words = {(uintptr_t)handle, (uintptr_t)symbol.host_address,
                                        symbol.bytes, (uintptr_t)symbol.managed_pointer,
                                        symbol.is_kernel}};
    tell(client, &header, symbol.name);
}

void emu_client_load_module(EmuClient *client, EmuCall *call, const void *handle)
{
    call->number = 1; // It belongs to no thread, and leaves nothing in one.
    EmuHeader header = emu_client_header(client, call, EMU_LOAD_MODULE);
    header.words[0] = (uintptr_t)handle;
    emu_client_request(client, &header, NULL);
}

void emu_client_refuse(EmuClient *client, EmuCall *call)
{
    EmuHeader header = emu_client_header(client, call, EMU_REFUSE);
    header.body_bytes = strlen(call->name);
    tell_last(client, &header, call->name);
}

void emu_client_settle(EmuClient *client)
{
    emu_client_request(client, &(EmuHeader){.kind = EMU_SETTLE}, NULL);
}

void emu_client_fault(const EmuClient *client, const EmuFault *fault, const EmuHostSite *site,
                      const char *call)
{
    struct {
        EmuFault fault;
        char call[EMU_PHRASE_BYTES];
    } body = {.fault = *fault};
    snprintf(body.call, sizeof body.call, "%s", call ? call : "");
    EmuHeader header = {.kind = EMU_FAULT, .body_bytes = sizeof body};
    header.depth = emu_host_site_export(site, header.frames);
    tell_last(client, &header, &body);
}
