# LAPACK's C interface: a few solvers and factorisations, each judged by its residuals.
format: 1
library: [liblapacke.so.3, liblapacke.so]
status: int
helpers: shared/lapack.py
enums:
  Layout: {LAPACK_COL_MAJOR: 102 COL, LAPACK_ROW_MAJOR: 101 ROW}
precisions:
  s: {T: float}
  d: {T: double}
  c: {T: complex64}
  z: {T: complex128}
common:
  # It refuses NaN.
  contract: finite_only, any_zero_sign

functions:
  LAPACKE_<p>gesv:
    for: [s, d, c, z]
    signature: int (Layout order, int n, int nrhs, <T>* A, int lda, int* ipiv, <T>* B, int ldb)
    operands:
      A: destroyed matrix(n, n, ld=lda, fill='conditioned')
      ipiv: ignored vector(n)
      B: inout matrix(n, nrhs, ld=ldb, range=(-2, 2))
    residual: A @ solution == B
  LAPACKE_<p>getrf:
    for: [s, d, c, z]
    signature: int (Layout order, int m, int n, <T>* A, int lda, int* ipiv)
    operands:
      A: inout matrix(m, n, ld=lda, fill='conditioned')
      ipiv: out vector(min(m, n))
    residual: multiplied_factors(solution.A, solution.ipiv) == A
  LAPACKE_<p>potrf:
    for: [s, d, c, z]
    signature: int (Layout order, char uplo, int n, <T>* A, int lda)
    parameters: {uplo: "choice('L', 'U')"}
    operands:
      A: inout matrix(n, n, ld=lda, kind='hermitian', uplo=uplo, fill='definite')
    residual: np.tril(solution) @ np.triu(solution) == A
  LAPACKE_<p>syev:
    for: [s, d]
    signature: int (Layout order, char jobz, char uplo, int n, <T>* A, int lda, <T>* w)
    parameters: {uplo: "choice('L', 'U')"}
    let: {jobz: "'V'"}
    operands:
      A: inout matrix(n, n, ld=lda, fill='conditioned')
      w: out vector(n)
    # Eigenvectors are accurate as a whole, and not in each element. Adding 1 to both sides says so.
    residual:
      - (solution.A * solution.w) @ solution.A.T + 1 == symmetric(A, uplo) + 1
      - solution.A.T @ solution.A + 1 == np.eye(n) + 1
      - np.sort(solution.w) == solution.w
