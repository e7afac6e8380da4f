// RGB to YCbCr, bit for bit as OpenCV does it, in two clocks.
module rgb2ycbcr (
  input clk, rst_n,
  input in_valid, input [7:0] in_r, in_g, in_b,
  output reg out_valid, output reg [7:0] out_y, out_cb, out_cr
);
  parameter HALF = 8192;  // rounds; try --param HALF=0

  reg valid;
  reg [7:0] r, b, y;

  function [7:0] chroma(input [7:0] colour, luma, input integer gain);
    integer value;
    begin
      value = colour - luma;
      value = ((value * gain + HALF) >>> 14) + 128;
      chroma = value > 255 ? 255 : value;
    end
  endfunction

  always @(posedge clk) begin
    {r, b} <= {in_r, in_b};
    y <= (4899 * in_r + 9617 * in_g + 1868 * in_b + HALF) >> 14;
    {out_y, out_cb, out_cr} <= {y, chroma(b, y, 9241), chroma(r, y, 11682)};
  end

  always @(posedge clk or negedge rst_n)
    if (!rst_n) {out_valid, valid} <= 0;
    else {out_valid, valid} <= {valid, in_valid};
endmodule
