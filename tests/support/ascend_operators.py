"""Writes a small Ascend C operator, y = x * FACTOR, whose parts a test can replace."""

from pathlib import Path

DEFINITION = """
#include "register/op_def_registry.h"
namespace ops {
struct %(type)s : OpDef {
  explicit %(type)s(const char* name) : OpDef(name) {
    %(parameters)s
    AICore().AddConfig("%(chip)s");
  }
};
OP_ADD(%(type)s);
}
"""
PARAMETERS = 'Input("x").DataType({ge::DT_FLOAT}); Output("y").DataType({ge::DT_FLOAT});'

TILING = """
#include "register/op_impl_registry.h"
%(host_includes)s
static ge::graphStatus tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  long count = shape.GetShapeSize();
  %(tiling)s
  *context->GetTilingData<long>() = count;
  return context->SetBlockDim(1);
}
IMPL_OP_OPTILING(%(type)s).Tiling(tile);
"""

KERNEL = """
#include "kernel_operator.h"
%(kernel_includes)s
extern "C" __global__ __aicore__ void %(name)s(%(arguments)s, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(long, count, tiling);
  AscendC::GlobalTensor<float> in, out;
  in.SetGlobalBuffer((__gm__ float*)x);
  out.SetGlobalBuffer((__gm__ float*)y);
  %(body)s
}
"""

INFERENCE = """
#include "register/op_impl_registry.h"
static ge::graphStatus infer(gert::InferShapeContext* context) {
  gert::Shape& shape = *context->GetOutputShape(0);
  %s
  return ge::GRAPH_SUCCESS;
}
IMPL_OP_INFERSHAPE(%s).InferShape(infer);
"""

PARTS = {
    "parameters": PARAMETERS,
    "chip": "ascend910b",
    "host_includes": "",
    "tiling": "",
    "kernel_includes": "constexpr float FACTOR = 2;",
    "arguments": "GM_ADDR x, GM_ADDR y",
    "body": "for (long i = 0; i < count; ++i) out.SetValue(i, in.GetValue(i) * FACTOR);",
}


def write_operator(opvet, folder, golden="x * 2", tiling_file=None, kernel_file=None, **parts):
    """The files may lie elsewhere than usual; `golden=None` leaves it without a reference."""
    name = Path(folder).name
    parts = PARTS | {"name": name, "type": name.title().replace("_", "")} | parts
    opvet.write(f"{folder}/op_host/{name}_def.cpp", DEFINITION % parts)
    opvet.write(tiling_file or f"{folder}/op_host/{name}_tiling.cpp", TILING % parts)
    opvet.write(kernel_file or f"{folder}/op_kernel/{name}.cpp", KERNEL % parts)
    if golden:
        opvet.write(
            f"{folder}/tests/assets/golden.py",
            f"import numpy as np\n__golden__ = {{'kernel': {{'{name}': 'golden'}}}}\n"
            f"def golden(x, *others, **kwargs):\n    return {golden}\n",
        )
    return opvet.folder / folder


def infer(opvet, folder, setting):
    """Gives the operator an InferShape, in which `shape` is its first output's."""
    file = folder.relative_to(opvet.folder) / f"op_host/{folder.name}_infershape.cpp"
    opvet.write(file, INFERENCE % (setting, folder.name.title().replace("_", "")))


def row(name, op, shape, **more):
    return {
        "testcase_name": name,
        "op_name": op,
        "input_shapes": (shape,),
        "input_dtypes": ("float32",),
        "output_shapes": (shape,),
        "output_dtypes": ("float32",),
        **more,
    }
