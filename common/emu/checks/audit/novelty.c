#include "emu/checks/audit/novelty.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_STRIDE = 4, // So many known arrays may be interleaved.
    HABIT_DEPTH = 4,
    SMALL_NUMBER = 16,
    FEW_QUESTIONS = 32, // They do not repay an index.
    FETCH_AHEAD = 8,    // Words.
};

static const uint32_t NOWHERE = UINT32_MAX;

static uint32_t word_at(const void *data, size_t i)
{
    uint32_t word;
    memcpy(&word, (const char *)data + i * sizeof word, sizeof word);
    return word;
}

static void add_cursor(EmuCorpus *corpus, uint32_t position)
{
    corpus->cursors[corpus->cursor_count++ % EMU_MAX_CURSORS] = position;
}

void emu_corpus_add(EmuCorpus *corpus, const void *data, size_t bytes)
{
    if (corpus->cursor_count < EMU_MAX_CURSORS)
        add_cursor(corpus, corpus->words.count);
    for (size_t i = 0; i < bytes / sizeof(uint32_t); i++)
        EMU_PUSH(corpus->words, word_at(data, i));
}

void emu_corpus_free(EmuCorpus *corpus)
{
    free(corpus->words.items);
    free(corpus->index);
    *corpus = (EmuCorpus){0};
}

static uint32_t hash_of(const uint32_t *key, uint32_t length)
{
    const uint64_t both = key[0] + ((uint64_t)key[length - 1] << 32) + length;
    return both * UINT64_C(0x9E3779B97F4A7C15) >> 32;
}

// A large index misses the cache at every word. So while word `i` is dealt with, this asks for the
// slots of a later one, and for the words that a nearer one's slots name.
// Inline, since gcc drops a call that does nothing but prefetch.
static inline __attribute__((always_inline)) void
fetch_ahead(const EmuCorpus *corpus, const void *data, size_t i, size_t count)
{
    if (!corpus->index || i + 2 * FETCH_AHEAD + 1 >= count)
        return;
    const size_t near = i + FETCH_AHEAD, far = near + FETCH_AHEAD;
    const uint32_t near_key[] = {word_at(data, near), word_at(data, near + 1)};
    const uint32_t far_key[] = {word_at(data, far), word_at(data, far + 1)};
    for (uint32_t length = 1; length <= 2; length++) {
        __builtin_prefetch(&corpus->index[hash_of(far_key, length) & corpus->index_mask]);
        const uint32_t named = corpus->index[hash_of(near_key, length) & corpus->index_mask];
        __builtin_prefetch(&corpus->words.items[named ? named - 1 : 0]);
    }
}

// The slot that holds the first place where these one or two words stand, or else an empty one.
static uint32_t *slot_for(const EmuCorpus *corpus, const uint32_t *key, uint32_t length)
{
    for (uint32_t at = hash_of(key, length);; at++) {
        uint32_t *slot = &corpus->index[at & corpus->index_mask];
        if (!*slot || (*slot - 1 + length <= corpus->words.count &&
                       corpus->words.items[*slot - 1] == key[0] &&
                       corpus->words.items[*slot - 2 + length] == key[length - 1]))
            return slot;
    }
}

static void update_index(EmuCorpus *corpus)
{
    const uint32_t count = corpus->words.count;
    if (!corpus->index || corpus->index_mask / 3 < count) {
        while (corpus->index_mask / 3 <= count)
            corpus->index_mask = corpus->index_mask * 2 + 1;
        free(corpus->index);
        corpus->index = emu_zeroed((size_t)corpus->index_mask + 1, sizeof *corpus->index);
        corpus->indexed = 0;
    }
    for (; corpus->indexed < count; corpus->indexed++) {
        fetch_ahead(corpus, corpus->words.items, corpus->indexed, count);
        for (uint32_t length = 1; length <= 2 && corpus->indexed + length <= count; length++) {
            uint32_t *slot = slot_for(corpus, &corpus->words.items[corpus->indexed], length);
            *slot = *slot ? *slot : corpus->indexed + 1;
        }
    }
}

static uint32_t look_up(EmuCorpus *corpus, const uint32_t *key, uint32_t length)
{
    if (!corpus->words.count)
        return NOWHERE;
    update_index(corpus);
    return *slot_for(corpus, key, length) - 1;
}

bool emu_corpus_has(EmuCorpus *corpus, uint32_t word)
{
    if (++corpus->questions > FEW_QUESTIONS)
        return look_up(corpus, &word, 1) != NOWHERE;
    for (uint32_t i = 0; i < corpus->words.count; i++)
        if (corpus->words.items[i] == word)
            return true;
    return false;
}

