#include "vectoriser/widen/call.h"

using namespace llvm;

namespace weft {

Function &declareWideSubroutine(const CallPlan &plan) {
  const Step &step = plan.shapes.step();
  Function &scalar = plan.subroutine;
  LLVMContext &context = scalar.getContext();
  const auto addVectors = [&](SmallVector<Type *> &types, Type *type) {
    for (unsigned part = 0; part < step.parts(); ++part)
      for (Type *component : componentTypes(type))
        types.push_back(FixedVectorType::get(component, step.factor));
  };
  SmallVector<Type *> parameters, results;
  for (const auto &[argument, shape] : zip_equal(scalar.args(), plan.arguments)) {
    if (shape.bits) parameters.push_back(argument.getType());
    if (!shape.isExact()) addVectors(parameters, argument.getType());
  }
  addVectors(parameters, Type::getInt1Ty(context));
  addVectors(results, scalar.getReturnType());

  Type *result = results.empty() ? Type::getVoidTy(context) : StructType::get(context, results);
  Function &wide =
      *Function::Create(FunctionType::get(result, parameters, false), Function::InternalLinkage,
                        scalar.getName() + "." + Twine(step.factor) + "x" + Twine(step.interleave),
                        scalar.getParent());
  // What the parameters claim holds for one work-item only.
  wide.addFnAttrs(AttrBuilder(context, scalar.getAttributes().getFnAttrs()));
  return wide;
}

void receiveArguments(WideBuilder &builder, const CallPlan &plan) {
  Argument *next = plan.wide->arg_begin();
  for (Argument &argument : plan.subroutine.args()) {
    if (builder.hasScalar(&argument)) builder.defineScalar(&argument, 0, next++);
    for (unsigned part = 0; part < builder.partsOf(&argument); ++part) {
      Components vectors(componentTypes(argument.getType()).size());
      for (Value *&vector : vectors) vector = next++;
      builder.defineVectors(&argument, part, vectors);
    }
  }
  while (next != plan.wide->arg_end()) builder.mask.push_back(next++);
}

void returnResult(WideBuilder &builder, ReturnInst &end) {
  if (!end.getReturnValue()) {
    builder.CreateRetVoid();
    return;
  }
  SmallVector<Value *> vectors;
  for (unsigned part = 0; part < builder.step.parts(); ++part)
    vectors.append(builder.vectors(end.getReturnValue(), part));
  builder.CreateRet(builder.assemble(builder.getCurrentFunctionReturnType(), vectors));
}

void widenCall(WideBuilder &builder, CallInst &call, const CallPlan &plan) {
  const unsigned parts = builder.step.parts();
  SmallVector<Value *> arguments;
  for (const auto &[argument, shape] : zip_equal(call.args(), plan.arguments)) {
    if (shape.bits) arguments.push_back(builder.scalar(argument, 0));
    for (unsigned part = 0; !shape.isExact() && part < parts; ++part)
      arguments.append(builder.vectors(argument, part));
  }
  for (unsigned part = 0; part < parts; ++part)
    arguments.push_back(builder.mask.empty()
                            ? Constant::getAllOnesValue(builder.widen(builder.getInt1Ty()))
                            : builder.mask[part]);

  Value *result = builder.CreateCall(plan.wide, arguments);
  unsigned next = 0;
  for (unsigned part = 0; part < parts && !call.getType()->isVoidTy(); ++part) {
    Components vectors(componentTypes(call.getType()).size());
    for (Value *&vector : vectors) vector = builder.component(result, next++);
    builder.defineVectors(&call, part, vectors);
  }
}

} // namespace weft
