// Finding a short pattern in text.
//@ global 4194304
//@ local 256
//@ out uchar 4194304
//@ in uchar 4194320 97 101
//@ in uchar 16 97 101
//@ value int 5
//@ tolerance 0
kernel void run(global uchar *found, global const uchar *text, constant uchar *pattern, int length) {
  size_t i = get_global_id(0);
  int k = 0;
  while (k < length && text[i + k] == pattern[k]) ++k;
  found[i] = k == length;
}