typedef struct {
    EmuCorpus *known;
    const void *data;
    size_t count;
    uint32_t stride; // The rule: follow the known words at this stride or, for 0, take equal steps.
    uint32_t positions[MAX_STRIDE]; // Of the last few words among the known ones.
} Reading;

static bool stands_at(const Reading *reading, size_t i, uint32_t position)
{
    return position < reading->known->words.count &&
           reading->known->words.items[position] == word_at(reading->data, i);
}

// Where word `i` stands if it follows the one `stride` before it.
static uint32_t successor(const Reading *reading, size_t i, uint32_t stride)
{
    const uint32_t before = i >= stride ? reading->positions[(i - stride) % MAX_STRIDE] : NOWHERE;
    return before != NOWHERE && stands_at(reading, i, before + 1) ? before + 1 : NOWHERE;
}

static bool takes_equal_step(const Reading *reading, size_t i)
{
    return i > 0 && word_at(reading->data, i) == 2 * word_at(reading->data, i - 1) -
                                                     word_at(reading->data, i > 1 ? i - 2 : 0);
}

// Of the cursors at which word `i` stands, the one from which most of the next few agree too.
static uint32_t best_cursor(const Reading *reading, size_t i)
{
    enum { LOOKAHEAD = 64 };
    uint32_t best = NOWHERE, longest = 0;
    for (uint32_t k = 0; k < EMU_MAX_CURSORS && k < reading->known->cursor_count; k++) {
        const uint32_t cursor = reading->known->cursors[k];
        uint32_t length = 0;
        while (length < LOOKAHEAD && i + length < reading->count &&
               stands_at(reading, i + length, cursor + length))
            length++;
        if (length > longest)
            best = cursor, longest = length;
    }
    return best;
}

// For a word that the present rule does not explain. Chooses the next rule.
static EmuNovelty rate_surprise(Reading *reading, size_t i, uint32_t *position)
{
    for (reading->stride = 1; reading->stride <= MAX_STRIDE; reading->stride++)
        if ((*position = successor(reading, i, reading->stride)) != NOWHERE)
            return EMU_FAMILIAR;
    reading->stride = 1;
    if ((*position = best_cursor(reading, i)) != NOWHERE)
        return i == 0 ? EMU_EXPECTED : EMU_FAMILIAR;
    const uint32_t key[] = {word_at(reading->data, i),
                            word_at(reading->data, i + (i + 1 < reading->count))};
    const bool is_blank = key[0] == 0 || key[0] == UINT32_MAX;
    if (is_blank || takes_equal_step(reading, i)) {
        reading->stride = 0;
        return EMU_FAMILIAR;
    }
    fetch_ahead(reading->known, reading->data, i, reading->count);
    if ((*position = look_up(reading->known, key, 2)) == NOWHERE)
        *position = look_up(reading->known, key, 1);
    reading->stride = *position != NOWHERE;
    return EMU_NOVEL;
}

void emu_rate_data(EmuCorpus *known, const void *data, size_t count, uint8_t *ratings)
{
    Reading reading = {.known = known, .data = data, .count = count, .stride = 1};
    uint32_t position = NOWHERE;
    for (size_t i = 0; i < count; i++) {
        position = reading.stride ? successor(&reading, i, reading.stride) : NOWHERE;
        const bool expected = reading.stride ? position != NOWHERE : takes_equal_step(&reading, i);
        ratings[i] = expected ? EMU_EXPECTED : rate_surprise(&reading, i, &position);
        reading.positions[i % MAX_STRIDE] = position;
    }
    if (position != NOWHERE)
        add_cursor(known, position + 1);
}

bool emu_habit_expects(EmuHabit *habit, uint32_t count, uint32_t position, uint32_t word)
{
    if (habit->count != count) {
        free(habit->words);
        *habit = (EmuHabit){emu_zeroed(count, HABIT_DEPTH * sizeof word), count};
    }
    // Newest first. Looking two back serves buffers that swap as well as numbers that count.
    uint32_t *past = &habit->words[(size_t)position * HABIT_DEPTH];
    const bool expected = word == 2 * past[1] - past[3];
    const bool is_first = !(past[0] | past[1] | past[2] | past[3]);
    for (int age = HABIT_DEPTH - 1; age >= 0; age--)
        past[age] = age == 0 || is_first ? word : past[age - 1];
    return expected;
}

bool emu_is_round(uint32_t word)
{
    return word + SMALL_NUMBER <= 2 * SMALL_NUMBER || !(word & (word - 1)) || !(word & (word + 1));
}
