"""Pickling the networks that pickle refuses: traced, exported or compiled torch, and ONNX sessions.

Each is stored in its library's own format. Stored agents name the `load_` functions.
"""

import io
from typing import Any

from curling_env.agents.policies.wrapper_kinds import is_a


def reduce_exported(value: Any) -> Any:
    """How to pickle such a network, or `NotImplemented` for anything else."""
    if is_a(value, "torch:ScriptModule") or is_a(value, "torch:ScriptFunction"):
        return load_script, (value.save_to_buffer(),)
    if is_a(value, "torch:ExportedProgram"):
        return load_program, (_program_bytes(value),)
    if is_a(value, "onnxruntime:InferenceSession"):
        return load_session, (_onnx_bytes(value),)
    return NotImplemented


def load_script(data: bytes) -> Any:
    """A TorchScript module."""
    import torch

    return torch.jit.load(io.BytesIO(data))


def _program_bytes(program: Any) -> bytes:
    import torch

    stream = io.BytesIO()
    torch.export.save(program, stream)
    return stream.getvalue()


def load_program(data: bytes) -> Any:
    """What `torch.export.export` returned."""
    import torch

    return torch.export.load(io.BytesIO(data))


def _onnx_bytes(session: Any) -> bytes:
    """A session has no public way to its model."""
    if session._model_bytes:
        return session._model_bytes
    import onnx

    return onnx.load(session._model_path).SerializeToString()  # With any weights kept beside it.


def load_session(data: bytes) -> Any:
    """An ONNX Runtime session, on the CPU."""
    import onnxruntime

    return onnxruntime.InferenceSession(data, providers=["CPUExecutionProvider"])
