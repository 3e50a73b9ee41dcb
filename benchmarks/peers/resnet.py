"""ResNet-18's last layer at 224 px in PyTorch. Arguments: FOLDER COUNT OUTPUT.npy."""

import sys
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from safetensors.torch import load_file
from torch.nn import functional as f

weights = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))


def convolve(x, conv, norm, stride):
    kernel = weights[f"{conv}.weight"]
    x = f.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)
    parts = ("running_mean", "running_var", "weight", "bias")
    return f.batch_norm(x, *(weights[f"{norm}.{part}"] for part in parts))


def network(x):
    x = f.max_pool2d(convolve(x, "conv1", "bn1", 2).relu_(), 3, 2, 1)
    for block in range(8):
        name, stride = f"layer{block // 2 + 1}.{block % 2}", 2 if block in (2, 4, 6) else 1
        y = convolve(x, f"{name}.conv1", f"{name}.bn1", stride).relu_()
        y = convolve(y, f"{name}.conv2", f"{name}.bn2", 1)
        if stride == 2:
            x = convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", 2)
        x = y.add_(x).relu_()
    return x.mean((2, 3))


paths = sorted(Path(sys.argv[1]).rglob("*.jpg"))[: int(sys.argv[2])]
mean, spread = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
vectors = []
with torch.inference_mode():
    for start in range(0, len(paths), 16):
        pictures = [Image.open(p).resize((224, 224), Image.BILINEAR) for p in paths[start:][:16]]
        batch = (np.stack(pictures) / np.float32(255) - mean) / spread
        vectors.append(network(torch.from_numpy(batch).permute(0, 3, 1, 2)).numpy())
np.save(sys.argv[3], np.concatenate(vectors))
