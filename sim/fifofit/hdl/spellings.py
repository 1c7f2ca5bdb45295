"""The one table of what pins, modules and parameters tend to be called.

A name may order guesses. Only a run or a netlist confirms one. What one vendor's tool writes is
known to its reader instead. A pattern without `re.I` is for a name in lower case.
"""

import re

# Handshakes
STREAM_VALID = re.compile(r"t?valid|vld|(?<![a-z])val(?![a-z])|(?<![^_])v(?=_[io]$)")
STREAM_READY = re.compile(r"t?ready(_and(?=_[io]$))?|rdy|(?<![a-z])accept(?![a-z])|yumi(?=_o$)")
LONE_VALID = re.compile(r"valid|vld(?!.*(valid|vld))|(?<![^_])v(?=_[io]$)", re.IGNORECASE)
VALID = re.compile(r"valid|vld", re.I)
READY = re.compile(r"ready|rdy", re.I)
HAS_WORD = re.compile(r"valid|vld|empty", re.I)
HANDSHAKE = re.compile(r"valid|vld|ready|rdy|push|pop|wr|rd|read|enq|deq|full|empty", re.I)
FLAG = re.compile(r"(full|empty)(_[io])?$", re.I)
LEVEL = re.compile(r"(level|room|count|usedw|fill)(_[io])?$", re.I)
STATUS = re.compile(r"almost|prog|half|alm|afull|aempty|over|under|err|status", re.I)
ALMOST_FLAG = re.compile(r"alm|prog|half|near|(^|_)a_?(w|r)?_?(full|empty)")

# Payloads
AVALON_START = re.compile(r"startofpacket|(?<![a-z])sop(?![a-z])")
AVALON_END = re.compile(r"endofpacket|(?<![a-z])eop(?![a-z])")
AVALON_SIDE = re.compile(r"(empty|error|channel)(_[io])?$")
STREAM_PAYLOAD = re.compile(
    r"t?(data|last|keep|strb|user|dest)|(?<![a-z])t?id$|dat|bits|payload|msg"
    rf"|{AVALON_START.pattern}|{AVALON_END.pattern}"
)
STREAM_FIRST = re.compile(r"(?<![a-z])first(_[io])?$")
DATA_SIZE = re.compile(r"(data_size)(_[io])?$", re.I)
# What marks words as bad, or throws them away. It is low in plain traffic.
ERROR = re.compile(r"(^|[_.])(t?err(or)?|abort|drop|discard|flush)(_[io])?$")
SIDE_BAND = re.compile(r"t?(last|keep|strb|user|dest)|(?<![a-z])t?(id)$")
FIFO_PAYLOAD = re.compile(r"dat|d_?in|d_?out|payload|last|^q$")
DATA = re.compile(r"dat|din|dout|payload", re.I)
LAST = re.compile(r"last|eo[pf]|end_?of", re.I)
FIRST = re.compile(r"first|so[pf]|start_?of", re.I)
KEEP = re.compile(r"keep|strb", re.I)
PACKET_BOUNDARY = re.compile(r"last|(?<![a-z])(eo[pf]|(a[rw])?len(gth)?)(?![a-z])|end_?of", re.I)
INPUT = re.compile(r"(s\d*|si|i|in|input|sink)_|.*_(i|in)$", re.I)

# Clocks, resets and enables
CLOCK = re.compile(r"(clk|clock)(?!_?en|e$)", re.I)
RESET = re.compile(r"(?<!bu)(?<!fi)(?<!wo)rst|reset", re.I)
ACTIVE_LOW = re.compile(r"(rst|reset)_?[nbl]i?(?![a-z])|(?<![a-z])n_?(rst|reset)|_ni?$", re.I)
PLAINLY_RESET = re.compile(
    r"(?<![a-z])(?!preset(?!n))[a-z]{0,4}(rst|reset)_?[nbl]?(_?(i|in|sync|async|\d+))*$"
    r"|^(rst|reset)_?[nbl]?_(?!done|busy|val|mode|sel|en|req|ack|cnt|count)",
    re.I,
)
CONTROL = re.compile(rf"clk|clock|cke$|{RESET.pattern}|_(clear|clr)$")
CLOCK_ENABLE = re.compile(r"a?clk_?en|ce|cke", re.I)
RESTS_HIGH = re.compile(  # what is active low, and clock enables
    r"(_n|_ni|_n_i|_b)$|(^|_)n_?(wr|rd)|(cke|regce|clk_?en(a|able)?)(_i)?$", re.I
)

# Modules and parameters
FIFO = re.compile(r"fifo(?!fit)|queue", re.I)
DEPTH = re.compile(
    r"depth|(?<!over)size|len(gth)?($|_)|words|entries|slots|els|"
    r"(?<![a-z])a(ddr(ess)?)?_?(w|bits)|log",
    re.I,
)
INDEX_WIDTH = re.compile(
    r"addr|ptr|pointer|co?u?nt|log|index|idx|widthu|(?<![a-z])a_?(w|bits)", re.I
)
SHAPE = re.compile(r"pixel|kernel|im(a?ge?)|line|row|col|window|channel|tile", re.I)
SHARED_DEPTH = re.compile(
    r"depth|credit|outstanding|in_?flight|absorb|slots|entries|fifo|lgflen", re.I
)
ANY_SIZE = re.compile(r"depth|slots|entries|words|size|fifo", re.I)
PLAIN_DEPTH = re.compile(r"(fifo_)?depth(_words|_g)?", re.I)
