// The shape of a launch's clusters, which its attributes and its kernel settle between them.
#ifndef EMU_CLUSTERS_H
#define EMU_CLUSTERS_H

#include "emu/cudart/modules.h"

// All that a launch takes from one of these.
EmuLaunchConfiguration emu_configuration_of(const cudaLaunchConfig_t *config);

// Gives `wanted` the kernel's own clusters if it has none, and fails the call unless they suit the
// kernel, the device and the grid.
cudaError_t emu_settle_clusters(EmuCall *call, const EmuHostKernel *function,
                                EmuLaunchConfiguration *wanted);

// The call in api_functions.c.
cudaError_t emu_api_cudaOccupancyMaxActiveBlocksPerMultiprocessor(EmuCall *call, int *blocks,
                                                                  const void *host_function,
                                                                  int threads,
                                                                  size_t dynamic_shared_bytes);

// For the attributes of cudaFuncSetAttribute that are about clusters.
cudaError_t emu_set_cluster_attribute(EmuCall *call, EmuHostKernel *function,
                                      enum cudaFuncAttribute attribute, int value);

#endif
