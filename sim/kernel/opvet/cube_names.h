#pragma once

// Vector kernels include the Matmul headers and open their namespaces without using them.
namespace AscendC {}
namespace matmul {
using namespace AscendC;
}
