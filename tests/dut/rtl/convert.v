// OpenCV's conversion, as logic with no registers.
module convert (input [4:0] fault, input [7:0] red, green, blue, output reg [7:0] y, cb, cr);
  `include "faults.vh"
  integer r, g, b, half, luma, u, v;
  always @* begin
    {r, g, b} = {24'd0, red, 24'd0, green, 24'd0, blue};
    if (fault == RED_BLUE || fault == SWAPPED_INVERTED) {r, b} = {b, r};
    half = fault == TRUNCATED ? 0 : 8192;
    luma = (4899 * r + 9617 * g + 1868 * b + half) >>> 14;
    u = (((b - luma) * 9241 + half) >>> 14) + 128;
    v = (((r - luma) * 11682 + half) >>> 14) + 128;
    case (fault)
      STUDIO: begin
        luma = ((66 * r + 129 * g + 25 * b + 128) >>> 8) + 16;
        u = ((-38 * r - 74 * g + 112 * b + 128) >>> 8) + 128;
        v = ((112 * r - 94 * g - 18 * b + 128) >>> 8) + 128;
      end
      BT709: begin
        luma = ((47 * r + 157 * g + 16 * b + 128) >>> 8) + 16;
        u = ((-26 * r - 86 * g + 112 * b + 128) >>> 8) + 128;
        v = ((112 * r - 102 * g - 10 * b + 128) >>> 8) + 128;
      end
      SHORT, SHORT_TRUNCATED: begin
        half = fault == SHORT ? 128 : 0;
        luma = (77 * r + 150 * g + 29 * b + half) >>> 8;
        u = ((-43 * r - 85 * g + 128 * b + half) >>> 8) + 128;
        v = ((128 * r - 107 * g - 21 * b + half) >>> 8) + 128;
      end
      NARROW_SUM: luma = luma & 127;
      OFFSET: u = u - 2;
      SIGNED_CHROMA: {u, v} = {u ^ 32'd128, v ^ 32'd128};
      CB_CR: {u, v} = {v, u};
      default: ;
    endcase
    y = luma;
    cb = u > 255 ? 255 : u < 0 ? 0 : u;
    cr = fault == WRAPS ? v : v > 255 ? 255 : v < 0 ? 0 : v;
  end
endmodule
