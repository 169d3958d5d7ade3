# Ascend's sparse library, from hicann/ops-sparse. A build has only the routines written for its chip.
format: 1
include: [aclsparse_types, sparse, conversions, banded]
library: [libops_sparse.so, "${ASCEND_HOME_PATH}/lib64/libops_sparse.so"]

enums:
  aclsparseIndexType_t: {ACL_SPARSE_INDEX_32I: 0 int32 i32, ACL_SPARSE_INDEX_64I: 1 int64 i64}
  aclsparseIndexBase_t: {ACL_SPARSE_INDEX_BASE_ZERO: 0, ACL_SPARSE_INDEX_BASE_ONE: 1}
  aclsparsePointerMode_t: {ACL_SPARSE_POINTER_MODE_HOST: 0, ACL_SPARSE_POINTER_MODE_DEVICE: 1}
  aclsparseFillMode_t: {ACL_SPARSE_FILL_MODE_LOWER: 0, ACL_SPARSE_FILL_MODE_UPPER: 1}
  aclsparseDiagType_t: {ACL_SPARSE_DIAG_TYPE_NON_UNIT: 0, ACL_SPARSE_DIAG_TYPE_UNIT: 1}
  aclsparseSpSVUpdate_t: {ACL_SPARSE_SPSV_UPDATE_GENERAL: 0, ACL_SPARSE_SPSV_UPDATE_DIAGONAL: 1}
  aclsparseSpMatAttribute_t: {ACL_SPARSE_SPMAT_FILL_MODE: 0, ACL_SPARSE_SPMAT_DIAG_TYPE: 1}
  aclsparseSpMMAlg_t:
    {ACL_SPARSE_SPMM_ALG_DEFAULT: 0 DEFAULT, ACL_SPARSE_SPMM_CSR_ALG1: 1,
    ACL_SPARSE_SPMM_CSR_FP32_HIGH_PRECISION_ALG: 2}
  aclsparseSpMVOpAlg_t:
    {ACL_SPARSE_SPMVOP_ALG_DEFAULT: 0 DEFAULT, ACL_SPARSE_SPMVOP_ALG1: 1 ALG1, ACL_SPARSE_SPMVOP_ALG2: 2 ALG2}
  aclsparseDirection_t: {ACL_SPARSE_DIRECTION_ROW: 0, ACL_SPARSE_DIRECTION_COLUMN: 1}
  aclsparseAction_t: {ACL_SPARSE_ACTION_NUMERIC: 1, ACL_SPARSE_ACTION_SYMBOLIC: 0}
aliases:
  {value_type: dtype, val_type: dtype, idx_type: index_type, vec_nnz: nnz, sparsity_ratio: sparsity, mb: m, nb: n,
  dir_a: dir, index_base_a: base, index_base_b: base_b, index_base_c: base_c, empty_row_prob_a: empty_rows,
  empty_row_prob_b: empty_rows_b}

precisions:
  S: {element: float32}
  H: {element: float16}
  Bh: {element: bfloat16}
  I: {element: int32}
  Row: {format: csr}
  Column: {format: csc}

