// The softmax of each row of x. A block takes a row.
__device__ float block_max(float value);
__device__ float block_sum(float value);

__global__ void softmax(const float* x, float* y, int n) {
  int start = blockIdx.x * n;  // model: index
  float top = -INFINITY, sum = 0;
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    float value = x[start + i];  // model: load
    float next = fmaxf(top, value);
    sum = sum * __expf(top - next) + __expf(value - next);  // model: fp32
    top = next;
  }
  float row_top = block_max(top);  // model: barrier
  float scale = 1 / block_sum(sum * __expf(top - row_top));
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    y[start + i] = __expf(x[start + i] - row_top) * scale;  // model: store
  }
}
