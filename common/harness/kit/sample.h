// What a judge needs to predict a time: the settings that it gives the server, and the tests of an
// output of which only a sample was computed. handouts/predict.md says why these make it sound.
#ifndef LAB_SAMPLE_H
#define LAB_SAMPLE_H

#include "emu/device/sample.h"
#include "harness/kit/verdict.h"

// The kind of a finding which says that a sample proves nothing, either way.
#define LAB_DOUBT "doubt"

// The most that the record of one call may take.
#define LAB_RECORD_BYTES ((size_t)256 << 20)

// In an order, for the server.
typedef struct {
    bool wanted;
    bool is_warm_up; // Nothing is recorded, which is several times quicker.
    bool cold;       // The cache is flushed before a timed call.
    uint64_t key;
    EmuSampling limits; // The server fills in the pointers.
    int result;         // The buffer that a sampled launch must make; -1 to skip no block.
    size_t first_offset, sample_offset, record_offset; // In the arena: two bitmaps, and the record.
} LabPrediction;

// The bytes of the result that were stored by a launch's first blocks, and by its sampled ones.
typedef struct {
    const uint16_t *first, *sampled; // Both NULL if every block ran.
    double weight;                   // Of a sampled block.
    uint64_t strata;
} LabSample;

static inline bool lab_bitmap_covers(const uint16_t *words, size_t offset, size_t bytes)
{
    const unsigned bits = ((1u << bytes) - 1) << offset % 16;
    return (words[offset / 16] & bits) == bits;
}

// How many cells this one stands for: 0 if it was left to a block that did not run. It has at most
// 16 bytes, and does not cross a multiple of 16.
static inline double lab_sample_weight(const LabSample *sample, size_t offset, size_t bytes)
{
    if (!sample->first || lab_bitmap_covers(sample->first, offset, bytes))
        return 1;
    return lab_bitmap_covers(sample->sampled, offset, bytes) ? sample->weight : 0;
}

// A matrix whose cells lie `pitch` bytes apart. The first `bytes` of each are what counts.
typedef struct {
    size_t rows, columns, pitch, bytes;
} LabCells;

// Adds a doubt unless the cells that were made stand for all of them, and lie all over the matrix.
void lab_sample_require_cover(const LabSample *sample, LabCells cells, LabVerdict *verdict);

// Adds a doubt if the cells that were made stand for too few of those that needed making.
void lab_sample_require_share(double made, double needed, LabVerdict *verdict);

#endif