prototypes:
  - aclsparseStatus_t aclsparseCreate(void** handle)
  - aclsparseStatus_t aclsparseDestroy(void* handle)
  - aclsparseStatus_t aclsparseSetStream(void* handle, void* stream)
  - aclsparseStatus_t aclsparseSetPointerMode(void* handle, aclsparsePointerMode_t pointer_mode)
  - aclsparseStatus_t aclsparseCreateCsr(void** mat, int64_t rows, int64_t columns, int64_t nnz, void* offsets,
    void* indices, void* values, aclsparseIndexType_t offset_type, aclsparseIndexType_t index_type,
    aclsparseIndexBase_t base, aclDataType dtype)
  - aclsparseStatus_t aclsparseCreateCsc(void** mat, int64_t rows, int64_t columns, int64_t nnz, void* offsets,
    void* indices, void* values, aclsparseIndexType_t offset_type, aclsparseIndexType_t index_type,
    aclsparseIndexBase_t base, aclDataType dtype)
  - aclsparseStatus_t aclsparseCreateCoo(void** mat, int64_t rows, int64_t columns, int64_t nnz, void* row_array,
    void* column_array, void* values, aclsparseIndexType_t index_type, aclsparseIndexBase_t base, aclDataType dtype)
  - aclsparseStatus_t aclsparseDestroySpMat(void* matA)
  - aclsparseStatus_t aclsparseSpMatSetAttribute(void* mat, aclsparseSpMatAttribute_t attribute, const void* data,
    size_t size)
  - aclsparseStatus_t aclsparseCreateDnVec(void** vec, int64_t size, void* values, aclDataType dtype)
  - aclsparseStatus_t aclsparseDestroyDnVec(void* vec)
  - aclsparseStatus_t aclsparseCreateDnMat(void** mat, int64_t rows, int64_t columns, int64_t ld, void* values,
    aclDataType dtype, aclsparseOrder_t order)
  - aclsparseStatus_t aclsparseDestroyDnMat(void* mat)
  - aclsparseStatus_t aclsparseSpMMGetBufferSize(void* handle, aclsparseOperation_t opA, aclsparseOperation_t opB,
    const void* alpha, void* matA, void* matB, const void* beta, void* matC, aclDataType computeType,
    aclsparseSpMMAlg_t alg, size_t* bytes)
  - aclsparseStatus_t aclsparseSpMMPreprocess(void* handle, aclsparseOperation_t opA, aclsparseOperation_t opB,
    const void* alpha, void* matA, void* matB, const void* beta, void* matC, aclDataType computeType,
    aclsparseSpMMAlg_t alg, void* buffer)
  - aclsparseStatus_t aclsparseSpSV_createDescr(void** plan)
  - aclsparseStatus_t aclsparseSpSV_destroyDescr(void* plan)
  - aclsparseStatus_t aclsparseSpSV_bufferSize(void* handle, aclsparseOperation_t opA, const void* alpha,
    void* matA, void* vecX, void* vecY, aclDataType computeType, int alg, void* plan, size_t* bytes)
  - aclsparseStatus_t aclsparseSpSV_analysis(void* handle, aclsparseOperation_t opA, const void* alpha,
    void* matA, void* vecX, void* vecY, aclDataType computeType, int alg, void* plan, void* buffer)
  - aclsparseStatus_t aclsparseSpSV_solve(void* handle, aclsparseOperation_t opA, const void* alpha,
    void* matA, void* vecX, void* vecY, aclDataType computeType, int alg, void* plan)
  - aclsparseStatus_t aclsparseSpSMCreateDescr(void** plan)
  - aclsparseStatus_t aclsparseSpSMDestroyDescr(void* plan)
  - aclsparseStatus_t aclsparseSpSMBufferSize(void* handle, aclsparseOperation_t opA, aclsparseOperation_t opB,
    const void* alpha, void* matA, void* matB, void* matC, aclDataType computeType, int alg, void* plan,
    size_t* bytes)
  - aclsparseStatus_t aclsparseSpSMAnalysis(void* handle, aclsparseOperation_t opA, aclsparseOperation_t opB,
    const void* alpha, void* matA, void* matB, void* matC, aclDataType computeType, int alg, void* plan,
    void* buffer)
  - aclsparseStatus_t aclsparseSpMVOp_bufferSize(void* handle, aclsparseOperation_t opA, void* matA, void* vecX,
    void* vecY, void* vecZ, aclDataType computeType, aclsparseSpMVOpAlg_t alg, size_t* bytes)
  - aclsparseStatus_t aclsparseSpMVOp_createDescr(void* handle, void** product, aclsparseOperation_t opA,
    void* matA, void* vecX, void* vecY, void* vecZ, aclDataType computeType, aclsparseSpMVOpAlg_t alg, void* buffer)
  - aclsparseStatus_t aclsparseSpMVOp_destroyDescr(void* product)
  - aclsparseStatus_t aclsparseSpMVOp_createPlan(void* handle, void* product, void** plan, const void* epilogue,
    size_t epilogue_bytes)
  - aclsparseStatus_t aclsparseSpMVOp_destroyPlan(void* plan)
  - aclsparseStatus_t aclsparseSparseToDense_bufferSize(void* handle, void* matA, void* matB, int alg,
    size_t* bytes)
  - aclsparseStatus_t aclsparseSgtsv2_bufferSizeExt(void* handle, int m, int n,
    const float* dl, const float* d, const float* du, float* B, int ldb, size_t* bytes)
  - aclsparseStatus_t aclsparseSgtsv2Nopivot_bufferSizeExt(void* handle, int m, int n,
    const float* dl, const float* d, const float* du, float* B, int ldb, size_t* bytes)
  - aclsparseStatus_t aclsparseSgtsvInterleavedBatch_bufferSizeExt(void* handle, int algo, int m,
    float* dl, float* d, float* du, float* x, int batchCount, size_t* bytes)
  - aclsparseStatus_t aclsparseSgpsvInterleavedBatch_bufferSizeExt(void* handle, int algo, int m,
    float* ds, float* dl, float* d, float* du, float* dw, float* x, int batchCount, size_t* bytes)
  - aclsparseStatus_t aclsparseSgtsv2StridedBatch_bufferSizeExt(void* handle, int m,
    const float* dl, const float* d, const float* du, float* x, int batchCount, int batchStride, size_t* bytes)
  - aclsparseStatus_t aclsparseCreateSlicedEll(void** mat, int64_t rows, int64_t columns, int64_t nnz,
    int64_t slice_width, int64_t slices, void* offsets, void* indices, void* values,
    aclsparseIndexType_t index_type, aclsparseIndexBase_t base, aclDataType dtype)
  - aclsparseStatus_t aclsparseCreateBlockedEll(void** mat, int64_t m, int64_t n, int64_t block_size,
    int64_t ell_cols, void* indices, void* values, aclsparseIndexType_t index_type, aclsparseIndexBase_t base,
    aclDataType dtype)
  - aclsparseStatus_t aclsparseCreateSpVec(void** vecX, int64_t vec_size, int64_t nnz, void* indices, void* values,
    aclsparseIndexType_t index_type, aclsparseIndexBase_t base, aclDataType dtype)
  - aclsparseStatus_t aclsparseDestroySpVec(void* vecX)
  - aclsparseStatus_t aclsparseCreateMatDescr(void** descr)
  - aclsparseStatus_t aclsparseDestroyMatDescr(void* descr)
  - void aclsparseSetMatIndexBase(void* descr, aclsparseIndexBase_t base)
  - aclsparseStatus_t aclsparseSpMatGetSize(void* matB, int64_t* rows, int64_t* columns, int64_t* count)
  - aclsparseStatus_t aclsparseCsrSetPointers(void* matB, void* row_array, void* column_array, void* values)
  - aclsparseStatus_t aclsparseCscSetPointers(void* matB, void* column_array, void* row_array, void* values)
  - aclsparseStatus_t aclsparseCooSetPointers(void* matB, void* row_array, void* column_array, void* values)
  - aclsparseStatus_t aclsparseDenseToSparseGetBufferSize(void* handle, void* matA, void* matB, int alg,
    size_t* bytes)
  - aclsparseStatus_t aclsparseDenseToSparseAnalysis(void* handle, void* matA, void* matB, int alg, void* buffer)
  - aclsparseStatus_t aclsparseSDDMMBufferSize(void* handle, aclsparseOperation_t opX, aclsparseOperation_t opY,
    const void* alpha, void* matX, void* matY, const void* beta, void* matA, aclDataType computeType, int alg,
    size_t* bytes)
  - aclsparseStatus_t aclsparseSDDMMPreprocess(void* handle, aclsparseOperation_t opX, aclsparseOperation_t opY,
    const void* alpha, void* matX, void* matY, const void* beta, void* matA, aclDataType computeType, int alg,
    void* buffer)
  - aclsparseStatus_t aclsparseScsrgeam2_bufferSizeExt(void* handle, int m, int n, const float* alpha,
    void* descrA, int nnzA, const float* valA, const int* rowA, const int* colA, const float* beta, void* descrB,
    int nnzB, const float* valB, const int* rowB, const int* colB, void* descrC, const float* valC,
    const int* rowC, const int* colC, size_t* bytes)
  - aclsparseStatus_t aclsparseXcsrgeam2Nnz(void* handle, int m, int n, void* descrA, int nnzA, const int* rowA,
    const int* colA, void* descrB, int nnzB, const int* rowB, const int* colB, void* descrC, int* rowC,
    int* count, void* buffer)
  - aclsparseStatus_t aclsparseCsr2cscEx2_bufferSize(void* handle, int m, int n, int nnz, const void* valA,
    const int* rowA, const int* colA, void* values, int* offsets, int* indices, aclDataType dtype,
    aclsparseAction_t copyValues, aclsparseIndexBase_t base, int alg, size_t* bytes)
  - aclsparseStatus_t aclsparseGebsr2gebsc_bufferSize(void* handle, int m, int n, int nnz, const void* blocks,
    const int* rowA, const int* colA, int rowBlockDimA, int colBlockDimA, aclsparseDirection_t dir,
    aclDataType dtype, size_t* bytes)
  - aclsparseStatus_t aclsparseScsr2gebsr_bufferSize(void* handle, aclsparseDirection_t dir, int m, int n,
    void* descrA, const void* valA, const int* rowA, const int* colA, int rowBlockDim, int colBlockDim,
    size_t* bytes)
  - aclsparseStatus_t aclsparseHcsr2gebsr_bufferSize(void* handle, aclsparseDirection_t dir, int m, int n,
    void* descrA, const void* valA, const int* rowA, const int* colA, int rowBlockDim, int colBlockDim,
    size_t* bytes)
  - aclsparseStatus_t aclsparseBhcsr2gebsr_bufferSize(void* handle, aclsparseDirection_t dir, int m, int n,
    void* descrA, const void* valA, const int* rowA, const int* colA, int rowBlockDim, int colBlockDim,
    size_t* bytes)
  - aclsparseStatus_t aclsparseIcsr2gebsr_bufferSize(void* handle, aclsparseDirection_t dir, int m, int n,
    void* descrA, const void* valA, const int* rowA, const int* colA, int rowBlockDim, int colBlockDim,
    size_t* bytes)
  - aclsparseStatus_t aclsparseXcsr2gebsrNnz(void* handle, aclsparseDirection_t dir, int m, int n, void* descrA,
    const int* rowA, const int* colA, void* descrC, int* offsets, int rowBlockDim, int colBlockDim, int* count,
    void* buffer)
  - aclsparseStatus_t aclsparseXcoosort_bufferSizeExt(void* handle, int m, int n, int nnz, const int* rows,
    const int* columns, size_t* bytes)
  - aclsparseStatus_t aclsparseXcsrsort_bufferSizeExt(void* handle, int m, int n, int nnz, const int* offsets,
    const int* indices, size_t* bytes)
  - aclsparseStatus_t aclsparseXcscsort_bufferSizeExt(void* handle, int m, int n, int nnz, const int* offsets,
    const int* indices, size_t* bytes)

