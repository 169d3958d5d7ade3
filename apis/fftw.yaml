# FFTW 3 in double precision. Planning may write the arrays, so they are filled again afterwards.
format: 1
library: [libfftw3.so.3, libfftw3.so]
constants: {FFTW_FORWARD: -1, FFTW_BACKWARD: 1, FFTW_MEASURE: 0, FFTW_ESTIMATE: 64}
structs:
  fftw_iodim: int n; int is; int os
prototypes:
  - void* fftw_plan_dft(int rank, const int* n, complex128* x, complex128* y, int sign, unsigned flags)
  - void* fftw_plan_dft_r2c_1d(int n, double* x, complex128* y, unsigned flags)
  - void* fftw_plan_dft_c2r_1d(int n, complex128* x, double* y, unsigned flags)
  - void* fftw_plan_guru_dft(int rank, const fftw_iodim* dims, int loops, const fftw_iodim* loop_dims, complex128* x,
      complex128* y, int sign, unsigned flags)
  - void fftw_destroy_plan(void* plan)

common:
  signature: void fftw_execute(void* plan)
  parameters:
    n: size(12)
    flags: choice(FFTW_ESTIMATE, FFTW_MEASURE)
  # Measuring a plan for a long transform takes minutes.
  requires: [n > 0, flags == FFTW_ESTIMATE or n <= 64]
  steps: [defer fftw_destroy_plan(plan), refill(), call()]
  # Measuring may choose another algorithm each time, and so may another alignment.
  contract: finite_only, any_zero_sign, nondeterministic

fragments:
  complex_rows:
    parameters: {m: size(5), sign: "choice(FFTW_FORWARD, FFTW_BACKWARD)"}
    requires: [m > 0, flags == FFTW_ESTIMATE or m <= 64]
    operands:
      x: tensor(m, n, dtype='complex128')
      y: out tensor(m, n, dtype='complex128')

functions:
  fftw_dft_2d:
    like: complex_rows
    before: ["plan = fftw_plan_dft(x.rank, x.shape)"]
    reference: np.fft.fft2(x) if sign < 0 else np.fft.ifft2(x, norm='forward')
  fftw_guru_dft:
    like: complex_rows
    before: ["plan = fftw_plan_guru_dft(1, (n, x.stride1, y.stride1), 1, (m, x.stride0, y.stride0))"]
    reference: np.fft.fft(x) if sign < 0 else np.fft.ifft(x, norm='forward')
  fftw_dft_r2c_1d:
    before: [plan = fftw_plan_dft_r2c_1d()]
    operands:
      x: vector(n, dtype='float64')
      y: out vector(n // 2 + 1, dtype='complex128')
    reference: np.fft.rfft(x)
  fftw_dft_c2r_1d:
    before: [plan = fftw_plan_dft_c2r_1d()]
    operands:
      x: destroyed vector(n // 2 + 1, dtype='complex128')
      y: out vector(n, dtype='float64')
    reference: np.fft.irfft(x, n, norm='forward')
