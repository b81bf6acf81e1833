// The conversation with the client, and all requests but a CUDA call's.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "emu/cudart/fatbin.h"
#include "emu/cudart/modules.h"
#include "emu/device/sampling.h"
#include "emu/host/host.h"
#include "emu/host/signals.h"
#include "emu/server/state.h"

EmuServer *emu_server_start(int socket, const char *executable)
{
    emu_process.client_architecture = emu_fatbin_architecture_in(executable);
    if (!emu_is_here())
        abort();
    emu_take_turn(); // For good, so that a fault in a kernel's instructions is known as such.
    EmuServer *server = emu_partly_zeroed(sizeof *server, offsetof(EmuServer, request.body));
    server->socket = socket;
    server->executable = executable;
    server->runtime = &emu_process.runtime;
    server->runtime->has_client = true;
    server->device = server->runtime->device;
    emu_server_reach_program(server);
    if (emu_server_open_window(server))
        return server;
    free(server);
    return NULL;
}

void emu_server_reject(const EmuServer *server)
{
    emu_finding_stop(server->device->findings,
                     &(EmuFinding){
                         .kind = EMU_CRASH,
                         .severity = EMU_ERROR,
                         .message = "the program sent the emulator something that is no CUDA call",
                         .fix = "Look for host code that writes outside its own arrays.",
                     });
}

EmuHostSite *emu_server_site(const EmuServer *server, const EmuHeader *header)
{
    return emu_host_site_import(server->device->host_sites, server->executable, header->frames,
                                header->depth);
}

static EmuCall *thread_of(EmuServer *server, const EmuHeader *header)
{
    if (header->thread >= EMU_MAX_CLIENT_THREADS)
        emu_server_reject(server);
    EmuCall **call = &server->threads[header->thread];
    if (!*call)
        *call = emu_zeroed(1, sizeof **call);
    return *call;
}

static EmuCall *begin(EmuServer *server, EmuCall *call, const EmuHeader *header, const char *name)
{
    emu_call_begin(call, server->runtime, name, NULL, false);
    call->far = &server->far;
    call->site = emu_server_site(server, header);
    return call;
}

EmuCall *emu_server_begin_call(EmuServer *server, const EmuHeader *header, const char *name,
                               bool per_thread)
{
    EmuCall *call = begin(server, thread_of(server, header), header, name);
    call->per_thread = per_thread;
    return call;
}

void emu_server_forget_errors(EmuServer *server)
{
    for (size_t i = 0; i < EMU_MAX_CLIENT_THREADS; i++)
        if (server->threads[i])
            server->threads[i]->last_error = cudaSuccess;
}

void emu_server_begin_sampling(EmuServer *server, const EmuSampling *plan)
{
    emu_sampling_begin(server->device, plan);
}

EmuSample emu_server_end_sampling(EmuServer *server)
{
    return emu_sampling_end(server->device);
}

static const void *module_handle(const EmuServer *server, const EmuHeader *header)
{
    if (!emu_table_get(&server->modules, emu_text(""), header->words[0]))
        emu_server_reject(server);
    return emu_as_pointer(header->words[0]);
}

// The text is taken at once, and none after an audit has begun, or code could carry an answer.
static void add_module(EmuServer *server, const uint64_t *words)
{
    enum { MAX_PTX_BYTES = 256 << 20 };
    if (words[2] > MAX_PTX_BYTES || emu_process.audit)
        emu_server_reject(server);
    char *ptx = words[1] ? emu_zeroed(1, words[2] + 1) : NULL;
    if (ptx)
        server->far.read(&server->far, ptx, emu_as_pointer(words[1]), words[2]);
    emu_table_set(&server->modules, emu_text(""), words[0], 1);
    emu_modules_add_text(server->runtime, emu_as_pointer(words[0]), ptx);
    emu_server_answer(server, &(EmuHeader){.kind = EMU_DONE}, NULL);
}

static void declare(EmuServer *server, const EmuMessage *request)
{
    const uint64_t *words = request->header.words;
    const void *handle = module_handle(server, &request->header);
    EmuSymbolDeclaration symbol = {emu_as_pointer(words[1]),
                                   emu_copy_of((const char *)request->body), words[2],
                                   .is_kernel = words[4] != 0};
    if (words[3]) {
        EmuManagedVariable *variable = emu_zeroed(1, sizeof *variable);
        variable->far_pointer = emu_as_pointer(words[3]);
        symbol.managed_pointer = &variable->address;
        EMU_PUSH(server->untold, variable);
    }
    emu_modules_declare(server->runtime, handle, symbol);
}

