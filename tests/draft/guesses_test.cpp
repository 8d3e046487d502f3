#include <gmock/gmock.h>

#include <random>

#include "base/error.hpp"
#include "drafting.hpp"

namespace warpfit::testing {
namespace {

using draft::OrderedJson;

OrderedJson json(const char* text) { return OrderedJson::parse(text); }

/// A kernel whose body sees `x` and `y`, the thread's place in the grid.
std::string kernel_with(const std::string& parameters, const std::string& body) {
    const std::string y = "int y = threadIdx.y + blockDim.y * blockIdx.y;";
    return "__global__ void k(" + parameters +
           ") { int x = blockIdx.x * blockDim.x + threadIdx.x;" +
           (body.find("y <") != std::string::npos || body.find("y >") != std::string::npos ? y
                                                                                           : "") +
           body + "}";
}

/// One field of each argument, with blanks between them.
std::string column(const OrderedJson& spec, const char* field) {
    std::string all;
    for (const OrderedJson& argument : spec["arguments"]) {
        const OrderedJson value = argument.value(field, OrderedJson("-"));
        all += (all.empty() ? "" : " | ") +
               (value.is_string() ? value.get<std::string>() : value.dump());
    }
    return all;
}

TEST(Guesses, ABoundOnTheIndexIsASizeAndTheGridsExtent) {
    const auto spec =
        drafted(kernel_with("float* out, float* in, float* both, float a, int n",
                            "if (x < n) { out[x] = a * in[x]; both[2 * x + 1] += a; }"));
    EXPECT_EQ(spec["sizes"], json(R"({"n": 4194304})"));
    EXPECT_EQ(spec["grid"], json(R"j(["ceil_div(n, bx)"])j"));
    EXPECT_EQ(column(spec, "count"), "n | n | 2 * n | - | -");
    EXPECT_EQ(column(spec, "access"), "write | read | read_write | - | -");
    EXPECT_FALSE(spec.contains("constraints"));
}

TEST(Guesses, AnEarlyReturnBoundsBothAxesAndAPitchIsARowsLength) {
    const auto spec = drafted(
        kernel_with("float* out, int pitch, int w, int h",
                    "if (x >= w || y >= h) return; ((float*)((char*)out + y * pitch))[x] = 1;"));
    EXPECT_EQ(spec["grid"], json(R"j(["ceil_div(w, bx)", "ceil_div(h, by)"])j"));
    EXPECT_EQ(column(spec, "value"), "- | 4 * w | w | h");
    EXPECT_EQ(column(spec, "count"), "h * w | - | - | -");
}

TEST(Guesses, WithoutABoundTheBlockMustDivideTheExtent) {
    const auto spec = drafted(kernel_with("float4* out", "out[x].y = 1;"));
    EXPECT_EQ(spec["constraints"], json(R"(["n % bx == 0"])"));
    EXPECT_EQ(column(spec, "count"), "4 * n");
}

TEST(Guesses, SizesShrinkUntilTheWorkIsModerate) {
    const auto spec =
        drafted(kernel_with("const double* a, double* b, int n",
                            "if (x < n) for (int j = n - 1; j >= 0; --j) b[x] += a[x * n + j];"));
    EXPECT_EQ(spec["sizes"]["n"], 4096);
    EXPECT_EQ(column(spec, "count"), "n * n | n | -");
}

TEST(Guesses, AGridStrideLoopHasItsItemsTuned) {
    const auto spec = drafted(
        kernel_with("int* out, long n", "for (; x < n; x += gridDim.x * blockDim.x) out[x] = 1;"));
    EXPECT_EQ(spec["grid"], json(R"j(["ceil_div(n, bx * items)"])j"));
    EXPECT_EQ(column(spec, "count"), "n | -");
}

TEST(Guesses, IndicesStayInRangeThroughCallsAndStructs) {
    const auto spec = drafted(
        "struct Rows { const int *begin, *column; int n; };"
        "__device__ float sum(const Rows& m, const float* v, int i) { float s = 0;"
        "  for (int j = m.begin[i]; j < m.begin[i + 1]; j++) s += v[m.column[j]]; return s; }" +
        kernel_with("Rows m, const float* v, float* out", "if (x < m.n) out[x] = sum(m, v, x);"));
    const OrderedJson rows = {{"arguments", spec["arguments"][0]["fields"]}};
    EXPECT_EQ(column(rows, "fill"), R"({"formula":"8 * i"} | {"random":[0,"n"]} | -)");
    EXPECT_EQ(column(rows, "count"), "n + 1 | 8 * n + 8 | -");
    EXPECT_EQ(column(spec, "count"), "- | n | n");
}

TEST(Guesses, ResultsThatDependOnTheOrderOrTheBlockAreComparedToSuit) {
    const auto spec = drafted(kernel_with(
        "float* partial, float* total, int* kept, int* count, int n",
        "extern __shared__ float s[]; s[threadIdx.x] = x < n; if (x >= n) return;"
        "partial[blockIdx.x] = s[0]; atomicAdd(total, 1.f); kept[atomicAdd(count, 1)] = x;"));
    EXPECT_EQ(column(spec, "count"), "ceil_div(n, bx) | 1 | n | 1 | -");
    EXPECT_EQ(column(spec, "compare"), "sum | - | sorted | - | -");
    EXPECT_EQ(column(spec, "tolerance"), "- | 0.01 | - | - | -");
    EXPECT_EQ(spec["shared_bytes"], "4 * bx");
}

TEST(Guesses, TheFilesOwnLaunchGivesTheDefaultAndTheArguments) {
    const auto spec = drafted(kernel_with("float* a, float gain, int w, int h",
                                          "if (x < w && y < h) a[y * 512 + x] = gain;") +
                              "void run(float* a, int w) { dim3 block(64, 2), grid(w / 64, 50); "
                              "k<<<grid, block>>>(a, 2.5f, w, 100); }"
                              "int main() { const int width = 1 << 8; run(0, width); }");
    EXPECT_EQ(spec["default"], json(R"({"bx": 64, "by": 2})"));
    EXPECT_EQ(spec["sizes"], json(R"({"w": 256, "h": 100})"));
    EXPECT_EQ(column(spec, "value"), "- | 2.5 | w | h");
    EXPECT_THAT(spec["constraints"], ::testing::Contains("w <= 512"));
}

TEST(Guesses, TheBlockIsKeptWithinWhatTheKernelAssumes) {
    EXPECT_EQ(
        drafted("__global__ void k(int* a) { a[blockIdx.x * 96 + threadIdx.x] = 1; }")["block"],
        json("[96]"));
    const auto spec = drafted(kernel_with(
        "int* a, int n", "__shared__ int s[256]; s[threadIdx.x] = 1; if (x < n) a[x] = s[0];"));
    EXPECT_EQ(spec["constraints"], json(R"(["bx <= 256"])"));
}

TEST(Guesses, SharedMemoryBehindAWrapperIsDynamic) {
    const auto spec = drafted(
        "template <class T> struct Shared { __device__ T* get() { extern __shared__ int s[]; "
        "return (T*)s; } };" +
        kernel_with("double* a",
                    "Shared<double> w; double* s = w.get(); a[x] = s[2 * threadIdx.x + 1];"));
    EXPECT_EQ(spec["shared_bytes"], "16 * bx");
}

TEST(Guesses, AWarpForEachRowIsReadThroughCooperativeGroups) {
    const auto spec = drafted(
        "__global__ void k(float* a, short rows, int columns) { auto warp = "
        "cg::tiled_partition<32>(cg::this_thread_block());"
        "  int row = blockIdx.x * warp.meta_group_size() + warp.meta_group_rank(); if (row >= "
        "rows) return;"
        "  for (int j = warp.thread_rank(); j < columns; j += warp.size()) a[row * columns + j] = "
        "1; }");
    EXPECT_EQ(spec["grid"], json(R"j(["ceil_div(rows, (bx // 32))"])j"));
    EXPECT_EQ(column(spec, "count"), "columns * rows | - | -");
    EXPECT_LE(spec["sizes"]["rows"], INT16_MAX);
}

TEST(Guesses, TilesThatAreNotGuardedMustDivideTheirRow) {
    const auto spec = drafted(
        "__global__ void k(float* a, int w, int pitch) { int x = blockIdx.x * 3 * blockDim.x + "
        "threadIdx.x;"
        "  a += (blockIdx.y * blockDim.y + threadIdx.y) * pitch + x; float next = x < w ? 1 : 0;"
        "  for (int i = 0; i < 3; ++i) a[i * blockDim.x] = next; }");
    EXPECT_THAT(spec["constraints"], ::testing::Contains("w % (3 * bx) == 0"));
    EXPECT_EQ(spec["sizes"]["w"].get<int>() % (3 * spec["default"]["bx"].get<int>()), 0);
    EXPECT_EQ(column(spec, "value"), "- | w | w");
    EXPECT_EQ(column(spec, "count"), "ny * w | - | -");
}

TEST(Guesses, APitchNeverFollowsTheConfig) {
    const auto spec =
        drafted(kernel_with("float* a, int pitch, int w, int h",
                            "if (x < w && y < h) a[y * pitch + x + blockDim.x] = 1;"));
    EXPECT_EQ(column(spec, "value"), "- | w + 256 | w | h");
}

TEST(Guesses, SmallBoundsCountWhereTheyGuardEverything) {
    EXPECT_EQ(drafted(kernel_with("int* a", "if (x < 8) a[x] = 1;"))["grid"][0], "ceil_div(8, bx)");
    EXPECT_EQ(drafted(kernel_with("int* a", "a[x] = x < 8;"))["grid"][0], "ceil_div(n, bx)");
    const auto spec =
        drafted("__global__ void k(int* a, int n) { if (threadIdx.x < n) a[threadIdx.x] = 1; }");
    EXPECT_EQ(column(spec, "value"), "- | 256");
}

TEST(Guesses, OpenclsTypedefsAndLocalMemoryAreRead) {
    const auto spec = drafted(
        "typedef double real; kernel void k(global real* a, constant uchar3* c, local real* s, "
        "uint n) {"
        "  size_t i = get_global_id(0); s[get_local_id(0) + 2] = c[0].x; if (i < n) a[i] = s[0]; }",
        Backend::opencl);
    EXPECT_EQ(column(spec, "type"), "float64 | uint8 | - | uint32");
    EXPECT_EQ(column(spec, "count"), "n | 4 | - | -");
    EXPECT_EQ(spec["shared_bytes"], "8 * bx + 16");
}

TEST(Guesses, ConstantMemoryThatTheKernelReadsIsAnArgument) {
    const auto spec = drafted("__constant__ float unused[3], weights[5][5]; __constant__ int n;" +
                              kernel_with("float* a", "if (x < n) a[x] = weights[1][2];"));
    EXPECT_EQ(column(spec, "name"), "a | n | weights");
    EXPECT_EQ(column(spec, "count"), "n | - | 25");
}

TEST(Guesses, DamagedKernelsAreDraftedOrRefusedAndNeverCrash) {
    const std::string source =
        "template <class T> struct P { T* p; int n[2]; }; typedef P<float> Q; enum E { one = 1 };"
        "__device__ int at(int i, int& n) { return i < n ? i : n - 1; }" +
        kernel_with(
            "Q q, const int* r, float (*a)[4], int n",
            "__shared__ int s[32]; do { x -= 2; } while (x > 0); switch (n) { case one: break; }"
            "for (int j = r[x]; j < r[x + 1]; j *= 2) if (y < n / 3) a[at(j, n)][x % 4] = "
            "*q.p++;") +
        "int main() { dim3 g(4, 2); g.z = 3; k<<<g, dim3(8, 8), 16>>>({}, 0, 0, g.x); }";
    const std::vector<draft::Token> tokens = draft::tokenize(source);
    std::mt19937_64 random(1);
    int drafts = 0;
    for (int round = 0; round < 120; ++round) {
        std::string damaged;
        for (const draft::Token& token : tokens) {
            const auto fate = random() % 150;
            damaged += (fate == 0   ? ""
                        : fate == 1 ? tokens[random() % tokens.size()].text
                                    : token.text) +
                       " ";
        }
        try {
            drafts += drafted(damaged).is_object() ? 1 : 0;
        } catch (const InputError& error) {
            EXPECT_THAT(error.what(), ::testing::HasSubstr("cannot describe"));
        }
    }
    EXPECT_GT(drafts, 50);
}

TEST(Guesses, DeepNestingAndCallsThatMultiplyEndQuickly) {
    std::string source = "__device__ int f0(int i) { return i; }";
    for (int level = 1; level < 8; ++level) {
        source += "__device__ int f" + std::to_string(level) + "(int i) {";
        for (int call = 0; call < 20; ++call) {
            source += "f" + std::to_string(level - 1) + "(i);";
        }
        source += "}";
    }
    const std::string nested = std::string(3000, '(') + "x" + std::string(3000, ')');
    const auto spec =
        drafted(source + kernel_with("int* a, int n", "if (x < n) a[x] = " + nested + "; f7(x);"));
    EXPECT_EQ(column(spec, "count"), "n | -");
}

}  // namespace
}  // namespace warpfit::testing
