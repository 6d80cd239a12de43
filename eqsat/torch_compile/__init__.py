"""The backend of `torch.compile(model, backend="eqsat")`. PyTorch finds `backend.compile_graph` by its entry point."""

from eqsat.support.extras import require_extra

require_extra("torch", "the torch.compile backend")
