# What the solvers of tridiagonal and pentadiagonal systems mean, whatever their C signatures.
# Each diagonal is as long as the system, and holds zeros where it lies outside the matrix.
format: 1
helpers: banded.py

# A solution is accurate against its largest term, so the largest of the right side is added to both sides.
fragments:
  banded_solver:
    terms: 16
    contract: finite_only, any_zero_sign
  gtsv_nopivot:
    like: banded_solver
    operands:
      dl: vector(m, range=(-1, 1))
      d: vector(m, range=(-1, 1))
      du: vector(m, range=(-1, 1))
      B: inout matrix(m, n, ld=ldb, order='COL')
    values: {dl: "diagonal(dl, -1)", d: dominating(d), du: "diagonal(du, 1)"}
    residual: banded_product(solution, dl[:, None], d[:, None], du[:, None]) + peak(B) == B + peak(B)
  # With `pivots`, the large elements lie beside the diagonal, so a solver must pivot.
  gtsv:
    like: gtsv_nopivot
    parameters: {pivots: "choice(True, False)"}
    values:
      dl: crossed(dl, -1) if pivots else diagonal(dl, -1)
      d: crossed(d, 0) if pivots else dominating(d)
      du: crossed(du, 1) if pivots else diagonal(du, 1)
  gtsv_interleaved_batch:
    like: banded_solver
    operands:
      dl: destroyed tensor(m, batchCount, range=(-1, 1))
      d: destroyed tensor(m, batchCount, range=(-1, 1))
      du: destroyed tensor(m, batchCount, range=(-1, 1))
      x: inout tensor(m, batchCount)
    values: {dl: "diagonal(dl, -1)", d: dominating(d), du: "diagonal(du, 1)"}
    residual: banded_product(solution, dl, d, du) + peak(x) == x + peak(x)
  gpsv_interleaved_batch:
    like: gtsv_interleaved_batch
    operands:
      ds: destroyed tensor(m, batchCount, range=(-0.5, 0.5))
      dw: destroyed tensor(m, batchCount, range=(-0.5, 0.5))
    values: {ds: "diagonal(ds, -2)", dw: "diagonal(dw, 2)"}
    residual: banded_product(solution, ds, dl, d, du, dw) + peak(x) == x + peak(x)
  # Every system has a whole stride, since a routine may copy it in aligned pieces.
  gtsv_strided_batch:
    like: banded_solver
    parameters: {batchStride: m}
    operands:
      dl: tensor(batchCount, batchStride, range=(-1, 1))
      d: tensor(batchCount, batchStride, range=(-1, 1))
      du: tensor(batchCount, batchStride, range=(-1, 1))
      x: inout tensor(batchCount, batchStride)
    requires: batchStride >= m
    values: {dl: "diagonal(dl.T, -1, m).T", d: dominating(d), du: "diagonal(du.T, 1, m).T"}
    residual:
      - banded_product(solution.T[:m], dl.T[:m], d.T[:m], du.T[:m]) + peak(x.T[:m]) == x.T[:m] + peak(x.T[:m])
      - solution[:, m:] == x[:, m:]
