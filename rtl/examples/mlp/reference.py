"""The reference for mlp.sv. `python reference.py SEED` rewrites weights/ and data/."""

from layers import Network

net = Network.from_command_line()
x = net.frames("s_axis", (8, 196))
x = net.activate("act1", net.dense("fc1", x, 64, simd=7, pe=4), pe=4)
x = net.activate("act2", net.dense("fc2", x, 32, simd=2, pe=4), pe=1)
net.save("m_axis", net.dense("fc3", x, 10, simd=1, pe=1))
