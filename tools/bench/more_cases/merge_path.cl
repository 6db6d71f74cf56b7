// Merges two sorted arrays: each work-item finds its diagonal's split, then merges a short run.
//@ global 136448
//@ local 128
//@ out int 1500010
//@ sorted int 900001 0 50000000
//@ sorted int 600009 0 50000000
//@ value int 900001
//@ value int 600009
//@ options -DPER_ITEM=11
//@ tolerance 0
int split(global const int *a, int na, global const int *b, int nb, int diagonal) {
  int low = max(0, diagonal - nb), high = min(diagonal, na);
  while (low < high) {
    int middle = (low + high) >> 1;
    if (a[middle] <= b[diagonal - 1 - middle]) low = middle + 1;
    else high = middle;
  }
  return low;
}

kernel void run(global int *merged, global const int *a, global const int *b, int na, int nb) {
  int first = get_global_id(0) * PER_ITEM;
  if (first >= na + nb) return;
  int last = min(first + PER_ITEM, na + nb);
  int i = split(a, na, b, nb, first), j = first - i;
  for (int k = first; k < last; k++) {
    if (j >= nb || (i < na && a[i] <= b[j])) merged[k] = a[i++];
    else merged[k] = b[j++];
  }
}
