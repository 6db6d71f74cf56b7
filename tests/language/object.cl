// The source of object.bin, which the first release's clCompileProgram made with no options.

int supplied(int);

int sign(int i) { return 7 * i; }
__attribute__((overloadable)) int max(int a, int b, int c) { return max(a, max(b, c)); }
inline int twice(int x) { return 2 * x; }

int stored(int x) { return twice(x) + supplied(x); }
