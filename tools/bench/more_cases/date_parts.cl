// Splits a nullable column of microsecond timestamps into year, month, day, weekday and hour.
//@ global 500224
//@ out short 500000
//@ out uchar 2000000
//@ in long 500000 -600000000000000 1900000000000000
//@ in uchar 62500 192 256
//@ value long 500000
//@ value int -18000
//@ tolerance 0
long floor_divide(long a, long b) {
  long q = a / b;
  return a % b < 0 ? q - 1 : q;
}

kernel void run(global short *years, global uchar4 *parts, global const long *stamps,
                global const uchar *valid, long rows, int zone_seconds) {
  const long row = get_global_id(0);
  if (row >= rows) return;
  if (!((valid[row >> 3] >> (row & 7)) & 1)) {
    years[row] = 0;
    parts[row] = (uchar4)(0);
    return;
  }
  const long seconds = floor_divide(stamps[row], 1000000) + zone_seconds;
  const long days = floor_divide(seconds, 86400);
  const int hour = (int)(seconds - days * 86400) / 3600;
  // Years start in March here, and repeat in eras of 400.
  const long shifted = days + 719468, era = floor_divide(shifted, 146097);
  const uint in_era = (uint)(shifted - era * 146097);
  const uint year = (in_era - in_era / 1460 + in_era / 36524 - in_era / 146096) / 365;
  const uint in_year = in_era - (365 * year + year / 4 - year / 100);
  const uint from_march = (5 * in_year + 2) / 153;
  const uint day = in_year - (153 * from_march + 2) / 5 + 1;
  const uint month = from_march < 10 ? from_march + 3 : from_march - 9;
  const int weekday = (int)((days % 7 + 11) % 7);
  years[row] = (short)(era * 400 + year + (month <= 2));
  parts[row] = (uchar4)((uchar)month, (uchar)day, (uchar)weekday, (uchar)hour);
}
