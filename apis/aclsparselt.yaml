# The structured sparsity library of hicann/ops-sparse.
format: 1
include: aclsparse_types
library: [libops_sparseLt.so, "${ASCEND_HOME_PATH}/lib64/libops_sparseLt.so"]
helpers: shared/pruning.py

enums:
  aclsparseComputeType_t: {ACL_SPARSE_COMPUTE_32F: 1, ACL_SPARSE_COMPUTE_16F: 0, ACL_SPARSE_COMPUTE_32I: 2}
  aclsparseLtSparsity_t: {ACL_SPARSE_LT_SPARSITY_50_PERCENT: 0 50_PERCENT}
  aclsparseLtMatmulAlg_t: {ACL_SPARSE_LT_MATMUL_ALG_DEFAULT: 0 DEFAULT}
  aclsparseLtPruneAlg_t: {ACLSPARSELT_PRUNE_SPMMA_TILE: 0, ACLSPARSELT_PRUNE_SPMMA_STRIP: 1}

prototypes:
  - aclsparseStatus_t aclsparseLtInit(void** handle)
  - aclsparseStatus_t aclsparseLtDestroy(void** handle)
  - aclsparseStatus_t aclsparseLtDenseDescriptorInit(void** handle, void** mat, int64_t rows, int64_t columns,
    int64_t ld, uint32_t alignment, aclDataType dtype, aclsparseOrder_t order)
  - aclsparseStatus_t aclsparseLtStructuredDescriptorInit(void** handle, void** mat, int64_t rows, int64_t columns,
    int64_t ld, uint32_t alignment, aclDataType dtype, aclsparseOrder_t order, aclsparseLtSparsity_t sparsity)
  - aclsparseStatus_t aclsparseLtMatDescriptorDestroy(void** mat)
  - aclsparseStatus_t aclsparseLtMatmulDescriptorInit(void** handle, void** product, aclsparseOperation_t opA,
    aclsparseOperation_t opB, void** matA, void** matB, void** matC, void** matD,
    aclsparseComputeType_t computeType)
  - aclsparseStatus_t aclsparseLtMatmulDescriptorDestroy(void** product)
  - aclsparseStatus_t aclsparseLtMatmulAlgSelectionInit(void** handle, void** selection, void** product,
    aclsparseLtMatmulAlg_t alg)
  - aclsparseStatus_t aclsparseLtMatmulAlgSelectionDestroy(void** selection)
  - aclsparseStatus_t aclsparseLtMatmulPlanDestroy(void** plan)
procedures:
  describe(mat, structured, rows, columns, ld, alignment, dtype, order):
    - aclsparseLtDenseDescriptorInit(&handle, &mat, rows, columns, ld, alignment, dtype, order) if not structured
    - aclsparseLtStructuredDescriptorInit(&handle, &mat, rows, columns, ld, alignment, dtype, order) if structured
    - defer aclsparseLtMatDescriptorDestroy(&mat)
  describe_product():
    - aclsparseLtMatmulDescriptorInit(&handle, &product, opA, opB, &matA, &matB, &matC, &matD)
    - defer aclsparseLtMatmulDescriptorDestroy(&product)
setup:
  - aclsparseLtInit(&handle)
  - defer aclsparseLtDestroy(&handle)
common:
  parameters: {sparsity: aclsparseLtSparsity_t}

fragments:
  one_matrix:
    computes: nothing
    parameters:
      a_rows: choice(32, 64)
      a_cols: a_rows
      a_ld: a_rows
      a_align: choice(16)
      a_dtype: aclDataType('float16', 'float32', 'bfloat16')
      a_order: aclsparseOrder_t('COL')
      a_structured: choice(True)
  four_matrices:
    like: one_matrix
    parameters:
      b_rows: a_rows
      b_cols: a_rows
      b_ld: a_rows
      b_align: choice(16)
      b_dtype: aclDataType(a_dtype)
      b_order: aclsparseOrder_t('COL')
      b_structured: choice(False)
      c_rows: a_rows
      c_cols: a_rows
      c_ld: a_rows
      c_align: choice(16)
      c_dtype: aclDataType(a_dtype)
      c_order: aclsparseOrder_t('COL')
      d_rows: a_rows
      d_cols: a_rows
      d_ld: a_rows
      d_align: choice(16)
      d_dtype: aclDataType(a_dtype)
      d_order: aclsparseOrder_t('COL')
      opA: aclsparseOperation_t('N', 'T')
      opB: aclsparseOperation_t('N', 'T')
      computeType: aclsparseComputeType_t('32F')
    before:
      - describe(matA, a_structured, a_rows, a_cols, a_ld, a_align, a_dtype, a_order)
      - describe(matB, b_structured, b_rows, b_cols, b_ld, b_align, b_dtype, b_order)
      - describe(matC, False, c_rows, c_cols, c_ld, c_align, c_dtype, c_order)
      - describe(matD, False, d_rows, d_cols, d_ld, d_align, d_dtype, d_order)

