"""ONNX and TensorFlow Lite models, and your own filters, on any OpenGL ES 3.0 GPU."""

from ._context import Context, default_context
from ._errors import Error, ErrorCode
from ._filter import Filter
from ._model import Model, Plan, Port
from ._session import InferenceSession, NodeArg, SessionOptions, get_available_providers
from ._texture import Picture, Texture

__all__ = [
    "Context",
    "Error",
    "ErrorCode",
    "Filter",
    "InferenceSession",
    "Model",
    "NodeArg",
    "Picture",
    "Plan",
    "Port",
    "SessionOptions",
    "Texture",
    "default_context",
    "get_available_providers",
]