procedures:
  describe_vector(vec, x):
    - aclsparseCreateDnVec(&vec, x.size, x)
    - defer aclsparseDestroyDnVec(vec)
  describe_matrix(mat, B, ld):
    - aclsparseCreateDnMat(&mat, B.rows, B.columns, ld, B)
    - defer aclsparseDestroyDnMat(mat)
  describe_sparse(entries):
    - aclsparseCreateCsr(&matA, A.rows, A.columns, A.nnz, A.row_array, A.column_array, entries) if format == 'CSR'
    - aclsparseCreateCsc(&matA, A.rows, A.columns, A.nnz, A.column_array, A.row_array, entries) if format == 'CSC'
    - aclsparseCreateCoo(&matA, A.rows, A.columns, A.nnz, A.row_array, A.column_array, entries) if format == 'COO'
    - defer aclsparseDestroySpMat()
  analyse_triangle(entries):
    - describe_sparse(entries)
    - aclsparseCreateSlicedEll(&matA, m, m, A.nnz, slice_width, A.slices, A.row_array, A.column_array, entries)
      if format == 'SLICED_ELL'
    - aclsparseSpMatSetAttribute(matA, ACL_SPARSE_SPMAT_FILL_MODE, &uplo, 4)
    - aclsparseSpMatSetAttribute(matA, ACL_SPARSE_SPMAT_DIAG_TYPE, &diag, 4)
    - describe_vector(vecX, x) if not in_place
    - describe_vector(vecX, y) if in_place
    - describe_vector(vecY, y)
    - aclsparseSpSV_createDescr(&plan)
    - defer aclsparseSpSV_destroyDescr()
    - aclsparseSpSV_bufferSize(vecX=vecX if analyses_vectors else null, vecY=vecY if analyses_vectors else null,
      bytes=&bytes)
    - buffer = workspace(bytes)
    - aclsparseSpSV_analysis(vecX=vecX if analyses_vectors else null, vecY=vecY if analyses_vectors else null)
  describe_base(descr, base):
    - aclsparseCreateMatDescr(&descr)
    - defer aclsparseDestroyMatDescr(descr)
    - aclsparseSetMatIndexBase(descr, base)
  analyse_dense():
    - defer aclsparseDestroySpMat(matB)
    - aclsparseDenseToSparseGetBufferSize(bytes=&bytes)
    - buffer = workspace(bytes)
    - aclsparseDenseToSparseAnalysis() if analyses

