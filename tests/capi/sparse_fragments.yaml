# The shared fragments for sparse matrices, on the routines of fragments.c.
format: 1
include: conversions
common:
  parameters: {fault: choice(0), dir: "choice('ROW', 'COLUMN')", numeric: "choice(True, False)"}
  let: {dtype: 'float32', by_row: True, base_c: 0}
functions:
  sliced_solve:
    like: spsv
    signature: void (int fault, int m, float alpha, int base, int slice_width, int slices, const int* starts,
      const int* columns, const float* values, const float* x, float* y)
    parameters: {slice_width: choice(1)}
    let: {format: 'SLICED_ELL', uplo: 'LOWER', diag: 'NON_UNIT', opA: 'N'}
    steps: ["call(slices=A.slices, starts=A.row_array, columns=A.column_array, values=A.values)"]
  sddmm:
    like: sddmm
    signature: void (int fault, int m, int k, float alpha, const float* X, int ldx, const float* Y, int ldy,
      float beta, const int* offsets, const int* columns, float* values)
    let: {format: 'CSR', base: 0, opX: 'N', opY: 'N', orderX: 'COL', orderY: 'COL'}
    steps: ["call(offsets=A.row_array, columns=A.column_array, values=A.values)"]
  coo2csr:
    like: coo2csr
    signature: void (int fault, int m, int nnz, int base, const int* rows, int* offsets)
    steps: ["call(nnz=A.nnz, rows=A.row_array)"]
  csr2coo:
    like: csr2coo
    signature: void (int fault, int m, int base, const int* offsets, int* rows)
    steps: [call(offsets=A.row_array)]
  csr2csc:
    like: csr2csc
    signature: void bsr2bsc(int fault, int m, int n, int base, int numeric, int outer, int inner, int turns,
      const int* starts, const int* columns, const float* from, float* values, int* offsets, int* indices)
    steps: ["call(0, m, n, base, numeric != fault, 1, 1, 0, A.row_array, A.column_array, A.values)"]
  bsr2bsc:
    like: gebsr2gebsc
    signature: void (int fault, int m, int n, int base, int numeric, int outer, int inner, int turns,
      const int* starts, const int* columns, const float* blocks, float* values, int* offsets, int* indices)
    steps: ["call(inner=rowBlockDimA * colBlockDimA // outer, starts=A.row_array, columns=A.column_array)"]
  csr2bsr:
    like: csr2gebsr
    signature: void (int fault, int by_rows, int m, int n, int rowBlockDim, int colBlockDim, const int* starts,
      const int* columns, const float* from, float* values, int* offsets, int* indices, int* count)
    steps: ["call(by_rows=dir == 'ROW', starts=A.row_array, columns=A.column_array, from=A.values)"]
  count_rows:
    like: nnz
    signature: void (int fault, int m, int n, const float* A, int ld, int* counts, int* count)
  dense2csc:
    like: dense2sparse
    signature: void (int fault, int m, int n, const float* A, int ld, float* values, int* row_array,
      int* column_array, int64_t* count)
    let: {format: 'CSC'}
  dense2ell:
    like: dense2blocked_ell
    signature: void (int fault, int m, int n, int block_size, int ell_cols, const float* A, int ld,
      const int* indices, float* values)
  gather:
    like: gather
    signature: void (int fault, int nnz, int base, const int* indices, const float* y, float* values)
  scatter:
    like: scatter
    signature: void (int fault, int nnz, int base, const int* indices, const float* values, float* y)
  scatter_by_sums:
    like: scatter
    signature: void (int fault, int nnz, const int* indices, const float* values, float* y)
  spvv:
    like: spvv
    signature: void (int fault, int nnz, int base, const int* indices, const float* values, const float* y,
      float* result)
    let: {computeType: dtype}
  wide_csr2coo:
    like: csr2coo
    signature: void (int fault, int m, const int64_t* offsets, int* rows)
    operands: {A: "sparse(m, n, offsets='int64')"}
    steps: [call(offsets=A.row_array)]
  coosort:
    like: coosort
    signature: void (int fault, int nnz, int* rows, int* columns, int* P)
  csrsort:
    like: csrsort
    signature: void (int fault, int m, int base, const int* offsets, int* indices, int* P)
