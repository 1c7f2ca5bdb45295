"""The reference for cnn.sv. `python reference.py SEED` rewrites weights/ and data/."""

from layers import Network, maxpool, pad

net = Network.from_command_line()
x = net.frames("s_axis", (4, 32, 32, 3), bits=8)
x = net.activate("c1_act", net.conv("c1", pad(x, 1), 8, simd=3, pe=8), pe=2)
x = net.activate("c2_act", net.conv("c2", pad(x, 1), 8, simd=8, pe=4), pe=4)
x = maxpool(x, 2)
x = net.activate("c3_act", net.conv("c3", pad(x, 1), 16, simd=4, pe=8), pe=8)
x = net.activate("c4_act", net.conv("c4", x, 16, simd=8, pe=4), pe=4)
x = maxpool(x, 2)
x = net.activate("c5_act", net.conv("c5", x, 32, simd=4, pe=2), pe=2)
x = net.activate("fc1_act", net.dense("fc1", x, 32, simd=2, pe=1), pe=1)
net.save("m_axis", net.dense("fc2", x, 10, simd=1, pe=1))
