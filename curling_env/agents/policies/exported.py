"""Pickling the networks that pickle refuses: traced, exported or compiled torch, and ONNX sessions.

Where a library has a format of its own, that is used. Stored agents name the `load_` functions.
"""

import inspect
import io
from pathlib import Path
from typing import Any

from curling_env.agents.policies.libraries import is_a

_NOT_FOR_GRAPHS = ("train", "eval", "_tracer_cls")
"""What torch cannot load again of an exported program's `module()`. It plays without them."""


def reduce_exported(value: Any) -> Any:
    """How to pickle a network that pickle refuses, or `NotImplemented` for anything else."""
    if is_a(value, "torch:ScriptModule") or is_a(value, "torch:ScriptFunction"):
        return load_script, (value.save_to_buffer(),)
    if is_a(value, "torch:ScriptMethod"):
        return load_script_method, (value.owner.save_to_buffer(), value.name)
    if is_a(value, "torch:OptimizedModule"):
        return load_uncompiled, (next(value.children()),)
    if _is_compiled_function(value):
        return load_uncompiled, (value.__wrapped__,)
    if is_a(value, "torch:Module") and "parametrizations" in dict(value.named_children()):
        return object.__new__, (type(value),), vars(value)
    if is_a(value, "torch:ExportedProgram"):
        return load_program, (_program_bytes(value),)
    if is_a(value, "torch:GraphModule"):
        return _reduce_graph(value)
    if is_a(value, "torch:GuardsFn"):
        return load_no_guards, ()
    if is_a(value, "onnxruntime:InferenceSession"):
        return load_session, (_onnx_bytes(value),)
    return NotImplemented


def load_script(data: bytes) -> Any:
    """A TorchScript module."""
    import torch

    return torch.jit.load(io.BytesIO(data))


def load_script_method(data: bytes, name: str) -> Any:
    """A method of a TorchScript module."""
    return getattr(load_script(data), name)


def _is_compiled_function(value: Any) -> bool:
    if not (inspect.isfunction(value) and hasattr(value, "__wrapped__")):
        return False
    return value.__globals__.get("__name__", "").startswith("torch._dynamo.")


def load_uncompiled(original: Any) -> Any:
    """What `torch.compile` was given. It plays as it is, so that its reader needs no compiler."""
    return original


def _program_bytes(program: Any) -> bytes:
    import torch

    stream = io.BytesIO()
    torch.export.save(program, stream)
    return stream.getvalue()


def load_program(data: bytes) -> Any:
    """What `torch.export.export` returned."""
    import torch

    return torch.export.load(io.BytesIO(data))


def _reduce_graph(module: Any) -> Any:
    load, (attributes, *rest) = module.__reduce__()
    kept = {name: value for name, value in attributes.items() if name not in _NOT_FOR_GRAPHS}
    return load, (kept, *rest)


def load_no_guards() -> Any:
    """In an exported program's `module()`, the check of shapes, which holds the compiler."""
    import torch

    guards = torch.nn.Module()
    guards.forward = lambda *inputs: None
    return guards


def _onnx_bytes(session: Any) -> bytes:
    """The model that a session was made from, to which it offers no public way."""
    if session._model_bytes:
        return session._model_bytes
    model = Path(session._model_path).read_bytes()
    if b"location" not in model:  # The key by which a model names a file of its weights.
        return model
    import onnx  # Whatever wrote two files had this.

    return onnx.load(session._model_path).SerializeToString()


def load_session(data: bytes) -> Any:
    """An ONNX Runtime session, on the CPU."""
    import onnxruntime

    return onnxruntime.InferenceSession(data, providers=["CPUExecutionProvider"])
