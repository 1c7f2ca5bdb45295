"""One cell of a Yosys netlist."""

from dataclasses import dataclass

Bit = int | str  # a net's number, or a constant such as "0"


@dataclass(eq=False)
class Cell:
    name: str
    type: str
    ports: dict[str, list[Bit]]
    parameters: dict[str, str]
    attributes: dict[str, str]
    outputs: list[str]
    shifts: range | None = None  # to the right, of a shift that can move only by whole steps

    def number(self, parameter: str) -> int:
        return int(self.parameters.get(parameter, "0") or "0", 2)

    def operand(self, port: str, index: int) -> Bit:
        """Return a bit of an operand, which is extended as the cell's signedness says."""
        bits = self.ports[port]
        if index < len(bits):
            return bits[index]
        signed = all(self.number(f"{p}_SIGNED") for p in "AB" if p in self.ports)
        return bits[-1] if signed and bits else "0"

    def group(self, port: str, index: int, count: int) -> list[Bit]:
        """Return one of `count` equal parts of a port."""
        size = len(self.ports[port]) // count
        return self.ports[port][index * size : (index + 1) * size]
