"""Packet captures."""

import io

import dpkt


def capture(*sizes, snaplen=65535):
    """Return a pcap file with packets of so many bytes."""
    file = io.BytesIO()
    writer = dpkt.pcap.Writer(file, snaplen=snaplen)
    for size in sizes:
        writer.writepkt(bytes(size), ts=0)
    return file.getvalue()