setup:
  - aclsparseCreate(&handle)
  - defer aclsparseDestroy()
  - aclsparseSetStream()
common:
  parameters:
    pointer_mode: aclsparsePointerMode_t('HOST')
    dtype: choice('float32')
    alpha: scalar(0.75, imaginary=0.5, dtype=computeType)
    base: aclsparseIndexBase_t
    index_type: aclsparseIndexType_t
  let: {computeType: 'float32'}
  before:
    - aclsparseSetPointerMode()

fragments:
  describes_A:
    let: {offset_type: index_type}
    before: [describe_sparse(A.values)]
  solves_vector:
    like: spsv
    parameters:
      opA: aclsparseOperation_t
      uplo: aclsparseFillMode_t
      diag: aclsparseDiagType_t
      format: choice('CSR', 'CSC', 'COO', 'SLICED_ELL')
      slice_width: choice(1, 2, 4)
      offset_type: index_type
      in_place: choice(False, True)
      analyses_vectors: choice(True, False)
    let: {alg: 0}
    operands:
      A: sparse(m, m, kind='triangular', uplo=uplo, diag=diag, solve=True, op=opA, format=format, base=base,
        index=index_type, offsets=offset_type, density=density, empty_rows=empty_rows, sorted=not unsorted,
        bandwidth=bandwidth, slice_width=slice_width)
      y: inout vector(m, read=in_place)
    residual: A @ solution == alpha * (y if in_place else x)
  describes_vectors:
    parameters: {dtype: "aclDataType('float32', 'float16')"}
    before:
      - aclsparseCreateSpVec(&vecX)
      - defer aclsparseDestroySpVec()
      - describe_vector(vecY, y)
  int32_indices:
    let: {index_type: 'int32'}
  dense_only:
    like: [no_scalar, no_pattern]
    let: {base: None, index_type: None}
  copies_values:
    like: int32_indices
    parameters: {dtype: "aclDataType('float32', 'float16', 'bfloat16', 'int8')"}
    let: {numeric: copyValues == 'NUMERIC'}
  converts_dense:
    signature: aclsparseStatus_t aclsparseDenseToSparseConvert(void* handle, void* matA, void* matB, int alg,
      void* buffer)
    parameters:
      dtype: aclDataType('float32', 'float16', 'bfloat16', 'int8')
      order: aclsparseOrder_t
      alg: choice(0)
      # The analysis writes outputs, so a case that the conversion must refuse goes without.
      analyses: choice(True)
      offset_type: index_type
    requires: min(m, n) > 0
  # What the products support; a case may still ask for more.
  plain_csr:
    parameters:
      format: choice('CSR')
      base: aclsparseIndexBase_t('ZERO')
      index_type: aclsparseIndexType_t('int32')
      opA: choice('N')
      unsorted: choice(False)
      dtype: choice('float32', 'float16')
      beta: scalar(-1.25, imaginary=0.5, dtype=computeType)

