#include "emu/device/transactions.h"

#include "emu/ir/ir.h"

enum { SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4 };

// Writes the distinct values of (base + offset) / unit over these lanes, and returns how many.
static unsigned distinct_units(const EmuAccess *access, uint32_t lanes, uint64_t base,
                               unsigned unit, uint64_t values[EMU_WARP_SIZE])
{
    unsigned count = 0;
    uint64_t highest = 0;
    for (; lanes; lanes &= lanes - 1) {
        const uint64_t value =
            (base + access->offsets[__builtin_ctz(lanes)]) >> __builtin_ctz(unit);
        unsigned left = value > highest ? 0 : count; // Rising addresses need no search.
        while (left && values[left - 1] != value)
            left--;
        if (!left)
            values[count++] = value;
        highest = value > highest ? value : highest;
    }
    return count;
}

EmuTransactions emu_count_sectors(const EmuAccess *access)
{
    uint64_t values[EMU_WARP_SIZE];
    const uint32_t lanes = access->group.lanes;
    const unsigned bytes = access->bytes * distinct_units(access, lanes, 0, access->bytes, values);
    return (EmuTransactions){
        .actual = distinct_units(access, lanes, access->allocation->address, SECTOR_BYTES, values),
        .ideal = (bytes + SECTOR_BYTES - 1) / SECTOR_BYTES,
    };
}

// Whether each active lane has the address of lane `lane ^ distance`, where that is active too.
static bool pairs_up(const EmuAccess *access, unsigned distance)
{
    const uint32_t lanes = access->group.lanes;
    for (unsigned lane = 0; lane < EMU_WARP_SIZE; lane++)
        if ((lanes >> lane & lanes >> (lane ^ distance) & 1) &&
            access->offsets[lane] != access->offsets[lane ^ distance])
            return false;
    return true;
}

// One pass moves 128 bytes, so 8-byte accesses go by half warps and 16-byte ones by quarters.
// A load whose lanes read in pairs serves twice as many lanes.
static unsigned lanes_per_pass(const EmuAccess *access)
{
    if (access->bytes <= BANK_BYTES)
        return EMU_WARP_SIZE;
    const bool paired = access->kind == EMU_LOAD && (pairs_up(access, 1) || pairs_up(access, 2));
    return BANKS * BANK_BYTES / access->bytes * (paired ? 2 : 1);
}

// The most distinct addresses that these lanes ask of any one bank.
static unsigned busiest_bank(const EmuAccess *access, uint32_t lanes)
{
    const unsigned unit = access->bytes > BANK_BYTES ? access->bytes : BANK_BYTES;
    uint64_t values[EMU_WARP_SIZE];
    unsigned load[BANKS] = {0}, most = 0;
    for (unsigned i = distinct_units(access, lanes, 0, unit, values); i--;) {
        const unsigned bank = values[i] * (unit / BANK_BYTES) % BANKS;
        most = ++load[bank] > most ? load[bank] : most;
    }
    return most;
}

static EmuTransactions wavefronts_of(const EmuAccess *access)
{
    const unsigned width = lanes_per_pass(access);
    EmuTransactions steps = {0, 0};
    for (unsigned first = 0; first < EMU_WARP_SIZE; first += width) {
        const uint32_t lanes = access->group.lanes & UINT32_MAX >> (EMU_WARP_SIZE - width) << first;
        steps.actual += busiest_bank(access, lanes);
        steps.ideal += lanes != 0;
    }
    return steps;
}

// The emulator gives two neighbouring lanes each row of a fragment of halves. A card loads it as
// ldmatrix does: the left halves of eight rows in a pass.
EmuTransactions emu_count_wavefronts(const EmuAccess *access)
{
    const PtxInstruction *ptx = access->bytes == 16 ? access->instruction->ptx : NULL;
    if (!ptx || access->group.lanes != EMU_ALL_LANES || !ptx_opcode_is(ptx, "wmma") ||
        !strstr(ptx->opcode, "m16n16k16") || !strstr(ptx->opcode, "f16"))
        return wavefronts_of(access);
    uint32_t offsets[EMU_WARP_SIZE];
    for (int lane = 0; lane < EMU_WARP_SIZE; lane++)
        offsets[lane] = access->offsets[lane % 16 * 2 + lane / 16];
    EmuAccess regrouped = *access;
    regrouped.offsets = offsets;
    return wavefronts_of(&regrouped);
}
