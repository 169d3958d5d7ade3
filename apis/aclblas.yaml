# Ascend's BLAS, from hicann/ops-blas. A build has only the routines written for its chip.
format: 1
include: [aclblas_types, blas, lapack]
library: [libops_blas.so, "${ASCEND_HOME_PATH}/lib64/libops_blas.so"]

enums:
  aclblasFillMode_t: {ACLBLAS_UPPER: 121, ACLBLAS_LOWER: 122}
  aclblasDiagType_t: {ACLBLAS_NON_UNIT: 131, ACLBLAS_UNIT: 132}
  aclblasSideMode_t: {ACLBLAS_SIDE_LEFT: 141, ACLBLAS_SIDE_RIGHT: 142}
  aclblasGemmAlgo_t:
    ACLBLAS_GEMM_DEFAULT: 0
    ACLBLAS_GEMM_ALGO0: 1
    ACLBLAS_GEMM_ALGO1: 2
    ACLBLAS_GEMM_ALGO2: 3
    ACLBLAS_GEMM_ALGO3: 4
    ACLBLAS_GEMM_ALGO4: 5
    ACLBLAS_GEMM_ALGO5: 6
    ACLBLAS_GEMM_ALGO6: 7
    ACLBLAS_GEMM_ALGO7: 8
aliases: {sparam0: flag, sparam1: h11, sparam2: h21, sparam3: h12, sparam4: h22, c_value: c, s_value: s}

precisions:
  S: {dtype: float32, T: float, Y: float, Atype: float32, ytype: float32}
  C: {dtype: complex64, T: complex64}
  HSH: {T: uint16_t, Y: uint16_t, Atype: float16, ytype: float16}
  HSS: {T: uint16_t, Y: float, Atype: float16, ytype: float32}
  TST: {T: uint16_t, Y: uint16_t, Atype: bfloat16, ytype: bfloat16}
  TSS: {T: uint16_t, Y: float, Atype: bfloat16, ytype: float32}

prototypes:
  - aclblasStatus_t aclblasCreate(void** handle)
  - aclblasStatus_t aclblasDestroy(void* handle)
  - aclblasStatus_t aclblasSetStream(void* handle, void* stream)
setup:
  - aclblasCreate(&handle)
  - defer aclblasDestroy()
  - aclblasSetStream()

fragments:
  # The Ex routines of level 1 find out which side a scalar is on.
  typed_alpha:
    parameters:
      alpha_on_device: choice(False, True)
      alphaType: choice('float32')
      alpha: scalar(0.75, dtype='float32', on='DEVICE' if alpha_on_device else 'HOST')
  typed_x:
    parameters:
      xType: choice('float32', 'float16', 'bfloat16')
      executionType: choice('float32')
  bytes_dot:
    signature: aclblasStatus_t (void* handle, int64_t n, uint8_t* x, int64_t incx, uint8_t* y, int64_t incy,
      uint8_t* result)
    parameters: {incx: choice(1), incy: choice(1)}
    operands:
      x: vector(n, dtype='complex64')
      y: vector(n, dtype='complex64')
      result: out number(dtype='complex64')
    requires: incx == 1 and incy == 1
  keeps_x:
    operands:
      x: vector(n, inc=incx)
      y: out vector(n, inc=incx)
  typed_gemm:
    parameters:
      Atype: choice('float16', 'bfloat16')
      Btype: Atype
      Ctype: Atype
      computeType: choice('32F')
      algo: choice('DEFAULT')
    # alpha and beta are float whatever the compute type.
    let: {dtype: 'float32'}
    accumulator: ('float16' if computeType in ('16F', '16F_PEDANTIC') else None)

