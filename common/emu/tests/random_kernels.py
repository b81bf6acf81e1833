"""Writes a CUDA program of seeded random kernels in PTX, which prints a hash for each.

They mix every computation that has a handler, with operands in every place that one can be, under
divergent branches and loops, and accesses in each pattern. Some race and some overrun, on purpose:
only the sameness of runs matters.
"""

import random

REGISTERS = {"w": 6, "f": 5, "d": 3, "e": 3, "p": 3}
WORDS = [0, 1, 2, 3, 4, 7, 16, 31, 32, 33, 64, 1000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF]
SINGLES = [
    *(0, 0x80000000, 0x3F800000, 0xBF800000, 0x3F000000, 0x40200000, 0xC0600000, 0x00000001),
    *(0x807FFFFF, 0x4F000000, 0xCF000001, 0x4F800000, 0x7F7FFFFF, 0x7F800000, 0xFFC00001),
]
DOUBLES = [0, 0x8000, 0x3FF0, 0xC004, 0x0001, 0x7FE0, 0x7FF0, 0x7FF9]  # Their top 16 bits.


def spelled(opcodes, types, signature):
    return [(f"{name}.{kind}", signature) for name in opcodes.split() for kind in types.split()]


OPERATIONS = [
    *spelled("add sub mul.lo min max div rem shr", "u32 s32", "www"),
    *spelled("and or xor shl", "b32", "www"),
    *spelled("mov not popc", "b32", "ww"),
    ("mad.lo.s32", "wwww"),
    ("selp.b32", "wwwp"),
    *spelled("add sub mul div.rn min max add.rz mul.ftz sub.sat div.rp", "f32", "fff"),
    *spelled("fma.rn fma.rm fma.rn.ftz.sat", "f32", "ffff"),
    *spelled("mov neg sqrt.rn rcp.rn cvt.sat.f32 cvt.rni.f32 cvt.rpi.ftz.f32", "f32", "ff"),
    *spelled("cvt.rn.f32", "u32 s32", "fw"),
    *spelled("cvt.rzi.s32 cvt.rzi.u32 cvt.rni.s32 cvt.rmi.u32 cvt.rpi.ftz.s32", "f32", "wf"),
    *spelled("setp.eq setp.ne setp.lt setp.le setp.gt setp.ge", "u32 s32", "pww"),
    *spelled("setp.eq setp.ne setp.lt setp.geu setp.gt setp.leu setp.nan", "f32", "pff"),
    *spelled("and or xor", "pred", "ppp"),
    *spelled("mov not", "pred", "pp"),
    *spelled("add sub mul.lo", "s64", "ddd"),
    *spelled("and or", "b64", "ddd"),
    *spelled("mul.wide", "u32 s32", "dww"),
    ("cvt.s64.s32", "dw"),
    ("cvt.u64.u32", "dw"),
    ("cvt.u32.u64", "wd"),
    ("mul.hi.u32", "www"),
    ("mov.b64", "dd"),
    ("cvt.f64.f32", "ef"),
    ("fma.rn.f64", "eeee"),
    ("cvt.rn.f32.f64", "fe"),
    ("shl.b64", "ddw"),
    ("shr.u64", "ddw"),
]
# An element's index from the thread's, as `multiplier` and `mask`.
PATTERNS = [(1, 255), (0, 255), (1, 15), (1, 240), (2, 255), (33, 255), (1, 511), (1, 31)]


