// Each macro makes one change to one kernel. The tests find lines by their comments.
#include <mma.h>

#ifndef BLOCKS
#define BLOCKS 1
#endif
#ifndef TILE
#define TILE 256
#endif
#ifndef HALF
#define HALF 0.5f
#endif

__constant__ float weights[64];

namespace lib {

template <int N>
__global__ void __launch_bounds__(256, BLOCKS) mix(float* p, int n) {
  float a[N];
#pragma unroll
  for (int i = 0; i < N; ++i) a[i] = p[i * n + threadIdx.x];  // loads
  __syncthreads();
#pragma unroll
  for (int i = 0; i < N; ++i) p[i * n] = a[i] * a[(i * 7 + 3) % N] + a[N - 1 - i];  // mixes
}
template __global__ void mix<64>(float*, int);

}  // namespace lib

__global__ void tile(float* p, int n) {  // tile begins
  __shared__ float s[TILE];
  s[threadIdx.x] = p[threadIdx.x] * weights[n];
  __syncthreads();
  p[0] = s[n];
}

__device__ __noinline__ float part_of(float x) {
  return x * HALF;  // halves
}

extern "C" __global__ void scale(float* p) {
#ifdef OFFSET
  p[threadIdx.x] = part_of(p[threadIdx.x]) + p[OFFSET];
#else
  p[threadIdx.x] = part_of(p[threadIdx.x]);
#endif
}

__global__ void product(const half* a, float* c) {
#ifdef NO_TENSOR
  c[threadIdx.x] = __half2float(a[threadIdx.x]) * __half2float(a[256]);
#else
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0);
  load_matrix_sync(left, a, 16);
  load_matrix_sync(right, a + 256, 16);
  mma_sync(sum, left, right, sum);  // multiplies
  store_matrix_sync(c, sum, 16, mem_row_major);
#endif
}
