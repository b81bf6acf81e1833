// Making, freeing and copying CUDA arrays.
#include "emu/cudart/allocating.h"
#include "emu/cudart/api.h"
#include "emu/cudart/arrays.h"
#include "emu/cudart/transfer.h"

enum { FIRST_HANDLE = 0xA000000 };

EmuArray *emu_array_find(EmuCall *call, cudaArray_const_t handle)
{
    const size_t index = (uintptr_t)handle - FIRST_HANDLE;
    EmuArray *arrays = call->runtime->arrays.items;
    return index < call->runtime->arrays.count && arrays[index].pointer ? &arrays[index] : NULL;
}

cudaError_t emu_array_invalid(EmuCall *call)
{
    return emu_call_fail(call, cudaErrorInvalidResourceHandle,
                         "the array was never allocated, or has been freed");
}

cudaError_t emu_texel_format_of(EmuCall *call, struct cudaChannelFormatDesc channels,
                                EmuTexelFormat *format)
{
    static const EmuTexelKind kinds[] = {[cudaChannelFormatKindSigned] = EMU_TEXEL_SIGNED,
                                         [cudaChannelFormatKindUnsigned] = EMU_TEXEL_UNSIGNED,
                                         [cudaChannelFormatKindFloat] = EMU_TEXEL_FLOAT};
    if ((unsigned)channels.f > cudaChannelFormatKindNone)
        emu_call_unsupported(call, "packed, planar or compressed texels");
    const int bits = channels.x, count = channels.w ? 4 : channels.y ? 2 : 1;
    const bool is_even = channels.y == (count > 1 ? bits : 0) &&
                         channels.z == (count > 2 ? bits : 0) && channels.w == channels.z;
    if (channels.f == cudaChannelFormatKindNone || !is_even ||
        !(bits == 32 || bits == 16 || (bits == 8 && channels.f != cudaChannelFormatKindFloat)))
        return emu_call_fail(call, cudaErrorInvalidChannelDescriptor,
                             "a texel has 1, 2 or 4 equal channels of 8, 16 or 32 bits");
    *format = (EmuTexelFormat){kinds[channels.f], count, bits, .as_fraction = false};
    return cudaSuccess;
}

EMU_API(cudaMallocArray, cudaArray_t *handle, const struct cudaChannelFormatDesc *channels,
        size_t width, size_t height, unsigned flags)
{
    if (!handle || !channels)
        return cudaErrorInvalidValue;
    if (flags & ~(cudaArraySurfaceLoadStore | cudaArrayTextureGather))
        emu_call_unsupported(call, "layered, cubemap or sparse arrays");
    if (!width || width > EMU_MAX_TEXTURE_SIZE * 2 || height > EMU_MAX_TEXTURE_SIZE)
        return emu_call_fail(call, cudaErrorInvalidValue, "no array has %zu x %zu texels", width,
                             height);
    EmuTexelFormat format;
    cudaError_t status = emu_texel_format_of(call, *channels, &format);
    if (status != cudaSuccess)
        return status;
    const size_t row_bytes = width * emu_texel_bytes(format);
    void *pointer;
    status = emu_allocate(call, &pointer, row_bytes * (height ? height : 1), EMU_MEMORY_DEVICE);
    if (status != cudaSuccess)
        return status;
    *handle = emu_as_pointer(FIRST_HANDLE + call->runtime->arrays.count);
    EMU_PUSH(call->runtime->arrays,
             (EmuArray){pointer, width, height, row_bytes, *channels, flags});
    return cudaSuccess;
}

EMU_API(cudaFreeArray, cudaArray_t handle)
{
    EmuArray *array = emu_array_find(call, handle);
    if (!array)
        return handle ? emu_array_invalid(call) : cudaSuccess;
    const cudaError_t status = emu_api_cudaFree(call, array->pointer);
    if (status == cudaSuccess)
        array->pointer = NULL;
    return status;
}

EMU_API(cudaGetChannelDesc, struct cudaChannelFormatDesc *channels, cudaArray_const_t handle)
{
    const EmuArray *array = emu_array_find(call, handle);
    return array ? EMU_ANSWER(channels, array->channels) : emu_array_invalid(call);
}

