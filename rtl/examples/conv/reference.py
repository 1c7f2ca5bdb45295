"""The reference for conv.sv. `python reference.py SEED` rewrites weights/ and data/."""

from layers import Network, pad

net = Network.from_command_line()
x = net.frames("s_axis", (4, 7, 7, 3))
net.save("valid3_axis", net.conv("valid3", x, 4, kernel=3, simd=3, pe=1))
net.save("same3_axis", net.conv("same3", pad(x, 1), 4, kernel=3, simd=3, pe=2))
net.save("valid5_axis", net.conv("valid5", x, 4, kernel=5, simd=3, pe=1))
net.save("same5_axis", net.conv("same5", pad(x, 2), 4, kernel=5, simd=3, pe=4))
