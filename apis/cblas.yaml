# CBLAS levels 1 to 3, and OpenBLAS's additions. Any CBLAS with 32-bit integers works through --library.
format: 1
include: blas
library: [libopenblas.so.0, libcblas.so.3, libblas.so.3]
error_hook: [xerbla_, cblas_xerbla]

enums:
  CBLAS_ORDER: {CblasColMajor: 102 COL, CblasRowMajor: 101 ROW}
  CBLAS_TRANSPOSE: {CblasNoTrans: 111 N, CblasTrans: 112 T, CblasConjTrans: 113 C}
  CBLAS_UPLO: {CblasUpper: 121, CblasLower: 122}
  CBLAS_DIAG: {CblasNonUnit: 131 NON_UNIT, CblasUnit: 132}
  CBLAS_SIDE: {CblasLeft: 141, CblasRight: 142}
aliases: {layout: order, trans_a: trans}

# T is an element, R its real part, and S a scalar argument: complex ones go by pointer.
precisions:
  s: {dtype: float32, T: float, R: float, S: float, r: s, he: sy, hb: sb, hp: sp}
  d: {dtype: float64, T: double, R: double, S: double, r: d, he: sy, hb: sb, hp: sp}
  c: {dtype: complex64, T: complex64, R: float, S: const complex64*, r: sc, rs: cs, cz: c, he: he, hb: hb, hp: hp}
  z: {dtype: complex128, T: complex128, R: double, S: const complex128*, r: dz, rs: zd, cz: z, he: he, hb: hb, hp: hp}

