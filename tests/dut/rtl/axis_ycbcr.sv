// AXI4-Stream in SystemVerilog, packed as {R, G, B} and {Y, Cb, Cr}.
package pixel_pkg;
  typedef struct packed {logic [7:0] r, g, b;} rgb_t;
endpackage

module axis_ycbcr import pixel_pkg::*; (
  input logic aclk, aresetn, input logic [4:0] fault,
  input rgb_t s_axis_tdata, input logic s_axis_tvalid, s_axis_tuser, s_axis_tlast,
  output logic s_axis_tready,
  output logic [23:0] m_axis_tdata, output logic m_axis_tvalid, m_axis_tuser, m_axis_tlast,
  input logic m_axis_tready
);
  `include "faults.vh"
  logic [7:0] y, cb, cr;
  logic last;
  convert convert (.fault, .red(s_axis_tdata.r), .green(s_axis_tdata.g), .blue(s_axis_tdata.b), .*);
  assign s_axis_tready = fault != NEVER_READY && (fault == IGNORES_READY || m_axis_tready || !m_axis_tvalid);
  always_ff @(posedge aclk)
    if (!aresetn) m_axis_tvalid <= 0;
    else if (s_axis_tready) begin
      {m_axis_tvalid, m_axis_tuser, last} <= {s_axis_tvalid, s_axis_tuser, s_axis_tlast};
      m_axis_tdata <= {y, cb, cr};
    end
  assign m_axis_tlast = fault == EARLY_LAST ? s_axis_tlast : last;
endmodule
