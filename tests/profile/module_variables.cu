// Kernels of plain_program that write variables. They have a module of their own, since a capture
// holds all variables of its kernel's module.
__device__ int last_width;
__device__ int runs;

// Only a variable depends on the block.
__global__ void stamp(int* out) {
    last_width = blockDim.x;
    *out = 1;
}

// It faults unless its variable is as the program had it.
__global__ void once(int* out) {
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        if (runs++ != 0) {
            __trap();
        }
        *out = 1;
    }
}

void launch_stamp(int* out) { stamp<<<16, 64>>>(out); }
void launch_once(int* out) { once<<<16, 64>>>(out); }
