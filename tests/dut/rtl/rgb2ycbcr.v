// Two clocks, with a valid and an asynchronous reset.
module rgb2ycbcr (
  input pclk, rst_n, input [4:0] fault, input in_valid, input [7:0] in_r, in_g, in_b,
  output out_valid, output reg [7:0] out_y, out_u, out_v
);
  `include "faults.vh"
  wire [7:0] y, cb, cr;
  reg [7:0] y1, cb1, cb2, cr1;
  reg [1:0] valid;
  reg was_valid, has_started;
  convert convert (fault, in_r, in_g, in_b, y, cb, cr);
  always @(posedge pclk or negedge rst_n)
    if (!rst_n) {valid, was_valid, has_started} <= 0;
    else begin
      was_valid <= in_valid;
      has_started <= has_started || in_valid;
      valid <= {valid[0], in_valid && !(fault == LOSES_FIRST && has_started && !was_valid)};
    end
  always @(posedge pclk) begin
    {y1, cb1, cr1, cb2} <= {y, cb, cr, cb1};
    {out_y, out_u, out_v} <= {y1, fault == LATE_CB ? cb2 : cb1, cr1};
  end
  assign out_valid = fault != NEVER_VALID && valid[fault != EARLY_VALID];
endmodule
