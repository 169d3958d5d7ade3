"""The parts of ATK that its reference plugins import."""

import enum
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from opvet.host import names

MODULES = (
    "atk.common.log",
    "atk.configs.dataset_config",
    "atk.configs.results_config",
    "atk.tasks.api_execute",
    "atk.tasks.api_execute.aclnn_base_api",
    "atk.tasks.api_execute.base_api",
    "atk.tasks.api_execute.function_api",
    "atk.tasks.backends.lib_interface.acl_wrapper",
    "atk.tasks.dataset.base_dataset",
)
__all__ = [
    "AclFormat",
    "AclTensorStruct",
    "AclnnBaseApi",
    "BaseApi",
    "FunctionApi",
    "InputDataset",
    "Logger",
    "OpsDataset",
    "OutputData",
    "TaskResult",
    "TensorPtr",
    "register",
]

# Files of different operators use the same names, so each class is kept under its module's too.
registered: dict[tuple[str, str], Any] = {}


def register(name: str) -> Callable[[type], type]:
    def remember(api: type) -> type:
        if not issubclass(api, AclnnBaseApi):
            registered[api.__module__, name] = api
        return api

    return remember


@dataclass
class InputDataset:
    args: list[Any] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)


@dataclass
class CaseConfig:
    id: int | str
    name: str


@dataclass
class TaskResult:
    case_config: CaseConfig


class BaseApi:
    device = "cpu"
    device_id = 0
    output = None

    def __init__(self, task_result: TaskResult) -> None:
        self.task_result = task_result
        self.api_name = task_result.case_config.name

    def init_by_input_data(self, input_data: InputDataset) -> None:
        """A plugin may correct its inputs here."""

    def change_data_dtype(self, data: Any, old: Any, new: Any) -> Any:
        """A copy of the arguments, with each tensor of one dtype cast to another."""
        if isinstance(data, dict):
            return {name: self.change_data_dtype(value, old, new) for name, value in data.items()}
        if isinstance(data, list | tuple):
            return type(data)(self.change_data_dtype(value, old, new) for value in data)
        return data.to(new) if getattr(data, "dtype", None) is old else data

    def __call__(self, input_data: InputDataset, with_output: bool = False) -> Any:
        return names.resolve(self.api_name)(*input_data.args, **input_data.kwargs)


class FunctionApi(BaseApi):
    """Calls the case's `name`."""


class OpsDataset:
    @staticmethod
    def seed_everything(*_: Any) -> None:
        """The host has seeded every generator for this case already."""


class Logger:
    def get_logger(self) -> logging.Logger:
        return logging.getLogger("atk")


# Files define their aclnn side with the rest. opvet makes that call itself, from the prototype.
class AclnnBaseApi:
    pass


class AclTensorStruct:
    pass


class OutputData:
    pass


class TensorPtr:
    pass


class AclFormat(enum.IntEnum):
    ACL_FORMAT_UNDEFINED = -1
    ACL_FORMAT_NCHW = 0
    ACL_FORMAT_NHWC = 1
    ACL_FORMAT_ND = 2
    ACL_FORMAT_NC1HWC0 = 3
    ACL_FORMAT_FRACTAL_Z = 4
    ACL_FORMAT_HWCN = 16
    ACL_FORMAT_NDHWC = 27
    ACL_FORMAT_FRACTAL_NZ = 29
    ACL_FORMAT_NCDHW = 30
    ACL_FORMAT_NDC1HWC0 = 32
    ACL_FORMAT_NC = 35
    ACL_FORMAT_NCL = 47
