// Smooths the vertical block edges of a decoded video frame in place, in the manner of H.264.
//@ global 240 1088
//@ local 16 16
//@ inout uchar 1920*1088 100 130
//@ in uchar 240*272 0 5
//@ in uchar 120*68 24 44
//@ value int 1920
//@ tolerance 0
constant uchar alphas[20] = {12, 13, 15, 17, 20, 22, 25, 28, 32, 36,
                             40, 45, 50, 56, 63, 71, 80, 90, 101, 113};
constant uchar betas[20] = {4, 4, 6, 6, 7, 7, 8, 8, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13, 14, 14};

kernel void run(global uchar *luma, global const uchar *strengths, global const uchar *qps,
                int stride) {
  const int edge = get_global_id(0), y = get_global_id(1), x = edge * 8;
  if (edge == 0) return;
  const int bs = strengths[(y >> 2) * (stride >> 3) + edge];
  if (bs == 0) return;
  global const uchar *qp_row = qps + (y >> 4) * (stride >> 4);
  const int index = rhadd(qp_row[(x - 1) >> 4], qp_row[x >> 4]) - 24;
  const int alpha = alphas[index], beta = betas[index];

  global uchar *pix = luma + y * stride + x;
  const int p2 = pix[-3], p1 = pix[-2], p0 = pix[-1], q0 = pix[0], q1 = pix[1], q2 = pix[2];
  if (abs(p0 - q0) >= alpha || abs(p1 - p0) >= beta || abs(q1 - q0) >= beta) return;
  const bool flat_p = abs(p2 - p0) < beta, flat_q = abs(q2 - q0) < beta;
  if (bs < 4) {
    const int tc0 = (bs * (index + 4)) >> 3, tc = tc0 + flat_p + flat_q;
    const int middle = (p0 + q0 + 1) >> 1;
    const int delta = clamp(((q0 - p0) * 4 + (p1 - q1) + 4) >> 3, -tc, tc);
    if (flat_p) pix[-2] = p1 + clamp((p2 + middle - 2 * p1) >> 1, -tc0, tc0);
    if (flat_q) pix[1] = q1 + clamp((q2 + middle - 2 * q1) >> 1, -tc0, tc0);
    pix[-1] = convert_uchar_sat(p0 + delta);
    pix[0] = convert_uchar_sat(q0 - delta);
    return;
  }
  const bool small_step = abs(p0 - q0) < (alpha >> 2) + 2;
  if (small_step && flat_p) {
    pix[-1] = (p2 + 2 * p1 + 2 * p0 + 2 * q0 + q1 + 4) >> 3;
    pix[-2] = (p2 + p1 + p0 + q0 + 2) >> 2;
    pix[-3] = (2 * pix[-4] + 3 * p2 + p1 + p0 + q0 + 4) >> 3;
  } else {
    pix[-1] = (2 * p1 + p0 + q1 + 2) >> 2;
  }
  if (small_step && flat_q) {
    pix[0] = (p1 + 2 * p0 + 2 * q0 + 2 * q1 + q2 + 4) >> 3;
    pix[1] = (p0 + q0 + q1 + q2 + 2) >> 2;
    pix[2] = (2 * pix[3] + 3 * q2 + q1 + q0 + p0 + 4) >> 3;
  } else {
    pix[0] = (2 * q1 + q0 + p1 + 2) >> 2;
  }
}
