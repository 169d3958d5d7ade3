import torch
from row_softmax import row_softmax


class ModelNew(torch.nn.Module):
    def forward(self, x):
        return row_softmax(x)
