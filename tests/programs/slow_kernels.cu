// Kernels with one slow line each, and their cures. A comment names what profdb should find there.

#define KERNEL extern "C" __global__ void
#define INDEX const unsigned i = blockIdx.x * blockDim.x + threadIdx.x

KERNEL divide_doubles(double* x, const double* y) {
  INDEX;
  const double a = x[i], b = y[i];
  x[i] = a / b;  // double division
}

KERNEL multiply_doubles(double* x, const double* y) {
  INDEX;
  x[i] = x[i] * y[i] + 1.0;
}

KERNEL root_of_doubles(double* x) {
  INDEX;
  const double a = x[i];
  x[i] = sqrt(a);  // double root
}

KERNEL double_literal(float* x) {
  INDEX;
  const float a = x[i];
  x[i] = a * 0.3 + 0.1;  // double literal
}

KERNEL divide_floats(float* x, const float* y) {
  INDEX;
  const float a = x[i], b = y[i];
  x[i] = a / b;  // float division
}

KERNEL divide_integers(unsigned* x, unsigned width) {
  INDEX;
  x[i] = i % width;  // integer division
}

KERNEL multiply_floats(float* x, const float* y) {
  INDEX;
  x[i] = x[i] * y[i] + 1.0f;
}

KERNEL copy_halves(short* x, const short* y) {
  INDEX;
  x[i] = y[i];  // narrow copy
}

KERNEL copy_wide(int4* x, const int4* y) {
  INDEX;
  x[i] = y[i];
}
