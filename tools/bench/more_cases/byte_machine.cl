// Each work-item runs one program of a stack machine on its own input.
//@ global 16384
//@ local 64
//@ out float 16384
//@ in float 16384 0 1
//@ in uchar 256 0 6
kernel void run(global float *y, global const float *x, constant uchar *program) {
  float stack[32];
  int top = 0;
  stack[0] = x[get_global_id(0)];
  for (int pc = 0; pc < 256; ++pc)
    switch (top == 0 ? 0 : top == 31 ? 2 : program[pc]) {
    case 0: stack[++top] = x[get_global_id(0)]; break;
    case 1: stack[++top] = pc / 256.0f; break;
    case 2: --top, stack[top] = (stack[top] + stack[top + 1]) / 2; break;
    case 3: --top, stack[top] *= stack[top + 1]; break;
    case 4: stack[top] = sqrt(fabs(stack[top])); break;
    default: stack[top] = 1 - stack[top];
    }
  y[get_global_id(0)] = stack[top] + stack[0];
}
