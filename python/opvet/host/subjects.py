"""What a case names: the callable under test, its reference and its plugin."""

import contextlib
import functools
import glob
import inspect
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from opvet.host import (
    CaseError,
    atk,
    fallbacks,
    hooks,
    names,
    plugins,
    pristine,
    signatures,
    ttk_stand_in,
    values,
)
from opvet.host.channel import Message
from opvet.host.frameworks import Framework, framework


@dataclass
class Callee:
    name: str
    function: Any
    framework: Framework
    stock: bool = False

    @property
    def example(self) -> Any:
        """The `Example` of a function that `opvet.check` wrote; else None."""
        return vars(self.function).get("opvet_example") if inspect.isfunction(self.function) else None

    @functools.cached_property
    def state(self) -> dict[str, Any]:
        """What its modules hold, from before any call."""
        if self.framework.name != "torch" or self.stock:
            return {}
        from opvet.host import modules

        used = self.example.used if self.example else [self.function]
        return modules.state_of([module for one in used for module in modules.modules_used_by(one)])

    def holding(self, request: Message, tensors: Sequence[Any]) -> contextlib.AbstractContextManager[None]:
        if "state" not in request:
            return contextlib.nullcontext()
        from opvet.host import modules

        return modules.holding(self.state, request, tensors)

    def schemas(self) -> list[signatures.Signature]:
        return self.framework.schemas(self.name, self.function)

    def own_signature(self) -> list[signatures.Signature]:
        is_module = hooks.is_module_class(type(self.function))
        signature = signatures.from_function(self.function.forward if is_module else self.function)
        for parameter in signature.parameters if signature and self.example else ():
            parameter.out = parameter.name in self.example.outputs
            parameter.written = parameter.name in self.example.written
        return [signature] if signature else []

    def message(self, overloads: list[signatures.Signature] | None = None) -> Message:
        if overloads is None:
            overloads = self.schemas() or self.own_signature() or [signatures.anything()]
        return {
            "name": self.name,
            "framework": self.framework.name,
            "abilities": asdict(self.framework.abilities),
            "stock": self.stock,
            "overloads": [overload.message() for overload in overloads],
        }


def find_callee(name: str, usual_framework: str) -> Callee:
    known = names.library_framework(name)
    function = framework(known or "numpy").resolve(name)
    if not callable(function):
        raise CaseError(f"{name} is not callable")
    return Callee(
        name,
        function,
        framework(known or names.framework_of(function) or usual_framework),
        names.is_stock(name),
    )


def library_callee(implementation: Any, usual_framework: str) -> Callee | None:
    """A plugin's dotted name or library function, which is called by its own signature."""
    if isinstance(implementation, str):
        return find_callee(implementation, usual_framework)
    module = getattr(implementation, "__module__", None) or type(implementation).__module__
    if not names.is_stock(module) or module.startswith(("torch._ops", "torch._library")):
        return None
    if hooks.is_module_class(implementation):  # It has to be made first, as any class has.
        return None
    name = f"{names.root_of(module)}.{getattr(implementation, '__name__', '')}"
    return Callee(name, implementation, framework(names.root_of(module)), True)


