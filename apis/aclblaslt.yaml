# The descriptor interface of Ascend's BLAS, from hicann/ops-blas. Its 4-bit and block-scaled types are not described.
format: 1
include: aclblas_types
library: [libops_blasLt.so, "${ASCEND_HOME_PATH}/lib64/libops_blasLt.so"]
helpers: shared/tiled_orders.py

enums:
  aclblasLtOrder_t:
    ACLBLASLT_ORDER_COL: 0
    ACLBLASLT_ORDER_ROW: 1
    ACLBLASLT_ORDER_COL32: 2
    ACLBLASLT_ORDER_COL4_4R2_8C: 3
    ACLBLASLT_ORDER_COL32_2R_4R4: 4
constants:
  ACLBLASLT_MATRIX_LAYOUT_BATCH_COUNT: 0
  ACLBLASLT_MATRIX_LAYOUT_ORDER: 3
  ACLBLASLT_MATMUL_DESC_TRANSA: 0
  ACLBLASLT_MATMUL_DESC_TRANSB: 1
  ACLBLASLT_MATRIX_TRANSFORM_DESC_TRANSA: 2
  ACLBLASLT_MATRIX_TRANSFORM_DESC_TRANSB: 3
structs:
  aclblasLtMatmulAlgo_t: uint64_t data[3]
  # It starts with an algorithm.
  aclblasLtMatmulHeuristicResult_t: uint64_t data[7]

prototypes:
  - aclblasStatus_t aclblasLtCreate(void** handle)
  - aclblasStatus_t aclblasLtDestroy(void* handle)
  - aclblasStatus_t aclblasLtMatrixLayoutCreate(void** layout, aclDataType type, uint64_t rows, uint64_t columns,
    int64_t ld)
  - aclblasStatus_t aclblasLtMatrixLayoutDestroy(void* layout)
  - aclblasStatus_t aclblasLtMatrixLayoutSetAttribute(void* layout, int attribute, const void* value, size_t bytes)
  - aclblasStatus_t aclblasLtMatmulDescCreate(void** computeDesc, aclblasComputeType_t computeType,
    aclDataType scaleType)
  - aclblasStatus_t aclblasLtMatmulDescDestroy(void* computeDesc)
  - aclblasStatus_t aclblasLtMatmulDescSetAttribute(void* computeDesc, int attribute, const void* value,
    size_t bytes)
  - aclblasStatus_t aclblasLtMatmulPreferenceCreate(void** preference)
  - aclblasStatus_t aclblasLtMatmulPreferenceDestroy(void* preference)
  - aclblasStatus_t aclblasLtMatmulAlgoGetHeuristic(void* handle, void* computeDesc, void* Adesc, void* Bdesc,
    void* Cdesc, void* Ddesc, void* preference, int wanted, aclblasLtMatmulHeuristicResult_t* found, int* count)
  - aclblasStatus_t aclblasLtMatrixTransformDescCreate(void** transformDesc, aclDataType scaleType)
  - aclblasStatus_t aclblasLtMatrixTransformDescDestroy(void* transformDesc)
  - aclblasStatus_t aclblasLtMatrixTransformDescSetAttribute(void* transformDesc, int attribute, const void* value,
    size_t bytes)
procedures:
  describe(layout, type, rows, columns, ld, order):
    - aclblasLtMatrixLayoutCreate(&layout, type, rows, columns, ld)
    - defer aclblasLtMatrixLayoutDestroy(layout)
    - aclblasLtMatrixLayoutSetAttribute(layout, ACLBLASLT_MATRIX_LAYOUT_ORDER, &order, 4)
  choose_algorithm():
    - aclblasLtMatmulPreferenceCreate(&preference)
    - defer aclblasLtMatmulPreferenceDestroy()
    - aclblasLtMatmulAlgoGetHeuristic(wanted=1, found=&found, count=&count)
setup:
  - aclblasLtCreate(&handle)
  - defer aclblasLtDestroy()
common:
  parameters:
    transA: aclblasOperation_t('N', 'T')
    transB: aclblasOperation_t('N', 'T')
  contract: finite_only, any_zero_sign

