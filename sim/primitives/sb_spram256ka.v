// skingate's own model of the iCE40 UltraPlus's single-port RAM. It is not Lattice's.
//
// It is always awake: STANDBY and SLEEP are taken to be 0, and POWEROFF 1. A clock of writing
// reads no defined value, so it gives a wrong one. The real RAM does not start with zeros.
module SB_SPRAM256KA (
  input CLOCK, CHIPSELECT, WREN, STANDBY, SLEEP, POWEROFF,
  input [13:0] ADDRESS,
  input [15:0] DATAIN,
  input [3:0] MASKWREN,
  output reg [15:0] DATAOUT = 0
);
  reg [15:0] words[0:16383];
`ifndef YOSYS  // where this loop is slow to unroll, and CXXRTL starts with zeros anyway
  integer at;
  initial for (at = 0; at < 16384; at = at + 1) words[at] = 0;
`endif

  wire [15:0] mask = {{4{MASKWREN[3]}}, {4{MASKWREN[2]}}, {4{MASKWREN[1]}}, {4{MASKWREN[0]}}};
  wire [15:0] word = words[ADDRESS];
  always @(posedge CLOCK)
    if (CHIPSELECT) begin
      if (WREN) words[ADDRESS] <= word & ~mask | DATAIN & mask;
      DATAOUT <= WREN ? word ^ 16'ha5a5 : word;
    end
endmodule
