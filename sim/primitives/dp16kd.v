// skingate's own model of the ECP5's block RAM. It is not Lattice's.
//
// Side A reads and writes, and side B only reads, each on its own clock. Resets and selects are 0.
// A read on side B of bits that are being written has no defined value, so it gives a wrong one.
module DP16KD (
  input CLKA, CEA, OCEA, RSTA, WEA, CSA2, CSA1, CSA0, ADA13, ADA12, ADA11, ADA10, ADA9, ADA8,
    ADA7, ADA6, ADA5, ADA4, ADA3, ADA2, ADA1, ADA0, DIA17, DIA16, DIA15, DIA14, DIA13, DIA12,
    DIA11, DIA10, DIA9, DIA8, DIA7, DIA6, DIA5, DIA4, DIA3, DIA2, DIA1, DIA0,
  input CLKB, CEB, OCEB, RSTB, WEB, CSB2, CSB1, CSB0, ADB13, ADB12, ADB11, ADB10, ADB9, ADB8,
    ADB7, ADB6, ADB5, ADB4, ADB3, ADB2, ADB1, ADB0, DIB17, DIB16, DIB15, DIB14, DIB13, DIB12,
    DIB11, DIB10, DIB9, DIB8, DIB7, DIB6, DIB5, DIB4, DIB3, DIB2, DIB1, DIB0,
  output DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9, DOA8, DOA7, DOA6, DOA5,
    DOA4, DOA3, DOA2, DOA1, DOA0,
  output DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5,
    DOB4, DOB3, DOB2, DOB1, DOB0
);
  parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18;
  parameter [127:0] REGMODE_A = "NOREG", REGMODE_B = "NOREG", GSR = "ENABLED";
  parameter [127:0] WRITEMODE_A = "NORMAL", WRITEMODE_B = "NORMAL";
  parameter [127:0] RESETMODE = "SYNC", ASYNC_RESET_RELEASE = "SYNC";
  parameter [127:0] CSDECODE_A = "0b000", CSDECODE_B = "0b000", CLKAMUX = "CLKA", CLKBMUX = "CLKB";
  parameter [319:0] INITVAL_00 = 0, INITVAL_01 = 0, INITVAL_02 = 0, INITVAL_03 = 0,
    INITVAL_04 = 0, INITVAL_05 = 0, INITVAL_06 = 0, INITVAL_07 = 0, INITVAL_08 = 0,
    INITVAL_09 = 0, INITVAL_0A = 0, INITVAL_0B = 0, INITVAL_0C = 0, INITVAL_0D = 0,
    INITVAL_0E = 0, INITVAL_0F = 0, INITVAL_10 = 0, INITVAL_11 = 0, INITVAL_12 = 0,
    INITVAL_13 = 0, INITVAL_14 = 0, INITVAL_15 = 0, INITVAL_16 = 0, INITVAL_17 = 0,
    INITVAL_18 = 0, INITVAL_19 = 0, INITVAL_1A = 0, INITVAL_1B = 0, INITVAL_1C = 0,
    INITVAL_1D = 0, INITVAL_1E = 0, INITVAL_1F = 0, INITVAL_20 = 0, INITVAL_21 = 0,
    INITVAL_22 = 0, INITVAL_23 = 0, INITVAL_24 = 0, INITVAL_25 = 0, INITVAL_26 = 0,
    INITVAL_27 = 0, INITVAL_28 = 0, INITVAL_29 = 0, INITVAL_2A = 0, INITVAL_2B = 0,
    INITVAL_2C = 0, INITVAL_2D = 0, INITVAL_2E = 0, INITVAL_2F = 0, INITVAL_30 = 0,
    INITVAL_31 = 0, INITVAL_32 = 0, INITVAL_33 = 0, INITVAL_34 = 0, INITVAL_35 = 0,
    INITVAL_36 = 0, INITVAL_37 = 0, INITVAL_38 = 0, INITVAL_39 = 0, INITVAL_3A = 0,
    INITVAL_3B = 0, INITVAL_3C = 0, INITVAL_3D = 0, INITVAL_3E = 0, INITVAL_3F = 0;
  localparam [20479:0] INITIAL = {INITVAL_3F, INITVAL_3E, INITVAL_3D, INITVAL_3C, INITVAL_3B,
    INITVAL_3A, INITVAL_39, INITVAL_38, INITVAL_37, INITVAL_36, INITVAL_35, INITVAL_34,
    INITVAL_33, INITVAL_32, INITVAL_31, INITVAL_30, INITVAL_2F, INITVAL_2E, INITVAL_2D,
    INITVAL_2C, INITVAL_2B, INITVAL_2A, INITVAL_29, INITVAL_28, INITVAL_27, INITVAL_26,
    INITVAL_25, INITVAL_24, INITVAL_23, INITVAL_22, INITVAL_21, INITVAL_20, INITVAL_1F,
    INITVAL_1E, INITVAL_1D, INITVAL_1C, INITVAL_1B, INITVAL_1A, INITVAL_19, INITVAL_18,
    INITVAL_17, INITVAL_16, INITVAL_15, INITVAL_14, INITVAL_13, INITVAL_12, INITVAL_11,
    INITVAL_10, INITVAL_0F, INITVAL_0E, INITVAL_0D, INITVAL_0C, INITVAL_0B, INITVAL_0A,
    INITVAL_09, INITVAL_08, INITVAL_07, INITVAL_06, INITVAL_05, INITVAL_04, INITVAL_03,
    INITVAL_02, INITVAL_01, INITVAL_00};

  function is_width(input integer bits);
    is_width = bits == 1 || bits == 2 || bits == 4 || bits == 9 || bits == 18 || bits == 36;
  endfunction

  // Words of 36 bits take the data pins of both sides, so side A cannot read.
  localparam WIDE = DATA_WIDTH_A == 36;
  generate
    if (!is_width(DATA_WIDTH_A) || !is_width(DATA_WIDTH_B) || WIDE != (DATA_WIDTH_B == 36)
        || (REGMODE_A != "NOREG" && REGMODE_A != "OUTREG")
        || (REGMODE_B != "NOREG" && REGMODE_B != "OUTREG") || (WIDE && REGMODE_A != REGMODE_B)
        || (WRITEMODE_A != "NORMAL" && WRITEMODE_A != "WRITETHROUGH"
            && WRITEMODE_A != "READBEFOREWRITE")
        || CSDECODE_A != "0b000" || CSDECODE_B != "0b000"
        || CLKAMUX != "CLKA" || CLKBMUX != "CLKB")
      DP16KD_in_a_mode_with_no_model refused ();
  endgenerate

  wire [13:0] address_a = {ADA13, ADA12, ADA11, ADA10, ADA9, ADA8, ADA7, ADA6, ADA5, ADA4, ADA3,
    ADA2, ADA1, ADA0};
  wire [13:0] address_b = {ADB13, ADB12, ADB11, ADB10, ADB9, ADB8, ADB7, ADB6, ADB5, ADB4, ADB3,
    ADB2, ADB1, ADB0};
  wire [35:0] data = {DIB17, DIB16, DIB15, DIB14, DIB13, DIB12, DIB11, DIB10, DIB9, DIB8, DIB7,
    DIB6, DIB5, DIB4, DIB3, DIB2, DIB1, DIB0, DIA17, DIA16, DIA15, DIA14, DIA13, DIA12, DIA11,
    DIA10, DIA9, DIA8, DIA7, DIA6, DIA5, DIA4, DIA3, DIA2, DIA1, DIA0};

  // A row is four bytes of 9 bits. Narrower words leave each byte's ninth bit unused.
  reg [35:0] rows[0:511];
  integer row;
  initial
    for (row = 0; row < 512; row = row + 1)
      rows[row] = {INITIAL[40*row+20+:18], INITIAL[40*row+:18]};

  function [5:0] first_bit(input [4:0] address, input integer width);
    first_bit = width == 36 ? 6'd0 : width == 18 ? address[4] * 6'd18
              : address[4:3] * 6'd9 + (width == 9 ? 3'd0 : address[2:0] & -width[2:0]);
  endfunction

  localparam [35:0] ONES_A = ~(~36'd0 << DATA_WIDTH_A), ONES_B = ~(~36'd0 << DATA_WIDTH_B);
  wire [5:0] at_a = first_bit(address_a[4:0], DATA_WIDTH_A);
  wire [5:0] at_b = first_bit(address_b[4:0], DATA_WIDTH_B);
  wire [35:0] bytes = DATA_WIDTH_A < 18 ? ~36'd0 : {{9{ADA3}}, {9{ADA2}}, {9{ADA1}}, {9{ADA0}}};
  wire [35:0] written = CEA && WEA ? (bytes & ONES_A) << at_a : 36'd0;
  wire [35:0] old_a = rows[address_a[13:5]];
  wire [35:0] new_a = old_a & ~written | data << at_a & written;
  wire [35:0] spoilt = address_a[13:5] == address_b[13:5] ? written : 36'd0;

  reg [35:0] read_a = 0, read_b = 0, held_a = 0, held_b = 0;
  always @(posedge CLKA) begin
    if (CEA && WEA) rows[address_a[13:5]] <= new_a;
    if (CEA && !(WEA && WRITEMODE_A == "NORMAL"))
      read_a <= (WRITEMODE_A == "WRITETHROUGH" ? new_a : old_a) >> at_a & ONES_A;
    if (OCEA) held_a <= WIDE ? read_b : read_a;
  end
  always @(posedge CLKB) begin
    if (CEB) read_b <= (rows[address_b[13:5]] ^ spoilt) >> at_b & ONES_B;
    if (OCEB) held_b <= read_b;
  end

  wire [35:0] out_a = REGMODE_A == "OUTREG" ? held_a : WIDE ? read_b : read_a;
  wire [35:0] out_b = REGMODE_B == "OUTREG" ? held_b : read_b;
  assign {DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9, DOA8, DOA7, DOA6, DOA5,
    DOA4, DOA3, DOA2, DOA1, DOA0} = out_a[17:0];
  assign {DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5,
    DOB4, DOB3, DOB2, DOB1, DOB0} = WIDE ? out_b[35:18] : out_b[17:0];
endmodule
