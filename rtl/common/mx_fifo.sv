// A first-in, first-out queue.
// Latency 1. Ready and valid depend on the queue's own state alone.
module mx_fifo #(
  parameter type         payload_t = logic,
  parameter int unsigned Depth     = 2       // a power of two, at least 2
) (
  input  logic     clk_i,
  input  logic     rst_ni,
  input  logic     in_valid_i,
  output logic     in_ready_o,
  input  payload_t in_i,
  output logic     out_valid_o,
  input  logic     out_ready_i,
  output payload_t out_o
);
  localparam int unsigned IndexW = $clog2(Depth);

  payload_t entries[Depth];
  // One bit wider than an index, to tell full from empty.
  logic [IndexW:0] head_q, tail_q;

  assign in_ready_o  = tail_q - head_q != (IndexW + 1)'(Depth);
  assign out_valid_o = tail_q != head_q;
  assign out_o       = entries[head_q[IndexW-1:0]];

  always_ff @(posedge clk_i) begin
    if (in_valid_i && in_ready_o) begin
      entries[tail_q[IndexW-1:0]] <= in_i;
      tail_q <= tail_q + 1'b1;
    end
    if (out_valid_o && out_ready_i) head_q <= head_q + 1'b1;
    if (!rst_ni) {head_q, tail_q} <= '0;
  end
endmodule
