// Scales each row of x to mean 0 and variance 1. A block takes a row of 2560 values.
__device__ float block_sum(float value);

__global__ void layer_norm(const float* x, float* y) {
  int start = blockIdx.x * 2560 + threadIdx.x;  // model: index
  float values[10], sum = 0, squares = 0;
  for (int i = 0; i < 10; ++i) {
    values[i] = x[start + 256 * i];                      // model: load
    sum += values[i], squares += values[i] * values[i];  // model: fp32
  }
  float mean = block_sum(sum) / 2560;  // model: barrier
  float variance = block_sum(squares) / 2560 - mean * mean;
  for (int i = 0; i < 10; ++i) {
    float scaled = (values[i] - mean) / sqrt(variance + 1e-5);  // model: fp64
    y[start + 256 * i] = scaled;                                // model: store
  }
}
