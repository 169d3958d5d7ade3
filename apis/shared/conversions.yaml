# What the routines that convert, sort and count sparse entries mean, whatever their C signatures.
format: 1
include: sparse
helpers: conversions.py

fragments:
  indexed:
    like: no_scalar
    let: {first: "1 if base in (1, 'ONE') else 0"}
  rearranges:
    like: indexed
    contract: only exact
  from_csr:
    like: [rearranges, csr_only]
    parameters: {n: size, bandwidth: None}
    operands:
      A: sparse(m, n, format=format, base=base, density=density, empty_rows=empty_rows, bandwidth=bandwidth)
  coo2csr:
    like: from_csr
    let: {format: 'COO'}
    operands:
      offsets: out vector(m + 1)
    reference: offsets_of(A.row_array - first, m) + first
  csr2coo:
    like: from_csr
    operands:
      rows: out vector(A.nnz)
    reference: rows_of(A.row_array) + first
  # Unless `numeric` is true, the values stay as they were.
  csr2csc:
    like: from_csr
    operands:
      values: inout vector(A.nnz, read=not numeric)
      offsets: out vector(n + 1)
      indices: out vector(A.nnz)
    reference: A.values[by_column(A.column_array)] if numeric else values,
      *transposed_pattern(A.row_array, A.column_array, n, first)
  # A has an entry for each block.
  gebsr2gebsc:
    like: csr2csc
    parameters:
      rowBlockDimA: size(2)
      colBlockDimA: size(3)
      rowBlockDimC: rowBlockDimA
      colBlockDimC: colBlockDimA
    let: {outer: rowBlockDimA if dir == 'ROW' else colBlockDimA, turns: rowBlockDimC != rowBlockDimA}
    operands:
      blocks: tensor(A.nnz, rowBlockDimA * colBlockDimA)
      values: inout tensor(A.nnz, rowBlockDimA * colBlockDimA, read=not numeric)
    requires:
      - min(rowBlockDimA, colBlockDimA) > 0
      - (rowBlockDimC, colBlockDimC) in ((rowBlockDimA, colBlockDimA), (colBlockDimA, rowBlockDimA))
    reference: turned(blocks[by_column(A.column_array)], outer if turns else 1) if numeric else values,
      *transposed_pattern(A.row_array, A.column_array, n, first)
  csr2gebsr:
    like: from_csr
    parameters: {rowBlockDim: size(2), colBlockDim: size(3)}
    let:
      block: (max(rowBlockDim, 1), max(colBlockDim, 1))
      firstC: 1 if base_c in (1, 'ONE') else 0
    operands:
      A: sparse(m, n, base=base, density=density, empty_rows=empty_rows, block=block)
      values: out tensor(A.blocks, rowBlockDim * colBlockDim, dtype=dtype)
      offsets: out vector((m - 1) // max(rowBlockDim, 1) + 2)
      indices: out vector(A.blocks)
      count: out number(dtype='int32')
    requires: min(rowBlockDim, colBlockDim) > 0
    reference: in_blocks(rows_of(A.row_array), A.column_array - first, A.values, m, block, dir, firstC)

  from_dense:
    like: rearranges
    parameters: {n: size, nnz: round(m * n * density)}
    let: {empty_rows: None, unsorted: None}
    operands:
      A: matrix(m, n, ld=ld)
    values: {A: "with_nonzeros(A, nnz)"}
  nnz:
    like: from_dense
    let: {format: None}
    operands:
      counts: out vector(m if dir == 'ROW' else n)
      count: out number(dtype='int32')
    reference: np.count_nonzero(A, axis=int(dir == 'ROW')), np.count_nonzero(A)
  dense2sparse:
    like: from_dense
    operands:
      values: out vector(nnz)
      row_array: out vector(m + 1 if format == 'CSR' else nnz, dtype=index_type)
      column_array: out vector(n + 1 if format == 'CSC' else nnz, dtype=index_type)
      count: out number(dtype='int64', on='HOST')
    reference: compressed(A, format, first)
  # The caller chooses the blocks. An index outside the matrix gives a block of zeros.
  dense2blocked_ell:
    like: from_dense
    parameters: {block_size: "choice(2, 1, 4)", m: size(12), n: size(16), ell_cols: block_size}
    let: {format: None}
    operands:
      indices: tensor(m // block_size, ell_cols // block_size, dtype=index_type, range=(-1, n // block_size + 1))
      values: out tensor(indices.shape, block_size, block_size)
    requires: m % block_size + n % block_size + ell_cols % block_size == 0 and ell_cols <= n
    reference: chosen_blocks(A, indices - first, block_size)

  sparse_vector:
    like: [indexed, no_pattern]
    parameters: {vec_size: size(13), nnz: size(5), dn_size: vec_size, idx_sorted: "choice(True, False)"}
    let: {m: None}
    operands:
      indices: vector(nnz, dtype=index_type, range=(0, 100000))
    requires: nnz <= vec_size
    values: {indices: "distinct(indices, vec_size, idx_sorted) + first"}
  gather:
    like: [sparse_vector, rearranges]
    operands: {y: vector(dn_size), values: out vector(nnz)}
    reference: y[indices - first]
  scatter:
    like: [sparse_vector, rearranges]
    operands: {values: vector(nnz), y: inout vector(dn_size)}
    reference: scattered(y, indices - first, values)
  spvv:
    like: sparse_vector
    operands: {values: vector(nnz), y: vector(dn_size), result: out number(dtype=computeType)}
    reference: values @ y[indices - first]
    terms: nnz

  # An index may occur twice, and the order of such entries is kept.
  sorts:
    like: [rearranges, no_pattern]
    parameters: {n: size, nnz: size(40)}
    operands:
      P: inout vector(nnz)
    values: {P: np.arange(nnz)}
    requires: min(m, n) > 0
  coosort:
    like: sorts
    operands:
      rows: inout vector(nnz, range=(0, m - 1))
      columns: inout vector(nnz, range=(0, n - 1))
    reference: reordered(np.lexsort((columns, rows) if by_row else (rows, columns)), P, rows, columns)
  csrsort:
    like: sorts
    operands:
      offsets: vector((m if by_row else n) + 1, range=(0, nnz))
      indices: inout vector(nnz, range=(first, (n if by_row else m) - 1 + first))
    values: {offsets: "np.array([0, *np.sort(offsets[2:]), nnz]) + first"}
    reference: reordered(np.lexsort((indices, rows_of(offsets))), P, indices)