# Scalars are on the host, and results on the device.
functions:
  aclblasSaxpy:
    like: axpy
    signature: aclblasStatus_t (void* handle, int n, const float* alpha, const float* x, int incx, float* y,
      int incy)
  aclblasScopy:
    like: copy
    signature: aclblasStatus_t (void* handle, int n, const float* x, int incx, float* y, int incy)
  aclblasSswap:
    like: swap
    signature: aclblasStatus_t (void* handle, int n, float* x, int incx, float* y, int incy)
  aclblasSscal:
    like: scal
    signature: aclblasStatus_t (void* handle, int n, const float* alpha, float* x, int incx)
  aclblasSdot:
    like: dot
    signature: aclblasStatus_t (void* handle, int64_t n, const float* x, int64_t incx, const float* y,
      int64_t incy, float* result)
  aclblasSnrm2:
    like: nrm2
    signature: aclblasStatus_t (void* handle, int n, const float* x, int incx, float* result)
  aclblasSasum:
    like: asum
    signature: aclblasStatus_t (void* handle, int n, const float* x, int incx, float* result)
  aclblasIsamax:
    like: iamax
    signature: aclblasStatus_t (void* handle, int n, const float* x, int incx, int* result)
    let: {dtype: 'float32'}
  aclblasIsamin:
    like: iamin
    signature: aclblasStatus_t (void* handle, int n, const float* x, int incx, int* result)
    let: {dtype: 'float32'}
  aclblasSrot:
    like: rot
    signature: aclblasStatus_t (void* handle, int n, float* x, int incx, float* y, int incy, const float* c,
      const float* s)
    # Builds for the 950 find out which side each is on.
    parameters:
      c_on_device: choice(False)
      s_on_device: choice(False)
      c: scalar(0.6, on='DEVICE' if c_on_device else 'HOST')
      s: scalar(0.8, on='DEVICE' if s_on_device else 'HOST')
  aclblasSrotg:
    like: rotg
    signature: aclblasStatus_t (void* handle, float* a, float* b, float* c, float* s)
    reference: givens(a, b, 'float32')
  aclblasSrotm:
    like: rotm
    signature: aclblasStatus_t (void* handle, int n, float* x, int incx, float* y, int incy,
      const float* param)
    let: {dtype: 'float32'}
  aclblasSrotmg:
    like: rotmg
    signature: aclblasStatus_t (void* handle, float* d1, float* d2, float* x1, const float* y1, float* param)
    parameters:
      y1: scalar(0.75, on='DEVICE')
  aclblasCaxpy:
    like: axpy
    signature: aclblasStatus_t (void* handle, int64_t n, complex64 alpha, const complex64* x, int64_t incx,
      complex64* y, int64_t incy)
  aclblasCscal:
    like: scal
    signature: aclblasStatus_t (void* handle, int64_t n, complex64 alpha, complex64* x, int64_t incx)
  aclblasSgemv:
    like: gemv
    signature: aclblasStatus_t (void* handle, aclblasOperation_t trans, int m, int n, const float* alpha,
      const float* A, int lda, const float* x, int incx, const float* beta, float* y, int incy)
  aclblasCgemv:
    like: gemv
    signature: aclblasStatus_t (void* handle, aclblasOperation_t trans, int64_t m, int64_t n, complex64 alpha,
      const complex64* A, int64_t lda, const complex64* x, int64_t incx, complex64 beta, complex64* y,
      int64_t incy)
  aclblasSgbmv:
    like: gbmv
    signature: aclblasStatus_t (void* handle, aclblasOperation_t trans, int m, int n, int kl, int ku,
      const float* alpha, const float* A, int lda, const float* x, int incx, const float* beta, float* y,
      int incy)
  aclblasSsymv:
    like: hemv
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, int n, const float* alpha,
      const float* A, int lda, const float* x, int incx, const float* beta, float* y, int incy)
  aclblasSsbmv:
    like: hbmv
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, int n, int k, const float* alpha,
      const float* A, int lda, const float* x, int incx, const float* beta, float* y, int incy)
  aclblasSspmv:
    like: hpmv
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, int n, const float* alpha,
      const float* AP, const float* x, int incx, const float* beta, float* y, int incy)
  aclblasStrmv:
    like: trmv
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, aclblasOperation_t trans,
      aclblasDiagType_t diag, int n, const float* A, int lda, float* x, int incx)
  aclblasStbmv:
    like: tbmv
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, aclblasOperation_t trans,
      aclblasDiagType_t diag, int n, int k, const float* A, int lda, float* x, int incx)
  aclblasStpmv:
    like: tpmv
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, aclblasOperation_t trans,
      aclblasDiagType_t diag, int n, const float* AP, float* x, int incx)
  aclblasStrsv:
    like: trsv
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, aclblasOperation_t trans,
      aclblasDiagType_t diag, int n, const float* A, int lda, float* x, int incx)
  aclblasStbsv:
    like: tbsv
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, aclblasOperation_t trans,
      aclblasDiagType_t diag, int n, int k, const float* A, int lda, float* x, int incx)
  aclblasStpsv:
    like: tpsv
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, aclblasOperation_t trans,
      aclblasDiagType_t diag, int n, const float* AP, float* x, int incx)
  aclblasSger:
    like: ger
    signature: aclblasStatus_t (void* handle, int m, int n, const float* alpha, const float* x, int incx,
      const float* y, int incy, float* A, int lda)
  aclblasSsyr:
    like: her
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, int n, const float* alpha,
      const float* x, int incx, float* A, int lda)
    # Builds for the 910B read alpha from the device, and those for the 950 from the host.
    parameters:
      alpha_on_device: choice(False)
      alpha: scalar(0.75, on='DEVICE' if alpha_on_device else 'HOST')
  aclblasSspr:
    like: hpr
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, int n, const float* alpha,
      const float* x, int incx, float* AP)
  aclblasSsyr2:
    like: her2
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, int n, const float* alpha,
      const float* x, int incx, const float* y, int incy, float* A, int lda)
  aclblasSspr2:
    like: hpr2
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, int n, const float* alpha,
      const float* x, int incx, const float* y, int incy, float* AP)
  aclblasStpttr:
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, int n, const float* AP, float* A,
      int lda)
    operands:
      AP: packed(n, kind='triangular', uplo=uplo)
      A: out matrix(n, n, kind='triangular', uplo=uplo, ld=lda)
    reference: AP
    contract: exact
  aclblasStrttp:
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, int n, const float* A, int lda,
      float* AP)
    operands:
      A: matrix(n, n, kind='triangular', uplo=uplo, ld=lda)
      AP: out packed(n, kind='triangular', uplo=uplo)
    reference: A
    contract: exact
  aclblasStrsm:
    like: trsm
    signature: aclblasStatus_t (void* handle, aclblasSideMode_t side, aclblasFillMode_t uplo,
      aclblasOperation_t trans, aclblasDiagType_t diag, int m, int n, const float* alpha, const float* A,
      int lda, float* B, int ldb)
  aclblasSsymm:
    like: symm
    signature: aclblasStatus_t (void* handle, aclblasSideMode_t side, aclblasFillMode_t uplo, int64_t m,
      int64_t n, const float* alpha, const float* A, int64_t lda, const float* B, int64_t ldb,
      const float* beta, float* C, int64_t ldc)
    # This and Strmm are row-major, as their own tests use them.
    let: {order: 'ROW'}
  aclblasStrmm:
    like: trmm
    signature: aclblasStatus_t (void* handle, aclblasSideMode_t side, aclblasFillMode_t uplo,
      aclblasOperation_t trans, aclblasDiagType_t diag, int m, int n, const float* alpha, const float* A,
      int lda, const float* B, int ldb, float* C, int ldc)
    let: {order: 'ROW'}
    operands:
      B: matrix(m, n, ld=ldb)
      C: out matrix(m, n, ld=ldc)
  aclblasSdgmm:
    signature: aclblasStatus_t (void* handle, aclblasSideMode_t mode, int m, int n, const float* A, int lda,
      const float* x, int incx, float* C, int ldc)
    operands:
      A: matrix(m, n, ld=lda)
      x: vector(m if mode == 'LEFT' else n, inc=incx)
      C: out matrix(m, n, ld=ldc)
    reference: x[:, None] * A if mode == 'LEFT' else A * x
    terms: 1
  aclblasSgemmEx:
    like: gemm
    signature: aclblasStatus_t (void* handle, aclblasOperation_t transA, aclblasOperation_t transB, int m,
      int n, int k, const float* alpha, const float* A, int lda, const float* B, int ldb, const float* beta,
      float* C, int ldc, aclblasGemmAlgo_t algo)
    parameters:
      algo: choice('DEFAULT')
  aclblas<p>gemmBatched:
    for: [S, C]
    like: gemm_batched
    signature: aclblasStatus_t (void* handle, aclblasOperation_t transA, aclblasOperation_t transB, int m,
      int n, int k, const <T>* alpha, const <T>* const A[], int lda, const <T>* const B[], int ldb,
      const <T>* beta, <T>* const C[], int ldc, int batchCount)
  aclblasGemmEx:
    like: [gemm_ex, typed_gemm]
    signature: aclblasStatus_t (void* handle, aclblasOperation_t transA, aclblasOperation_t transB, int m,
      int n, int k, const void* alpha, const void* A, aclDataType Atype, int lda, const void* B,
      aclDataType Btype, int ldb, const void* beta, void* C, aclDataType Ctype, int ldc,
      aclblasComputeType_t computeType, aclblasGemmAlgo_t algo)
  aclblasGemmBatchedEx:
    like: [matrix_product, typed_gemm]
    signature: aclblasStatus_t (void* handle, aclblasOperation_t transA, aclblasOperation_t transB, int m,
      int n, int k, const void* alpha, const void* const A[], aclDataType Atype, int lda,
      const void* const B[], aclDataType Btype, int ldb, const void* beta, void* const C[], aclDataType Ctype,
      int ldc, int batchCount, aclblasComputeType_t computeType, aclblasGemmAlgo_t algo)
    operands:
      A: matrix(m, k, op=transA, ld=lda, dtype=Atype, batch=batchCount)
      B: matrix(k, n, op=transB, ld=ldb, dtype=Btype, batch=batchCount)
      C: inout matrix(m, n, ld=ldc, read=beta != 0, dtype=Ctype, batch=batchCount)
  aclblasAxpyEx:
    like: [axpy, typed_alpha, typed_x]
    signature: aclblasStatus_t (void* handle, int n, const void* alpha, aclDataType alphaType, const void* x,
      aclDataType xType, int incx, void* y, aclDataType yType, int incy, aclDataType executionType)
    parameters: {yType: xType}
    operands:
      x: vector(n, inc=incx, dtype=xType)
      y: inout vector(n, inc=incy, dtype=yType)
  aclblasScalex:
    like: [scal, typed_alpha, typed_x]
    signature: aclblasStatus_t (void* handle, int n, const void* alpha, aclDataType alphaType, void* x,
      aclDataType xType, int incx, aclDataType executionType)
    operands:
      x: inout vector(n if incx > 0 else 0, inc=incx, dtype=xType)
  aclblasDotEx:
    like: [dot, typed_x]
    signature: aclblasStatus_t (void* handle, int n, const void* x, aclDataType xType, int incx,
      const void* y, aclDataType yType, int incy, void* result, aclDataType resultType,
      aclDataType executionType)
    parameters: {yType: xType, resultType: xType}
    operands:
      x: vector(n, inc=incx, dtype=xType)
      y: vector(n, inc=incy, dtype=yType)
      result: out number(dtype=resultType)
  aclblasSnrm2Ex:
    like: nrm2
    signature: aclblasStatus_t (void* handle, aclDataType xtype, const void* x, int64_t n, int64_t incx,
      void* result)
    parameters:
      xtype: choice('float32', 'float16')
    operands:
      x: vector(n, inc=incx, dtype=xtype)
      result: out number(dtype='float32')
  aclblasRotEx:
    like: [rot, typed_x]
    signature: aclblasStatus_t (void* handle, int n, void* x, aclDataType xType, int incx, void* y,
      aclDataType yType, int incy, const void* c, const void* s, aclDataType csType, aclDataType executionType)
    parameters:
      yType: xType
      csType: xType
      c: scalar(0.6, dtype=csType)
      s: scalar(0.8, dtype=csType)
    operands:
      x: inout vector(n, inc=incx, dtype=xType)
      y: inout vector(n, inc=incy, dtype=yType)
  aclblasCcopy:
    like: copy
    signature: aclblasStatus_t (void* handle, complex64* x, complex64* y, int64_t n, int64_t incx, int64_t incy)
  aclblasCswap:
    like: swap
    signature: aclblasStatus_t (void* handle, int64_t n, complex64* x, int64_t incx, complex64* y, int64_t incy)
  aclblasCsscal:
    like: scal
    signature: aclblasStatus_t (void* handle, int64_t n, float alpha, complex64* x, int64_t incx)
  aclblasScnrm2:
    like: nrm2
    signature: aclblasStatus_t (void* handle, int64_t n, complex64* x, int64_t incx, float* result)
    terms: 2 * n
  aclblasCsrot:
    like: rot
    signature: aclblasStatus_t (void* handle, int64_t n, complex64* x, int64_t incx, complex64* y, int64_t incy,
      float c, float s)
  aclblasSmatinvBatched:
    signature: aclblasStatus_t (void* handle, int n, const float* const A[], int lda, float* const Ainv[],
      int lda_inv, int* info, int batchCount)
    operands:
      A: matrix(n, n, ld=lda, batch=batchCount, fill='conditioned')
      Ainv: out matrix(n, n, ld=lda_inv, batch=batchCount)
      info: out vector(batchCount if n > 0 else 0)
    requires: n <= 32
    residual:
      - A @ solution.Ainv == np.eye(n) + 0 * A
      - solution.info == 0 * solution.info
    contract: finite_only
  aclblas<p>gemvBatched:
    for: [S, HSH, HSS, TST, TSS]
    like: gemv_batched
    signature: aclblasStatus_t (void* handle, aclblasOperation_t trans, int m, int n, const float* alpha,
      const <T>* const A[], int lda, const <T>* const x[], int incx, const float* beta, <Y>* const y[], int incy,
      int batchCount)
  aclblas<p>gemvStridedBatched:
    for: [S, HSH, HSS, TST, TSS]
    like: gemv_strided_batched
    signature: aclblasStatus_t (void* handle, aclblasOperation_t trans, int m, int n, const float* alpha,
      const <T>* A, int lda, int64_t strideA, const <T>* x, int incx, int64_t stridex, const float* beta, <Y>* y,
      int incy, int64_t stridey, int batchCount)
  aclblasSgemmGroupedBatched:
    like: gemm_grouped_batched
    signature: aclblasStatus_t (void* handle, int groupCount, const aclblasOperation_t* transA,
      const aclblasOperation_t* transB, const int* m, const int* n, const int* k, const float* alpha,
      const float* const* A, const int* lda, const float* const* B, const int* ldb, const float* beta,
      float* const* C, const int* ldc, const int* batchCount)
    let: {Atype: 'float32', Btype: Atype, Ctype: Atype, pointers_on: 'HOST'}
  aclblasGemmGroupedBatchedEx:
    like: [gemm_grouped_batched, typed_gemm]
    signature: aclblasStatus_t (void* handle, const aclblasOperation_t* transA, const aclblasOperation_t* transB,
      const int* m, const int* n, const int* k, const void* alpha, const void* const A[], aclDataType Atype,
      const int* lda, const void* const B[], aclDataType Btype, const int* ldb, const void* beta, void* const C[],
      aclDataType Ctype, const int* ldc, int groupCount, const int* batchCount, aclblasComputeType_t computeType)
    let: {pointers_on: 'DEVICE', algo: None, dtype: "'float16' if computeType == '16F' else 'float32'"}
  aclblasSgetrfBatched:
    like: getrf_batched
    signature: aclblasStatus_t (void* handle, int n, float* const A[], int lda, int* ipiv, int* info,
      int batchCount)
  aclblasSgetriBatched:
    like: getri_batched
    signature: aclblasStatus_t (void* handle, int n, const float* const A[], int lda, const int* ipiv,
      float* const C[], int ldc, int* info, int batchCount)
  aclblasSgetrsBatched:
    like: getrs_batched
    signature: aclblasStatus_t (void* handle, aclblasOperation_t trans, int n, int nrhs, const float* const A[],
      int lda, const int* ipiv, float* const B[], int ldb, int* info, int batchCount)
    requires: nrhs <= 256
  aclblasSgeqrfBatched:
    like: geqrf_batched
    signature: aclblasStatus_t (void* handle, int m, int n, float* const A[], int lda, float* const tau[],
      int* info, int batchCount)
  aclblasSgelsBatched:
    like: gels_batched
    signature: aclblasStatus_t (void* handle, aclblasOperation_t trans, int m, int n, int nrhs, float* const A[],
      int lda, float* const C[], int ldc, int* info, int batchCount)
  aclblasCdotu:
    like: [dot, bytes_dot]
  aclblasCdotc:
    like: [dotc, bytes_dot]
  aclblasCgerc:
    like: gerc
    signature: aclblasStatus_t (void* handle, int64_t m, int64_t n, complex64 alpha, complex64* x, int64_t incx,
      complex64* y, int64_t incy, complex64* A, int64_t lda)
    # As its own test uses it.
    let: {order: 'ROW'}
  aclblasCtrmv:
    like: trmv
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, aclblasOperation_t trans,
      aclblasDiagType_t diag, int64_t n, complex64* A, int64_t lda, complex64* x, int64_t incx)
    parameters: {incx: "choice(1, 2, 3)"}
    requires: n >= 1 and n <= 8192 and incx > 0
  aclblasColwiseMul:
    signature: aclblasStatus_t (void* handle, int64_t m, int64_t n, uint8_t* A, uint8_t* x, uint8_t* C)
    operands:
      A: tensor(m, n, dtype='complex64')
      x: vector(m, dtype='complex64')
      C: out tensor(m, n, dtype='complex64')
    reference: x[:, None] * A
    terms: 2
  aclblasComplexMatDot:
    signature: aclblasStatus_t (void* handle, int64_t m, int64_t n, complex64* A, complex64* B, complex64* C)
    operands: {A: "tensor(m, n)", B: "tensor(m, n)", C: "out tensor(m, n)"}
    reference: A * B
    terms: 2
  aclblasIamax:
    like: iamax
    signature: aclblasStatus_t (void* handle, int64_t n, uint8_t* x, int64_t incx, uint8_t* result)
    let: {dtype: 'float32'}
    operands:
      x: vector(n if incx > 0 else 0, inc=incx, dtype=dtype)
      result: out number(dtype='int32')
  aclblasCgemvBatched:
    like: batch_of_products
    signature: aclblasStatus_t (void* handle, aclblasOperation_t trans, int64_t m, int64_t n, complex64 alpha,
      complex64* A, int64_t lda, complex64* x, int64_t incx, complex64 beta, complex64* y, int64_t incy,
      int64_t batchCount)
    # As its own test uses it. Each item follows the one before.
    let: {order: 'ROW'}
    operands:
      A: matrix(rows, columns, op=trans, ld=lda, batch=batchCount)
      x: vector(columns, inc=incx, batch=batchCount)
      y: inout vector(rows, inc=incy, read=beta != 0 or columns == 0, batch=batchCount)
  aclblasScopy_legacy:
    like: copy
    signature: aclblasStatus_t (void* handle, uint8_t* x, uint8_t* y, int64_t n, int64_t incx, int64_t incy)
    operands:
      x: vector(n, inc=incx, dtype='float32')
      y: out vector(n, inc=incy, dtype='float32')
  # These two store their matrices as their own tests do, and not as BLAS does.
  aclblasStpmv_legacy:
    like: [tpmv, keeps_x]
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, aclblasOperation_t trans,
      aclblasDiagType_t diag, int64_t n, const float* AP, const float* x, float* y, int64_t incx)
    let: {order: "'COL' if uplo == 'UPPER' else 'ROW'"}
  aclblasStbmv_legacy:
    like: keeps_x
    signature: aclblasStatus_t (void* handle, aclblasFillMode_t uplo, aclblasOperation_t trans,
      aclblasDiagType_t diag, const float* A, int64_t lda, const float* x, float* y, int64_t n, int64_t k,
      int64_t incx)
    parameters: {n: size, k: size(3)}
    operands:
      A: matrix(k + 1, n, order='ROW', ld=lda)
    reference: structured(applied(trans, from_diagonals(A, uplo, diag)), x)
    terms: k + 1
  # Declared, but no source defines it yet. Its page names no triangle, so this is that of Stpmv_legacy.
  aclblasSpmv:
    like: alpha_beta
    signature: aclblasStatus_t (void* handle, const float* AP, const float* x, const float* y, float* z,
      float alpha, float beta, int64_t n, int64_t incx, int64_t incy)
    operands:
      AP: packed(n, kind='symmetric', uplo='LOWER', order='ROW')
      x: vector(n, inc=incx)
      y: vector(n, inc=incy, read=beta != 0)
      z: out vector(n)
    reference: scaled(alpha, AP @ x) + beta * y
    terms: n + 1