class Subject:
    """Nothing of the user's runs until `hooks`, `target` or `reference` is read."""

    def __init__(self, spec: Message) -> None:
        self.spec = spec
        self.convention: str = spec["convention"]
        # The callable under test runs in another process, and is not imported here.
        self.tested_elsewhere = "target_framework" in spec
        for path in (*spec["plugins"], *spec["extra_plugins"], spec["folder"]):
            names.add_search_folder(path if os.path.isdir(path) else os.path.dirname(path))
        level = "aclnn" if self.convention == "atk" else self.convention
        self.plugin = plugins.find(spec["plugins"], level, [spec["target"], spec["op"]])
        if not self.plugin.files():
            spellings = plugins.own_spellings(spec["extra_plugins"], level, spec["op"])
            self.plugin = plugins.find(spec["extra_plugins"], level, [spec["op"], *spellings])
        foreign = spec["op"].startswith(("torch.ops.", "torch_npu.")) and not names.is_stock(spec["op"])
        if foreign and not self.plugin.files() and not spec["reference"]:
            # As in `replay`, so that its plugin also serves the rows that it writes.
            bare = spec["op"].rpartition(".")[2]
            self.plugin = plugins.find(spec["plugins"], level, [bare])

    def plugin_imports(self) -> set[str]:
        return set().union(*(names.imports_in(file.read_bytes()) for file in self.plugin.files()))

    def host(self) -> str:
        """The framework that is slow to import, so that a replaced process need not do it again."""
        packages = self.plugin_imports() if not self.spec["target"] else set()
        if self.convention in ("aclnn", "atk") and not self.spec["target"] and "tensorflow" not in packages:
            packages.add("torch")
        for name in (self.spec["target"], self.spec["reference"]):
            if names.root_of(name) == "onnx":
                return "onnx"
            packages |= {names.root_of(name)} if names.library_framework(name) else names.imports_of(name)
        return names.framework_among(filter(names.is_installed, packages)) or "numpy"

    def undo_patches(self) -> None:
        """A plugin or a reference's module may import the kernel, and with it the kernel's patches."""
        if self.tested_elsewhere:
            pristine.restore()

    @functools.cached_property
    def hooks(self) -> dict[str, Any]:
        found = self.plugin.load()
        self.undo_patches()
        return {hook: pristine.unreplaced(value) for hook, value in found.items()}

    @functools.cached_property
    def target(self) -> Callee | None:
        if not self.spec["target"]:
            return None
        if self.tested_elsewhere and not names.is_stock(self.spec["target"]):
            return Callee(self.spec["target"], None, framework(self.spec["target_framework"]))
        # A plugin may register the operator or its signature.
        for file in (
            *self.plugin.files(),
            *plugins.files_mentioning(self.spec["plugins"], "FrameworkApiInfoKeeper", self.spec["target"]),
        ):
            plugins.load(file)
        hints = self.plugin_imports() | {
            names.root_of(self.spec[key]) for key in ("op", "reference", "atk_name")
        }
        usual = names.framework_among(hints | names.imports_of(self.spec["reference"]))
        self.undo_patches()
        target = find_callee(
            self.spec["target"], usual or ("torch" if names.is_installed("torch") else "numpy")
        )
        target.function = target.framework.as_target(target.function)
        return target

    @functools.cached_property
    def hook_framework(self) -> Framework:
        """Whose tensors the plugin's hooks take."""
        if self.convention == "e2e" and self.target:
            return self.target.framework
        uses_numpy = self.convention == "kernel" or not names.is_installed("torch")
        return framework("numpy" if uses_numpy else "torch")

    @functools.cached_property
    def reference(self) -> tuple[str, Callee | None]:
        """Its kind, as Subject::ReferenceKind names it, and what to call."""
        self.undo_patches()
        found = self._find_reference()
        self.undo_patches()
        return found

    def _find_reference(self) -> tuple[str, Callee | None]:
        usual = self.hook_framework.name
        if stated := self.spec["reference"]:
            if self.tested_elsewhere and stated.startswith("torch.ops.") and not names.is_stock(stated):
                # Whatever registers the operator under test may register this one too.
                subject(json.dumps({k: v for k, v in self.spec.items() if k != "target_framework"})).target  # noqa: B018
            return (
                ("disabled", None)
                if stated.lower() == "disable"
                else ("function", find_callee(stated, usual))
            )
        if golden := self.hooks.get("golden"):
            callee = library_callee(golden, usual)
            return ("function", callee) if callee else ("hook", Callee("golden", golden, self.hook_framework))
        if self.spec["api_type"] not in ("", "function"):
            beside = sorted(glob.glob(os.path.join(glob.escape(self.spec["folder"]), "*.py")))
            api = atk.AtkReference(
                self.spec["plugins"] + beside, self.spec["api_type"], self.spec["atk_name"]
            )
            return "hook", Callee(self.spec["api_type"], api, self.hook_framework)
        name = self._built_in()
        if name is None:
            return "none", None
        callee = find_callee(name, usual)
        if self.target and self.convention == "e2e" and _is_itself(callee, self.target):
            return "same", callee
        callee.function = callee.framework.as_reference(callee.function)
        return "function", callee

    def _built_in(self) -> str | None:
        op = self.spec["op"]
        if self.convention == "e2e":
            return next((name for name in (op, self.spec["target"]) if names.is_stock(name)), None)
        if self.convention == "kernel":
            return fallbacks.for_kernel(op, self.spec["any_namesake"])
        return self.spec["atk_name"] if "." in self.spec["atk_name"] else fallbacks.for_aclnn(op)

    def target_overloads(self, target: Callee) -> list[signatures.Signature]:
        operator = target.name.replace(":", ".").rpartition(".")[2]
        _, reference = self.reference
        overloads = (
            target.schemas()
            or [
                found
                for file in self.spec["signatures"]
                for found in signatures.from_stub_file(file, operator)
            ]
            or ([signatures.from_schema(self.hooks["signature"])] if "signature" in self.hooks else [])
            or ttk_stand_in.registered_signatures.get(target.name)
            or target.own_signature()
            or (self._borrowed_overloads(reference) if reference else [])
            or [signatures.anything()]
        )
        # By PyTorch's custom, `relu_` writes its first argument.
        if operator.endswith("_") and not operator.endswith("__"):
            for overload in overloads:
                if overload.parameters and not any(parameter.written for parameter in overload.parameters):
                    overload.parameters[0].written = True
        return overloads

    def _borrowed_overloads(self, reference: Callee) -> list[signatures.Signature]:
        if isinstance(reference.function, atk.AtkReference):
            return []  # It takes all arguments in one object.
        overloads = reference.schemas() or reference.own_signature()
        for overload in overloads:
            # A golden's **kwargs are for its context.
            overload.more_keywords &= self.reference[0] != "hook"
        return overloads


