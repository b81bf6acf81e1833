#include "emu/cudart/modules.h"

#include <stdlib.h>
#include <string.h>

#include "emu/cudart/cubin.h"
#include "emu/cudart/fatbin.h"
#include "emu/isa/isa.h"

typedef struct EmuHostModule {
    const void *handle, *fatbin;
    char *ptx; // If there is no fatbin; until it is loaded.
    EmuModule *loaded;
    const char *resources; // Its kernels', once it is loaded.
} Module;

typedef struct EmuHostSymbol {
    EmuSymbolDeclaration declared;
    uint32_t module;
    char *plain_name; // Once it has been needed.
    EmuHostKernel function;
} Symbol;

typedef struct {
    const EmuRuntime *runtime;
    uint32_t module;
} Loading;

void emu_modules_add(EmuRuntime *runtime, const void *handle, const void *fatbin)
{
    EMU_PUSH(runtime->modules, (Module){.handle = handle, .fatbin = fatbin});
}

void emu_modules_add_text(EmuRuntime *runtime, const void *handle, char *ptx)
{
    EMU_PUSH(runtime->modules, (Module){.handle = handle, .ptx = ptx});
}

// The handle was added, so the search cannot fail.
static uint32_t module_of(const EmuRuntime *runtime, const void *handle)
{
    uint32_t module = runtime->modules.count - 1;
    while (runtime->modules.items[module].handle != handle)
        module--;
    return module;
}

// The index + 1 of the symbol at a host address; 0 if there is none.
static uint32_t number_at(const EmuRuntime *runtime, const void *host_address)
{
    return emu_table_get(&runtime->symbol_numbers, emu_text(""), (uintptr_t)host_address);
}

// A template's instance has one host address in all the modules that use it. The first serves.
static void index_symbol(EmuRuntime *runtime, uint32_t index)
{
    const void *address = runtime->symbols.items[index].declared.host_address;
    if (address && !number_at(runtime, address))
        emu_table_set(&runtime->symbol_numbers, emu_text(""), (uintptr_t)address, index + 1);
}

const EmuDeviceSpec *emu_modules_spec(const EmuRuntime *runtime)
{
    int architecture = 0;
    for (uint32_t i = 0; i < runtime->modules.count; i++) {
        const int needed = emu_fatbin_architecture(runtime->modules.items[i].fatbin);
        architecture = needed > architecture ? needed : architecture;
    }
    return emu_spec_for(architecture);
}

void emu_modules_declare(EmuRuntime *runtime, const void *handle, EmuSymbolDeclaration symbol)
{
    EMU_PUSH(runtime->symbols, (Symbol){.declared = symbol, .module = module_of(runtime, handle)});
    index_symbol(runtime, runtime->symbols.count - 1);
}

static bool is_managed(const void *closure, const char *name)
{
    const Loading *loading = closure;
    for (uint32_t i = 0; i < loading->runtime->symbols.count; i++) {
        const Symbol *symbol = &loading->runtime->symbols.items[i];
        if (symbol->module == loading->module && symbol->declared.managed_pointer &&
            !strcmp(symbol->declared.name, name))
            return true;
    }
    return false;
}

// At its first use, since a program may have many that it never launches.
static void bind_kernel(const EmuRuntime *runtime, Symbol *symbol)
{
    const Module *module = &runtime->modules.items[symbol->module];
    EmuKernel *kernel = emu_module_kernel(module->loaded, symbol->declared.name);
    if (!kernel)
        return;
    emu_kernel_set_resources(kernel,
                             emu_cubin_find_resources(module->resources, symbol->declared.name));
    const EmuKernelInfo *info = emu_kernel_info(kernel);
    const uint32_t most = runtime->device->spec->block_shared_bytes;
    const uint32_t room =
        emu_kernel_shared_bytes(info) < most ? most - emu_kernel_shared_bytes(info) : 0;
    symbol->function = (EmuHostKernel){kernel, info, room, .carveout_percent = -1};
    memcpy(symbol->function.cluster, info->cluster, sizeof info->cluster);
}

static void bind_if_managed(EmuRuntime *runtime, const EmuModule *module, uint32_t index)
{
    EmuSymbolDeclaration *declared = &runtime->symbols.items[index].declared;
    const EmuAllocation *managed =
        declared->managed_pointer ? emu_module_variable(module, declared->name) : NULL;
    if (managed) {
        declared->host_address = *declared->managed_pointer = emu_as_pointer(managed->address);
        index_symbol(runtime, index);
    }
}

static _Noreturn void refuse_module(EmuCall *call)
{
    const int architecture = call->device->spec->architecture;
    char what[EMU_PHRASE_BYTES];
    snprintf(what, sizeof what,
             "kernels without readable PTX: compile with --no-compress and "
             "-gencode arch=compute_%d,code=compute_%d, and without -rdc",
             architecture, architecture);
    emu_call_unsupported(call, what);
}

static EmuModule *load(EmuCall *call, uint32_t index)
{
    EmuRuntime *runtime = call->runtime;
    Module *module = &runtime->modules.items[index];
    if (module->loaded)
        return module->loaded;
    char *ptx = module->fatbin ? emu_fatbin_ptx(module->fatbin, call->device->spec->architecture)
                               : module->ptx;
    if (!ptx)
        refuse_module(call);
    module->loaded = emu_module_load(call->device, ptx, is_managed, &(Loading){runtime, index});
    const char *own = emu_cubin_first_resources(emu_module_text(module->loaded));
    module->resources = own ? own : runtime->twin_resources;
    for (uint32_t i = 0; i < runtime->symbols.count; i++)
        if (runtime->symbols.items[i].module == index)
            bind_if_managed(runtime, module->loaded, i);
    free(ptx);
    return module->loaded;
}

void emu_modules_load(EmuCall *call, const void *handle)
{
    load(call, module_of(call->runtime, handle));
}

static Symbol *find_symbol(const EmuRuntime *runtime, const void *host_address)
{
    const uint32_t number = number_at(runtime, host_address);
    return number ? &runtime->symbols.items[number - 1] : NULL;
}

EmuHostKernel *emu_modules_function(EmuCall *call, const void *host_function)
{
    Symbol *symbol = find_symbol(call->runtime, host_function);
    if (!symbol)
        return NULL;
    load(call, symbol->module);
    if (symbol->declared.is_kernel && !symbol->function.kernel)
        bind_kernel(call->runtime, symbol);
    return symbol->function.kernel ? &symbol->function : NULL;
}

cudaError_t emu_modules_not_a_kernel(EmuCall *call)
{
    return emu_call_fail(call, cudaErrorInvalidResourceHandle,
                         "the function is not a __global__ one");
}

EmuAllocation *emu_modules_variable(EmuCall *call, const void *host_variable)
{
    const Symbol *symbol = find_symbol(call->runtime, host_variable);
    if (!symbol || symbol->declared.is_kernel)
        return NULL;
    return emu_module_variable(load(call, symbol->module), symbol->declared.name);
}

const char *emu_modules_name_at(EmuRuntime *runtime, uint64_t address)
{
    for (uint32_t i = 0; i < runtime->symbols.count; i++) {
        Symbol *symbol = &runtime->symbols.items[i];
        if (address - (uintptr_t)symbol->declared.host_address >= symbol->declared.bytes)
            continue;
        if (!symbol->plain_name)
            symbol->plain_name = emu_plain_name(symbol->declared.name);
        return symbol->plain_name;
    }
    return NULL;
}
