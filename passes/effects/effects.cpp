#include "effects/effects.h"

#include "checks/verbatim.h"
#include "common/image_functions.h"
#include "common/primitives.h"
#include "common/variables.h"
#include "effects/dependences.h"
#include "effects/element_types.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace weft {
namespace {

using enum Dependences::Source;
using Written = Dependences::Written;

/// The library's maths functions stay calls. Their results vary smoothly, though their code
/// compares and takes floats apart.
bool isMathsFunction(const Function &function) {
  const auto isNumber = [](const Argument &parameter) {
    return !parameter.getType()->isPointerTy();
  };
  return function.getName().starts_with("weft._Z") && !function.getName().contains("group") &&
         function.getReturnType()->isFPOrFPVectorTy() && all_of(function.args(), isNumber);
}

void simplify(Function &kernel) {
  for (Function &function : *kernel.getParent())
    if (isMathsFunction(function)) {
      function.removeFnAttr(Attribute::AlwaysInline);
      function.addFnAttr(Attribute::NoInline);
    }
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  inlineVerbatim(kernel, analyses);
  promoteSafeVariables(kernel, analyses);
  removeUnreachableBlocks(kernel);
}

bool exposesAddress(const Instruction &instruction) {
  if (!isa<PtrToIntInst, StoreInst>(instruction)) return false;
  const auto *type = dyn_cast<PointerType>(instruction.getOperand(0)->getType());
  return type &&
         !is_contained({AddressSpace::Private, AddressSpace::Local}, type->getAddressSpace());
}

bool hasFloatsOf(const ElementType &element, const Type &type) {
  return any_of(element.fields, [&](const ElementType::Field &field) {
    return field.kind == ElementType::Kind::Float && 8 * field.bytes == type.getScalarSizeInBits();
  });
}

/// Kernels such as OpenCV's declare bytes and store floats, which must be compared as floats.
ElementType chooseElement(const std::optional<ElementType> &declared, const Written &written,
                          const DataLayout &layout) {
  Type *scalar = written.types.empty() ? nullptr : written.types.front()->getScalarType();
  if (any_of(written.types, [&](Type *type) { return type->getScalarType() != scalar; }))
    scalar = nullptr;
  const bool isCast = scalar && scalar->isFloatingPointTy() && declared &&
                      declared->fields.size() == 1 && !hasFloatsOf(*declared, *scalar);
  if (declared && !isCast) return *declared;
  return scalar
             ? describeElement(written.types.size() == 1 ? written.types.front() : scalar, layout)
             : ElementType{};
}

Agreement agreementOf(unsigned sources, bool steersByRounding) {
  if (sources & Unspecified) return Agreement::None;
  // Only runs in other rounding modes could tell how far off it may be, and those might never end.
  if (sources & Threshold) return steersByRounding ? Agreement::None : Agreement::Erratic;
  if (sources & Relaxation) return Agreement::Relaxed;
  return sources & Rounding ? Agreement::Rounded : Agreement::Exact;
}

class EffectsReader {
public:
  EffectsReader(Function &kernel, bool acrossDevices)
      : kernel_(kernel), dependences_(kernel, acrossDevices) {}

  KernelEffects read() const {
    KernelEffects effects{.elsewhere = writesTo(nullptr, std::nullopt),
                          .followsStoredPointers = dependences_.followsStoredPointers,
                          .exposesAddresses = any_of(instructions(kernel_), exposesAddress),
                          .waits = dependences_.waits,
                          .steersByRounding = dependences_.steersByRounding};
    for (const Argument &argument : kernel_.args()) {
      const bool mayBeWritten = isGlobalPointer(argument) || dependences_.writesTo(&argument);
      effects.arguments.push_back(mayBeWritten ? writesTo(&argument, declaredElement(argument))
                                               : std::nullopt);
    }
    const DataLayout &layout = kernel_.getDataLayout();
    for (const GlobalVariable &variable : kernel_.getParent()->globals())
      if (const auto offset = blockOffsetOf(variable); offset && isGlobalPointer(variable))
        if (auto writes = writesTo(&variable, describeElement(variable.getValueType(), layout)))
          effects.variables.push_back({variable.getName().split('.').second.str(), *offset,
                                       layout.getTypeAllocSize(variable.getValueType()),
                                       std::move(*writes)});
    return effects;
  }

private:
  static bool isGlobalPointer(const Value &value) {
    return value.getType() == PointerType::get(value.getContext(), AddressSpace::Global);
  }

  std::optional<Writes> writesTo(Dependences::Object object,
                                 const std::optional<ElementType> &declared) const {
    const Written *own = dependences_.writesTo(object), *stray = dependences_.writesTo(nullptr);
    if (!own && !stray) return std::nullopt;
    const Written &written = own ? *own : *stray;
    const unsigned sources = written.sources | (stray ? stray->sources : 0);
    Writes writes{own || !declared ? chooseElement(declared, written, kernel_.getDataLayout())
                                   : *declared,
                  agreementOf(sources, dependences_.steersByRounding), (sources & Order) != 0,
                  (sources & FloatBits) != 0};
    const auto isHidden = [&](Type *type) {
      return type->isFPOrFPVectorTy() && !hasFloatsOf(writes.element, *type);
    };
    if (any_of(written.types, isHidden)) {
      writes.holdsFloatBits = true;
      // No tolerance suits the bytes of a float that is not known to be one.
      if (writes.agreement != Agreement::Exact) writes.agreement = Agreement::None;
    }
    return writes;
  }

  Function &kernel_;
  Dependences dependences_;
};

} // namespace

KernelEffects readEffects(Function &kernel, bool acrossDevices) {
  simplify(kernel);
  return EffectsReader(kernel, acrossDevices).read();
}

} // namespace weft
