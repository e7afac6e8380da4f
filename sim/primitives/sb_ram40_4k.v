// skingate's own model of the iCE40's block RAM, for Verilog that is simulated before synthesis.
// It is not Lattice's. A read of bits that are being written has no defined value, so it gives a
// wrong one.
module SB_RAM40_4K (
  input RCLK, RCLKE, RE, WCLK, WCLKE, WE,
  input [10:0] RADDR, WADDR,
  input [15:0] WDATA, MASK,
  output reg [15:0] RDATA = 0
);
  parameter READ_MODE = 0, WRITE_MODE = 0;
  parameter [255:0] INIT_0 = 0, INIT_1 = 0, INIT_2 = 0, INIT_3 = 0, INIT_4 = 0, INIT_5 = 0,
    INIT_6 = 0, INIT_7 = 0, INIT_8 = 0, INIT_9 = 0, INIT_A = 0, INIT_B = 0, INIT_C = 0, INIT_D = 0,
    INIT_E = 0, INIT_F = 0;
  localparam [4095:0] INITIAL = {INIT_F, INIT_E, INIT_D, INIT_C, INIT_B, INIT_A, INIT_9, INIT_8,
    INIT_7, INIT_6, INIT_5, INIT_4, INIT_3, INIT_2, INIT_1, INIT_0};

  reg [15:0] cells[0:255];
  integer at;
  initial for (at = 0; at < 256; at = at + 1) cells[at] = INITIAL[16*at+:16];

  // In mode n a cell interleaves 2^n words, and the address's top bits choose one.
  function [15:0] lanes(input integer mode);
    lanes = mode == 0 ? 16'hffff : mode == 1 ? 16'h5555 : mode == 2 ? 16'h1111 : 16'h0101;
  endfunction
  function [1:0] first_pin(input integer mode);
    first_pin = mode == 3 ? 2'd3 : mode == 2 ? 2'd1 : 2'd0;
  endfunction
  wire [2:0] r_part = RADDR[10:8] & ~(3'd7 << READ_MODE);
  wire [2:0] w_part = WADDR[10:8] & ~(3'd7 << WRITE_MODE);

  wire [15:0] written = !(WE && WCLKE) ? 16'd0
                      : WRITE_MODE == 0 ? ~MASK : lanes(WRITE_MODE) << w_part;
  wire [15:0] data = WDATA >> first_pin(WRITE_MODE) << w_part;
  always @(posedge WCLK)
    if (WE && WCLKE) cells[WADDR[7:0]] <= cells[WADDR[7:0]] & ~written | data & written;

  wire [15:0] read = cells[RADDR[7:0]] ^ (RADDR[7:0] == WADDR[7:0] ? written : 16'd0);
  always @(posedge RCLK)
    if (RE && RCLKE) RDATA <= (read >> r_part & lanes(READ_MODE)) << first_pin(READ_MODE);
endmodule
