"""A task in KernelBench's format: a softmax over rows so long that every result is nearly zero."""

import torch

batch_size = 512
columns = 200_000


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.softmax(x, dim=-1)


def get_inputs():
    return [torch.rand(batch_size, columns)]


def get_init_inputs():
    return []
