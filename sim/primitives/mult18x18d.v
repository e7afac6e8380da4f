// skingate's own model of the ECP5's multiplier. It is not Lattice's.
//
// It covers a product of A and B, with each register off or on CLK0. Every other mode takes a
// parameter or a pin that this module lacks, except SOURCEA, SOURCEB and RST0, which are taken to
// be 0.
module MULT18X18D (
  input CLK0, CE0, RST0, SIGNEDA, SIGNEDB, SOURCEA, SOURCEB,
  input A17, A16, A15, A14, A13, A12, A11, A10, A9, A8, A7, A6, A5, A4, A3, A2, A1, A0,
  input B17, B16, B15, B14, B13, B12, B11, B10, B9, B8, B7, B6, B5, B4, B3, B2, B1, B0,
  input C17, C16, C15, C14, C13, C12, C11, C10, C9, C8, C7, C6, C5, C4, C3, C2, C1, C0,
  output P35, P34, P33, P32, P31, P30, P29, P28, P27, P26, P25, P24, P23, P22, P21, P20, P19, P18,
    P17, P16, P15, P14, P13, P12, P11, P10, P9, P8, P7, P6, P5, P4, P3, P2, P1, P0
);
  parameter [31:0] REG_INPUTA_CLK = "NONE", REG_INPUTB_CLK = "NONE";
  parameter [31:0] REG_PIPELINE_CLK = "NONE", REG_OUTPUT_CLK = "NONE";

  function is_known(input [31:0] clock);
    is_known = clock == "NONE" || clock == "CLK0";
  endfunction

  generate
    if (!is_known(REG_INPUTA_CLK) || !is_known(REG_INPUTB_CLK) || !is_known(REG_PIPELINE_CLK)
        || !is_known(REG_OUTPUT_CLK))
      MULT18X18D_in_a_mode_with_no_model refused ();
  endgenerate

  wire [18:0] pins_a = {SIGNEDA && A17, A17, A16, A15, A14, A13, A12, A11, A10, A9, A8, A7, A6,
    A5, A4, A3, A2, A1, A0};
  wire [18:0] pins_b = {SIGNEDB && B17, B17, B16, B15, B14, B13, B12, B11, B10, B9, B8, B7, B6,
    B5, B4, B3, B2, B1, B0};

  reg [18:0] held_a = 0, held_b = 0;
  reg [35:0] held_product = 0, held_result = 0;
  wire signed [18:0] a = REG_INPUTA_CLK == "NONE" ? pins_a : held_a;
  wire signed [18:0] b = REG_INPUTB_CLK == "NONE" ? pins_b : held_b;
  wire [35:0] product = a * b;
  wire [35:0] result = REG_PIPELINE_CLK == "NONE" ? product : held_product;
  always @(posedge CLK0)
    if (CE0) begin
      held_a <= pins_a;
      held_b <= pins_b;
      held_product <= product;
      held_result <= result;
    end

  assign {P35, P34, P33, P32, P31, P30, P29, P28, P27, P26, P25, P24, P23, P22, P21, P20, P19,
    P18, P17, P16, P15, P14, P13, P12, P11, P10, P9, P8, P7, P6, P5, P4, P3, P2, P1, P0}
    = REG_OUTPUT_CLK == "NONE" ? result : held_result;
endmodule
