// skingate's own model of the iCE40 UltraPlus's DSP, for Verilog that is simulated before
// synthesis. It is not Lattice's.
//
// It covers one mode: two unsigned 8x8 products, added to C and D, with three registers on the
// way. The pins that hold, reset, load, subtract or carry are taken to be 0.
module SB_MAC16 (
  input CLK, CE,
  input [15:0] A, B, C, D,
  input AHOLD, BHOLD, CHOLD, DHOLD, IRSTTOP, IRSTBOT, ORSTTOP, ORSTBOT, OLOADTOP, OLOADBOT,
  input ADDSUBTOP, ADDSUBBOT, OHOLDTOP, OHOLDBOT, CI, ACCUMCI, SIGNEXTIN,
  output reg [31:0] O = 0
);
  parameter MODE_8x8 = 0, A_REG = 0, B_REG = 0, TOP_8x8_MULT_REG = 0, BOT_8x8_MULT_REG = 0;
  parameter TOPADDSUB_LOWERINPUT = 0, TOPADDSUB_UPPERINPUT = 0, TOPOUTPUT_SELECT = 0;
  parameter BOTADDSUB_LOWERINPUT = 0, BOTADDSUB_UPPERINPUT = 0, BOTOUTPUT_SELECT = 0;

  generate
    if (!(MODE_8x8 && A_REG && B_REG && TOP_8x8_MULT_REG && BOT_8x8_MULT_REG
        && TOPADDSUB_LOWERINPUT == 1 && TOPADDSUB_UPPERINPUT && TOPOUTPUT_SELECT == 1
        && BOTADDSUB_LOWERINPUT == 1 && BOTADDSUB_UPPERINPUT && BOTOUTPUT_SELECT == 1))
      SB_MAC16_in_a_mode_with_no_model refused ();
  endgenerate

  reg [15:0] a = 0, b = 0, top = 0, bottom = 0;
  always @(posedge CLK)
    if (CE) begin
      a <= A;
      b <= B;
      top <= a[15:8] * b[15:8];
      bottom <= a[7:0] * b[7:0];
      O <= {top + C, bottom + D};
    end
endmodule
