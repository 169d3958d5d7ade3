"""TensorFlow, whose tensors are copies."""

from collections.abc import Callable, Mapping
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

from opvet.host import CaseSkip, memory, signatures
from opvet.host.channel import Message
from opvet.host.frameworks import Abilities, Framework
from opvet.host.memory import Wire

_ATTRIBUTE_TYPES = {
    "type": "dtype",
    "int": "integer",
    "float": "real",
    "bool": "boolean",
    "list(int)": "integers",
}


class TensorFlow(Framework):
    name = "tensorflow"
    abilities = Abilities(graphs=True)

    def schemas(self, name: str, function: Any) -> list[signatures.Signature]:
        operator = op_def_registry.get(name.rpartition(".")[2]) if ".raw_ops." in name else None
        signature = signatures.from_function(function) if operator else None
        if operator is None or signature is None:
            return []
        types = {entry.name: _ATTRIBUTE_TYPES.get(entry.type, "other") for entry in operator.attr}
        types |= {
            entry.name: "tensors" if entry.number_attr or entry.type_list_attr else "tensor"
            for entry in operator.input_arg
        }
        for parameter in signature.parameters:
            # Python's own words, such as `lambda`, get an underscore.
            parameter.type = types.get(
                parameter.name.rstrip("_"), "tensor" if parameter.required else "other"
            )
            parameter.keyword_only = True
        return [signature]

    def has_dtype(self, name: str) -> bool:
        return isinstance(getattr(tf, name, None), tf.DType)

    def dtype(self, name: str) -> Any:
        if not self.has_dtype(name):
            raise CaseSkip(f"TensorFlow has no dtype {name}")
        return getattr(tf, name)

    def tensor(self, wire: Wire) -> Any:
        return tf.constant(memory.array(wire).copy(), self.dtype(wire["dtype"]))

    def is_view_of(self, value: Any, tensor: Any) -> bool:
        return False

    def prepared(
        self, function: Callable[..., Any], request: Message, hooks: Mapping[str, Any]
    ) -> Callable[..., Any]:
        if "seed" in request:
            tf.random.set_seed(request["seed"])
        if "graph" not in request:
            return function

        def as_graph(*args: Any, **kwargs: Any) -> Any:
            leaves = tf.nest.flatten((args, kwargs))
            tensors = [leaf for leaf in leaves if tf.is_tensor(leaf)]
            dynamic = request["graph"]["dynamic"]
            specs = [tf.TensorSpec([None] * x.shape.rank if dynamic else x.shape, x.dtype) for x in tensors]

            def traced(*symbols: Any) -> Any:
                pending = iter(symbols)
                filled = [next(pending) if tf.is_tensor(leaf) else leaf for leaf in leaves]
                positional, keywords = tf.nest.pack_sequence_as((args, kwargs), filled)
                return function(*positional, **keywords)

            return tf.function(traced, input_signature=specs, autograph=False)(*tensors)

        return as_graph


FRAMEWORK = TensorFlow()
