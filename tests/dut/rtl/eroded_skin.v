// The Cb/Cr box and a 3x3 erosion. After a frame it shifts on by itself, to finish the last line.
module eroded_skin #(parameter IMG_WIDTH = 48, IMG_HEIGHT = 40) (
  input clk, rst, input [4:0] fault, input in_vsync, in_href, input [23:0] in_rgb,
  output reg out_valid, out_mask
);
  `include "faults.vh"
  localparam PIXELS = IMG_WIDTH * IMG_HEIGHT;
  wire [7:0] y, cb, cr;
  convert convert (fault, in_rgb[23:16], in_rgb[15:8], in_rgb[7:0], y, cb, cr);
  wire skin = cb >= 77 && cb <= (fault == BOUND ? 126 : 127) && cr >= 133 && cr <= 173;

  integer count, column, row;
  wire shift = in_href || (count >= PIXELS && count <= PIXELS + IMG_WIDTH);
  wire middle, top;
  line_buffer #(IMG_WIDTH) first (clk, shift, skin, middle);
  line_buffer #(IMG_WIDTH) second (clk, shift, middle, top);
  reg [2:0] centre, left;
  wire [2:0] right = {top, middle, skin};
  wire [2:0] rows = {row != 0, 1'b1, row != IMG_HEIGHT - 1};
  wire [8:0] in_frame = {rows & {3{column != 0}}, rows, rows & {3{column != IMG_WIDTH - 1}}};
  wire [8:0] window = {left, centre, right};
  wire is_due = fault == SHIFTED ? in_href : shift && count > IMG_WIDTH;

  always @(posedge clk) begin
    if (shift) {left, centre} <= {centre, right};
    count <= count + shift;
    if (is_due) {row, column} <= column == IMG_WIDTH - 1 ? {row + 32'd1, 32'd0} : {row, column + 32'd1};
    out_valid <= is_due && !rst;
    out_mask <= fault == DILATES ? |(window & in_frame)
      : &(window | ~in_frame) && (fault != ZERO_BORDER || &in_frame);
    if (rst || in_vsync) {count, column, row} <= 0;
  end
endmodule