functions:
  aclblasLtMatmul:
    signature: aclblasStatus_t (void* handle, void* computeDesc, const void* alpha, const void* A, void* Adesc,
      const void* B, void* Bdesc, const void* beta, const void* C, void* Cdesc, void* D, void* Ddesc,
      const aclblasLtMatmulAlgo_t* algo, void* buffer, size_t bytes, void* stream)
    parameters:
      m: size
      n: size
      k: size
      order: aclblasLtOrder_t('ROW')
      alpha: scalar(1)
      beta: scalar(0)
      heuristic: choice(True, False)
    let: {dtype: 'float32'}
    operands:
      A: matrix(m, k, op=transA, ld=lda)
      B: matrix(k, n, op=transB, ld=ldb)
      C: matrix(m, n, ld=ldc, read=beta != 0)
      D: out matrix(m, n, ld=ldd)
    reference: alpha * (A @ B) + beta * C
    terms: k + 1
    steps:
      - describe(Adesc, dtype, A.rows, A.columns, lda, order)
      - describe(Bdesc, dtype, B.rows, B.columns, ldb, order)
      - describe(Cdesc, dtype, m, n, ldc, order)
      - describe(Ddesc, dtype, m, n, ldd, order)
      - aclblasLtMatmulDescCreate(&computeDesc, ACLBLAS_COMPUTE_32F, dtype)
      - defer aclblasLtMatmulDescDestroy()
      - aclblasLtMatmulDescSetAttribute(computeDesc, ACLBLASLT_MATMUL_DESC_TRANSA, &transA, 4)
      - aclblasLtMatmulDescSetAttribute(computeDesc, ACLBLASLT_MATMUL_DESC_TRANSB, &transB, 4)
      - choose_algorithm() if heuristic
      - call(algo=&found if heuristic else null, buffer=null, bytes=0)
  aclblasLtMatrixTransform:
    signature: aclblasStatus_t (void* handle, void* transformDesc, const void* alpha, const void* A, void* Adesc,
      const void* beta, const void* B, void* Bdesc, void* C, void* Cdesc, void* stream)
    # The sizes of A and B are those after `trans`.
    parameters:
      rowsC: size
      colsC: size
      rowsA: rowsC
      colsA: colsC
      rowsB: rowsC
      colsB: colsC
      dtypeA: aclDataType('float32', 'float16', 'bfloat16', 'int8', 'int32')
      dtypeB: aclDataType(dtypeA)
      dtypeC: aclDataType(dtypeA)
      scaleType: aclDataType('int32' if dtypeA in ('int8', 'int32') else 'float32')
      orderA: aclblasLtOrder_t('COL', 'ROW', 'COL32')
      orderB: aclblasLtOrder_t('COL', 'ROW', 'COL32')
      orderC: aclblasLtOrder_t('COL', 'ROW', 'COL32')
      lda: max(lineA, 1)
      ldb: max(lineB, 1)
      ldc: max(lineC, 1)
      alpha: scalar(2, dtype=scaleType)
      beta: scalar(-3, dtype=scaleType)
      batchCount: choice(1)
    # Each matrix is stored as lines that are `ld` apart: columns, rows, or strips of 32 columns.
    let:
      heightA: rowsA if transA == 'N' else colsA
      widthA: colsA if transA == 'N' else rowsA
      heightB: rowsB if transB == 'N' else colsB
      widthB: colsB if transB == 'N' else rowsB
      tileA: 8 if orderA == 'COL4_4R2_8C' else 32 if orderA == 'COL32_2R_4R4' else 1
      linesA: widthA if orderA == 'COL' else heightA if orderA == 'ROW' else (widthA + 31) // 32
      lineA: heightA if orderA == 'COL' else widthA if orderA == 'ROW'
        else (heightA + tileA - 1) // tileA * tileA * 32
      tileB: 8 if orderB == 'COL4_4R2_8C' else 32 if orderB == 'COL32_2R_4R4' else 1
      linesB: widthB if orderB == 'COL' else heightB if orderB == 'ROW' else (widthB + 31) // 32
      lineB: heightB if orderB == 'COL' else widthB if orderB == 'ROW'
        else (heightB + tileB - 1) // tileB * tileB * 32
      tileC: 8 if orderC == 'COL4_4R2_8C' else 32 if orderC == 'COL32_2R_4R4' else 1
      linesC: colsC if orderC == 'COL' else rowsC if orderC == 'ROW' else (colsC + 31) // 32
      lineC: rowsC if orderC == 'COL' else colsC if orderC == 'ROW'
        else (rowsC + tileC - 1) // tileC * tileC * 32
      pads: linesC * lineC > rowsC * colsC
      limit: 60 if scaleType == 'int32' else 2
      is_packed: dtypeA in ('float4_e2m1', 'float4_e1m2') or dtypeC in ('float4_e2m1', 'float4_e1m2')
    operands:
      A: tensor(linesA, lineA, strides=(max(lda, lineA), 1), dtype=dtypeA, range=(-limit, limit))
      B: tensor(linesB, lineB, strides=(max(ldb, lineB), 1), dtype=dtypeB, range=(-limit, limit), read=beta != 0)
      C: inout tensor(linesC, lineC, strides=(max(ldc, lineC), 1), dtype=dtypeC, read=pads, padded=pads)
    requires:
      - not is_packed
      - rowsA == rowsC and colsA == colsC and (beta == 0 or rowsB == rowsC and colsB == colsC)
      - lda >= lineA and ldb >= lineB and ldc >= lineC
    residual: read_from(solution, orderC, 'N', rowsC, colsC) == saturated(dtypeC,
      alpha * read_from(A, orderA, transA, rowsC, colsC)
      + (beta * read_from(B, orderB, transB, rowsC, colsC) if beta else 0))
    terms: 2
    steps:
      - describe(Adesc, dtypeA, heightA, widthA, lda, orderA)
      - describe(Bdesc, dtypeB, heightB, widthB, ldb, orderB)
      - describe(Cdesc, dtypeC, rowsC, colsC, ldc, orderC)
      - aclblasLtMatrixLayoutSetAttribute(Adesc, ACLBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batchCount, 4)
      - aclblasLtMatrixTransformDescCreate(&transformDesc)
      - defer aclblasLtMatrixTransformDescDestroy()
      - aclblasLtMatrixTransformDescSetAttribute(transformDesc, ACLBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, &transA, 4)
      - aclblasLtMatrixTransformDescSetAttribute(transformDesc, ACLBLASLT_MATRIX_TRANSFORM_DESC_TRANSB, &transB, 4)
      - call()

tables:
  # A null beta counts as 0.
  blasLtMatrixTransform:
    beta_null: {true: beta=0 beta_null=true, other: keep}
  blasLtMatmul:
    dtypeA dtypeB dtypeC dtypeD: {FP32: ~}
    scaleA_fill scaleB_fill: {none: ~}
    algo_mode: {default: ~, nullptr: heuristic=false}
