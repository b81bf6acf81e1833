// kind: compile-error
#include "matmul.h"

// Declared here, since not every toolkit has the header.
extern "C" int cublasCreate_v2(void **handle);
extern "C" int cublasSgemm_v2(void *handle, int, int, int, int, int, const float *, const float *,
                              int, const float *, int, const float *, float *, int);

void matmul(const float *a, const float *b, int m, int n, int k, float *c)
{
    const float one = 1, zero = 0;
    void *handle;
    cublasCreate_v2(&handle);
    cublasSgemm_v2(handle, 0, 0, n, m, k, &one, b, n, a, k, &zero, c, n);
}
