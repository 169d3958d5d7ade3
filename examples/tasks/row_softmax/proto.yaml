# A task in cann-bench's format. examples/row_softmax solves it in Ascend C, and ../solutions in Triton.
operator:
  name: RowSoftmax
  inputs:
  - name: x
    dtype: [float32, float16]
  outputs:
  - name: y
    dtype: [float32, float16]
  schema: row_softmax(Tensor x) -> Tensor y