class Kernel:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.labels = 0

    def register(self, kind):
        return f"{kind}{self.random.randrange(REGISTERS[kind])}"

    def source(self, kind, latest):
        chance = self.random.random()
        if chance < 0.25 and kind == "f":
            return f"0f{self.random.choice(SINGLES):08X}"
        if chance < 0.25 and kind == "e":
            return f"0d{self.random.choice(DOUBLES):04X}{0:012}"
        if chance < 0.25 and kind != "p":
            return str(self.random.choice(WORDS))
        return latest if chance < 0.6 and latest[0] == kind else self.register(kind)

    def computations(self):
        """Most results go through a register of their own, which lives only in this block."""
        latest = "none"
        for _ in range(self.random.randrange(1, 8)):
            opcode, signature = self.random.choice(OPERATIONS)
            sources = [self.source(kind, latest) for kind in signature[1:]]
            kind = signature[0]
            if self.random.random() < 0.5:
                self.labels += 1
                latest, guard = f"{kind}t{self.labels}", ""
                self.lines.append(f".reg .{TYPES[kind]} {latest};")
            else:
                latest = self.register(kind)
                guard = f"@{self.register('p')} " if self.random.random() < 0.1 else ""
            self.lines.append(f"{guard}{opcode} {latest}, {', '.join(sources)};")
            if kind in "wf":
                self.lines.append(f"mov.b32 bits, {latest}; mad.lo.s32 sum, sum, 31, bits;")
        # Without this, every register would soon be one value in all lanes.
        self.lines.append(f"xor.b32 {self.register('w')}, sum, index;")

    def access(self):
        multiplier, mask = self.random.choice(PATTERNS)
        count = self.random.choice([1, 1, 1, 2, 4])
        space = self.random.choice(["shared", "global", "local"])
        self.lines.append(f"mul.lo.s32 at, index, {multiplier}; and.b32 at, at, {mask};")
        if space == "local":
            self.lines.append("and.b32 at, at, 3;")
        if space == "shared":
            self.lines.append(f"mov.u32 bits, tile; mad.lo.s32 at, at, {4 * count}, bits;")
        else:
            base = "%0" if space == "global" else "own"
            self.lines.append(f"mad.wide.u32 address, at, {4 * count}, {base};")
        place = f"[{'at' if space == 'shared' else 'address'}+{self.random.choice([0, 0, 16])}]"
        words = ", ".join(f"w{i}" for i in self.random.sample(range(REGISTERS["w"]), count))
        kind, words = (f"v{count}.u32", f"{{{words}}}") if count > 1 else ("u32", words)
        stores = self.random.random() < 0.4
        if count == 1 and self.random.random() < 0.3:
            kind = self.random.choice(["u16", "u16", "s16"])
            place = place.replace("]", self.random.choice(["]", "+2]"]))
        self.lines.append(
            f"st.{space}.{kind} {place}, {words};"
            if stores
            else f"ld.{space}.{kind} {words}, {place}; add.s32 sum, sum, {self.register('w')};"
        )

    def branch(self, depth):
        self.labels += 1
        name = f"L{self.labels}"
        test = self.random.choice([self.register("p"), "few", "!few"])
        self.lines.append(f"@{test} bra {name}_else;")
        self.statements(depth + 1)
        self.lines.append(f"bra {name}_end; {name}_else:")
        self.statements(depth + 1)
        self.lines.append(f"{name}_end:")

    def loop(self, depth):
        self.labels += 1
        name = f"L{self.labels}"
        self.lines.append(f".reg .b32 {name}_left; and.b32 {name}_left, sum, 3; {name}:")
        self.statements(depth + 1)
        self.lines.append(f"sub.s32 {name}_left, {name}_left, 1;")
        self.lines.append(f"setp.ge.s32 again, {name}_left, 0; @again bra {name};")

    def collective(self):
        mode = self.random.choice(["up", "down", "bfly", "idx"])
        bounds = self.random.choice([0, 31, 0x101F, 0x1800])
        operand = self.random.choice(["1", "5", "16", self.register("w")])
        self.lines.append(
            f"shfl.sync.{mode}.b32 {self.register('w')}|{self.register('p')}, sum, {operand}, "
            f"{bounds}, -1;{self.random.choice(['', ' bar.sync 0;'])}"
        )

    def statements(self, depth):
        for _ in range(self.random.randrange(3) if depth else 24):
            chance = self.random.random()
            if chance < 0.45:
                self.computations()
            elif chance < 0.7:
                self.access()
            elif chance < 0.8 and not depth:
                self.collective()
            elif depth < 3:
                (self.branch if chance < 0.92 else self.loop)(depth)


TYPES = {"w": "b32", "f": "f32", "d": "b64", "e": "f64", "p": "pred"}
PROLOGUE = [
    *(f".reg .{TYPES[kind]} {kind}<{count}>;" for kind, count in REGISTERS.items()),
    ".reg .b32 sum, index, at, bits; .reg .b64 address, own; .reg .pred few, again;",
    ".shared .align 16 .b8 tile[4096]; .local .align 16 .b8 stack[80]; mov.u64 own, stack;",
    "mov.u32 index, %%tid.x; setp.lt.u32 few, index, 41; mul.lo.u32 sum, index, 2654435761;",
    *(f"shr.u32 w{i}, sum, {5 * i};" for i in range(REGISTERS["w"])),
    *(f"cvt.rn.f32.s32 f{i}, w{i}; sub.f32 f{i}, f{i}, 0f44000000;" for i in range(REGISTERS["f"])),
    *(f"mul.wide.s32 d{i}, sum, w{i};" for i in range(REGISTERS["d"])),
    *(f"cvt.f64.f32 e{i}, f{i};" for i in range(REGISTERS["e"])),
    *(f"and.b32 bits, w{i}, 4; setp.eq.u32 p{i}, bits, 0;" for i in range(REGISTERS["p"])),
]
EPILOGUE = [
    *(f"mad.lo.s32 sum, sum, 31, w{i};" for i in range(REGISTERS["w"])),
    *(
        f"mov.b64 {{at, bits}}, {kind}{i}; xor.b32 at, at, bits; mad.lo.s32 sum, sum, 31, at;"
        for kind in "de"
        for i in range(REGISTERS[kind])
    ),
    *(f"@p{i} add.s32 sum, sum, {1 << i};" for i in range(REGISTERS["p"])),
    "mad.wide.u32 address, index, 4, %0; st.global.u32 [address+8192], sum;",
]
MAIN = """
#include <stdio.h>
#include "emu/emu.h"

int main(void)
{
    enum { WORDS = 4096 };
    static unsigned words[WORDS];
    unsigned *d_words;
    cudaMalloc(&d_words, sizeof words);
    for (unsigned i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        cudaMemset(d_words, i, sizeof words);
        kernels[i]<<<2, i % 4 ? 96 : 80>>>(d_words);
        cudaMemcpy(words, d_words, sizeof words, cudaMemcpyDeviceToHost);
        unsigned hash = 0;
        for (unsigned word : words)
            hash = hash * 33 + word;
        const EmuCounts counts = emu_counts();
        printf("%08x %lu %lu %lu\\n", hash, counts.warp_instructions, counts.kernel_bytes_read,
               counts.kernel_bytes_written);
    }
    cudaFree(d_words);
}
"""


def program(seeds):
    parts = []
    for seed in seeds:
        kernel = Kernel(seed)
        kernel.statements(0)
        text = "\n".join(f'"{line}\\n"' for line in [*PROLOGUE, *kernel.lines, *EPILOGUE])
        parts.append(
            f'__global__ void kernel_{seed}(unsigned *words) {{ asm volatile("{{"\n{text}\n'
            '"}" :: "l"(words) : "memory"); }'
        )
    names = ", ".join(f"kernel_{seed}" for seed in seeds)
    return "\n".join([*parts, f"static void (*const kernels[])(unsigned *) = {{{names}}};", MAIN])
