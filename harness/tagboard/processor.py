"""Which of torch's two matrix libraries to use. The encoders and the reference models both ask."""


def prefers_onednn() -> bool:
    """oneDNN wins where it can use AVX-512, which the default library leaves idle on AMD. Elsewhere it loses."""
    import torch

    return torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
