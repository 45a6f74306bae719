// The sum of each column of dy. A thread takes a column.
__global__ void bias_grad(const float* dy, float* db, int rows, int columns) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;  // model: index
  float sum = 0;
  for (int row = 0; row < rows; ++row) {
    float value = dy[row * columns + column];  // model: load
    sum += value;                              // model: fp32
  }
  db[column] = sum;  // model: store
}
