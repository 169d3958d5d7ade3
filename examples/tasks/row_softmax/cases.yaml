cases:
- operator: RowSoftmax
  case_id: 1
  input_shape: [[8, 1000]]
  dtype: [float32]
  attrs: {}
  value_range: [-5, 5]
  note: A partial last block
- operator: RowSoftmax
  case_id: 2
  input_shape: [[2, 3, 64]]
  dtype: [float16]
  attrs: {}
  value_range: [20, 30]
  note: Overflows unless the largest value is subtracted
