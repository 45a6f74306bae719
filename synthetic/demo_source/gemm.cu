// c = a * b. A block computes a 128 x 128 tile of c, and each of its 256 threads 8 x 8 of that.
constexpr int TILE = 128;
constexpr int STEP = 8;
constexpr int UNROLL = 2;

__global__ void gemm(const float* a, const float* b, float* c, int n, int depth) {
  __shared__ float as[STEP][TILE], bs[STEP][TILE];
  int row = threadIdx.x / 16 * 8, col = threadIdx.x % 16 * 8;  // model: index
  int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  float acc[8][8] = {};

  for (int start = 0; start < depth; start += STEP) {
    for (int i = threadIdx.x; i < STEP * TILE; i += blockDim.x) {
      as[i % STEP][i / STEP] = a[(top + i / STEP) * depth + start + i % STEP];
      bs[i / TILE][i % TILE] = b[(start + i / TILE) * n + left + i % TILE];  // model: load
    }
    __syncthreads();  // model: barrier
#pragma unroll UNROLL
    for (int k = 0; k < STEP; ++k) {
      float x[8], y[8];
      for (int i = 0; i < 8; ++i) x[i] = as[k][row + i], y[i] = bs[k][col + i];  // model: shared, spill
      for (int i = 0; i < 64; ++i) acc[i / 8][i % 8] += x[i / 8] * y[i % 8];     // model: fp32
    }
    __syncthreads();
  }
  float* out = c + (top + row) * n + left + col;
  for (int i = 0; i < 64; ++i) out[i / 8 * n + i % 8] = acc[i / 8][i % 8];  // model: store
}
