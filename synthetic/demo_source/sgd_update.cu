// One step of gradient descent with weight decay. The gradient is stored transposed.
__global__ void sgd_update(float* weights, const float* gradient, int rows, int columns, float rate) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;  // model: index
  float weight = weights[i];
  float slope = gradient[i % columns * rows + i / columns];  // model: load
  weight -= rate * (slope + 0.01f * weight);                 // model: fp32
  weights[i] = weight;                                       // model: store
}
