// The server's part in a prediction: it keeps each call within its budget, and records the timed
// ones. These do nothing unless the order asks for a prediction.
#ifndef LAB_SERVER_PREDICTION_H
#define LAB_SERVER_PREDICTION_H

#include "emu/server/server.h"
#include "harness/kit/channel.h"

// Before each request of the judge's but the one that follows a call.
void lab_prediction_between_calls(LabArena *arena);

// `buffers` are the case's, on the device.
void lab_prediction_begin_call(EmuServer *server, LabArena *arena, void *const *buffers);
void lab_prediction_end_call(EmuServer *server, LabArena *arena);

#endif
