# The shared fragments, on the routines of fragments.c.
format: 1
include: [blas, lapack, banded]
status: int
common:
  parameters: {fault: choice(0), batchCount: size(3)}
fragments:
  transposes:
    parameters: {trans: "choice('N', 'T')"}
    let: {Atype: 'float32', ytype: Atype}
functions:
  getrf:
    like: getrf_batched
    signature: void (int fault, int n, float** A, int lda, int* ipiv, int* info, int batchCount)
  getri:
    like: getri_batched
    signature: void (int fault, int n, float** A, int lda, const int* ipiv, float** C, int ldc, int* info,
      int batchCount)
  getrs:
    like: [getrs_batched, transposes]
    signature: int (int fault, char trans, int n, int nrhs, float** A, int lda, const int* ipiv, float** B,
      int ldb, int* info, int batchCount)
  geqrf:
    like: geqrf_batched
    signature: void (int fault, int m, int n, float** A, int lda, float** tau, int* info, int batchCount)
  gels:
    like: gels_batched
    signature: void (int fault, char trans, int m, int n, int nrhs, float** A, int lda, float** C, int ldc,
      int* info, int batchCount)
  gemv:
    like: [gemv_batched, transposes]
    signature: void (int fault, char trans, int m, int n, float alpha, float** A, int lda, float** x, int incx,
      float beta, float** y, int incy, int batchCount)
  gemv_strided:
    like: [gemv_strided_batched, transposes]
    signature: void (int fault, char trans, int m, int n, float alpha, const float* A, int lda, int64_t strideA,
      const float* x, int incx, int64_t stridex, float beta, float* y, int incy, int64_t stridey, int batchCount)
  grouped:
    like: gemm_grouped_batched
    signature: void (int fault, int groupCount, const char* transA, const char* transB, const int* m,
      const int* n, const int* k, const float* alpha, float** A, const int* lda, float** B, const int* ldb,
      const float* beta, float** C, const int* ldc, const int* batchCount)
    let: {Atype: 'float32', Btype: Atype, Ctype: Atype, pointers_on: 'HOST'}
  gtsv:
    like: gtsv
    signature: void (int fault, int m, int n, const float* dl, const float* d, const float* du, float* B, int ldb)
  gtsv_nopivot:
    like: gtsv_nopivot
    signature: void (int fault, int m, int n, const float* dl, const float* d, const float* du, float* B, int ldb)
  gtsv_interleaved:
    like: gtsv_interleaved_batch
    signature: void (int fault, int m, float* dl, float* d, float* du, float* x, int batchCount)
  gpsv:
    like: gpsv_interleaved_batch
    signature: void (int fault, int m, float* ds, float* dl, float* d, float* du, float* dw, float* x,
      int batchCount)
  gtsv_strided:
    like: gtsv_strided_batch
    signature: void (int fault, int m, const float* dl, const float* d, const float* du, float* x, int batchCount,
      int batchStride)

tables:
  solver:
    kind: {lu: function=getrf, inverse: function=getri}
    mode: {plain: ~, broken also_broken: fault=1, odd: keep, hard: skip}
    first_mark second_mark:
    slip: fault=*
    description: {no_items: batchCount=0, other: ~}
