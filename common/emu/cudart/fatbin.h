// Finds the PTX in the container that nvcc embeds in each object file.
#ifndef EMU_FATBIN_H
#define EMU_FATBIN_H

// A copy of the PTX for this architecture, or else of that for the oldest, which the caller frees;
// NULL if the container holds none in plain text. `wrapper` is what nvcc passes to
// __cudaRegisterFatBinary. After the PTX come its kernels' resources; see cubin.h.
char *emu_fatbin_ptx(const void *wrapper, int architecture);

// The oldest that it holds PTX for; 0 if there is none.
int emu_fatbin_architecture(const void *wrapper);

// The newest of those over all the containers in an executable; 0 if it cannot be read.
int emu_fatbin_architecture_in(const char *path);

// The resources of all the kernels in an executable, as cubin.h writes them, which the caller
// frees; NULL if it cannot be read.
char *emu_fatbin_resources_in(const char *path, int architecture);

#endif
