"""The reference for resnet.sv. `python reference.py SEED` rewrites weights/ and data/."""

from layers import Array, Network, Scale, add, maxpool, pad

net = Network.from_command_line()


def layer(name: str, images: Array, outputs: int, kernel: int = 3, stride: int = 1) -> Array:
    padded = pad(images, kernel // 2)
    sums = net.conv(name, padded, outputs, kernel=kernel, stride=stride, simd=4, pe=4)
    return net.activate(f"{name}_act", sums, pe=4)


x = net.frames("s_axis", (4, 24, 24, 3), bits=8)
x = net.activate("stem_act", net.conv("stem", pad(x, 1), 8, simd=3, pe=4), pe=4)

main = layer("b1b", layer("b1a", x, 8), 8)
x = add(main, x, (Scale(0.25, 5), Scale(0.5, 0), Scale(0.5, 0)))

main = layer("b2b", layer("b2a", x, 16, stride=2), 16)
skip = layer("b2s", x, 16, kernel=1, stride=2)
x = add(main, skip, (Scale(0.3, 5), Scale(0.2, 4), Scale(0.4, 3)))

main = layer("b3b", layer("b3a", x, 16), 16)
x = add(main, x, (Scale(0.35, 6), Scale(0.4, 3), Scale(0.75, 2)))

net.save("m_axis", net.dense("fc", maxpool(x, 4), 10, simd=4, pe=1))
