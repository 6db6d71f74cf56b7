// Replays a moving-average trading rule with a trailing stop, for a grid of its two periods.
//@ global 32 32
//@ local 8 8
//@ out float 4096
//@ in float 2500 -0.02 0.0205
//@ value int 2500
//@ value float 0.04
//@ value float 0.0005
//@ tolerance 2e-3
kernel void run(global float4 *results, global const float *returns, int days, float stop,
                float fee) {
  const int fast_days = 2 + get_global_id(0), slow_days = 40 + 5 * get_global_id(1);
  const float fast_rate = 2.0f / (fast_days + 1), slow_rate = 2.0f / (slow_days + 1);
  float price = 100.0f, fast = price, slow = price, high = price;
  float equity = 1.0f, peak = 1.0f, drawdown = 0.0f, sum = 0.0f, squares = 0.0f;
  int trades = 0;
  bool holding = false, was_above = false;
  for (int day = 0; day < days; day++) {
    const float r = returns[day];
    price *= 1.0f + r;
    fast += fast_rate * (price - fast);
    slow += slow_rate * (price - slow);
    if (day < slow_days) continue;
    const bool above = fast > slow;
    if (holding) {
      equity *= 1.0f + r;
      sum += r;
      squares += r * r;
      high = fmax(high, price);
      if (!above || price < high * (1.0f - stop)) {
        holding = false;
        equity *= 1.0f - fee;
      }
    } else if (above && !was_above) {
      holding = true;
      high = price;
      equity *= 1.0f - fee;
      trades++;
    }
    was_above = above;
    if (equity > peak)
      peak = equity;
    else
      drawdown = fmax(drawdown, 1.0f - equity / peak);
  }
  const float n = days - slow_days, mean = sum / n;
  const float sharpe = mean * sqrt(252.0f) * rsqrt(squares / n - mean * mean + 1e-12f);
  results[get_global_id(1) * get_global_size(0) + get_global_id(0)] =
      (float4)(equity, drawdown, sharpe, (float)trades);
}
