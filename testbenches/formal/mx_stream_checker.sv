// What it means for a valid/ready stage to lose, repeat and reorder nothing. The solver may follow
// any one item through the stage, so what holds for that item holds for all.
module mx_stream_checker #(
  parameter int unsigned Width    = 1,
  parameter int unsigned Capacity = 1,  // the most items in flight
  parameter int unsigned Latency  = 1
) (
  input logic             clk_i,
  input logic             rst_ni,
  input logic             follow_i,  // free: follow the item that enters now
  input logic             in_valid_i,
  input logic             in_ready_i,
  input logic [Width-1:0] in_i,
  input logic             out_valid_i,
  input logic             out_ready_i,
  input logic [Width-1:0] out_i
);
  typedef logic [$clog2(Capacity+2)-1:0] items_t;

  logic enters, leaves, shows_followed, following_q, stalled_q;
  items_t held_q, ahead_q;
  logic [Width-1:0] followed_q;
  logic [$clog2(Latency+1)-1:0] silent_q;

  assign enters = in_valid_i && in_ready_i;
  assign leaves = out_valid_i && out_ready_i;
  assign shows_followed = out_valid_i && following_q && ahead_q == '0;

  always_ff @(posedge clk_i) begin
    held_q    <= held_q + items_t'(enters) - items_t'(leaves);
    stalled_q <= out_valid_i && !out_ready_i;
    silent_q  <= held_q != '0 && !out_valid_i ? silent_q + 1'b1 : '0;
    if (!following_q) begin
      following_q <= enters && follow_i;
      followed_q  <= in_i;
      ahead_q     <= held_q - items_t'(leaves);
    end else if (leaves) begin
      following_q <= ahead_q != '0;
      ahead_q     <= ahead_q - 1'b1;
    end
    if (!rst_ni) {held_q, stalled_q, silent_q, following_q} <= '0;
  end

  always_comb begin
    if (rst_ni) begin
      NothingRepeated_A: assert (!out_valid_i || held_q != '0);
      NothingPilesUp_A: assert (held_q <= Capacity);
      NoDeadlock_A: assert (silent_q < Latency);
      InOrderAndIntact_A: assert (!shows_followed || out_i == followed_q);
      ValidHeld_A: assert (!stalled_q || out_valid_i);
      ReadyWhenEmpty_A: assert (held_q != '0 || in_ready_i);
    end
  end
endmodule