static void tell_managed_addresses(EmuServer *server)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < server->untold.count; i++) {
        EmuManagedVariable *variable = server->untold.items[i];
        if (variable->address)
            server->far.write(&server->far, variable->far_pointer, (void *)&variable->address,
                              sizeof(void *));
        else
            server->untold.items[kept++] = variable;
    }
    server->untold.count = kept;
}

void emu_server_answer(EmuServer *server, const EmuHeader *done, const void *body)
{
    tell_managed_addresses(server);
    fflush(stdout); // What kernels printed comes before what the program prints next.
    emu_wire_send(server->socket, done, body);
}

static void load_module(EmuServer *server, const EmuHeader *header)
{
    EmuCall call = {0};
    emu_modules_load(begin(server, &call, header, "__cudaInitModule"),
                     module_handle(server, header));
    emu_server_answer(server, &(EmuHeader){.kind = EMU_DONE}, NULL);
}

// The client's words for a call go into a finding, so they are held to what a name can be.
static const char *plain_words(const EmuServer *server, const uint8_t *body)
{
    const char *text = (const char *)body;
    const size_t length =
        strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_ ");
    if (text[length] || length >= EMU_PHRASE_BYTES)
        emu_server_reject(server);
    return text;
}

// For a message after which the client cannot go on, or that has no place where it came.
static _Noreturn void stop_at(EmuServer *server, const EmuMessage *message)
{
    const EmuHeader *header = &message->header;
    EmuCall call = {0};
    if (header->kind == EMU_REFUSE) {
        const char *name = plain_words(server, message->body);
        emu_call_unsupported(begin(server, &call, header, name), name);
    }
    if (header->kind == EMU_NESTED_CALL)
        emu_call_refuse_nesting(begin(server, &call, header, ""));
    EmuFault fault;
    if (header->kind != EMU_FAULT || header->body_bytes < sizeof fault)
        emu_server_reject(server);
    memcpy(&fault, message->body, sizeof fault);
    const char *name = plain_words(server, message->body + sizeof fault);
    emu_signals_report(server->device, &fault, emu_host_site_place(emu_server_site(server, header)),
                       *name ? name : NULL);
}

const uint64_t *emu_server_ask(EmuServer *server, const EmuHeader *header, const void *body)
{
    fflush(stdout);
    emu_wire_send(server->socket, header, body);
    for (;;) {
        const EmuReceipt receipt = emu_wire_receive(server->socket, &server->reply);
        if (receipt == EMU_HUNG_UP) {
            emu_findings_flush(server->device->findings);
            _exit(EMU_EXIT_CLIENT_GONE);
        }
        if (receipt == EMU_GARBLED)
            emu_server_reject(server);
        if (server->reply.header.kind == EMU_DONE)
            return server->reply.header.words;
        // A host function may be the first to touch a __managed__ variable.
        if (header->kind != EMU_RUN || server->reply.header.kind != EMU_LOAD_MODULE)
            stop_at(server, &server->reply);
        load_module(server, &server->reply.header);
    }
}

bool emu_server_serve(EmuServer *server)
{
    const EmuReceipt receipt = emu_wire_receive(server->socket, &server->request);
    if (receipt == EMU_HUNG_UP)
        return false;
    if (receipt == EMU_GARBLED)
        emu_server_reject(server);
    const EmuHeader *header = &server->request.header;
    switch (header->kind) {
    case EMU_ADD_MODULE: add_module(server, header->words); break;
    case EMU_DECLARE: declare(server, &server->request); break;
    case EMU_LOAD_MODULE: load_module(server, header); break;
    case EMU_ASK_PARAMETERS: emu_server_tell_parameters(server); break;
    case EMU_MAKE_CALL: emu_server_make_call(server); break;
    case EMU_SETTLE:
        emu_runtime_settle(server->runtime);
        emu_server_answer(server, &(EmuHeader){.kind = EMU_DONE}, NULL);
        break;
    default: stop_at(server, &server->request);
    }
    return true;
}
