#include "targets/ascendc/ascendc_target.h"
#include "targets/capi/aclnn/aclnn_target.h"
#include "targets/capi/aclop/aclop_target.h"
#include "targets/capi/capi_target.h"
#include "targets/python/python_target.h"

namespace opvet {

std::unique_ptr<Target> make_target(CaseKind kind, Workspace& workspace) {
  // `--target` puts a Python callable in place of whatever the file names.
  if (!workspace.settings.target.empty() && kind != CaseKind::c_api) return make_python_target(workspace);
  switch (kind) {
    case CaseKind::framework: return make_python_target(workspace);
    case CaseKind::c_api: return make_capi_target(workspace);
    case CaseKind::aclnn: return make_aclnn_target(workspace);
    case CaseKind::kernel:
    case CaseKind::graph: break;
  }
  return workspace.device.starts_with("npu") ? make_aclop_target(workspace) : make_ascendc_target(workspace);
}

}  // namespace opvet
