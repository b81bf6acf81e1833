// Loads a module onto a device: its variables get memory and their first values.
#include "emu/ir/addresses.h"
#include "emu/isa/decoder.h"
#include "emu/isa/isa.h"
#include "emu/isa/threaded/threaded.h"

static _Noreturn void refuse(EmuDevice *device, const char *message)
{
    emu_finding_stop(device->findings,
                     &(EmuFinding){
                         .kind = EMU_UNSUPPORTED,
                         .severity = EMU_ERROR,
                         .message = message,
                         .fix = "This is a limit of the emulator, so run the program on a GPU.",
                     });
}

static void place_variable(EmuDevice *device, EmuModule *module, uint32_t index, bool is_managed)
{
    const PtxVariable *ptx = &module->ptx->variables.items[index];
    EmuVariable *variable = &module->variables[index];
    if (ptx->space == PTX_SHARED) {
        if (module->window_count == EMU_WINDOW_COUNT)
            refuse(device, "this file has more than 4094 __shared__ variables");
        variable->address =
            emu_window_start(ptx->external ? EMU_DYNAMIC_WINDOW : module->window_count++);
    } else if ((ptx->space == PTX_GLOBAL || ptx->space == PTX_CONST) && !ptx->external) {
        const EmuMemoryKind kind = is_managed                ? EMU_MEMORY_MANAGED
                                   : ptx->space == PTX_CONST ? EMU_MEMORY_CONSTANT
                                                             : EMU_MEMORY_VARIABLE;
        variable->allocation = emu_allocation_for_variable(device, ptx->name, ptx->bytes, kind);
        variable->address = variable->allocation->address;
    }
}

// wgmma's descriptors keep only the low bits of a shared address, and swizzling mixes them. So for
// such targets the variables follow each other in those bits, with the dynamic ones last.
static void skew_shared_variables(EmuModule *module)
{
    enum { SWIZZLE_PERIOD = 1024 };
    const PtxVariable *variables = module->ptx->variables.items;
    uint32_t end = 0;
    for (int is_dynamic = 0; is_dynamic <= 1; is_dynamic++) {
        for (uint32_t i = 0; i < module->ptx->variables.count; i++) {
            if (variables[i].space != PTX_SHARED || variables[i].external != is_dynamic)
                continue;
            const bool is_small =
                !is_dynamic && variables[i].bytes <= 16 && variables[i].alignment <= 16;
            const uint32_t start = emu_round_up(end, is_small ? 16 : SWIZZLE_PERIOD);
            module->variables[i].address += start & EMU_SKEW_MASK;
            end = is_dynamic ? end : start + variables[i].bytes;
        }
    }
}

static uint64_t initial_value(const EmuModule *module, PtxOperand value)
{
    if (value.kind == PTX_VARIABLE)
        return module->variables[value.index].address + value.value;
    if (value.kind == PTX_FUNCTION)
        return EMU_FUNCTION_BASE + value.index;
    if (value.kind == PTX_LIST && value.index == 2 && value.items[0].value && value.items[1].index)
        return initial_value(module, value.items[1].items[0]) >>
               __builtin_ctzll(value.items[0].value);
    return value.value;
}

static void initialize_variable(const EmuModule *module, const PtxVariable *ptx, uint8_t *data)
{
    for (uint32_t i = 0; i < ptx->initializer_count; i++) {
        const uint64_t value[2] = {initial_value(module, ptx->initializers[i].value)};
        memcpy(data + ptx->initializers[i].offset, value, ptx->type.bits / 8);
    }
}

static PtxModule *parse(EmuDevice *device, const char *text)
{
    PtxError error;
    PtxModule *ptx = ptx_parse(text, &error);
    if (!ptx) {
        char message[256];
        snprintf(message, sizeof message, "the emulator cannot read line %d of this file's PTX: %s",
                 error.line, error.message);
        fprintf(stderr, "%s\n", error.excerpt);
        refuse(device, message);
    }
    return ptx;
}

// The library has only some widths: see emu.mk.
#pragma weak emu_run_threaded_16
#pragma weak emu_run_threaded_32
#pragma weak emu_run_threaded_64

// With the widest vectors that the processor and the program have, up to a limit.
static EmuIsa isa_for(uint32_t most_bytes)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                          __builtin_cpu_supports("bmi2");
    if (most_bytes >= 64 && emu_run_threaded_64 && has_avx2 && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return (EmuIsa){emu_decode, emu_run_threaded_64};
    if (most_bytes >= 32 && emu_run_threaded_32 && has_avx2)
        return (EmuIsa){emu_decode, emu_run_threaded_32};
#endif
    if (most_bytes >= 16 && emu_run_threaded_16)
        return (EmuIsa){emu_decode, emu_run_threaded_16};
    return (EmuIsa){emu_decode, emu_interpret};
}

EmuModule *emu_module_load(EmuDevice *device, const char *text, EmuIsManaged *is_managed,
                           const void *closure)
{
    PtxModule *ptx = parse(device, text);
    EmuModule *module = emu_module_new(ptx, isa_for(device->most_vector_bytes));
    for (uint32_t i = 0; i < ptx->variables.count; i++) {
        const PtxVariable *variable = &ptx->variables.items[i];
        place_variable(device, module, i,
                       variable->space == PTX_GLOBAL && is_managed &&
                           is_managed(closure, variable->name));
    }
    if (ptx->target >= 90)
        skew_shared_variables(module);
    for (uint32_t i = 0; i < ptx->variables.count; i++)
        if (module->variables[i].allocation)
            initialize_variable(module, &ptx->variables.items[i],
                                module->variables[i].allocation->data);
    return module;
}

const char *emu_module_text(const EmuModule *module)
{
    return module->ptx->text;
}

EmuAllocation *emu_module_variable(const EmuModule *module, const char *name)
{
    const uint32_t number = emu_table_get(&module->ptx->variable_names, emu_text(name), 0);
    return number ? module->variables[number - 1].allocation : NULL;
}
