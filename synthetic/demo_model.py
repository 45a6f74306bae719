"""Synthetic PyTorch traces of a small transformer: `python3 -m synthetic.demo_model FOLDER`.

From `model-old` to `model-new`, a library has replaced its matrix kernels, and one of them is slower.
"""

import random
import sys
from pathlib import Path

from .torch_program import TorchProgram

_TOKENS, _WIDTH, _WORDS, _BLOCKS = 8192, 1024, 50257, 4


class _Model(TorchProgram):
    def __init__(self, is_new: bool) -> None:
        super().__init__()
        self.is_new = is_new
        self.rng = random.Random(is_new)

    def noisy(self, us: float) -> float:
        return self.rng.gauss(us, us / 200)

    def linear(self, number: int, inputs: int, outputs: int, us: float) -> None:
        kernel = f"{'nvjet_tst' if self.is_new else 'sm90_xmma_gemm'}_{outputs // 1024}"
        with self.module(f"Linear_{number}"), self.operator("aten::linear"):
            shapes = [[outputs], [_TOKENS, inputs], [inputs, outputs], [], []]
            self.run("aten::addmm", shapes, kernel + ("_splitk" if inputs > outputs else ""), self.noisy(us))

    def block(self, number: int) -> None:
        hidden = [_TOKENS, 4 * _WIDTH]
        with self.module(f"Attention_{number}"), self.function("model/layers.py(18): forward"):
            self.linear(3 * number, _WIDTH, 3 * _WIDTH, 74)
            heads = [[8, 16, 1024, 64]] * 3
            self.run("aten::_scaled_dot_product_flash_attention", heads, "flash_fwd_kernel", self.noisy(105))
        with self.module(f"Mlp_{number}"), self.function("model/layers.py(42): forward"):
            self.linear(3 * number + 1, _WIDTH, 4 * _WIDTH, 98)
            self.run("aten::sigmoid", [hidden], "elementwise_kernel<Sigmoid>(int)", self.noisy(47))
            self.run("aten::mul", [hidden, hidden], "elementwise_kernel<Mul>(int)", self.noisy(69))
            self.linear(3 * number + 2, 4 * _WIDTH, _WIDTH, 178 if self.is_new else 96)

    def step(self, number: int) -> None:
        with (
            self.range(f"ProfilerStep#{number}"),
            self.module("Gpt_0"),
            self.function("model/gpt.py(27): forward"),
        ):
            for block in range(_BLOCKS):
                with self.module(f"Block_{block}"):
                    self.block(block)
            with self.module("Head_0"):
                self.run(
                    "aten::mm", [[1024, _WIDTH], [_WIDTH, _WORDS]], "cutlass_75_gemm_align1", self.noisy(640)
                )
            self.synchronize()


def write_demo_model(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in "model-old", "model-new":
        model = _Model(is_new=name == "model-new")
        for number in range(5):
            model.step(number)
        model.write(folder / f"{name}.json")


if __name__ == "__main__":
    write_demo_model(Path(sys.argv[1]))
