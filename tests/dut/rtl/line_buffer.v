module line_buffer #(parameter DEPTH = 8) (input clk, shift, in, output out);
  reg [DEPTH-1:0] line = 0;
  always @(posedge clk) if (shift) line <= {line, in};
  assign out = line[DEPTH-1];
endmodule
