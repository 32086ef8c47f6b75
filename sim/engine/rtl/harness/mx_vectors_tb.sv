// Streams stimulus.hex through mx_unit_top with random stalls, and compares the results with
// expected.hex. Prints PASS, or stops with $fatal. Run it in the directory that holds those files.
module mx_vectors_tb;
  `include "vectors.svh"

  localparam int ResetCycles  = 8;
  localparam int LingerCycles = 256;  // to watch for results that nobody asked for

  // $readmemh only warns of a missing or short file, so a spare top bit shows what it has filled.
  logic [32*InWords:0]  stimulus[0:Cases-1];
  logic [32*OutWords:0] expected[0:Cases-1];

  initial begin
    stimulus[Cases-1] = '1;
    expected[Cases-1] = '1;
    $readmemh("stimulus.hex", stimulus);
    $readmemh("expected.hex", expected);
    if (stimulus[Cases-1][32*InWords] || expected[Cases-1][32*OutWords]) begin
      $fatal(1, "FAIL: stimulus.hex or expected.hex is missing or short");
    end
  end

  logic clk = 1'b0;
  always #5 clk = !clk;

  logic                   rst_n = 1'b0, in_valid = 1'b0, out_ready = 1'b0;
  logic [32*InWords-1:0]  in = '0;
  wire                    in_ready, out_valid;
  wire  [32*OutWords-1:0] out;

  mx_unit_top u_top (
    .clk_i(clk), .rst_ni(rst_n), .in_valid_i(in_valid), .in_ready_o(in_ready), .in_i(in),
    .out_valid_o(out_valid), .out_ready_i(out_ready), .out_o(out)
  );

  int   cycle = -ResetCycles;
  int   offered = 0, answered = 0, quiet = 0;
  logic stalled = 1'b0;

  // Xorshift, so that every simulator stalls alike. Each side has calm and stormy stretches.
  logic [31:0] noise = 32'd1;
  wire  [31:0] noise_a = noise ^ (noise << 13);
  wire  [31:0] noise_b = noise_a ^ (noise_a >> 17);
  wire         input_pauses = cycle[6] && noise[0];
  wire         output_pauses = cycle[7] && (noise[1] || cycle[8] && noise[2]);

  wire takes = in_valid && in_ready;
  wire answers = out_valid && out_ready;

  task automatic drive;
    logic [32*InWords-1:0] next;
    logic                  may_offer;
    next = stimulus[offered%Cases][32*InWords-1:0];
    // Settings change only while the unit is empty.
    may_offer = answered == offered || next[32*SettingWords-1:0] == in[32*SettingWords-1:0];
    out_ready <= !output_pauses;
    if (takes) in_valid <= 1'b0;
    if ((takes || !in_valid) && offered < Cases && may_offer && !input_pauses) begin
      in_valid <= 1'b1;
      in       <= next;
      offered  <= offered + 1;
    end
  endtask

  task automatic check;
    if (out_valid !== 1'b0 && out_valid !== 1'b1) begin
      $fatal(1, "FAIL at cycle %0d: out_valid_o is unknown", cycle);
    end else if (stalled && !out_valid) begin
      $fatal(1, "FAIL at cycle %0d: out_valid_o fell while out_ready_i was low", cycle);
    end else if (out_valid && answered == offered) begin
      $fatal(1, "FAIL at cycle %0d: more results than the %0d cases so far", cycle, offered);
    end else if (out_valid && {1'b0, out} !== expected[answered]) begin
      $fatal(1, "FAIL at cycle %0d, case %0d: expected %h, got %h", cycle, answered,
             expected[answered][32*OutWords-1:0], out);
    end else if (quiet > TimeoutCycles) begin
      $fatal(1, "FAIL at cycle %0d: no result for case %0d", cycle, answered);
    end else if (answered == Cases && quiet == LingerCycles) begin
      $display("PASS: %0d cases", Cases);
      $finish;
    end
    stalled  <= out_valid && !out_ready;
    answered <= answered + (answers ? 1 : 0);
    quiet    <= takes === 1'b1 || answers ? 0 : quiet + 1;
  endtask

  always @(posedge clk) begin
    cycle <= cycle + 1;
    noise <= noise_b ^ (noise_b << 5);
    if (cycle == -1) rst_n <= 1'b1;
    if (rst_n) begin
      drive();
      check();
    end
  end
endmodule
