// Compares an array with what is expected of it, and its guard bands with their pattern.
// One source for CUDA, HIP and OpenCL.

#ifdef __OPENCL_VERSION__
#define KERNEL __kernel
#define GLOBAL __global
#define THREAD get_global_id(0)
#define THREADS get_global_size(0)
#define AS_FLOAT as_float
#define AS_DOUBLE as_double
#define ATOMIC_MIN atomic_min
#define ATOMIC_ADD atomic_add
#define DEVICE
#else
#define KERNEL extern "C" __global__
#define GLOBAL
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)
#define AS_FLOAT __uint_as_float
#define AS_DOUBLE __longlong_as_double
#define ATOMIC_MIN atomicMin
#define ATOMIC_ADD atomicAdd
#define DEVICE __device__
#endif

typedef unsigned long Bits;
#if defined(__OPENCL_VERSION__) && !defined(cl_khr_fp64)
typedef float Real;
#undef AS_DOUBLE
#define AS_DOUBLE(bits) AS_FLOAT(0x7FC00000u)  // Such a device cannot have computed a double.
#else
typedef double Real;
#endif

enum Kind { unsigned_kind, signed_kind, real_kind, bfloat_kind };
enum Result { first_mismatch, first_overrun, first_written, checksum, result_count };

DEVICE Bits load(GLOBAL const unsigned char* array, Bits index, int width) {
    return width == 4   ? ((GLOBAL const unsigned*)array)[index]
           : width == 8 ? ((GLOBAL const Bits*)array)[index]
           : width == 2 ? ((GLOBAL const unsigned short*)array)[index]
                        : array[index];
}

DEVICE Real number(Bits bits, int kind, int width) {
    const unsigned low = (unsigned)bits;
    if (kind == real_kind && width == 2) {
        const unsigned widened = (low & 0x7FFF) << 13;
        const float magnitude = (low & 0x7C00) == 0x7C00 ? AS_FLOAT(widened | 0x7F800000)
                                                         : AS_FLOAT(widened) * 0x1p112f;
        return low & 0x8000 ? -magnitude : magnitude;
    }
    if (kind == real_kind) {
        return width == 4 ? (Real)AS_FLOAT(low) : (Real)AS_DOUBLE(bits);
    }
    if (kind == bfloat_kind) {
        return AS_FLOAT(low << 16);
    }
    const int unused = 64 - 8 * width;
    return kind == signed_kind ? (Real)((long)(bits << unused) >> unused) : (Real)bits;
}

DEVICE bool is_close(Bits got, Bits expected, Bits poison, int kind, int width, float absolute,
                     float relative) {
    if (kind < real_kind && absolute == 0 && relative == 0) {
        return false;
    }
    const Real a = number(got, kind, width);
    const Real b = number(expected, kind, width);
    if (a != a || b != b) {
        // Any NaN stands for any other, but an element that was never written is not one.
        return a != a && b != b && got != poison && expected != poison;
    }
    const Real distance = a < b ? b - a : a - b;
    return distance - distance == 0 && distance <= absolute + relative * (b < 0 ? -b : b);
}

DEVICE void report(GLOBAL unsigned* result, Bits place) {
    const unsigned narrow = place < 0xFFFFFFFEu ? (unsigned)place : 0xFFFFFFFEu;
    if (narrow < *result) {
        ATOMIC_MIN(result, narrow);
    }
}

// Each thread takes `run` neighbouring elements at a time: one on a GPU, many on a CPU. With
// `summed`, it adds each element, mixed with its index, to a checksum and expects nothing.
KERNEL void warpfit_compare(GLOBAL const unsigned char* guarded, Bits band_before, Bits band_after,
                            Bits bytes, unsigned guard, GLOBAL const unsigned char* expected,
                            Bits count, int kind, int width, Bits poison, float absolute,
                            float relative, Bits run, int summed, GLOBAL unsigned* results,
                            unsigned slot) {
    results += slot * result_count;
    for (Bits at = THREAD; at < band_before + band_after; at += THREADS) {
        if (guarded[at < band_before ? at : at + bytes] != guard) {
            report(results + first_overrun, at);
        }
    }
    bool written = false;
    unsigned sum = 0;
    for (Bits first = THREAD * run; first < count; first += THREADS * run) {
        for (Bits index = first; index < first + run && index < count; ++index) {
            const Bits got = load(guarded + band_before, index, width);
            if (summed) {
                const Bits mixed = (got + index * 0x9E3779B97F4A7C15UL) * 0xBF58476D1CE4E5B9UL;
                sum += (unsigned)(mixed >> 32) ^ (unsigned)mixed;
                continue;
            }
            const Bits wanted = load(expected, index, width);
            if (got != wanted && !is_close(got, wanted, poison, kind, width, absolute, relative)) {
                report(results + first_mismatch, index);
                return;
            }
            if (!written && got != poison) {
                const Real value = number(got, kind, width);
                written = value == value;
            }
        }
    }
    if (summed) {
        ATOMIC_ADD(results + checksum, sum);
    }
    if (written) {
        report(results + first_written, 0);
    }
}
