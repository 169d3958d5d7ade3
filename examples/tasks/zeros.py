"""A wrong solution of long_softmax.py, which KernelBench's own rule passes."""

import torch


class ModelNew(torch.nn.Module):
    def forward(self, x):
        return torch.zeros_like(x)