tables:
  gemv_batched:
    dtype:
      0: function=aclblasHSHgemvBatched
      1: function=aclblasSgemvBatched
      2: function=aclblasHSSgemvBatched
      3: function=aclblasTSTgemvBatched
      4: function=aclblasTSSgemvBatched
  gemv_strided_batched:
    dtype:
      0: function=aclblasHSHgemvStridedBatched
      1: function=aclblasSgemvStridedBatched
      2: function=aclblasHSSgemvStridedBatched
      3: function=aclblasTSTgemvStridedBatched
      4: function=aclblasTSSgemvStridedBatched
  gemm_grouped_batched:
    dtype:
      0:
  sgels_batched:
    description:
      aarray_nullptr: A=null
      carray_nullptr: C=null
      devinfo_nullptr: info=null
      other:
  srot:
    cs_ptr_mode: {host: ~, device: c_on_device=true s_on_device=true, mixed: s_on_device=true}
  scopy:
    x_align_offset y_align_offset: {0: ~, 1: "probe=layout:misaligned"}
  rotex:
    c_value: {-999999: c=null, other: keep}
    s_value: {-999999: s=null, other: keep}
  sgetrf_batched sgetri_batched getrs_batched matinv_batched:
    pivot_mode: {PIVOT: pivoting=true, NO_PIVOT: pivoting=false}
    info_mode: {NORMAL: has_info=true, NULLPTR: has_info=false}
    matrix_type:
      RANDOM_NONSINGULAR DIAGONALLY_DOMINANT:
      IDENTITY: A=VALUE_DIAG_1
      DIAGONAL: A=RANDOM_DIAG
      UPPER_TRIANGULAR: A=RANDOM_UPPER
      LOWER_TRIANGULAR: A=RANDOM_LOWER
      ILL_CONDITIONED: skip
      SINGULAR_ZERO_COL SINGULAR_DEPENDENT_ROW MIXED: expect=singular
      NULLPTR_HANDLE: handle=null
      NULLPTR_AARRAY NULLPTR_A: A=null
      NULLPTR_BARRAY: B=null
      NULLPTR_CARRAY: C=null
      NULLPTR_AINV: Ainv=null
      NULLPTR_INFOARRAY NULLPTR_INFO: info=null
      NULLPTR_ALL: A=null Ainv=null info=null
