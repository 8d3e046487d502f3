#pragma once

#include <cmath>
#include <cstdint>
#include <warpfit/parallel.hpp>

/// Eight loops that differ in what limits them. The benchmark tunes them on the GPU, and the tests
/// check the same source against serial loops on every target.
namespace eight_loops {

using Index = std::int64_t;

struct Arrays {
    const float* in;  ///< `count` values from 0 to 1.
    float* out;       ///< Room for `count` values.
    Index side;       ///< A multiple of 64; `count` is its square.
};

/// Calls `visit(name, {extents}, body)` for each loop. A body writes only `out`, and reads only
/// `in`.
template <class Visit>
void for_each_loop(const Arrays& arrays, Visit& visit) {
    const float* in = arrays.in;
    float* out = arrays.out;
    const Index side = arrays.side;
    const Index count = side * side;

    visit("scale", {count}, [=] WARPFIT_DEVICE(Index i) { out[i] = 2.5F * in[i]; });

    visit("gather", {count / 8},
          [=] WARPFIT_DEVICE(Index i) { out[i] = in[static_cast<Index>(in[i] * (count - side))]; });

    visit("iterate", {count / 16}, [=] WARPFIT_DEVICE(Index i) {
        float value = in[i];
        for (int step = 0; step < 48; ++step) {
            value = sqrtf(value + 0.3F) * 0.7F;
        }
        out[i] = value;
    });

    const Index rows = count / 512;
    visit("row sums", {rows}, [=] WARPFIT_DEVICE(Index row) {
        float sum = 0;
        for (Index column = 0; column < 128; ++column) {
            sum += in[row * 128 + column];
        }
        out[row] = sum;
    });

    visit("transpose", {side, side},
          [=] WARPFIT_DEVICE(Index x, Index y) { out[x * side + y] = in[y * side + x]; });

    visit("blur", {side - 4, side / 2}, [=] WARPFIT_DEVICE(Index x, Index y) {
        float sum = 0;
        for (int dy = 0; dy < 5; ++dy) {
            for (int dx = 0; dx < 5; ++dx) {
                sum += in[(y + dy) * side + x + dx];
            }
        }
        out[y * side + x] = sum / 25;
    });

    const Index pixels = side / 4;
    const float pitch = 2.5F / static_cast<float>(pixels);
    visit("mandelbrot", {pixels, pixels}, [=] WARPFIT_DEVICE(Index x, Index y) {
        const float cr = static_cast<float>(x) * pitch - 2;
        const float ci = static_cast<float>(y) * pitch - 1.25F;
        float zr = 0;
        float zi = 0;
        int step = 0;
        for (; step < 200 && zr * zr + zi * zi < 4; ++step) {
            const float next = zr * zr - zi * zi + cr;
            zi = 2 * zr * zi + ci;
            zr = next;
        }
        out[y * pixels + x] = static_cast<float>(step);
    });

    const Index edge = side / 16;
    const Index plane = edge * edge;
    visit("heat", {edge - 2, edge - 2, 126}, [=] WARPFIT_DEVICE(Index x, Index y, Index z) {
        const Index i = (z + 1) * plane + (y + 1) * edge + x + 1;
        out[i] = 0.4F * in[i] + 0.1F * (in[i - 1] + in[i + 1] + in[i - edge] + in[i + edge] +
                                        in[i - plane] + in[i + plane]);
    });
}

}  // namespace eight_loops
