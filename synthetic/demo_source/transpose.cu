// y = x transposed, through a tile in shared memory. Blocks have 32 x 8 threads.
__global__ void transpose(const float* x, float* y, int rows, int columns) {
  __shared__ float tile[32][32];
  int top = blockIdx.y * 32, left = blockIdx.x * 32;  // model: index
  for (int i = threadIdx.y; i < 32; i += 8) {
    tile[i][threadIdx.x] = x[(top + i) * columns + left + threadIdx.x];  // model: load
  }
  __syncthreads();  // model: barrier
  for (int i = threadIdx.y; i < 32; i += 8) {
    float value = tile[threadIdx.x][i];                // model: shared
    y[(left + i) * rows + top + threadIdx.x] = value;  // model: store
  }
}