functions:
  aclsparseLtDenseDescriptorInit:
    like: one_matrix
    signature: aclsparseStatus_t (void** handle, void** mat, int64_t a_rows, int64_t a_cols, int64_t a_ld,
      uint32_t a_align, aclDataType a_dtype, aclsparseOrder_t a_order)
    steps: ["call(&handle, &mat)", defer aclsparseLtMatDescriptorDestroy(&mat)]
  aclsparseLtStructuredDescriptorInit:
    like: one_matrix
    signature: aclsparseStatus_t (void** handle, void** mat, int64_t a_rows, int64_t a_cols, int64_t a_ld,
      uint32_t a_align, aclDataType a_dtype, aclsparseOrder_t a_order, aclsparseLtSparsity_t sparsity)
    steps: ["call(&handle, &mat)", defer aclsparseLtMatDescriptorDestroy(&mat)]
  aclsparseLtMatmulDescriptorInit:
    like: four_matrices
    signature: aclsparseStatus_t (void** handle, void** product, aclsparseOperation_t opA, aclsparseOperation_t opB,
      void** matA, void** matB, void** matC, void** matD, aclsparseComputeType_t computeType)
    steps:
      - call(&handle, &product, opA, opB, &matA, &matB, &matC, &matD)
      - defer aclsparseLtMatmulDescriptorDestroy(&product)
  aclsparseLtMatmulAlgSelectionInit:
    like: four_matrices
    signature: aclsparseStatus_t (void** handle, void** selection, void** product, aclsparseLtMatmulAlg_t alg)
    steps:
      - describe_product()
      - call(&handle, &selection, &product)
      - defer aclsparseLtMatmulAlgSelectionDestroy(&selection)
  aclsparseLtMatmulPlanInit:
    like: four_matrices
    signature: aclsparseStatus_t (void** handle, void** plan, void** product, void** selection)
    parameters: {alg: aclsparseLtMatmulAlg_t}
    steps:
      - describe_product()
      - aclsparseLtMatmulAlgSelectionInit(&handle, &selection, &product)
      - defer aclsparseLtMatmulAlgSelectionDestroy(&selection)
      - call(&handle, &plan, &product, &selection)
      - defer aclsparseLtMatmulPlanDestroy(&plan)
  aclsparseLtSpMMAPrune:
    signature: aclsparseStatus_t (void** handle, void** product, const void* A, void* pruned,
      aclsparseLtPruneAlg_t pruneAlg, void* stream)
    parameters:
      m: choice(64, 32, 128)
      k: m
      dtype: aclDataType('float16', 'float32', 'bfloat16')
      op: aclsparseOperation_t('N', 'T')
      order: aclsparseOrder_t
      sparse_side: choice('A', 'B')
      pruneAlg: aclsparseLtPruneAlg_t
      range_low: -2
      range_high: 2
    # The order only chooses the direction of the groups: memory is read by rows.
    let:
      is_turned: op == 'T' and order == 'ROW'
      along_rows: (op == 'T') != (order == 'ROW')
      group: 2 if dtype == 'float32' else 4
      in_tiles: pruneAlg == 'TILE'
      rows: m if op == 'N' else k
      columns: k if op == 'N' else m
      opA: op if sparse_side == 'A' else 'N'
      opB: op if sparse_side == 'B' else 'N'
      width: 128 if sparse_side == 'A' else k
      computeType: ('32I' if dtype == 'int8' else '32F')
      dense_order: ('COL' if dtype == 'int8' and sparse_side == 'A' else 'ROW')
    operands:
      A: matrix(m, k, op='T' if is_turned else 'N', order='ROW', range=(range_low, range_high))
      pruned: out tensor(m, k)
    alignment: 16
    # Of equal elements any may be kept.
    residual:
      - kept_weight(solution, group, along_rows, in_tiles) == best_weight(A, group, along_rows, in_tiles)
      - excess(solution, group, along_rows, in_tiles) == 0
      - (solution != 0) * (solution != A) == 0
    terms: 1
    contract: finite_only, any_zero_sign
    steps:
      - describe(matA, True, rows, columns, A.columns, 16, dtype, order) if sparse_side == 'A'
      - describe(matB, False, k, width, width, 16, dtype, dense_order) if sparse_side == 'A'
      - describe(matA, False, m, m, m, 16, dtype, dense_order) if sparse_side == 'B'
      - describe(matB, True, rows, columns, A.columns, 16, dtype, order) if sparse_side == 'B'
      - describe(matC, False, m, width, width, 16, dtype, ACL_SPARSE_ORDER_ROW)
      - describe(matD, False, m, width, width, 16, dtype, ACL_SPARSE_ORDER_ROW)
      - describe_product()
      - call(&handle, &product)

tables:
  matmulDescriptorInit matmulPlanInit:
    # A matrix is dense unless a later column says otherwise.
    target:
      dense: function=aclsparseLtDenseDescriptorInit
      structured: function=aclsparseLtStructuredDescriptorInit
      matmul: function=aclsparseLtMatmulDescriptorInit a_structured=false
      algSelection: function=aclsparseLtMatmulAlgSelectionInit a_structured=false
      plan: function=aclsparseLtMatmulPlanInit a_structured=false
    a_sparse: {50_PERCENT: a_structured=true, INVALID: a_structured=true sparsity=99}
    b_sparse: {50_PERCENT: b_structured=true}
    verify_fields: {0: ~, 1: keep}
  prune:
    alg_config_id split_k:
