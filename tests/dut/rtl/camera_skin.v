// A camera's VSYNC, HREF and clock enable, and a mask of 0 or 255, three clocks later.
module camera_skin (
  input clk, rst_n, input [4:0] fault, input per_frame_vsync, per_frame_href, per_frame_clken,
  input [7:0] per_img_red, per_img_green, per_img_blue,
  output post_frame_vsync, post_frame_href, post_frame_clken, output reg [7:0] post_img_skin
);
  `include "faults.vh"
  wire [7:0] y, cb, cr;
  reg [7:0] cb1, cr1;
  reg [2:0] vsync, href, clken;
  reg is_skin;
  convert convert (fault, per_img_red, per_img_green, per_img_blue, y, cb, cr);
  wire below = fault == BOUND || fault == TWO_BOUNDS ? cb1 < 127 : cb1 <= 127;
  wire above = fault == TWO_BOUNDS ? cr1 > 133 : cr1 >= 133;
  always @(posedge clk) begin
    {vsync, href, clken} <= rst_n ? {vsync[1:0], per_frame_vsync, href[1:0], per_frame_href,
                                     clken[1:0], per_frame_clken} : 0;
    if (fault != STALE_FIRST || href[0]) {cb1, cr1} <= {cb, cr};
    is_skin <= (cb1 >= 77 && below && above && cr1 <= 173) ^ (fault == INVERTED || fault == SWAPPED_INVERTED);
    post_img_skin <= !is_skin || fault == STUCK ? 0 : fault == GREY ? 1 : 255;
  end
  assign post_frame_vsync = vsync[fault == EARLY_VSYNC ? 1 : 2];
  assign post_frame_href = href[fault == EARLY_HREF ? 1 : 2];
  assign post_frame_clken = clken[2];
endmodule
