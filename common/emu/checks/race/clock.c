#include "emu/checks/race/clock.h"

#include <stdlib.h>
#include <string.h>

#include "emu/base/heap.h"
#include "emu/base/rows.h"
#include "emu/checks/race/lanes.h"

enum { FAN_BITS = 3, FAN = 1 << FAN_BITS, KEYS_PER_BLOCK = 64 };

// A leaf (height 0) holds one warp's times. A tree of height h holds the keys below FAN^h.
struct RaceClock {
    uint32_t references, height;
    union {
        RaceClock *children[FAN];
        uint32_t times[EMU_WARP_SIZE];
    };
};

static uint64_t key_of(uint32_t block, unsigned warp)
{
    return (uint64_t)block * KEYS_PER_BLOCK + warp;
}

static unsigned branch_of(uint64_t key, uint32_t height)
{
    return (key >> FAN_BITS * (height - 1)) % FAN;
}

static RaceClock *create(uint32_t height)
{
    RaceClock *node = emu_zeroed(1, sizeof *node);
    node->references = 1;
    node->height = height;
    return node;
}

static RaceClock *hold(RaceClock *node)
{
    if (node)
        node->references++;
    return node;
}

static void drop(RaceClock *node)
{
    if (!node || --node->references)
        return;
    for (unsigned i = 0; node->height && i < FAN; i++)
        drop(node->children[i]);
    free(node);
}

void race_clock_assign(RaceClock **clock, RaceClock *value)
{
    RaceClock *before = *clock;
    if (before == value)
        return;
    *clock = hold(value);
    drop(before);
}

// The same knowledge in a tree at least this high. Takes over the reference.
static RaceClock *lift(RaceClock *node, uint32_t height)
{
    while (node && node->height < height) {
        RaceClock *parent = create(node->height + 1);
        parent->children[0] = node;
        node = parent;
    }
    return node;
}

// The unions below return one of their operands whenever it already holds everything, `b` by
// preference. Threads that read one flag thus converge on one tree, and later unions stop early.
static RaceClock *unite_leaves(RaceClock *a, RaceClock *b)
{
    unsigned a_ahead = 0, b_ahead = 0;
    for (unsigned lane = 0; lane < EMU_WARP_SIZE; lane++) {
        a_ahead |= a->times[lane] > b->times[lane];
        b_ahead |= b->times[lane] > a->times[lane];
    }
    if (!a_ahead || !b_ahead)
        return hold(a_ahead ? a : b);
    RaceClock *leaf = create(0);
    for (unsigned lane = 0; lane < EMU_WARP_SIZE; lane++)
        leaf->times[lane] = a->times[lane] > b->times[lane] ? a->times[lane] : b->times[lane];
    return leaf;
}

// Both have the same height. Returns a new reference.
static RaceClock *unite(RaceClock *a, RaceClock *b)
{
    if (a == b || !a || !b)
        return hold(b ? b : a);
    if (!a->height)
        return unite_leaves(a, b);
    RaceClock *children[FAN];
    bool is_a = true, is_b = true;
    for (unsigned i = 0; i < FAN; i++) {
        children[i] = unite(a->children[i], b->children[i]);
        is_a &= children[i] == a->children[i];
        is_b &= children[i] == b->children[i];
    }
    if (is_a || is_b) {
        RaceClock *whole = hold(is_b ? b : a);
        for (unsigned i = 0; i < FAN; i++)
            drop(children[i]);
        return whole;
    }
    RaceClock *node = create(a->height);
    memcpy(node->children, children, sizeof children);
    return node;
}

void race_clock_join(RaceClock **clock, RaceClock *other)
{
    if (!other || other == *clock)
        return;
    RaceClock *a = lift(*clock, other->height);
    RaceClock *b = lift(hold(other), a ? a->height : 0);
    *clock = unite(a, b);
    drop(a);
    drop(b);
}

// Makes `*place` a node that nobody else holds, so that it may be changed.
static RaceClock *own(RaceClock **place, uint32_t height)
{
    RaceClock *shared = *place;
    if (shared && shared->references == 1)
        return shared;
    RaceClock *copy = create(height);
    if (shared) {
        *copy = *shared;
        copy->references = 1;
        shared->references--;
        for (unsigned i = 0; height && i < FAN; i++)
            hold(copy->children[i]);
    }
    return *place = copy;
}

void race_clock_raise(RaceClock **clock, uint32_t block, unsigned warp, uint32_t lanes,
                      uint32_t time)
{
    const uint64_t key = key_of(block, warp);
    uint32_t height = *clock ? (*clock)->height : 0;
    while (key >> FAN_BITS * height)
        height++;
    *clock = lift(*clock, height);
    RaceClock *node = own(clock, height);
    for (; height; height--)
        node = own(&node->children[branch_of(key, height)], height - 1);
    for (; lanes; lanes &= lanes - 1)
        if (node->times[race_lowest(lanes)] < time)
            node->times[race_lowest(lanes)] = time;
}

static const RaceClock *find_leaf(const RaceClock *node, uint64_t key)
{
    if (!node || key >> FAN_BITS * node->height)
        return NULL;
    while (node && node->height)
        node = node->children[branch_of(key, node->height)];
    return node;
}

uint32_t race_clock_lanes(const RaceClock *clock, uint32_t block, unsigned warp, uint32_t time)
{
    const RaceClock *leaf = find_leaf(clock, key_of(block, RACE_WHOLE_BLOCK));
    if (leaf && time < leaf->times[0])
        return EMU_ALL_LANES;
    leaf = find_leaf(clock, key_of(block, warp));
    uint32_t lanes = 0;
    for (unsigned lane = 0; leaf && lane < EMU_WARP_SIZE; lane++)
        lanes |= time < leaf->times[lane] ? emu_lane_bits[lane] : 0;
    return lanes;
}