EMU_API(cudaArrayGetInfo, struct cudaChannelFormatDesc *channels, struct cudaExtent *extent,
        unsigned *flags, cudaArray_t handle)
{
    const EmuArray *array = emu_array_find(call, handle);
    if (!array)
        return emu_array_invalid(call);
    if (channels)
        *channels = array->channels;
    if (extent)
        *extent = (struct cudaExtent){array->width, array->height, 0};
    if (flags)
        *flags = array->flags;
    return cudaSuccess;
}

// Where a copy begins in an array: `x` counts bytes. A flat copy runs on from row to row.
typedef struct {
    cudaArray_const_t array;
    size_t x, y;
    bool is_source, is_flat;
} Corner;

// `request` has all but the array's side.
static cudaError_t copy(EmuCall *call, Corner corner, EmuTransferRequest request)
{
    const EmuArray *array = emu_array_find(call, corner.array);
    if (!array)
        return emu_array_invalid(call);
    const size_t rows = array->height ? array->height : 1;
    if (corner.x > array->row_bytes || corner.y > rows || request.rows > rows - corner.y ||
        (!corner.is_flat && request.width > array->row_bytes - corner.x))
        return emu_call_fault(
            call,
            (EmuFinding){.kind = EMU_OUT_OF_BOUNDS,
                         .fix =
                             "A copy's width counts bytes, and cudaMallocArray's counts texels."},
            "%s copies %zu x %zu bytes at (%zu, %zu) of an array with %zu rows of %zu bytes",
            call->name, request.rows, request.width, corner.x, corner.y, rows, array->row_bytes);
    uint8_t *first = array->pointer + corner.y * array->row_bytes + corner.x;
    if (corner.is_source) {
        request.from = first;
        request.from_pitch = array->row_bytes;
    } else {
        request.to = first;
        request.to_pitch = array->row_bytes;
    }
    return emu_transfer_issue(call, &request);
}

EMU_API(cudaMemcpy2DToArray, cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
        size_t width, size_t rows, enum cudaMemcpyKind direction)
{
    return copy(call, (Corner){to, x, y, .is_source = false},
                (EmuTransferRequest){NULL, from, 0, pitch, width, rows, .direction = direction});
}

EMU_API(cudaMemcpy2DToArrayAsync, cudaArray_t to, size_t x, size_t y, const void *from,
        size_t pitch, size_t width, size_t rows, enum cudaMemcpyKind direction, cudaStream_t stream)
{
    return copy(call, (Corner){to, x, y, .is_source = false},
                (EmuTransferRequest){NULL, from, 0, pitch, width, rows, direction, .stream = stream,
                                     .asynchronous = true});
}

EMU_API(cudaMemcpy2DFromArray, void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
        size_t width, size_t rows, enum cudaMemcpyKind direction)
{
    return copy(call, (Corner){from, x, y, .is_source = true},
                (EmuTransferRequest){to, NULL, pitch, 0, width, rows, .direction = direction});
}

EMU_API(cudaMemcpy2DFromArrayAsync, void *to, size_t pitch, cudaArray_const_t from, size_t x,
        size_t y, size_t width, size_t rows, enum cudaMemcpyKind direction, cudaStream_t stream)
{
    return copy(call, (Corner){from, x, y, .is_source = true},
                (EmuTransferRequest){to, NULL, pitch, 0, width, rows, direction, .stream = stream,
                                     .asynchronous = true});
}

EMU_API(cudaMemcpyToArray, cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
        enum cudaMemcpyKind direction)
{
    return copy(call, (Corner){to, x, y, .is_flat = true},
                (EmuTransferRequest){NULL, from, 0, 0, bytes, 1, .direction = direction});
}

EMU_API(cudaMemcpyFromArray, void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
        enum cudaMemcpyKind direction)
{
    return copy(call, (Corner){from, x, y, .is_source = true, .is_flat = true},
                (EmuTransferRequest){to, NULL, 0, 0, bytes, 1, .direction = direction});
}