functions:
  aclsparseSpMV:
    like: [spmv, describes_A, plain_csr]
    signature: aclsparseStatus_t (void* handle, aclsparseOperation_t opA, const void* alpha, void* matA,
      void* vecX, const void* beta, void* vecY, aclDataType computeType, int alg, void* buffer)
    steps:
      - describe_vector(vecX, x)
      - describe_vector(vecY, y)
      # The library declares a size query but does not define it, and uses no buffer.
      - call(alg=0, buffer=null)
  aclsparseSpMM:
    like: [spmm, describes_A, plain_csr]
    signature: aclsparseStatus_t (void* handle, aclsparseOperation_t opA, aclsparseOperation_t opB,
      const void* alpha, void* matA, void* matB, const void* beta, void* matC, aclDataType computeType,
      aclsparseSpMMAlg_t alg, void* buffer)
    parameters:
      order: aclsparseOrder_t
      opB: choice('N', 'T')
    steps:
      - describe_matrix(matB, B, ldb)
      - describe_matrix(matC, C, ldc)
      - aclsparseSpMMGetBufferSize(bytes=&bytes)
      - buffer = workspace(bytes)
      - aclsparseSpMMPreprocess()
      - call()
  aclsparseSpSV:
    like: solves_vector
    signature: aclsparseStatus_t aclsparseSpSV_solve(void* handle, aclsparseOperation_t opA, const void* alpha,
      void* matA, void* vecX, void* vecY, aclDataType computeType, int alg, void* plan)
    steps: [analyse_triangle(A.values), call()]
  # It is judged by the solve that follows. A general update puts A's values in place of `old`, and an update of the
  # diagonal may write A.
  aclsparseSpSV_updateMatrix:
    like: solves_vector
    signature: aclsparseStatus_t (void* handle, void* plan, void* values, aclsparseSpSVUpdate_t part)
    let: {sets_diagonal: part == 'DIAGONAL' and diag == 'NON_UNIT'}
    operands:
      A: destroyed sparse(m, m, kind='triangular', uplo=uplo, diag=diag, solve=True, op=opA, format=format, base=base,
        index=index_type, offsets=offset_type, density=density, empty_rows=empty_rows, sorted=not unsorted,
        bandwidth=bandwidth, slice_width=slice_width)
      old: vector(A.size, range=(1, 2))
      pivots: vector(m, range=(2, 4), dtype=dtype)
    residual: np.where(np.eye(m) * sets_diagonal, pivots, A) @ solution == alpha * (y if in_place else x)
    steps:
      - analyse_triangle(old if part == 'GENERAL' else A.values)
      - call(values=A.values if part == 'GENERAL' else pivots)
      - aclsparseSpSV_solve()
  aclsparseSpSM:
    like: describes_A
    signature: aclsparseStatus_t (void* handle, aclsparseOperation_t opA, aclsparseOperation_t opB,
      const void* alpha, void* matA, void* matB, void* matC, aclDataType computeType, int alg, void* plan)
    parameters:
      n: size
      uplo: aclsparseFillMode_t
      diag: aclsparseDiagType_t
      order: aclsparseOrder_t
      opA: choice('N', 'T')
      opB: choice('N')
      bandwidth: None
      in_place: choice(False, True)
    let: {alg: 0}
    operands:
      A: sparse(m, m, kind='triangular', uplo=uplo, diag=diag, solve=True, op=opA, format=format, base=base,
        index=index_type, density=density, empty_rows=empty_rows, sorted=not unsorted, bandwidth=bandwidth)
      B: matrix(m, n, op=opB, ld=ldb)
      C: inout matrix(m, n, ld=ldc, read=in_place)
    residual: A @ solution == alpha * (C if in_place else B)
    steps:
      - aclsparseSpMatSetAttribute(matA, ACL_SPARSE_SPMAT_FILL_MODE, &uplo, 4)
      - aclsparseSpMatSetAttribute(matA, ACL_SPARSE_SPMAT_DIAG_TYPE, &diag, 4)
      - describe_matrix(matB, B, ldb) if not in_place
      - describe_matrix(matB, C, ldc) if in_place
      - describe_matrix(matC, C, ldc)
      - aclsparseSpSMCreateDescr(&plan)
      - defer aclsparseSpSMDestroyDescr()
      - aclsparseSpSMBufferSize(bytes=&bytes)
      - buffer = workspace(bytes)
      - aclsparseSpSMAnalysis()
      - call()
  aclsparseSpMVOp:
    like: [describes_A, plain_csr]
    signature: aclsparseStatus_t (void* handle, void* plan, const void* alpha, const void* beta, void* vecX,
      void* vecY, void* vecZ)
    parameters:
      k: size
      opA: aclsparseOperation_t('N')
      dtype: choice('float32')
      alg: aclsparseSpMVOpAlg_t
      bandwidth: None
      offset_type: index_type
      in_place: choice(False, True)
    operands:
      A: sparse(m, k, format=format, base=base, index=index_type, offsets=offset_type, density=density,
        empty_rows=empty_rows, sorted=not unsorted, bandwidth=bandwidth)
      x: vector(k)
      y: vector(m, read=beta != 0)
      z: inout vector(m, read=in_place and beta != 0)
    reference: alpha * (A @ x) + beta * (z if in_place else y)
    terms: k + 1
    steps:
      - describe_vector(vecX, x)
      - describe_vector(vecY, y) if not in_place
      - describe_vector(vecY, z) if in_place
      - describe_vector(vecZ, z)
      - aclsparseSpMVOp_bufferSize(bytes=&bytes)
      - buffer = workspace(bytes)
      - aclsparseSpMVOp_createDescr(product=&product)
      - defer aclsparseSpMVOp_destroyDescr()
      - aclsparseSpMVOp_createPlan(plan=&plan, epilogue=null, epilogue_bytes=0)
      - defer aclsparseSpMVOp_destroyPlan()
      - call()
  aclsparseSparseToDense:
    like: [describes_A, no_scalar]
    signature: aclsparseStatus_t (void* handle, void* matA, void* matB, int alg, void* buffer)
    parameters:
      n: size
      order: aclsparseOrder_t
      dtype: aclDataType('float32', 'float16', 'bfloat16', 'int8', 'int32')
      index_type: aclsparseIndexType_t('int32')
      alg: choice(0)
    operands:
      A: sparse(m, n, format=format, base=base, index=index_type, density=density, empty_rows=empty_rows,
        sorted=not unsorted)
      B: out matrix(m, n, ld=ld)
    requires: min(m, n) > 0
    reference: A
    contract: exact
    steps:
      - describe_matrix(matB, B, ld)
      - aclsparseSparseToDense_bufferSize(bytes=&bytes)
      - buffer = workspace(bytes)
      - call()
  aclsparseSDDMM:
    like: [sddmm, describes_A]
    signature: aclsparseStatus_t (void* handle, aclsparseOperation_t opX, aclsparseOperation_t opY,
      const void* alpha, void* matX, void* matY, const void* beta, void* matA, aclDataType computeType, int alg,
      void* buffer)
    parameters:
      format: choice('CSR')
      base: aclsparseIndexBase_t('ZERO')
      index_type: aclsparseIndexType_t('int32')
      dtype: aclDataType('float32', 'float16')
      computeType: aclDataType('float32')
      beta: scalar(-1.25, dtype=computeType)
      opX: choice('N', 'T')
      opY: choice('N', 'T')
      orderX: aclsparseOrder_t
      orderY: aclsparseOrder_t
      value_lo: -2
      value_hi: 2
    let: {alg: 0}
    operands:
      X: matrix(m, k, op=opX, order=orderX, ld=ldx, range=(value_lo, value_hi))
      Y: matrix(k, n, op=opY, order=orderY, ld=ldy, range=(value_lo, value_hi))
    steps:
      - aclsparseCreateDnMat(&matX, X.rows, X.columns, ldx, X, dtype, orderX)
      - defer aclsparseDestroyDnMat(matX)
      - aclsparseCreateDnMat(&matY, Y.rows, Y.columns, ldy, Y, dtype, orderY)
      - defer aclsparseDestroyDnMat(matY)
      - aclsparseSDDMMBufferSize(bytes=&bytes)
      - buffer = workspace(bytes)
      - aclsparseSDDMMPreprocess()
      - call()
  aclsparseScsrgeam2:
    like: geam
    signature: aclsparseStatus_t (void* handle, int m, int n, const float* alpha, void* descrA, int nnzA,
      const float* valA, const int* rowA, const int* colA, const float* beta, void* descrB, int nnzB,
      const float* valB, const int* rowB, const int* colB, void* descrC, float* valC, int* rowC, int* colC,
      void* buffer)
    parameters:
      base_b: aclsparseIndexBase_t(base)
      base_c: aclsparseIndexBase_t(base)
      empty_rows_b: empty_rows
      bandwidth: None
    let: {index_type: 'int32'}
    operands:
      A: sparse(m, n, base=base, density=1 - sparsity_a, empty_rows=empty_rows, bandwidth=bandwidth)
      B: sparse(m, n, base=base_b, density=1 - sparsity_b, empty_rows=empty_rows_b, bandwidth=bandwidth)
      C: out sparse(m, n, base=base_c)
    steps:
      - describe_base(descrA, base)
      - describe_base(descrB, base_b)
      - describe_base(descrC, base_c)
      - aclsparseScsrgeam2_bufferSizeExt(handle, m, n, alpha, descrA, A.nnz, A.values, A.row_array, A.column_array,
        beta, descrB, B.nnz, B.values, B.row_array, B.column_array, descrC, null, C.row_array, null, &bytes)
      - buffer = workspace(bytes)
      # The count comes back to the host.
      - aclsparseSetPointerMode(handle, ACL_SPARSE_POINTER_MODE_HOST)
      - aclsparseXcsrgeam2Nnz(handle, m, n, descrA, A.nnz, A.row_array, A.column_array, descrB, B.nnz, B.row_array,
        B.column_array, descrC, C.row_array, &count)
      - aclsparseSetPointerMode()
      - allocate(C, count)
      - call(handle, m, n, alpha, descrA, A.nnz, A.values, A.row_array, A.column_array, beta, descrB, B.nnz,
        B.values, B.row_array, B.column_array, descrC, C.values, C.row_array, C.column_array)

  aclsparseSgtsv2:
    like: [gtsv, dense_only]
    signature: aclsparseStatus_t (void* handle, int m, int n,
      const float* dl, const float* d, const float* du, float* B, int ldb, void* buffer)
    requires: m >= 3
    steps:
      - aclsparseSgtsv2_bufferSizeExt(bytes=&bytes)
      - buffer = workspace(bytes)
      - call()
  aclsparseSgtsv2Nopivot:
    like: [gtsv_nopivot, dense_only]
    signature: aclsparseStatus_t (void* handle, int m, int n,
      const float* dl, const float* d, const float* du, float* B, int ldb, void* buffer)
    requires: m >= 3 and n >= 1
    steps:
      - aclsparseSgtsv2Nopivot_bufferSizeExt(bytes=&bytes)
      - buffer = workspace(bytes)
      - call()
  aclsparseSgtsvInterleavedBatch:
    like: [gtsv_interleaved_batch, dense_only]
    signature: aclsparseStatus_t (void* handle, int algo, int m,
      float* dl, float* d, float* du, float* x, int batchCount, void* buffer)
    parameters: {algo: choice(0)}
    requires: min(m, batchCount) > 0
    steps:
      - aclsparseSgtsvInterleavedBatch_bufferSizeExt(bytes=&bytes)
      - buffer = workspace(bytes)
      - call()
  aclsparseSgpsvInterleavedBatch:
    like: [gpsv_interleaved_batch, dense_only]
    signature: aclsparseStatus_t (void* handle, int algo, int m,
      float* ds, float* dl, float* d, float* du, float* dw, float* x, int batchCount, void* buffer)
    parameters: {algo: choice(0)}
    requires: min(m, batchCount) > 0
    steps:
      - aclsparseSgpsvInterleavedBatch_bufferSizeExt(bytes=&bytes)
      - buffer = workspace(bytes)
      - call()
  aclsparseSgtsv2StridedBatch:
    like: [gtsv_strided_batch, dense_only]
    signature: aclsparseStatus_t (void* handle, int m,
      const float* dl, const float* d, const float* du, float* x, int batchCount, int batchStride, void* buffer)
    # It must hold the power of two that m rounds up to.
    parameters:
      batchStride: 16 * (m // 8 + 1)
    requires: m >= 3 and batchStride % 8 == 0
    steps:
      - aclsparseSgtsv2StridedBatch_bufferSizeExt(bytes=&bytes)
      - buffer = workspace(bytes)
      - call()

  aclsparseXcoo2csr:
    like: [coo2csr, int32_indices]
    signature: aclsparseStatus_t (void* handle, const int* rows, int nnz, int m, int* offsets,
      aclsparseIndexBase_t base)
    steps: ["call(rows=A.row_array, nnz=A.nnz)"]
  aclsparseXcsr2coo:
    like: [csr2coo, int32_indices]
    signature: aclsparseStatus_t (void* handle, const int* offsets, int64_t nnz, int64_t m, int* rows,
      aclsparseIndexBase_t base)
    steps: ["call(offsets=A.row_array, nnz=A.nnz)"]
  aclsparseCsr2cscEx2:
    like: [csr2csc, copies_values]
    signature: aclsparseStatus_t (void* handle, int m, int n, int nnz, const void* valA, const int* rowA,
      const int* colA, void* values, int* offsets, int* indices, aclDataType dtype, aclsparseAction_t copyValues,
      aclsparseIndexBase_t base, int alg, void* buffer)
    let: {alg: 0}
    steps:
      - aclsparseCsr2cscEx2_bufferSize(handle, m, n, A.nnz, A.values, A.row_array, A.column_array, bytes=&bytes)
      - buffer = workspace(bytes)
      - call(handle, m, n, A.nnz, A.values, A.row_array, A.column_array)
  aclsparseGebsr2gebsc:
    like: [gebsr2gebsc, copies_values]
    signature: aclsparseStatus_t (void* handle, int m, int n, int nnz, const void* blocks, const int* rowA,
      const int* colA, int rowBlockDimA, int colBlockDimA, void* values, int* offsets, int* indices,
      int rowBlockDimC, int colBlockDimC, aclsparseAction_t copyValues, aclsparseIndexBase_t base,
      aclsparseDirection_t dir, aclDataType dtype, void* buffer)
    steps:
      - aclsparseGebsr2gebsc_bufferSize(handle, m, n, A.nnz, blocks, A.row_array, A.column_array, bytes=&bytes)
      - buffer = workspace(bytes)
      - call(handle, m, n, A.nnz, blocks, A.row_array, A.column_array)
  aclsparse<p>csr2gebsr:
    for: [S, H, Bh, I]
    like: [csr2gebsr, int32_indices]
    signature: aclsparseStatus_t (void* handle, aclsparseDirection_t dir, int m, int n, void* descrA,
      const void* valA, const int* rowA, const int* colA, void* descrC, void* values, int* offsets, int* indices,
      int rowBlockDim, int colBlockDim, void* buffer)
    parameters: {base_c: aclsparseIndexBase_t}
    let: {dtype: element}
    steps:
      - describe_base(descrA, base)
      - describe_base(descrC, base_c)
      - aclsparse<p>csr2gebsr_bufferSize(handle, dir, m, n, descrA, A.values, A.row_array, A.column_array,
        bytes=&bytes)
      - buffer = workspace(bytes)
      - aclsparseXcsr2gebsrNnz(handle, dir, m, n, descrA, A.row_array, A.column_array)
      - synchronize()
      - call(handle, dir, m, n, descrA, A.values, A.row_array, A.column_array)
  aclsparseSnnz:
    like: [nnz, int32_indices]
    signature: aclsparseStatus_t (void* handle, aclsparseDirection_t dir, int m, int n, void* descrA,
      const float* A, int ld, int* counts, int* count)
    steps: ["describe_base(descrA, base)", call()]
  aclsparseDenseToSparse:
    like: [dense2sparse, converts_dense]
    # Its table has these two for the rows in blocked ELL.
    parameters: {block_size: None, ell_cols: None}
    operands:
      row_array: out vector(m + 1 if format == 'CSR' else nnz, dtype=offset_type if format == 'CSR' else index_type)
      column_array: out vector(n + 1 if format == 'CSC' else nnz,
        dtype=offset_type if format == 'CSC' else index_type)
    steps:
      - describe_matrix(matA, A, ld)
      - aclsparseCreateCsr(&matB, m, n, 0, row_array, null, null) if format == 'CSR'
      - aclsparseCreateCsc(&matB, m, n, 0, column_array, null, null) if format == 'CSC'
      - aclsparseCreateCoo(&matB, m, n, 0, null, null, null) if format == 'COO'
      - analyse_dense()
      - aclsparseSpMatGetSize(matB, &rows, &columns) if analyses
      - aclsparseCsrSetPointers() if format == 'CSR'
      - aclsparseCscSetPointers() if format == 'CSC'
      - aclsparseCooSetPointers() if format == 'COO'
      - call()
  aclsparseDenseToBlockedEll:
    like: [dense2blocked_ell, converts_dense]
    steps:
      - describe_matrix(matA, A, ld)
      - aclsparseCreateBlockedEll(&matB)
      - analyse_dense()
      - call()
  aclsparseGather:
    like: [gather, describes_vectors]
    signature: aclsparseStatus_t (void* handle, void* vecY, void* vecX)
  aclsparseScatter:
    like: [scatter, describes_vectors]
    signature: aclsparseStatus_t (void* handle, void* vecX, void* vecY)
  aclsparseSpvv:
    like: [spvv, describes_vectors]
    signature: aclsparseStatus_t (void* handle, aclsparseOperation_t opX, void* vecX, void* vecY, void* result,
      aclDataType computeType)
    parameters:
      opX: choice('N')
      base: aclsparseIndexBase_t('ZERO')
      index_type: aclsparseIndexType_t('int32')
    let: {idx_sorted: True}
    operands: {result: "out number(dtype=computeType, on='DEVICE')"}
  aclsparseXcoosortBy<p>:
    for: [Row, Column]
    like: [coosort, int32_indices]
    signature: aclsparseStatus_t (void* handle, int m, int n, int nnz, int* rows, int* columns, int* P,
      void* buffer)
    let: {by_row: p == 'Row'}
    steps: [aclsparseXcoosort_bufferSizeExt(bytes=&bytes), buffer = workspace(bytes), call()]
  aclsparseX<format>sort:
    for: [Row, Column]
    like: [csrsort, int32_indices]
    signature: aclsparseStatus_t (void* handle, int m, int n, int nnz, void* descrA, const int* offsets,
      int* indices, int* P, void* buffer)
    let: {by_row: p == 'Row'}
    steps:
      - describe_base(descrA, base)
      - aclsparseX<format>sort_bufferSizeExt(bytes=&bytes)
      - buffer = workspace(bytes)
      - call()

tables:
  coo2csr csr2coo csr2csc_ex2 gebsr2gebsc csrgeam2 spmv_op:
    pattern:
      random csc:
      diag: bandwidth=0
      empty: sparsity=1
      allsame: skip
  csrgeam2:
    seed_a seed_b:
  spmv_op:
    alias_z_y: {0: ~, 1: in_place=true}
  spmv_op spsv densetosparse:
    offset_type row_offset_type rowptr_type: {i32: offset_type=int32, i64: offset_type=int64}
  # opvet scales a system so that it can be solved, so its range does not count.
  spsm gtsv2 gtsv2_nopivot gtsv_interleaved_batch gpsv_interleaved_batch:
    value_lo value_hi:
    is_diag_dominant: {1: ~, 0: skip}
  gtsv2:
    matrixType:
      random: pivots=true
      diag_dominant: pivots=false
      identity: pivots=false dl=0 du=0
      singular: expect=singular
      other: skip
  gtsv2_strided_batch:
    pattern: {well_cond diag_dom mixed_sign: ~, other: skip}
  spsm:
    inplace: in_place=*
    b_zero: {0: ~, 1: B=0}
    a_empty: {0: ~, 1: density=0}
    matrix_struct: {RANDOM: ~, BANDED: density=1, BLOCK_DIAG: skip}
    bw: {0: ~, other: bandwidth=*}
    singular: {0: ~, 1: skip}
    blk one_based_data:
  scatter:
    value_pattern: {normal: ~, special: values=RANDOM_SPECIAL, extreme: values=VALUE_EXTREME}
  csr2gebsr:
    dtype:
      FP32: function=aclsparseScsr2gebsr
      FP16: function=aclsparseHcsr2gebsr
      BF16: function=aclsparseBhcsr2gebsr
      INT32: function=aclsparseIcsr2gebsr
  snnz:
    distribution: {mixed: ~, allzero: density=0, allnonzero: density=1, diag extreme: skip}
  spsv:
    structure:
      random_triangular diag_dominant:
      diagonal identity empty_unit: bandwidth=0
      tridiagonal: bandwidth=1 sparsity=0
      empty_non_unit missing_diag: expect=singular
    update_mode:
      NONE:
      GENERAL DIAGONAL: function=aclsparseSpSV_updateMatrix part=*
    null_vec: {0: ~, 1: analyses_vectors=false}
    colind_type: index_type=*
    force_permtype64: {0: ~, 1: skip}
  sddmm:
    alg: {ACL_SPARSE_SDDMM_ALG_DEFAULT: ~}
  sparse2dense sparse2dense_l2_cases: {function: aclsparseSparseToDense}
  densetosparse densetosparse_l2_cases: {function: aclsparseDenseToSparse}
  densetosparse_l2_cases:
    execution_scope: {other: analyses=false}
  densetosparse:
    format: {BELL: function=aclsparseDenseToBlockedEll, other: keep}
    mode: {execute: ~}
    repeat: {1: ~, other: skip}
    non_default_stream:
    distribution:
      SINGLE: nnz=1
      SPECIAL: A=RANDOM_SPECIAL density=0.7
      EXTREME: A=VALUE_EXTREME density=0.7
      BELL_EMPTY: density=0
      BELL_FULL BELL_PAD BELL_PROJECT BELL_OOB: density=1
  sparse2dense densetosparse:
    distribution:
      FULL: density=1
      Z25: density=0.75
      Z50: density=0.5
      Z75: density=0.25
      Z80: density=0.2
      Z99: density=0.01
      Z100: density=0
      other: skip
  sparse2dense_l2_cases densetosparse_l2_cases:
    target: {other: ~}
    mutation:
      null_handle: handle=null
      null_mat_a: matA=null
      null_mat_b: matB=null
      row_ld_n_minus_1: order=ROW n=4 ld=3
      negative_m: m=-1
      alg_enum_out_of_range: alg=99
      fp64_value_type: dtype=float64
      complex64_value_type: dtype=complex64
      i64_offset_type: index_type=int64