@functools.cache
def subject(key: str) -> Subject:
    return Subject(json.loads(key))


def locate(request: Message) -> Message:
    found = subject(request["subject"])
    return {"host": found.host(), "stock": names.is_stock(found.spec["target"])}


def describe_reference(request: Message) -> Message:
    found = subject(request["subject"])
    found.hooks  # noqa: B018
    kind, reference = found.reference
    return {"reference": reference and reference.message(None if kind == "function" else [])}


def describe(request: Message) -> Message:
    found = subject(request["subject"])
    target = found.target
    kind, reference = found.reference
    present = set(found.hooks)
    input_names: list[str] = []
    if reference and isinstance(reference.function, atk.AtkReference):
        present |= {"customize_inputs"} if reference.function.corrects_inputs() else set()
    elif reference and not reference.stock:
        input_names = hooks.input_names(reference.function)
    return {
        "target": target and target.message(found.target_overloads(target)),
        "reference_kind": kind,
        "reference": reference and reference.message(None if kind == "function" else []),
        "reference_is_target": bool(
            target
            and reference
            and _same_code(target.function, reference.function)
            and not _displaces(target, reference)
        ),
        "hooks": sorted(present),
        "hook_signatures": {
            name: hooks.describe(hook)
            for name in ("golden", "customize_inputs", "npu_preprocess", "torch_graph")
            if (hook := found.hooks.get(name)) and (name != "golden" or kind == "hook")
        },
        "input_names": input_names,
        "plugin": ", ".join(map(str, found.plugin.files())),
        "tolerance": values.encode(found.hooks.get("tolerance", {})),
        "contract": found.hooks.get("contract", ""),
        "promote": found.hooks.get("promote", True),
        "differentiated": target.example.differentiated if target and target.example else None,
        "wrapped_reference": target.example.stock_reference if target and target.example else "",
        "module_state": _module_state(target, reference) if target and reference and reference.state else [],
        "always_guarded": "triton" in sys.modules,
    }


def _module_state(target: Callee, reference: Callee) -> list[Message]:
    from opvet.host import modules

    # A function that merely uses a module may also use what was computed from it.
    function = target.example.used[0] if target.example else target.function
    own = target.state if modules.module_of(function) is not None else {}
    return modules.describe(own, reference.state, target.example and target.example.dtype)


def _displaces(target: Callee, reference: Callee) -> bool:
    """The user's kernel stands in the stock reference's place in this process, but not where that runs."""
    return reference.stock and not target.stock and pristine.is_replacement(reference.function)


def _is_itself(reference: Callee, target: Callee) -> bool:
    return reference.function is target.function and not _displaces(target, reference)


def _same_code(one: Any, other: Any) -> bool:
    """An operator has several names: torch.add, torch.Tensor.add, torch.ops.aten.add.Tensor."""
    return one is other or _operator_name(one) == _operator_name(other) != ""


def _operator_name(function: Any) -> str:
    overload = getattr(function, "_opoverload", function)
    if name := getattr(getattr(overload, "overloadpacket", overload), "_qualified_op_name", None):
        return str(name).rstrip("_")
    module = getattr(getattr(function, "__objclass__", function), "__module__", None) or ""
    name = getattr(function, "__name__", "").rstrip("_")
    return f"aten::{name}" if name and module.partition(".")[0] == "torch" else ""