functions:
  # Level 1
  cblas_<p>axpy:
    for: [s, d, c, z]
    like: axpy
    signature: void (int n, <S> alpha, const <T>* x, int incx, <T>* y, int incy)
  cblas_<p>copy:
    for: [s, d, c, z]
    like: copy
    signature: void (int n, const <T>* x, int incx, <T>* y, int incy)
  cblas_<p>swap:
    for: [s, d, c, z]
    like: swap
    signature: void (int n, <T>* x, int incx, <T>* y, int incy)
  cblas_<p>scal:
    for: [s, d, c, z]
    like: scal
    signature: void (int n, <S> alpha, <T>* x, int incx)
  cblas_<rs>scal:
    for: [c, z]
    like: scal
    signature: void (int n, <R> alpha, <T>* x, int incx)
  cblas_<p>dot:
    for: [s, d]
    like: dot
    signature: <T> (int n, const <T>* x, int incx, const <T>* y, int incy)
  cblas_dsdot:
    for: [s]
    like: dot
    signature: double (int n, const <T>* x, int incx, const <T>* y, int incy)
  cblas_sdsdot:
    for: [s]
    like: [alpha, dot]
    signature: float (int n, <S> alpha, const <T>* x, int incx, const <T>* y, int incy)
    reference: alpha + x @ y
  cblas_<p>dotu_sub:
    for: [c, z]
    like: dot
    signature: void (int n, const <T>* x, int incx, const <T>* y, int incy, <T>* result)
  cblas_<p>dotc_sub:
    for: [c, z]
    like: dotc
    signature: void (int n, const <T>* x, int incx, const <T>* y, int incy, <T>* result)
  cblas_<r>nrm2:
    for: [s, d, c, z]
    like: nrm2
    signature: <R> (int n, const <T>* x, int incx)
    # Libraries disagree on a negative increment here.
    requires: incx > 0
  cblas_<r>asum:
    for: [s, d, c, z]
    like: asum
    signature: <R> (int n, const <T>* x, int incx)
  cblas_i<p>amax:
    for: [s, d, c, z]
    like: iamax
    signature: size_t (int n, const <T>* x, int incx)
    let: {first_index: 0}
  cblas_<p>rot:
    for: [s, d]
    like: rot
    signature: void (int n, <T>* x, int incx, <T>* y, int incy, <R> c, <R> s)
  cblas_<rs>rot:
    for: [c, z]
    like: rot
    signature: void (int n, <T>* x, int incx, <T>* y, int incy, <R> c, <R> s)
  cblas_<p>rotg:
    for: [s, d]
    like: rotg
    signature: void (<T>* a, <T>* b, <T>* c, <T>* s)
  cblas_<cz>rotg:
    for: [c, z]
    signature: void (<T>* a, <T>* b, <R>* c, <T>* s)
    operands:
      a: inout number(range=(0.25, 2))
      b: number()
      c: out number()
      s: out number()
    reference: complex_givens(a, b)
    contract: finite_only
  cblas_<p>rotm:
    for: [s, d]
    like: rotm
    signature: void (int n, <T>* x, int incx, <T>* y, int incy, const <T>* param)
  cblas_<p>rotmg:
    for: [s, d]
    like: rotmg
    signature: void (<T>* d1, <T>* d2, <T>* x1, <T> y1, <T>* param)

  # Level 2
  cblas_<p>gemv:
    for: [s, d, c, z]
    like: gemv
    signature: void (CBLAS_ORDER order, CBLAS_TRANSPOSE trans, int m, int n, <S> alpha, const <T>* A, int lda,
      const <T>* x, int incx, <S> beta, <T>* y, int incy)
  cblas_<p>gbmv:
    for: [s, d, c, z]
    like: gbmv
    signature: void (CBLAS_ORDER order, CBLAS_TRANSPOSE trans, int m, int n, int kl, int ku, <S> alpha,
      const <T>* A, int lda, const <T>* x, int incx, <S> beta, <T>* y, int incy)
  cblas_<p><he>mv:
    for: [s, d, c, z]
    like: hemv
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, int n, <S> alpha, const <T>* A, int lda,
      const <T>* x, int incx, <S> beta, <T>* y, int incy)
  cblas_<p><hb>mv:
    for: [s, d, c, z]
    like: hbmv
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, int n, int k, <S> alpha, const <T>* A, int lda,
      const <T>* x, int incx, <S> beta, <T>* y, int incy)
  cblas_<p><hp>mv:
    for: [s, d, c, z]
    like: hpmv
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, int n, <S> alpha, const <T>* AP, const <T>* x,
      int incx, <S> beta, <T>* y, int incy)
  cblas_<p>trmv:
    for: [s, d, c, z]
    like: trmv
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, int n,
      const <T>* A, int lda, <T>* x, int incx)
  cblas_<p>tbmv:
    for: [s, d, c, z]
    like: tbmv
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, int n, int k,
      const <T>* A, int lda, <T>* x, int incx)
  cblas_<p>tpmv:
    for: [s, d, c, z]
    like: tpmv
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, int n,
      const <T>* AP, <T>* x, int incx)
  cblas_<p>trsv:
    for: [s, d, c, z]
    like: trsv
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, int n,
      const <T>* A, int lda, <T>* x, int incx)
  cblas_<p>tbsv:
    for: [s, d, c, z]
    like: tbsv
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, int n, int k,
      const <T>* A, int lda, <T>* x, int incx)
  cblas_<p>tpsv:
    for: [s, d, c, z]
    like: tpsv
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, int n,
      const <T>* AP, <T>* x, int incx)
  cblas_<p>ger:
    for: [s, d]
    like: ger
    signature: void (CBLAS_ORDER order, int m, int n, <S> alpha, const <T>* x, int incx, const <T>* y,
      int incy, <T>* A, int lda)
  cblas_<p>geru:
    for: [c, z]
    like: ger
    signature: void (CBLAS_ORDER order, int m, int n, <S> alpha, const <T>* x, int incx, const <T>* y,
      int incy, <T>* A, int lda)
  cblas_<p>gerc:
    for: [c, z]
    like: gerc
    signature: void (CBLAS_ORDER order, int m, int n, <S> alpha, const <T>* x, int incx, const <T>* y,
      int incy, <T>* A, int lda)
  cblas_<p><he>r:
    for: [s, d, c, z]
    like: her
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, int n, <R> alpha, const <T>* x, int incx, <T>* A,
      int lda)
  cblas_<p><hp>r:
    for: [s, d, c, z]
    like: hpr
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, int n, <R> alpha, const <T>* x, int incx, <T>* AP)
  cblas_<p><he>r2:
    for: [s, d, c, z]
    like: her2
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, int n, <S> alpha, const <T>* x, int incx,
      const <T>* y, int incy, <T>* A, int lda)
  cblas_<p><hp>r2:
    for: [s, d, c, z]
    like: hpr2
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, int n, <S> alpha, const <T>* x, int incx,
      const <T>* y, int incy, <T>* AP)

  # Level 3
  cblas_<p>gemm:
    for: [s, d, c, z]
    like: gemm
    signature: void (CBLAS_ORDER order, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int m, int n, int k,
      <S> alpha, const <T>* A, int lda, const <T>* B, int ldb, <S> beta, <T>* C, int ldc)
  cblas_<p>symm:
    for: [s, d, c, z]
    like: symm
    signature: void (CBLAS_ORDER order, CBLAS_SIDE side, CBLAS_UPLO uplo, int m, int n, <S> alpha,
      const <T>* A, int lda, const <T>* B, int ldb, <S> beta, <T>* C, int ldc)
  cblas_<p>hemm:
    for: [c, z]
    like: hemm
    signature: void (CBLAS_ORDER order, CBLAS_SIDE side, CBLAS_UPLO uplo, int m, int n, <S> alpha,
      const <T>* A, int lda, const <T>* B, int ldb, <S> beta, <T>* C, int ldc)
  cblas_<p>syrk:
    for: [s, d, c, z]
    like: syrk
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, int n, int k, <S> alpha,
      const <T>* A, int lda, <S> beta, <T>* C, int ldc)
  cblas_<p>herk:
    for: [c, z]
    like: herk
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, int n, int k, <R> alpha,
      const <T>* A, int lda, <R> beta, <T>* C, int ldc)
  cblas_<p>syr2k:
    for: [s, d, c, z]
    like: syr2k
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, int n, int k, <S> alpha,
      const <T>* A, int lda, const <T>* B, int ldb, <S> beta, <T>* C, int ldc)
  cblas_<p>her2k:
    for: [c, z]
    like: her2k
    signature: void (CBLAS_ORDER order, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, int n, int k, <S> alpha,
      const <T>* A, int lda, const <T>* B, int ldb, <R> beta, <T>* C, int ldc)
  cblas_<p>trmm:
    for: [s, d, c, z]
    like: trmm
    signature: void (CBLAS_ORDER order, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
      CBLAS_DIAG diag, int m, int n, <S> alpha, const <T>* A, int lda, <T>* B, int ldb)
  cblas_<p>trsm:
    for: [s, d, c, z]
    like: trsm
    signature: void (CBLAS_ORDER order, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans,
      CBLAS_DIAG diag, int m, int n, <S> alpha, const <T>* A, int lda, <T>* B, int ldb)

  # OpenBLAS's additions. Nothing says what those that scale or search make of NaN.
  cblas_<p>axpby:
    for: [s, d, c, z]
    like: [alpha_beta, two_vectors]
    signature: void (int n, <S> alpha, const <T>* x, int incx, <S> beta, <T>* y, int incy)
    reference: alpha * x + beta * y
    contract: finite_only
    terms: 2
  cblas_<p>dotu:
    for: [c, z]
    like: dot
    signature: <T> (int n, const <T>* x, int incx, const <T>* y, int incy)
  cblas_<p>dotc:
    for: [c, z]
    like: dotc
    signature: <T> (int n, const <T>* x, int incx, const <T>* y, int incy)
  cblas_<p>sum:
    for: [s, d]
    like: reduction
    signature: <R> (int n, const <T>* x, int incx)
    reference: x.sum()
    terms: n
  cblas_<r>sum:
    for: [c, z]
    like: reduction
    signature: <R> (int n, const <T>* x, int incx)
    reference: (x.real + x.imag).sum()
    terms: n
  cblas_i<p>amin:
    for: [s, d, c, z]
    like: iamin
    signature: size_t (int n, const <T>* x, int incx)
    let: {first_index: 0}
  cblas_i<p>max:
    for: [s, d]
    like: reduction
    signature: size_t (int n, const <T>* x, int incx)
    reference: x.argmax() if n else 0
    contract: finite_only
  cblas_i<p>min:
    for: [s, d]
    like: reduction
    signature: size_t (int n, const <T>* x, int incx)
    reference: x.argmin() if n else 0
    contract: finite_only
  cblas_<p>gemm3m:
    for: [c, z]
    like: gemm
    signature: void (CBLAS_ORDER order, CBLAS_TRANSPOSE transA, CBLAS_TRANSPOSE transB, int m, int n, int k,
      <S> alpha, const <T>* A, int lda, const <T>* B, int ldb, <S> beta, <T>* C, int ldc)
    # Its three real products are of sums of parts.
    terms: 4 * k + 4
  cblas_<p>geadd:
    for: [s, d, c, z]
    like: alpha_beta
    signature: void (CBLAS_ORDER order, int m, int n, <S> alpha, const <T>* A, int lda, <S> beta, <T>* C,
      int ldc)
    operands:
      A: matrix(m, n, ld=lda)
      C: inout matrix(m, n, ld=ldc)
    reference: alpha * A + beta * C
    contract: finite_only
    terms: 2
  cblas_<p>omatcopy:
    for: [s, d, c, z]
    like: alpha
    signature: void (CBLAS_ORDER order, CBLAS_TRANSPOSE trans, int m, int n, <S> alpha, const <T>* A, int lda,
      <T>* B, int ldb)
    requires: m > 0 and n > 0
    let:
      rows: m if trans == 'N' else n
      columns: n if trans == 'N' else m
    operands:
      A: matrix(rows, columns, op=trans, ld=lda)
      B: out matrix(rows, columns, ld=ldb)
    reference: alpha * A
    contract: finite_only
    terms: 2
  cblas_<p>imatcopy:
    for: [s, d, c, z]
    like: alpha
    signature: void (CBLAS_ORDER order, CBLAS_TRANSPOSE trans, int m, int n, <S> alpha, <T>* A, int lda,
      int ldb)
    # An operand keeps its shape and its layout, so only square matrices are covered.
    let: {m: n}
    requires: n > 0
    operands:
      A: inout matrix(n, n, ld=lda)
    steps: call(ldb=lda)
    reference: alpha * (A if trans == 'N' else A.T if trans == 'T' else adjoint(A))
    contract: finite_only
    terms: 2
