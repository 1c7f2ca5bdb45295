"""What FIFOs take of a device, and its price."""

from pydantic import BaseModel, ConfigDict

# What a block is worth in LUTs: about their ratio on a mid-range UltraScale+ part.
LUTS_PER_BRAM18 = 300
LUTS_PER_URAM = 2400


class Resources(BaseModel):
    """An estimate of what FIFOs take of the device."""

    model_config = ConfigDict(frozen=True)

    luts: int = 0
    bram18: int = 0
    uram: int = 0

    def __add__(self, other: "Resources") -> "Resources":
        return Resources(
            luts=self.luts + other.luts,
            bram18=self.bram18 + other.bram18,
            uram=self.uram + other.uram,
        )


def device_cost(resources: Resources) -> int:
    """Return resources as LUT equivalents."""
    return resources.luts + resources.bram18 * LUTS_PER_BRAM18 + resources.uram * LUTS_PER_URAM
