// Arguments, variables and names that the passes or PTX treat specially.

typedef struct {
} Empty;
typedef struct {
  char tag;
  long16 wide;
  int table[5];
} Record;
typedef struct __attribute__((packed)) {
  char tag;
  double value;
} Packed;
typedef struct {
  constant int *table;
  local int *scratch;
  global int *out;
} Pointers;

constant int WARP_SZ[] = {1, 2, 3, 5}, größe[] = {7, 11};
constant int *constant tables[] = {WARP_SZ, größe + 1, 0};
constant struct {
  char tag;
  constant char *name;
} names[] = {{1, "one"}, {2, "two"}};

kernel void _(global int *p, int i) { *p = tables[i][p[1]] + names[i].name[1] + names[i].tag; }
kernel void größte$(global int *p) { _(p, 1); }

kernel void values(global long *p, char c, Empty e, char3 c3, short s, Record r, Packed k,
                   double16 d, float3 f, Empty last) {
  r.table[c] = s;
  *p = c3.z + r.wide.s9 + r.table[s] + k.value + d.sf + f.y;
}

kernel void ids(global ulong *p, uint d) {
  *p = get_work_dim() + get_global_size(d) * get_global_id(d) + get_local_size(d) * get_local_id(d) +
       get_num_groups(d) * get_group_id(d) + get_global_offset(d) * get_enqueued_local_size(d) +
       get_global_linear_id() * get_local_linear_id();
}

kernel void pointers(global int *p, constant int *c, local int *l) {
  local int own[4];
  Pointers all[3] = {{c, l, p}, {WARP_SZ, own, p + 1}, {0, 0, 0}}, chosen = all[*p];
  if (chosen.scratch && chosen.table && chosen.out) *chosen.out = *chosen.scratch = *chosen.table;
}

#define WITH_LOCAL(name, bytes)                                                                    \
  kernel void name(global int *p, local int *l) {                                                  \
    local char a[1];                                                                               \
    local long16 b[2];                                                                             \
    local char c[bytes - 384];                                                                     \
    a[p[0]] = b[p[1]].s3 = c[p[2]] = l[p[3]] = 1;                                                  \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    *p = a[p[4]] + b[p[5]].s3 + c[p[6]] + l[p[7]];                                                 \
  }
WITH_LOCAL(all_static_memory, 49152)
WITH_LOCAL(beyond_static_memory, 60000)

kernel void large_copies(global Record *p, constant Record *c, int i) {
  Record own[4] = {{0}};
  own[i] = *c;
  p[0] = own[p->tag];
}

kernel __attribute__((reqd_work_group_size(32, 2, 1))) void control(global int *p) {
  switch (p[get_local_id(0)]) {
  case 0: goto étiquette;
  case 1: p[1] = 4;
  case 2: p[2] = 5; break;
  case 3: p[7] = 1; break;
  case 4: return;
  }
  while (p[3]) {
    p[3] >>= 1;
  étiquette:
    p[4] += 2;
  }
}
