# The C API of oneDNN 2 on the CPU, in float32. Version 3 makes its primitives by other calls.
format: 1
library: libdnnl.so.2
status: dnnl_status_t
enums:
  dnnl_status_t: {dnnl_success: 0, dnnl_out_of_memory: 1, dnnl_invalid_arguments: 2, dnnl_unimplemented: 3,
    dnnl_runtime_error: 5}
  dnnl_alg_kind_t: {dnnl_eltwise_relu: 0x1f, dnnl_eltwise_abs: 0x5f, dnnl_eltwise_square: 0x4f}
constants: {dnnl_cpu: 1, dnnl_stream_in_order: 1, dnnl_f32: 3, dnnl_forward_inference: 96, DNNL_ARG_SRC: 1,
  DNNL_ARG_DST: 17, DNNL_ARG_WEIGHTS: 33}
structs:
  dnnl_exec_arg_t: int arg; void* memory
  # Only the library reads these, so their size is enough.
  dnnl_memory_desc_t: int64_t opaque[87]
  dnnl_eltwise_desc_t: int64_t opaque[177]
  dnnl_softmax_desc_t: int64_t opaque[176]
  dnnl_matmul_desc_t: int64_t opaque[350]
prototypes:
  - dnnl_status_t dnnl_engine_create(void** engine, int kind, size_t index)
  - dnnl_status_t dnnl_engine_destroy(void* engine)
  - dnnl_status_t dnnl_stream_create(void** queue, void* engine, unsigned flags)
  - dnnl_status_t dnnl_stream_wait(void* queue)
  - dnnl_status_t dnnl_stream_destroy(void* queue)
  - dnnl_status_t dnnl_memory_desc_init_by_strides(dnnl_memory_desc_t* desc, int rank, const int64_t* shape, int dtype,
      const int64_t* strides)
  - dnnl_status_t dnnl_memory_create(void** memory, const dnnl_memory_desc_t* desc, void* engine, void* data)
  - dnnl_status_t dnnl_memory_destroy(void* memory)
  - dnnl_status_t dnnl_eltwise_forward_desc_init(dnnl_eltwise_desc_t* operation, int purpose, dnnl_alg_kind_t algorithm,
      const dnnl_memory_desc_t* desc, float alpha, float beta)
  - dnnl_status_t dnnl_softmax_forward_desc_init(dnnl_softmax_desc_t* operation, int purpose,
      const dnnl_memory_desc_t* desc, int axis)
  - dnnl_status_t dnnl_matmul_desc_init(dnnl_matmul_desc_t* operation, const dnnl_memory_desc_t* a,
      const dnnl_memory_desc_t* b, const dnnl_memory_desc_t* bias, const dnnl_memory_desc_t* c)
  - dnnl_status_t dnnl_primitive_desc_create(void** chosen, const void* operation, const void* attributes, void* engine,
      const void* hint)
  - dnnl_status_t dnnl_primitive_desc_destroy(void* chosen)
  - dnnl_status_t dnnl_primitive_create(void** primitive, const void* chosen)
  - dnnl_status_t dnnl_primitive_destroy(void* primitive)
setup:
  - dnnl_engine_create(&engine, dnnl_cpu, 0)
  - defer dnnl_engine_destroy(engine)
  - dnnl_stream_create(&queue, engine, dnnl_stream_in_order)
  - defer dnnl_stream_destroy(queue)
procedures:
  wrap(x, strides, desc, memory):
    - dnnl_memory_desc_init_by_strides(&desc, x.rank, x.shape, dnnl_f32, strides)
    - dnnl_memory_create(&memory, &desc, engine, x)
    - defer dnnl_memory_destroy(memory)
  execute(count, arguments):
    - dnnl_primitive_desc_create(&chosen, &operation, null, engine, null)
    - defer dnnl_primitive_desc_destroy(chosen)
    - dnnl_primitive_create(&primitive, chosen)
    - defer dnnl_primitive_destroy(primitive)
    - call(primitive, queue, count, arguments)
    - dnnl_stream_wait(queue)

common:
  signature: dnnl_status_t dnnl_primitive_execute(void* primitive, void* queue, int count, const dnnl_exec_arg_t* arguments)
  let: {dtype: "'float32'"}
  parameters: {batch: size(3), m: size(7), n: size(19)}
  requires: [batch > 0 and m > 0 and n > 0]
  contract: finite_only, any_zero_sign, flushes_subnormals

fragments:
  one_to_one:
    operands:
      x: tensor(batch, m, n)
      y: out tensor(batch, m, n)
    # Both share one layout, so neither passes its own strides.
    before: ["wrap(x, null, x_desc, x_memory)", "wrap(y, null, y_desc, y_memory)"]

functions:
  dnnl_eltwise:
    like: one_to_one
    parameters: {algorithm: dnnl_alg_kind_t}
    steps:
      - dnnl_eltwise_forward_desc_init(&operation, dnnl_forward_inference, algorithm, &x_desc, 0, 0)
      - execute(2, ((DNNL_ARG_SRC, x_memory), (DNNL_ARG_DST, y_memory)))
    reference: "{'RELU': np.maximum(x, 0), 'ABS': np.abs(x), 'SQUARE': x * x}[algorithm]"
  dnnl_softmax:
    like: one_to_one
    parameters: {axis: "choice(2, 1, 0)"}
    steps:
      - dnnl_softmax_forward_desc_init(&operation, dnnl_forward_inference, &x_desc, axis)
      - execute(2, ((DNNL_ARG_SRC, x_memory), (DNNL_ARG_DST, y_memory)))
    reference: (powers := np.exp(x - x.max(axis, keepdims=True))) / powers.sum(axis, keepdims=True)
  dnnl_matmul:
    parameters: {k: size(11)}
    requires: [k > 0]
    operands:
      A: tensor(batch, m, k)
      B: tensor(batch, k, n)
      C: out tensor(batch, m, n)
    steps:
      - wrap(A, A.strides, A_desc, A_memory)
      - wrap(B, B.strides, B_desc, B_memory)
      - wrap(C, C.strides, C_desc, C_memory)
      - dnnl_matmul_desc_init(&operation, &A_desc, &B_desc, null, &C_desc)
      - execute(3, ((DNNL_ARG_SRC, A_memory), (DNNL_ARG_WEIGHTS, B_memory), (DNNL_ARG_DST, C_memory)))
    reference: A @ B
    terms: k
