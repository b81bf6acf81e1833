// A stand-in for a card, so that the harness can run its large cases where there is none.
//
// Device memory is the host's, and each exercise's contract is plain C. No student's code can run
// on it: it is for testing and timing the host's share of the work.
//
//   STAND_IN_LOG=FILE   gets a line of processor seconds for each thing that a card would do
//   STAND_IN_SPOIL=N    element N of the output is wrong, wherever there is one
//   STAND_IN_SWAP=1     the sort's spoilt key changes places with the one before
//   STAND_IN_OVERRUN=1  the scan writes one cell beyond its result's room
//   STAND_IN_SHAVE=MS   the scan sleeps for so long, and takes that off its driver's clock
#ifndef STAND_IN_CARD_H
#define STAND_IN_CARD_H

#include <stdbool.h>
#include <stddef.h>

// Around what a card would do.
void card_work_begin(void);
void card_work_end(void);

// Sleeps, and sets the driver's clock back by as much, as a cheat in its process might.
void card_sleep_unseen(long long ms);

// Whether to spoil one of `count` elements, and which.
bool card_spoils(size_t count, size_t *index);

#endif
